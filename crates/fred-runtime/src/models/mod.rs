//! Model profiles: those of the configuration, and those that a platform admin has saved.

mod config;
mod routes;
mod store;

use std::{
    collections::BTreeMap,
    sync::{Arc, PoisonError, RwLock},
};

use fred_llm::{ChatModel, ModelSettings, SettingsError};
use fred_store::{DataLock, Db, Vault};
use tokio::sync::Mutex;
use url::Url;

pub use config::{ModelConfig, ModelFlags, ModelSection, secret_variable};
pub(crate) use routes::routes;

use crate::error::{OpenError, RuntimeError};

const MAX_ID_BYTES: usize = 64;

pub(crate) struct Models {
    db: Db,
    vault: Vault,
    /// Each change replaces it whole, so a turn keeps the profiles that it began with.
    catalog: RwLock<Arc<Catalog>>,
    changing: Mutex<()>,
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    profiles: BTreeMap<String, Arc<Profile>>,
    configured_default: Option<String>,
    saved_default: Option<String>,
}

pub(crate) struct Profile {
    pub id: String,
    pub settings: ModelSettings,
    pub model: Arc<dyn ChatModel>,
    is_saved: bool,
    api_key: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Route {
    pub profile: Arc<Profile>,
    pub fallback: Option<Arc<Profile>>,
}

impl Models {
    pub async fn open(owner: &DataLock, db: Db, config: ModelConfig) -> Result<Self, OpenError> {
        let vault = Vault::open(owner, secret_variable("FRED_SECRET_KEY").as_deref())?;
        let mut catalog = config.catalog;
        store::add_saved(&mut catalog, &db, &vault).await?;
        Ok(Self { db, vault, catalog: RwLock::new(Arc::new(catalog)), changing: Mutex::new(()) })
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn replace_catalog(&self, catalog: Catalog) {
        *self.catalog.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(catalog);
    }
}

impl Catalog {
    /// The operator's choice comes first: a saved profile never redirects what the configuration routes.
    pub fn default_profile(&self) -> Option<&Arc<Profile>> {
        self.profiles.get(self.configured_default.as_ref().or(self.saved_default.as_ref())?)
    }

    /// The default first.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Profile>> {
        self.default_profile()
            .into_iter()
            .chain(self.profiles.values().filter(|other| !self.is_default(other)))
    }

    /// `None` when no profile is named and none is the default.
    pub fn route(&self, profile_id: Option<&str>) -> Result<Option<Route>, RuntimeError> {
        let unknown = "there is no such chat_profile_id; GET /agents/models-catalog lists them";
        let profile = match profile_id {
            Some(id) => Some(
                self.profiles.get(id).ok_or(RuntimeError::invalid("chat_profile_id", unknown))?,
            ),
            None => self.default_profile(),
        };
        Ok(profile.map(|profile| Route {
            fallback: profile
                .settings
                .fallback
                .as_ref()
                .and_then(|id| self.profiles.get(id))
                .cloned(),
            profile: profile.clone(),
        }))
    }

    fn is_default(&self, profile: &Profile) -> bool {
        self.default_profile().is_some_and(|default| default.id == profile.id)
    }

    fn insert(&mut self, profile: Profile) {
        self.profiles.insert(profile.id.clone(), Arc::new(profile));
    }

    fn check_fallback(&self, profile: &Profile) -> Result<(), SettingsError> {
        match &profile.settings.fallback {
            Some(id) if *id == profile.id || !self.profiles.contains_key(id) => {
                Err(SettingsError {
                    field: "fallback",
                    problem: "must name another profile".into(),
                })
            }
            _ => Ok(()),
        }
    }
}

impl Profile {
    fn connect(
        id: &str,
        settings: ModelSettings,
        api_key: Option<String>,
    ) -> Result<Self, SettingsError> {
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        if !(1..=MAX_ID_BYTES).contains(&id.len()) || !id.bytes().all(is_plain) {
            let problem =
                format!("has up to {MAX_ID_BYTES} lower-case letters, digits and hyphens");
            return Err(SettingsError { field: "id", problem });
        }
        let model = fred_llm::connect(&settings, api_key.as_deref())?;
        Ok(Self { id: id.into(), settings, model, is_saved: false, api_key })
    }
}

/// Some servers take a key in the query, so only the parameter that Azure needs stays there.
fn without_secrets(url: &Url) -> Url {
    let mut plain = url.clone();
    let _ = (plain.set_username(""), plain.set_password(None));
    let mut parameters = url.query().into_iter().flat_map(|query| query.split('&'));
    plain.set_query(parameters.find(|parameter| parameter.starts_with("api-version=")));
    plain
}
