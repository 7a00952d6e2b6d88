//! A page's text. An edit appends a revision and moves the page's pointer; none is ever changed.

use std::collections::BTreeMap;

use fred_access::{Action, Granted, Scope, UpdateResources, audit};
use fred_store::{Millis, Tx, new_id};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;
use utoipa::ToSchema;

use super::{
    Content, RULES_SLUG, StaleRevision, Wiki, WikiError, WikiPageDetail, WikiPageKind, pages,
    tree::Place,
};
use crate::sql::write_in_turn;

const REVISIONS_AT_ONCE: i64 = 20;

#[derive(Debug, Deserialize, ToSchema)]
pub struct WikiEdit {
    #[schema(value_type = String)]
    pub content_md: Content,
    /// The revision that the author read. Only a team's first rules have none.
    pub base_revision_id: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RevisionHistory {
    /// The newest first.
    pub revisions: Vec<Revision>,
    /// Their text, by revision id.
    pub contents: BTreeMap<String, String>,
    /// Null after the page's first revision.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, ToSchema, FromRow)]
pub struct Revision {
    #[sqlx(rename = "id")]
    pub revision_id: String,
    pub status: RevisionStatus,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub author: Author,
    #[schema(value_type = String)]
    pub created_at: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RevisionStatus {
    Published,
    Superseded,
}

/// Who wrote a text: a user, or an agent that worked for one.
#[derive(Debug, Serialize, ToSchema, FromRow)]
#[schema(as = WikiAuthor)]
pub struct Author {
    #[sqlx(rename = "user_id")]
    pub author_user_id: String,
    pub author_kind: AuthorKind,
    pub agent_instance_id: Option<String>,
    pub session_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthorKind {
    Human,
    Agent,
}

fred_store::stored_by_name!(RevisionStatus, AuthorKind);

#[derive(FromRow)]
struct StoredRevision {
    #[sqlx(flatten)]
    revision: Revision,
    number: i64,
    content_md: String,
}

impl Author {
    pub(super) fn human(scope: &Scope) -> Self {
        Self {
            author_user_id: scope.user_id().to_owned(),
            author_kind: AuthorKind::Human,
            agent_instance_id: None,
            session_id: None,
        }
    }
}

impl WikiPageDetail {
    /// The comparison of compare-and-swap.
    pub(super) fn still_at(self, base_revision_id: Option<&str>) -> Result<Self, WikiError> {
        if base_revision_id == Some(&self.revision_id) {
            return Ok(self);
        }
        Err(WikiError::Stale(StaleRevision {
            current_revision_id: self.revision_id,
            current_content_md: self.content_md,
        }))
    }
}

impl Wiki {
    /// The first edit of [`RULES_SLUG`] creates that page.
    pub async fn edit(
        &self,
        scope: &Granted<UpdateResources>,
        page: &str,
        edit: &WikiEdit,
    ) -> Result<WikiPageDetail, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let base = edit.base_revision_id.as_deref();
        match pages::find(&mut *tx, scope, page).await {
            Err(WikiError::UnknownPage) if page == RULES_SLUG && base.is_none() => {
                let place = Place { parent_id: None, title: "Rules" };
                let id = pages::insert(&mut tx, scope, WikiPageKind::Rules, &place, 0).await?;
                append(&mut tx, scope, &id, &edit.content_md, &Author::human(scope)).await?;
                pages::commit(tx, scope, &id).await
            }
            found => rewrite(tx, scope, found?.still_at(base)?, &edit.content_md).await,
        }
    }

    /// Appends a copy of an earlier revision. With a base, it is refused if the page has moved on.
    pub async fn restore(
        &self,
        scope: &Granted<UpdateResources>,
        page: &str,
        revision_id: &str,
        base_revision_id: Option<&str>,
    ) -> Result<WikiPageDetail, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let mut current = pages::find(&mut *tx, scope, page).await?;
        if base_revision_id.is_some() {
            current = current.still_at(base_revision_id)?;
        }
        let content: String = sqlx::query_scalar(
            "SELECT content_md FROM wiki_revisions WHERE id = $1 AND page_id = $2",
        )
        .bind(revision_id)
        .bind(&current.page.page_id)
        .fetch_optional(&mut *tx)
        .await?
        .ok_or(WikiError::UnknownRevision)?;
        rewrite(tx, scope, current, &content).await
    }

    /// The newest revisions, or those that an earlier answer's `next_cursor` leads to.
    pub async fn history(
        &self,
        scope: &Scope,
        page: &str,
        cursor: Option<u32>,
    ) -> Result<RevisionHistory, WikiError> {
        let page_id = self.page(scope, page).await?.page.page_id;
        let stored: Vec<StoredRevision> = sqlx::query_as(
            "SELECT r.*, CASE r.id WHEN p.revision_id THEN 'published' ELSE 'superseded' END AS status
             FROM wiki_revisions r JOIN wiki_pages p ON p.id = r.page_id
             WHERE r.page_id = $1 AND r.number < $2 ORDER BY r.number DESC LIMIT $3",
        )
        .bind(page_id)
        .bind(cursor.map_or(i64::MAX, i64::from))
        .bind(REVISIONS_AT_ONCE)
        .fetch_all(self.db.read())
        .await?;
        let next_cursor = stored
            .last()
            .filter(|oldest| oldest.number > 1)
            .map(|oldest| oldest.number.to_string());
        let (contents, revisions) = stored
            .into_iter()
            .map(|row| ((row.revision.revision_id.clone(), row.content_md), row.revision))
            .unzip();
        Ok(RevisionHistory { revisions, contents, next_cursor })
    }
}

/// Text that the page already has makes no revision, and so makes nobody's work stale.
async fn rewrite(
    mut tx: Tx,
    scope: &Granted<UpdateResources>,
    current: WikiPageDetail,
    content: &str,
) -> Result<WikiPageDetail, WikiError> {
    if current.content_md == content {
        return Ok(current);
    }
    append(&mut tx, scope, &current.page.page_id, content, &Author::human(scope)).await?;
    pages::commit(tx, scope, &current.page.page_id).await
}

pub(super) async fn append(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    page_id: &str,
    content: &str,
    author: &Author,
) -> sqlx::Result<()> {
    let (id, now) = (new_id(), Millis::now());
    sqlx::query(
        "INSERT INTO wiki_revisions (id, team_id, page_id, number, user_id, author_kind,
                                     agent_instance_id, session_id, created_at, content_md)
         VALUES ($1, $2, $3,
                 (SELECT coalesce(max(number), 0) + 1 FROM wiki_revisions WHERE page_id = $3),
                 $4, $5, $6, $7, $8, $9)",
    )
    .bind(&id)
    .bind(scope.team_id())
    .bind(page_id)
    .bind(&author.author_user_id)
    .bind(author.author_kind)
    .bind(&author.agent_instance_id)
    .bind(&author.session_id)
    .bind(now)
    .bind(content)
    .execute(&mut **tx)
    .await?;
    sqlx::query(
        "UPDATE wiki_pages SET revision_id = $2, updated_at = $3, updated_by = $4 WHERE id = $1",
    )
    .bind(page_id)
    .bind(&id)
    .bind(now)
    .bind(scope.user_id())
    .execute(&mut **tx)
    .await?;
    audit(tx, scope, Action::WikiRevisionAdded, &id).await
}
