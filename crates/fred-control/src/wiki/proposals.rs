//! Changes that any member or agent may suggest, and that only an editor makes.

use std::{sync::Arc, time::Duration};

use fred_access::{Action, Granted, RecordedScope, Scope, UpdateResources, audit};
use fred_store::{Millis, Tx, new_id};
use serde::{Deserialize, Serialize};
use sqlx::{AnyExecutor, FromRow};
use utoipa::ToSchema;

use super::{
    Author, AuthorKind, Content, MAX_OPEN_PROPOSALS, Title, Wiki, WikiError, WikiPageDetail,
    WikiPageKind, pages, revisions, tree::Place,
};
use crate::{Line, sql::write_in_turn};

const SWEEP_PERIOD: Duration = Duration::from_hours(1);

/// A proposal that names either is an agent's.
#[derive(Debug, Default, Deserialize, ToSchema)]
pub struct AgentOrigin {
    #[schema(value_type = Option<String>)]
    pub agent_instance_id: Option<Line<255>>,
    #[schema(value_type = Option<String>)]
    pub session_id: Option<Line<255>>,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct PageProposal {
    #[schema(value_type = String)]
    pub title: Title,
    #[schema(value_type = String)]
    pub content_md: Content,
    pub parent_slug: Option<String>,
    #[serde(flatten)]
    pub origin: AgentOrigin,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct EditProposal {
    pub slug: String,
    #[schema(value_type = String)]
    pub content_md: Content,
    /// The revision that the author read. Without it, the refusal gives the current one.
    pub base_revision_id: Option<String>,
    #[serde(flatten)]
    pub origin: AgentOrigin,
}

#[derive(Debug, Serialize, ToSchema, FromRow)]
pub struct ProposalSummary {
    pub proposal_id: String,
    pub kind: ProposalKind,
    pub status: ProposalStatus,
    pub title: String,
    /// Null until a new page is published.
    pub slug: Option<String>,
    pub parent_slug: Option<String>,
    pub base_revision_id: Option<String>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub author: Author,
    #[schema(value_type = String)]
    pub created_at: Millis,
    #[schema(value_type = String)]
    pub expires_at: Millis,
}

#[derive(Debug, Serialize, ToSchema, FromRow)]
pub struct Proposal {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub summary: ProposalSummary,
    pub content_md: String,
    /// Empty for a page that does not exist yet.
    pub current_content_md: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalKind {
    Page,
    Edit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalStatus {
    Open,
    Published,
    Declined,
}

fred_store::stored_by_name!(ProposalKind, ProposalStatus);

enum Target<'a> {
    NewPage(Place<'a>),
    Page(WikiPageDetail),
}

#[derive(FromRow)]
struct Expired {
    id: String,
    status: ProposalStatus,
    #[sqlx(flatten)]
    scope: RecordedScope,
}

/// Selects among the proposals of team `$1` that have not expired at `$2`.
macro_rules! select_proposals {
    ($more_columns:literal, $rest:literal) => {
        concat!(
            "SELECT o.id AS proposal_id, o.kind, o.status, coalesce(p.title, o.title) AS title,
                    p.slug, parent.slug AS parent_slug, o.base_revision_id, o.user_id,
                    o.author_kind, o.agent_instance_id, o.session_id, o.created_at, o.expires_at",
            $more_columns,
            " FROM wiki_proposals o
              LEFT JOIN wiki_pages p ON p.id = o.page_id
              LEFT JOIN wiki_pages parent ON parent.id = o.parent_id
              WHERE o.team_id = $1 AND o.expires_at > $2 ",
            $rest
        )
    };
}

impl AgentOrigin {
    fn author_kind(&self) -> AuthorKind {
        match (&self.agent_instance_id, &self.session_id) {
            (None, None) => AuthorKind::Human,
            _ => AuthorKind::Agent,
        }
    }
}

impl Wiki {
    /// The oldest first.
    pub async fn open_proposals(&self, scope: &Scope) -> Result<Vec<ProposalSummary>, WikiError> {
        let open = sqlx::query_as(select_proposals!("", "AND o.status = 'open' ORDER BY o.id"));
        Ok(open.bind(scope.team_id()).bind(Millis::now()).fetch_all(self.db.read()).await?)
    }

    pub async fn proposal(&self, scope: &Scope, id: &str) -> Result<Proposal, WikiError> {
        find(self.db.read(), scope, id).await
    }

    pub async fn propose_page(
        &self,
        scope: &Scope,
        new: &PageProposal,
    ) -> Result<Proposal, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let place =
            Place::for_new_page(&mut tx, scope, new.parent_slug.as_deref(), &new.title).await?;
        self.propose(tx, scope, Target::NewPage(place), &new.content_md, &new.origin).await
    }

    pub async fn propose_edit(
        &self,
        scope: &Scope,
        edit: &EditProposal,
    ) -> Result<Proposal, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let current = pages::find(&mut *tx, scope, &edit.slug).await?;
        if current.page.kind == WikiPageKind::Rules
            && edit.origin.author_kind() == AuthorKind::Agent
        {
            return Err(WikiError::RulesFromAgent);
        }
        let current = current.still_at(edit.base_revision_id.as_deref())?;
        if current.content_md == *edit.content_md {
            return Err(WikiError::Unchanged);
        }
        self.propose(tx, scope, Target::Page(current), &edit.content_md, &edit.origin).await
    }

    /// A proposal that no longer fits the wiki is refused, and stays open.
    pub async fn publish_proposal(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
    ) -> Result<WikiPageDetail, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let Proposal { summary: proposal, content_md, .. } = find_open(&mut tx, scope, id).await?;
        let page_id = match &proposal.slug {
            Some(slug) => {
                let current = pages::find(&mut *tx, scope, slug).await?;
                current.still_at(proposal.base_revision_id.as_deref())?.page.page_id
            }
            None => {
                let parent = proposal.parent_slug.as_deref();
                let place = Place::for_new_page(&mut tx, scope, parent, &proposal.title).await?;
                pages::insert(&mut tx, scope, WikiPageKind::Page, &place, 0).await?
            }
        };
        revisions::append(&mut tx, scope, &page_id, &content_md, &proposal.author).await?;
        if proposal.author.author_kind == AuthorKind::Agent {
            pages::mark_for_review(&mut tx, scope, &page_id, true).await?;
        }
        // With its page's id, this copy of the text is deleted when the page is.
        sqlx::query("UPDATE wiki_proposals SET status = 'published', page_id = $2 WHERE id = $1")
            .bind(id)
            .bind(&page_id)
            .execute(&mut *tx)
            .await?;
        audit(&mut tx, scope, Action::WikiProposalPublished, id).await?;
        pages::commit(tx, scope, &page_id).await
    }

    pub async fn decline_proposal(
        &self,
        scope: &Granted<UpdateResources>,
        id: &str,
    ) -> Result<(), WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        find_open(&mut tx, scope, id).await?;
        sqlx::query("UPDATE wiki_proposals SET status = 'declined' WHERE id = $1")
            .bind(id)
            .execute(&mut *tx)
            .await?;
        audit(&mut tx, scope, Action::WikiProposalDeclined, id).await?;
        Ok(tx.commit().await?)
    }

