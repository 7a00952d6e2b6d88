//! Saved profiles. A key is sealed for its profile's address, and is never sent to another.

use fred_access::{Action, PlatformAdmin, audit_platform};
use fred_llm::{ModelSettings, SettingsError};
use fred_store::{Db, JsonText, Vault};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Catalog, Models, Profile, without_secrets};
use crate::error::RuntimeError;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileChange {
    settings: ModelSettings,
    /// If absent, the stored key stays, unless the URL changes. An empty one removes it.
    api_key: Option<String>,
    /// Makes it the default, as it becomes anyway while there is none.
    #[serde(default)]
    is_default: bool,
}

#[derive(sqlx::FromRow)]
struct SavedProfile {
    id: String,
    settings: JsonText<ModelSettings>,
    sealed_key: Option<Vec<u8>>,
    is_default: i64,
}

/// A saved profile that cannot be used does not keep Fred, and so its admin, from starting.
pub(super) async fn add_saved(catalog: &mut Catalog, db: &Db, vault: &Vault) -> sqlx::Result<()> {
    let saved: Vec<SavedProfile> =
        sqlx::query_as("SELECT id, settings, sealed_key, is_default FROM model_profiles")
            .fetch_all(db.read())
            .await?;
    for SavedProfile { id, settings: JsonText(settings), sealed_key, is_default } in saved {
        if catalog.profiles.contains_key(&id) {
            tracing::warn!(
                id,
                "the configuration has a model profile with this id, and hides the saved one"
            );
            continue;
        }
        let api_key = sealed_key.as_ref().and_then(|key| vault.unseal(key, settings.url.as_str()));
        if sealed_key.is_some() && api_key.is_none() {
            tracing::warn!(
                id,
                "the secret key has changed; save this model profile's API key again"
            );
        }
        match Profile::connect(&id, settings, api_key) {
            Ok(profile) => catalog.insert(Profile { is_saved: true, ..profile }),
            Err(cause) => {
                tracing::warn!(id, %cause, "a saved model profile is left out; save it again")
            }
        }
        if is_default != 0 {
            catalog.saved_default = Some(id);
        }
    }
    Ok(())
}

impl Models {
    pub(super) async fn save(
        &self,
        admin: &PlatformAdmin,
        id: &str,
        change: ProfileChange,
    ) -> Result<(), RuntimeError> {
        let _one_at_a_time = self.changing.lock().await;
        let mut catalog = Catalog::clone(&self.catalog());
        let ProfileChange { settings, api_key, is_default } = change;
        let url = &settings.url;
        if *url != without_secrets(url) {
            return Err(RuntimeError::invalid(
                "settings",
                "a saved URL holds no credentials, and no query but api-version; use api_key",
            ));
        }
        let api_key = match (api_key, catalog.saved(id)?) {
            (Some(key), _) => Some(key.trim().to_owned()).filter(|key| !key.is_empty()),
            (None, Some(before)) if before.settings.url == *url => before.api_key.clone(),
            (None, _) => None,
        };
        let invalid = |error: SettingsError| RuntimeError::invalid("settings", error);
        let profile =
            Profile { is_saved: true, ..Profile::connect(id, settings, api_key).map_err(invalid)? };
        catalog.check_fallback(&profile).map_err(invalid)?;
        if is_default && catalog.configured_default.is_some() {
            let message = "the configuration sets the default model; remove it there, and restart";
            return Err(RuntimeError::ProfileConflict(message.into()));
        }
        if is_default || catalog.default_profile().is_none() {
            catalog.saved_default = Some(id.into());
        }

        let purpose = profile.settings.url.as_str();
        let mut tx = self.db.write().await?;
        sqlx::query(
            "INSERT INTO model_profiles (id, settings, sealed_key, is_default) VALUES ($1, $2, $3, 0)
             ON CONFLICT (id) DO UPDATE SET settings = $2, sealed_key = $3",
        )
        .bind(id)
        .bind(JsonText(&profile.settings))
        .bind(profile.api_key.as_ref().map(|key| self.vault.seal(key, purpose)))
        .execute(&mut *tx)
        .await?;
        sqlx::query("UPDATE model_profiles SET is_default = CASE WHEN id = $1 THEN 1 ELSE 0 END")
            .bind(catalog.saved_default.as_deref())
            .execute(&mut *tx)
            .await?;
        audit_platform(&mut tx, admin, Action::ModelProfileSaved, id).await?;
        tx.commit().await?;
        catalog.insert(profile);
        self.replace_catalog(catalog);
        Ok(())
    }

    pub(super) async fn delete(&self, admin: &PlatformAdmin, id: &str) -> Result<(), RuntimeError> {
        let _one_at_a_time = self.changing.lock().await;
        let mut catalog = Catalog::clone(&self.catalog());
        let profile = catalog.saved(id)?.ok_or(RuntimeError::UnknownProfile)?;
        // Which model gets the users' questions next is not for Fred to choose.
        if catalog.is_default(profile) && catalog.profiles.len() > 1 {
            let message = "this is the default profile; first save another with is_default";
            return Err(RuntimeError::ProfileConflict(message.into()));
        }
        if let Some(user) =
            catalog.all().find(|other| other.settings.fallback.as_deref() == Some(id))
        {
            let message = format!("this is the fallback of {}; change that profile first", user.id);
            return Err(RuntimeError::ProfileConflict(message));
        }
        let mut tx = self.db.write().await?;
        sqlx::query("DELETE FROM model_profiles WHERE id = $1").bind(id).execute(&mut *tx).await?;
        audit_platform(&mut tx, admin, Action::ModelProfileDeleted, id).await?;
        tx.commit().await?;
        catalog.profiles.remove(id);
        catalog.saved_default.take_if(|default| default == id);
        self.replace_catalog(catalog);
        Ok(())
    }
}

impl Catalog {
    fn saved(&self, id: &str) -> Result<Option<&Profile>, RuntimeError> {
        match self.profiles.get(id) {
            Some(profile) if !profile.is_saved => Err(RuntimeError::ProfileConflict(
                "the configuration defines this profile; change it there, or choose another id"
                    .into(),
            )),
            profile => Ok(profile.map(AsRef::as_ref)),
        }
    }
}
