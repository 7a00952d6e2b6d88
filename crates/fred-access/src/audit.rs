//! The audit log: who did what to which id. It never holds content.

use fred_store::{Millis, Tx, new_id};

use crate::Scope;

#[derive(Debug, Clone, Copy)]
pub enum Action {
    DocumentAdded,
    DocumentReplaced,
    DocumentDeleted,
    FolderCreated,
    FolderDeleted,
    SessionDeleted,
    Erased,
    TurnStarted,
    TurnAnswered,
    TurnFailed,
    ToolCalled,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::DocumentAdded => "document.added",
            Self::DocumentReplaced => "document.replaced",
            Self::DocumentDeleted => "document.deleted",
            Self::FolderCreated => "folder.created",
            Self::FolderDeleted => "folder.deleted",
            Self::SessionDeleted => "session.deleted",
            Self::Erased => "erasure.completed",
            Self::TurnStarted => "turn.started",
            Self::TurnAnswered => "turn.answered",
            Self::TurnFailed => "turn.failed",
            Self::ToolCalled => "tool.called",
        }
    }
}

/// Takes the change's own transaction, so that neither exists without the other.
pub async fn audit(
    tx: &mut Tx,
    scope: &Scope,
    action: Action,
    subject_id: &str,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO audit_log (id, created_at, team_id, user_id, action, subject_id)
         VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(new_id())
    .bind(Millis::now())
    .bind(scope.team_id())
    .bind(scope.user_id())
    .bind(action.name())
    .bind(subject_id)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