    /// Runs until dropped. A proposal is out of reach from its deadline on; this deletes its row.
    pub async fn sweep_proposals(self: Arc<Self>) {
        loop {
            if let Err(cause) = self.delete_expired().await {
                tracing::error!(%cause, "could not delete expired wiki proposals");
            }
            tokio::time::sleep(SWEEP_PERIOD).await;
        }
    }

    async fn delete_expired(&self) -> sqlx::Result<()> {
        let expired: Vec<Expired> = sqlx::query_as(
            "SELECT id, status, team_id, user_id FROM wiki_proposals WHERE expires_at <= $1",
        )
        .bind(Millis::now())
        .fetch_all(self.db.read())
        .await?;
        for Expired { id, status, scope } in expired {
            let scope = scope.resume();
            let mut tx = write_in_turn(&self.db, &scope).await?;
            let deleted = sqlx::query("DELETE FROM wiki_proposals WHERE id = $1 AND status = $2")
                .bind(&id)
                .bind(status)
                .execute(&mut *tx)
                .await?;
            if status == ProposalStatus::Open && deleted.rows_affected() == 1 {
                audit(&mut tx, &scope, Action::WikiProposalExpired, &id).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    async fn propose(
        &self,
        mut tx: Tx,
        scope: &Scope,
        target: Target<'_>,
        content: &str,
        origin: &AgentOrigin,
    ) -> Result<Proposal, WikiError> {
        let (id, now) = (new_id(), Millis::now());
        let open: i64 = sqlx::query_scalar(
            "SELECT count(*) FROM wiki_proposals
             WHERE team_id = $1 AND status = 'open' AND expires_at > $2",
        )
        .bind(scope.team_id())
        .bind(now)
        .fetch_one(&mut *tx)
        .await?;
        if open >= MAX_OPEN_PROPOSALS {
            return Err(WikiError::TooManyProposals);
        }

        let (kind, place, current) = match &target {
            Target::NewPage(place) => (ProposalKind::Page, Some(place), None),
            Target::Page(current) => (ProposalKind::Edit, None, Some(current)),
        };
        let lifetime = Duration::from_hours(24) * self.settings.proposal_days.get().into();
        sqlx::query(
            "INSERT INTO wiki_proposals
                 (id, team_id, user_id, author_kind, agent_instance_id, session_id, kind, status,
                  parent_id, title, page_id, base_revision_id, created_at, expires_at, content_md)
             VALUES ($1, $2, $3, $4, $5, $6, $7, 'open', $8, $9, $10, $11, $12, $13, $14)",
        )
        .bind(&id)
        .bind(scope.team_id())
        .bind(scope.user_id())
        .bind(origin.author_kind())
        .bind(origin.agent_instance_id.as_deref())
        .bind(origin.session_id.as_deref())
        .bind(kind)
        .bind(place.and_then(|place| place.parent_id.as_deref()))
        .bind(place.map(|place| place.title))
        .bind(current.map(|current| &current.page.page_id))
        .bind(current.map(|current| &current.revision_id))
        .bind(now)
        .bind(now + lifetime)
        .bind(content)
        .execute(&mut *tx)
        .await?;
        audit(&mut tx, scope, Action::WikiProposalMade, &id).await?;
        let proposal = find(&mut *tx, scope, &id).await?;
        tx.commit().await?;
        Ok(proposal)
    }
}

async fn find(db: impl AnyExecutor<'_>, scope: &Scope, id: &str) -> Result<Proposal, WikiError> {
    sqlx::query_as(select_proposals!(
        ", o.content_md,
         coalesce((SELECT content_md FROM wiki_revisions WHERE id = p.revision_id), '')
             AS current_content_md",
        "AND o.id = $3"
    ))
    .bind(scope.team_id())
    .bind(Millis::now())
    .bind(id)
    .fetch_optional(db)
    .await?
    .ok_or(WikiError::UnknownProposal)
}

async fn find_open(tx: &mut Tx, scope: &Scope, id: &str) -> Result<Proposal, WikiError> {
    let proposal = find(&mut **tx, scope, id).await?;
    match proposal.summary.status {
        ProposalStatus::Open => Ok(proposal),
        ProposalStatus::Published => Err(WikiError::AlreadyPublished),
        ProposalStatus::Declined => Err(WikiError::AlreadyDeclined),
    }
}
