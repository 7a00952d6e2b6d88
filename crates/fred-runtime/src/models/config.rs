//! The profiles that flags and the configuration file give.

use std::{collections::BTreeMap, env, sync::Arc};

use clap::Args;
use fred_llm::{ChatModel, ModelSettings, SettingsError};
use serde_json::{Map, Value, json};
use url::Url;

use super::{Catalog, Profile};
use crate::error::OpenError;

/// The id of the profile that the flags, and the file's `model`, describe.
const DEFAULT: &str = "default";
const KEY_VARIABLE: &str = "FRED_MODEL_API_KEY";

/// Some of a profile's keys; flags may give the rest.
pub type ModelSection = Map<String, Value>;

#[derive(Args, Clone, Default)]
pub struct ModelFlags {
    /// The chat model's server, such as http://localhost:8080/v1; its key goes in FRED_MODEL_API_KEY
    #[arg(long, env = "FRED_MODEL_URL", value_name = "URL", hide_env_values = true)]
    pub model_url: Option<Url>,
    /// The chat model's name on that server
    #[arg(long, env = "FRED_MODEL", value_name = "NAME")]
    pub model: Option<String>,
    /// `openai` (or any server like it), `azure`, `mistral`, `vllm`, `llama_cpp`, `ollama` or `anthropic` [default: openai]
    #[arg(long, env = "FRED_MODEL_PROVIDER", value_name = "KIND")]
    pub model_provider: Option<String>,
    /// The chat model's context size [default: 8192]
    #[arg(long, env = "FRED_MODEL_CONTEXT_TOKENS", value_name = "N")]
    pub model_context_tokens: Option<usize>,
}

#[derive(Default)]
pub struct ModelConfig {
    pub(super) catalog: Catalog,
}

impl ModelConfig {
    pub fn new(
        flags: ModelFlags,
        mut section: ModelSection,
        mut profiles: BTreeMap<String, ModelSettings>,
    ) -> Result<Self, OpenError> {
        let flags = [
            ("url", json!(flags.model_url)),
            ("name", json!(flags.model)),
            ("provider", json!(flags.model_provider)),
            ("context_tokens", json!(flags.model_context_tokens)),
        ];
        section.extend(
            flags
                .map(|(key, value)| (key.to_owned(), value))
                .into_iter()
                .filter(|(_, value)| !value.is_null()),
        );
        section.retain(|_, value| !value.is_null());
        if section.keys().any(|key| key != "context_tokens") {
            let settings = serde_path_to_error::deserialize(Value::Object(section));
            let settings = settings.map_err(|error| OpenError::DefaultModel(error.to_string()))?;
            if profiles.insert(DEFAULT.into(), settings).is_some() {
                return Err(OpenError::DefaultModel(
                    "model_profiles has a `default` too; rename it".into(),
                ));
            }
        }

        let configured_default = match Vec::from_iter(profiles.keys())[..] {
            [] => None,
            [only] => Some(only.clone()),
            _ if profiles.contains_key(DEFAULT) => Some(DEFAULT.into()),
            _ => {
                return Err(OpenError::DefaultModel(
                    "none of model_profiles is named `default`".into(),
                ));
            }
        };
        let mut catalog = Catalog { configured_default, ..Catalog::default() };
        let faulty = |id: &str, error: SettingsError| OpenError::Profile(id.into(), error);
        for (id, settings) in profiles {
            let api_key = secret_variable(&key_variable(&id));
            catalog.insert(
                Profile::connect(&id, settings, api_key).map_err(|error| faulty(&id, error))?,
            );
        }
        for profile in catalog.profiles.values() {
            catalog.check_fallback(profile).map_err(|error| faulty(&profile.id, error))?;
        }
        Ok(Self { catalog })
    }

    /// A model that lives in this process.
    pub(crate) fn of(name: &str, model: Arc<dyn ChatModel>) -> Self {
        let nowhere = "about:blank".parse().expect("this is a URL");
        let settings = ModelSettings::new(nowhere, name.into());
        let mut catalog =
            Catalog { configured_default: Some(DEFAULT.into()), ..Catalog::default() };
        catalog.insert(Profile {
            id: DEFAULT.into(),
            settings,
            model,
            is_saved: false,
            api_key: None,
        });
        Self { catalog }
    }
}

fn key_variable(profile_id: &str) -> String {
    match profile_id {
        DEFAULT => KEY_VARIABLE.into(),
        id => format!("{KEY_VARIABLE}_{}", id.to_uppercase().replace('-', "_")),
    }
}

/// Secrets have no flag, which other users of the machine could read, and no key in the file.
pub fn secret_variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
