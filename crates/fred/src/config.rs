//! Settles each setting: a flag or its variable, else the configuration file, else the default.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use fred_access::AuthMode;
use fred_inference::ModelSource;
use fred_llm::ModelSettings;
use fred_store::DataDir;
use serde::Deserialize;
use url::Url;

use crate::cli::Settings;

const DEFAULT_HUB: &str = "https://huggingface.co";
const MIN_CONTEXT_TOKENS: usize = 1024;

pub struct Config {
    pub host: String,
    pub port: u16,
    pub auth: AuthMode,
    pub data_dir: PathBuf,
    /// SQLite in the data folder if absent.
    pub postgres_url: Option<String>,
    pub model: Option<ModelSettings>,
    pub model_source: ModelSource,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    host: Option<String>,
    port: Option<u16>,
    auth: AuthMode,
    data_dir: Option<PathBuf>,
    models_dir: Option<PathBuf>,
    hub_url: Option<Url>,
    offline: bool,
    model: ModelSection,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelSection {
    url: Option<Url>,
    name: Option<String>,
    context_tokens: Option<usize>,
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

        let postgres_url = secret("FRED_DATABASE_URL");
        ensure!(
            postgres_url.as_ref().is_none_or(|url| url.starts_with("postgres")),
            "FRED_DATABASE_URL must start with postgres://; leave it unset to use SQLite"
        );
        let model = ModelSection {
            url: flags.model_url.or(file.model.url),
            name: flags.model.or(file.model.name),
            context_tokens: flags.model_context_tokens.or(file.model.context_tokens),
        };
        Ok(Self {
            host: file.host.unwrap_or_else(|| "127.0.0.1".into()),
            port: file.port.unwrap_or(8105),
            auth: file.auth,
            data_dir,
            postgres_url,
            model: model.into_settings()?,
            model_source: ModelSource {
                folder,
                hub: (!flags.offline && !file.offline).then_some(hub),
            },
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

impl ModelSection {
    fn into_settings(self) -> Result<Option<ModelSettings>> {
        let (url, name) = match (self.url, self.name) {
            (Some(url), Some(name)) => (url, name),
            (None, None) => return Ok(None),
            _ => bail!("a chat model needs both --model-url and --model"),
        };
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "--model-url must start with http:// or https://"
        );
        let context_tokens = self.context_tokens.unwrap_or(8192);
        ensure!(
            context_tokens >= MIN_CONTEXT_TOKENS,
            "a model's context must be {MIN_CONTEXT_TOKENS} tokens or more"
        );
        Ok(Some(ModelSettings { url, name, api_key: secret("FRED_MODEL_API_KEY"), context_tokens }))
    }
}

/// Secrets have no flag, which other users of the machine could read, and no key in the file.
fn secret(variable: &str) -> Option<String> {
    env::var(variable).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
