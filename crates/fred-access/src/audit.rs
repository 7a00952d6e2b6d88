//! The audit log: who did what to which id. It never holds content.

use fred_store::{Millis, Tx, new_id};

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Access, PlatformAdmin, PlatformObserver, Scope};

/// The team of what belongs to none.
pub(crate) const PLATFORM: &str = "";

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct AuditEvent {
    #[schema(value_type = String)]
    ts: Millis,
    audit_event: String,
    user_id: String,
    /// Empty for a change to the platform.
    team_id: String,
    subject_id: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    UserCreated,
    UserDisabled,
    UserEnabled,
    SignedIn,
    SignedOut,
    PasswordRefused,
    PasswordSet,
    PasswordReset,
    TokenCreated,
    TokenRevoked,
    RoleGranted,
    RoleRevoked,
    TeamCreated,
    TeamChanged,
    DocumentAdded,
    DocumentReplaced,
    DocumentDeleted,
    FolderCreated,
    FolderDeleted,
    SessionDeleted,
    CheckpointsDeleted,
    WorkspacePurged,
    Erased,
    TurnStarted,
    TurnAnswered,
    TurnFailed,
    TurnPaused,
    TurnResumed,
    ToolCalled,
    ModelProfileSaved,
    ModelProfileDeleted,
    WikiPageCreated,
    WikiPageChanged,
    WikiPageFlagged,
    WikiPageReviewed,
    WikiPageDeleted,
    WikiRevisionAdded,
    WikiProposalMade,
    WikiProposalPublished,
    WikiProposalDeclined,
    WikiProposalExpired,
    PromptCreated,
    PromptEdited,
    PromptScored,
    PromptUsed,
    PromptPromoted,
    PromptPublished,
    PromptUnpublished,
    PromptImported,
    PromptDeleted,
}

impl Action {
    fn name(self) -> &'static str {
        match self {
            Self::UserCreated => "user.created",
            Self::UserDisabled => "user.disabled",
            Self::UserEnabled => "user.enabled",
            Self::SignedIn => "user.signed_in",
            Self::SignedOut => "user.signed_out",
            Self::PasswordRefused => "password.refused",
            Self::PasswordSet => "password.set",
            Self::PasswordReset => "password.reset",
            Self::TokenCreated => "token.created",
            Self::TokenRevoked => "token.revoked",
            Self::RoleGranted => "authz.relation.granted",
            Self::RoleRevoked => "authz.relation.revoked",
            Self::TeamCreated => "team.created",
            Self::TeamChanged => "team.changed",
            Self::DocumentAdded => "document.added",
            Self::DocumentReplaced => "document.replaced",
            Self::DocumentDeleted => "document.deleted",
            Self::FolderCreated => "folder.created",
            Self::FolderDeleted => "folder.deleted",
            Self::SessionDeleted => "session.deleted",
            Self::CheckpointsDeleted => "checkpoints.deleted",
            Self::WorkspacePurged => "workspace.purged",
            Self::Erased => "erasure.completed",
            Self::TurnStarted => "turn.started",
            Self::TurnAnswered => "turn.answered",
            Self::TurnFailed => "turn.failed",
            Self::TurnPaused => "turn.paused",
            Self::TurnResumed => "turn.resumed",
            Self::ToolCalled => "tool.called",
            Self::ModelProfileSaved => "model_profile.saved",
            Self::ModelProfileDeleted => "model_profile.deleted",
            Self::WikiPageCreated => "wiki_page.created",
            Self::WikiPageChanged => "wiki_page.changed",
            Self::WikiPageFlagged => "wiki_page.flagged",
            Self::WikiPageReviewed => "wiki_page.reviewed",
            Self::WikiPageDeleted => "wiki_page.deleted",
            Self::WikiRevisionAdded => "wiki_revision.added",
            Self::WikiProposalMade => "wiki_proposal.made",
            Self::WikiProposalPublished => "wiki_proposal.published",
            Self::WikiProposalDeclined => "wiki_proposal.declined",
            Self::WikiProposalExpired => "wiki_proposal.expired",
            Self::PromptCreated => "prompt.created",
            Self::PromptEdited => "prompt.edited",
            Self::PromptScored => "prompt.scored",
            Self::PromptUsed => "prompt.used",
            Self::PromptPromoted => "prompt.promoted",
            Self::PromptPublished => "prompt.published",
            Self::PromptUnpublished => "prompt.unpublished",
            Self::PromptImported => "prompt.imported",
            Self::PromptDeleted => "prompt.deleted",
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
    insert(tx, scope.team_id(), scope.user_id(), action, subject_id).await
}

pub async fn audit_platform(
    tx: &mut Tx,
    admin: &PlatformAdmin,
    action: Action,
    subject_id: &str,
) -> sqlx::Result<()> {
    insert(tx, PLATFORM, admin.0.user_id(), action, subject_id).await
}

impl Access {
    /// The newest first.
    pub async fn audit_events(
        &self,
        _: &PlatformObserver,
        limit: u16,
    ) -> sqlx::Result<Vec<AuditEvent>> {
        sqlx::query_as(
            "SELECT created_at AS ts, action AS audit_event, user_id, team_id, subject_id
             FROM audit_log ORDER BY id DESC LIMIT $1",
        )
        .bind(i64::from(limit))
        .fetch_all(self.db.read())
        .await
    }
}

pub(crate) async fn insert(
    tx: &mut Tx,
    team_id: &str,
    user_id: &str,
    action: Action,
    subject_id: &str,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO audit_log (id, created_at, team_id, user_id, action, subject_id)
         VALUES ($1, $2, $3, $4, $5, $6)",
    )
    .bind(new_id())
    .bind(Millis::now())
    .bind(team_id)
    .bind(user_id)
    .bind(action.name())
    .bind(subject_id)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
