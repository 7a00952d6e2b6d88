//! A team's own prompts.

use fred_access::{Action, Granted, Scope, UpdateResources, audit};
use fred_store::{JsonText, Millis, Tx, new_id};

use super::{
    MAX_PROMPTS, MAX_SCORE, Prompts,
    error::PromptError,
    wire::{Prompt, PromptDraft, PromptLabel, PromptSummary, with_summary},
};
use crate::sql::write_in_turn;

impl Prompts {
    /// The last edited first.
    pub(super) async fn list(&self, scope: &Scope) -> Result<Vec<PromptSummary>, PromptError> {
        let prompts = sqlx::query_as(with_summary!(
            "SELECT",
            "FROM prompts WHERE team_id = $1 ORDER BY updated_at DESC, id DESC"
        ));
        Ok(prompts.bind(scope.team_id()).fetch_all(self.db.read()).await?)
    }

    pub(super) async fn get(&self, scope: &Scope, id: &str) -> Result<Prompt, PromptError> {
        sqlx::query_as(with_summary!("SELECT text,", "FROM prompts WHERE team_id = $1 AND id = $2"))
            .bind(scope.team_id())
            .bind(id)
            .fetch_optional(self.db.read())
            .await?
            .ok_or(PromptError::Unknown)
    }

    pub(super) async fn create(
        &self,
        scope: &Granted<UpdateResources>,
        draft: &PromptDraft,
    ) -> Result<Prompt, PromptError> {
        let (label, text) = draft.label_and_text()?;
        let mut tx = write_in_turn(&self.db, scope).await?;
        let prompt = insert(&mut tx, scope, &label, text).await?;
        tx.commit().await?;
        Ok(prompt)
    }

    /// Copies a prompt to another team. It leaves its own, so that takes an editor of both.
    pub(super) async fn promote(
        &self,
        source: &Granted<UpdateResources>,
        id: &str,
        target: &Granted<UpdateResources>,
    ) -> Result<Prompt, PromptError> {
        let original = self.get(source, id).await?;
        let mut tx = write_in_turn(&self.db, target).await?;
        let copy = insert(&mut tx, target, &original.summary.label, &original.text).await?;
        audit(&mut tx, source, Action::PromptPromoted, id).await?;
        tx.commit().await?;
        Ok(copy)
    }

    pub(super) async fn replace(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
        draft: &PromptDraft,
    ) -> Result<Prompt, PromptError> {
        let (label, text) = draft.label_and_text()?;
        let mut tx = write_in_turn(&self.db, scope).await?;
        let prompt = sqlx::query_as(with_summary!(
            "UPDATE prompts
             SET name = $3, description = $4, category = $5, emoji = $6, tags = $7, text = $8,
                 updated_at = $9, version = version + 1
             WHERE team_id = $1 AND id = $2 RETURNING text,",
            ""
        ))
        .bind(scope.team_id())
        .bind(id)
        .bind(&label.name)
        .bind(&label.description)
        .bind(label.category)
        .bind(&label.emoji)
        .bind(JsonText(&label.tags))
        .bind(text)
        .bind(Millis::now())
        .fetch_optional(&mut *tx)
        .await
        .map_err(blame_name)?;
        commit(tx, scope, Action::PromptEdited, id, prompt).await
    }

    pub(super) async fn set_score(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
        score: f64,
    ) -> Result<PromptSummary, PromptError> {
        if !(0.0..=MAX_SCORE).contains(&score) {
            return Err(PromptError::BadScore);
        }
        let mut tx = self.db.write().await?;
        let prompt = sqlx::query_as(with_summary!(
            "UPDATE prompts SET score = $3 WHERE team_id = $1 AND id = $2 RETURNING",
            ""
        ))
        .bind(scope.team_id())
        .bind(id)
        .bind(score)
        .fetch_optional(&mut *tx)
        .await?;
        commit(tx, scope, Action::PromptScored, id, prompt).await
    }

    pub(super) async fn set_published(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
        published: bool,
    ) -> Result<PromptSummary, PromptError> {
        let mut tx = self.db.write().await?;
        let prompt = sqlx::query_as(with_summary!(
            "UPDATE prompts SET published = $3 WHERE team_id = $1 AND id = $2 RETURNING",
            ""
        ))
        .bind(scope.team_id())
        .bind(id)
        .bind(i64::from(published))
        .fetch_optional(&mut *tx)
        .await?;
        if published && prompt.is_some() && scope.is_personal() {
            return Err(PromptError::Personal);
        }
        let action = if published { Action::PromptPublished } else { Action::PromptUnpublished };
        commit(tx, scope, action, id, prompt).await
    }

    pub(super) async fn count_use(&self, scope: &Scope, id: &str) -> Result<(), PromptError> {
        let mut tx = self.db.write().await?;
        let used = sqlx::query(
            "UPDATE prompts SET session_count = session_count + 1
             WHERE team_id = $1 AND id = $2 RETURNING id",
        );
        let used = used.bind(scope.team_id()).bind(id).fetch_optional(&mut *tx).await?;
        commit(tx, scope, Action::PromptUsed, id, used.map(drop)).await
    }

    pub(super) async fn delete(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
    ) -> Result<(), PromptError> {
        let mut tx = self.db.write().await?;
        let deleted =
            sqlx::query("DELETE FROM prompts WHERE team_id = $1 AND id = $2 RETURNING id");
        let deleted = deleted.bind(scope.team_id()).bind(id).fetch_optional(&mut *tx).await?;
        commit(tx, scope, Action::PromptDeleted, id, deleted.map(drop)).await
    }
}

/// `tx` must have the team's turn, or the count would not hold.
pub(super) async fn insert(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    label: &PromptLabel,
    text: &str,
) -> Result<Prompt, PromptError> {
    let count: i64 = sqlx::query_scalar("SELECT count(*) FROM prompts WHERE team_id = $1")
        .bind(scope.team_id())
        .fetch_one(&mut **tx)
        .await?;
    if count >= MAX_PROMPTS {
        return Err(PromptError::TooMany);
    }
    let prompt: Prompt = sqlx::query_as(with_summary!(
        "INSERT INTO prompts (id, team_id, name, description, category, emoji, tags, text,
                              created_by, created_at, updated_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $10) RETURNING text,",
        ""
    ))
    .bind(new_id())
    .bind(scope.team_id())
    .bind(&label.name)
    .bind(&label.description)
    .bind(label.category)
    .bind(&label.emoji)
    .bind(JsonText(&label.tags))
    .bind(text)
    .bind(scope.user_id())
    .bind(Millis::now())
    .fetch_one(&mut **tx)
    .await
    .map_err(blame_name)?;
    audit(tx, scope, Action::PromptCreated, &prompt.summary.id).await?;
    Ok(prompt)
}

/// Ends a change to one prompt. `changed` is `None` if the team has no prompt with this id.
async fn commit<T>(
    mut tx: Tx,
    scope: &Scope,
    action: Action,
    id: &str,
    changed: Option<T>,
) -> Result<T, PromptError> {
    let changed = changed.ok_or(PromptError::Unknown)?;
    audit(&mut tx, scope, action, id).await?;
    tx.commit().await?;
    Ok(changed)
}

fn blame_name(error: sqlx::Error) -> PromptError {
    match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() => PromptError::NameTaken,
        _ => error.into(),
    }
}
