//! Published prompts, which anyone who is identified may read. They are the teams' own rows.

use std::collections::HashSet;

use fred_access::{Action, Caller, Granted, UpdateResources, audit};
use fred_http::ApiError;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    MAX_IMPORT_TARGETS, MAX_NAME_CHARS, Prompts,
    error::PromptError,
    library,
    wire::{Prompt, PromptLabel, PromptSummary, with_summary},
};
use crate::sql::write_in_turn;

/// One team's copy, or why it has none.
#[derive(Serialize, ToSchema)]
pub(super) struct PromptImport {
    /// As the request gave it.
    team_id: String,
    prompt: Option<PromptSummary>,
    error: Option<String>,
}

impl Prompts {
    /// The most used first.
    pub(super) async fn list_published(
        &self,
        _: &Caller,
        offset: u32,
        limit: u16,
    ) -> Result<Vec<PromptSummary>, PromptError> {
        let prompts = sqlx::query_as(with_summary!(
            "SELECT",
            "FROM prompts WHERE published = 1 ORDER BY session_count DESC, id LIMIT $1 OFFSET $2"
        ))
        .bind(i64::from(limit))
        .bind(i64::from(offset))
        .fetch_all(self.db.read())
        .await?;
        Ok(prompts.into_iter().map(for_outsiders).collect())
    }

    pub(super) async fn get_published(&self, _: &Caller, id: &str) -> Result<Prompt, PromptError> {
        let Prompt { summary, text } = sqlx::query_as(with_summary!(
            "SELECT text,",
            "FROM prompts WHERE published = 1 AND id = $1"
        ))
        .bind(id)
        .fetch_optional(self.db.read())
        .await?
        .ok_or(PromptError::NotPublished)?;
        Ok(Prompt { summary: for_outsiders(summary), text })
    }

    pub(super) async fn count_published_use(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(), PromptError> {
        // The caller acts for no team, so the audit row is their personal team's.
        let personal = self.access.scope(caller, None).await?;
        let mut tx = self.db.write().await?;
        let used = sqlx::query(
            "UPDATE prompts SET session_count = session_count + 1 WHERE published = 1 AND id = $1",
        );
        if used.bind(id).execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(PromptError::NotPublished);
        }
        audit(&mut tx, &personal, Action::PromptUsed, id).await?;
        Ok(tx.commit().await?)
    }

    /// Each team succeeds or fails by itself.
    pub(super) async fn import(
        &self,
        caller: &Caller,
        id: &str,
        mut teams: Vec<String>,
    ) -> Result<Vec<PromptImport>, PromptError> {
        if !(1..=MAX_IMPORT_TARGETS).contains(&teams.len()) {
            return Err(PromptError::BadTargets);
        }
        let mut seen = HashSet::new();
        teams.retain(|team| seen.insert(team.clone()));
        let original = self.get_published(caller, id).await?;

        let mut imports = Vec::new();
        for team_id in teams {
            let copy = match self.access.grant(caller, Some(&team_id)).await {
                Ok(target) => self.import_into(&target, &original).await,
                Err(refusal) => Err(refusal.into()),
            };
            let (prompt, error) = match copy {
                Ok(prompt) => (Some(prompt.summary), None),
                Err(error) => (None, Some(ApiError::from(error).message())),
            };
            imports.push(PromptImport { team_id, prompt, error });
        }
        Ok(imports)
    }

    async fn import_into(
        &self,
        target: &Granted<UpdateResources>,
        original: &Prompt,
    ) -> Result<Prompt, PromptError> {
        let PromptSummary { id, label, .. } = &original.summary;
        let mut tx = write_in_turn(&self.db, target).await?;
        let counted = sqlx::query(
            "UPDATE prompts SET import_count = import_count + 1 WHERE published = 1 AND id = $1",
        );
        if counted.bind(id).execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(PromptError::NotPublished);
        }
        let taken: Vec<String> = sqlx::query_scalar("SELECT name FROM prompts WHERE team_id = $1")
            .bind(target.team_id())
            .fetch_all(&mut *tx)
            .await?;
        let name = free_name(&label.name, &taken.into_iter().collect());
        let label = PromptLabel { name, ..label.clone() };
        let copy = library::insert(&mut tx, target, &label, &original.text).await?;
        audit(&mut tx, target, Action::PromptImported, id).await?;
        tx.commit().await?;
        Ok(copy)
    }
}

/// Publishing a prompt does not publish who is in its team.
fn for_outsiders(mut summary: PromptSummary) -> PromptSummary {
    summary.created_by = None;
    summary
}

fn free_name(wanted: &str, taken: &HashSet<String>) -> String {
    let suffixes = (1..).map(|n| format!("_imported-{n}"));
    std::iter::once(String::new())
        .chain(suffixes)
        .map(|suffix| {
            wanted.chars().take(MAX_NAME_CHARS - suffix.len()).collect::<String>() + &suffix
        })
        .find(|name| !taken.contains(name))
        .expect("there are more numbers than prompts")
}
