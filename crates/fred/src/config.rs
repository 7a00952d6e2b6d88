//! Settles each setting: a flag or its variable, else the configuration file, else the default.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use fred_access::{AuthMode, AuthSettings};
use fred_control::{TeamSettings, WikiSettings};
use fred_inference::ModelSource;
use fred_llm::ModelSettings;
use fred_research::{ApiKeys, ResearchSettings, TOKEN_VARIABLE};
use fred_runtime::{Limits, ModelConfig, ModelSection, secret_variable};
use fred_store::DataDir;
use serde::Deserialize;
use url::Url;

use crate::cli::Settings;

const DEFAULT_HUB: &str = "https://huggingface.co";

pub struct Config {
    pub host: String,
    pub port: u16,
    pub auth: AuthSettings,
    pub data_dir: PathBuf,
    /// SQLite in the data folder if absent.
    pub postgres_url: Option<String>,
    pub models: ModelConfig,
    pub limits: Limits,
    pub teams: TeamSettings,
    pub wiki: WikiSettings,
    pub model_source: ModelSource,
    pub offline: bool,
    pub research: ResearchSettings,
    pub research_keys: ApiKeys,
    pub research_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    host: Option<String>,
    port: Option<u16>,
    auth: Option<AuthMode>,
    public_url: Option<Url>,
    data_dir: Option<PathBuf>,
    models_dir: Option<PathBuf>,
    hub_url: Option<Url>,
    offline: bool,
    model: ModelSection,
    model_profiles: BTreeMap<String, ModelSettings>,
    agents: Limits,
    teams: TeamSettings,
    wiki: WikiSettings,
    research: ResearchSettings,
}

impl Config {
    pub fn load(flags: Settings) -> Result<Self> {
        let file = match flags.config.or_else(|| env::var_os("CONFIG_FILE").map(Into::into)) {
            Some(path) => File::read(&path)
                .with_context(|| format!("configuration file {}", path.display()))?,
            None => File::default(),
        };
        let home = || {
            etcetera::choose_base_strategy()
                .context("there is no home folder; set --data-dir and --models-dir")
        };
        let data_dir = match flags.data_dir.or(file.data_dir) {
            Some(given) => given,
            None => home()?.data_dir().join("fred"),
        };
        let folder = match flags.models_dir.or(file.models_dir) {
            Some(given) => given,
            None => home()?.cache_dir().join("fred/models"),
        };
        let hub = flags.hub_url.or(file.hub_url).map_or_else(|| DEFAULT_HUB.parse(), Ok)?;

        let postgres_url = secret_variable("FRED_DATABASE_URL");
        ensure!(
            postgres_url.as_ref().is_none_or(|url| url.starts_with("postgres")),
            "FRED_DATABASE_URL must start with postgres://; leave it unset to use SQLite"
        );

        let offline = flags.offline || file.offline;
        Ok(Self {
            host: file.host.unwrap_or_else(|| "127.0.0.1".into()),
            port: file.port.unwrap_or(8105),
            auth: AuthSettings { mode: file.auth, public_url: file.public_url },
            data_dir,
            postgres_url,
            models: ModelConfig::new(flags.chat, file.model, file.model_profiles)?,
            limits: file.agents,
            teams: file.teams,
            wiki: file.wiki,
            model_source: ModelSource { folder, hub: (!offline).then_some(hub) },
            offline,
            research: file.research,
            research_keys: ApiKeys {
                ncbi: secret_variable("FRED_NCBI_API_KEY"),
                web_search: secret_variable("FRED_WEB_SEARCH_API_KEY"),
            },
            research_token: secret_variable(TOKEN_VARIABLE),
        })
    }

    pub fn open_data_dir(&self) -> Result<DataDir> {
        DataDir::open(&self.data_dir).with_context(|| {
            format!(
                "cannot use {} as the data folder; choose another --data-dir",
                self.data_dir.display()
            )
        })
    }
}

impl File {
    /// Its relative paths start from its own folder.
    fn read(path: &Path) -> Result<Self> {
        let file: Option<Self> = serde_saphyr::from_str(&fs::read_to_string(path)?)?;
        let mut file = file.unwrap_or_default();
        for folder in [&mut file.data_dir, &mut file.models_dir].into_iter().flatten() {
            *folder = path.parent().unwrap_or(path).join(&folder);
        }
        Ok(file)
    }
}
