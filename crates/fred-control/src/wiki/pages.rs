//! Pages: reading, creating, moving and deleting them.

use fred_access::{Action, Granted, Scope, UpdateResources, audit};
use fred_store::{Millis, Tx, new_id};
use serde::{Deserialize, Serialize};
use sqlx::{AnyExecutor, FromRow};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    AuthorKind, Content, Title, Wiki, WikiError,
    revisions::{self, Author},
    tree::{self, Place},
};
use crate::sql::write_in_turn;

/// The slug of the page that agents read before they answer.
pub const RULES_SLUG: &str = "rules";
const SLUG_LENGTH: usize = 12;

#[derive(Debug, Serialize, ToSchema, FromRow)]
pub struct WikiPage {
    #[sqlx(rename = "id")]
    pub page_id: String,
    /// Stays the same when the page is renamed or moved.
    pub slug: String,
    pub title: String,
    pub kind: WikiPageKind,
    #[sqlx(rename = "parent_id")]
    pub parent_page_id: Option<String>,
    pub position: i64,
    #[sqlx(try_from = "i64")]
    pub needs_review: bool,
    #[schema(value_type = String)]
    pub updated_at: Millis,
    pub updated_by: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WikiPageKind {
    Page,
    Rules,
}

fred_store::stored_by_name!(WikiPageKind);

/// A page with its current revision.
#[derive(Debug, Serialize, ToSchema, FromRow)]
pub struct WikiPageDetail {
    #[sqlx(flatten)]
    pub page: WikiPage,
    pub content_md: String,
    pub revision_id: String,
    pub author_kind: AuthorKind,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct NewWikiPage {
    #[schema(value_type = String)]
    pub title: Title,
    #[serde(default)]
    #[schema(value_type = String)]
    pub content_md: Content,
    pub parent_page_id: Option<String>,
    #[serde(default)]
    pub position: i32,
}

/// What is absent stays as it is.
#[derive(Debug, Default, Deserialize, ToSchema)]
pub struct WikiPageChange {
    #[schema(value_type = Option<String>)]
    pub title: Option<Title>,
    pub parent_page_id: Option<String>,
    #[serde(default)]
    pub move_to_root: bool,
    pub position: Option<i32>,
}

impl Wiki {
    /// Every page, by position and then by title.
    pub async fn pages(&self, scope: &Scope) -> Result<Vec<WikiPage>, WikiError> {
        let pages = sqlx::query_as(
            "SELECT * FROM wiki_pages WHERE team_id = $1 ORDER BY position, title_key, id",
        );
        Ok(pages.bind(scope.team_id()).fetch_all(self.db.read()).await?)
    }

    pub async fn page(&self, scope: &Scope, page: &str) -> Result<WikiPageDetail, WikiError> {
        find(self.db.read(), scope, page).await
    }

    pub async fn create_page(
        &self,
        scope: &Granted<UpdateResources>,
        new: &NewWikiPage,
    ) -> Result<WikiPageDetail, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let parent = new.parent_page_id.as_deref();
        let place = Place::for_new_page(&mut tx, scope, parent, &new.title).await?;
        let id = insert(&mut tx, scope, WikiPageKind::Page, &place, new.position).await?;
        revisions::append(&mut tx, scope, &id, &new.content_md, &Author::human(scope)).await?;
        commit(tx, scope, &id).await
    }

    /// Renames, moves or reorders a page.
    pub async fn change_page(
        &self,
        scope: &Granted<UpdateResources>,
        page: &str,
        change: &WikiPageChange,
    ) -> Result<WikiPage, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let page = find(&mut *tx, scope, page).await?.page;
        if page.kind == WikiPageKind::Rules {
            return Err(WikiError::RulesAreFixed);
        }
        let parent = match (change.parent_page_id.as_deref(), change.move_to_root) {
            (Some(_), true) => return Err(WikiError::TwoDestinations),
            (None, false) => page.parent_page_id.as_deref(),
            (parent, _) => parent,
        };
        let title = change.title.as_deref().unwrap_or(&page.title);
        let place = Place::find(&mut tx, scope, Some(&page.page_id), parent, title).await?;
        let changed = sqlx::query_as(
            "UPDATE wiki_pages
             SET parent_id = $2, title = $3, title_key = $4, position = $5, updated_at = $6,
                 updated_by = $7
             WHERE id = $1 RETURNING *",
        )
        .bind(&page.page_id)
        .bind(&place.parent_id)
        .bind(place.title)
        .bind(place.title_key())
        .bind(change.position.map_or(page.position, i64::from))
        .bind(Millis::now())
        .bind(scope.user_id())
        .fetch_one(&mut *tx)
        .await?;
        audit(&mut tx, scope, Action::WikiPageChanged, &page.page_id).await?;
        tx.commit().await?;
        Ok(changed)
    }

    pub async fn set_needs_review(
        &self,
        scope: &Granted<UpdateResources>,
        page: &str,
        needs_review: bool,
    ) -> Result<WikiPage, WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let page = find(&mut *tx, scope, page).await?.page;
        mark_for_review(&mut tx, scope, &page.page_id, needs_review).await?;
        tx.commit().await?;
        Ok(WikiPage { needs_review, ..page })
    }

    /// Its revisions and proposals go with it.
    pub async fn delete_page(
        &self,
        scope: &Granted<UpdateResources>,
        page: &str,
    ) -> Result<(), WikiError> {
        let mut tx = write_in_turn(&self.db, scope).await?;
        let id = find(&mut *tx, scope, page).await?.page.page_id;
        if tree::levels_from(&mut tx, &id).await? > 1 {
            return Err(WikiError::HasChildren);
        }
        sqlx::query("DELETE FROM wiki_pages WHERE id = $1").bind(&id).execute(&mut *tx).await?;
        audit(&mut tx, scope, Action::WikiPageDeleted, &id).await?;
        Ok(tx.commit().await?)
    }
}

pub(super) async fn find(
    db: impl AnyExecutor<'_>,
    scope: &Scope,
    page: &str,
) -> Result<WikiPageDetail, WikiError> {
    sqlx::query_as(
        "SELECT p.*, r.content_md, r.author_kind
         FROM wiki_pages p JOIN wiki_revisions r ON r.id = p.revision_id
         WHERE p.team_id = $1 AND (p.id = $2 OR p.slug = $2)",
    )
    .bind(scope.team_id())
    .bind(page)
    .fetch_optional(db)
    .await?
    .ok_or(WikiError::UnknownPage)
}

/// Returns the page as this transaction left it, whatever others do next.
pub(super) async fn commit(
    mut tx: Tx,
    scope: &Scope,
    page_id: &str,
) -> Result<WikiPageDetail, WikiError> {
    let detail = find(&mut *tx, scope, page_id).await?;
    tx.commit().await?;
    Ok(detail)
}

/// Returns the id of a page that still needs its first revision.
pub(super) async fn insert(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    kind: WikiPageKind,
    place: &Place<'_>,
    position: i32,
) -> sqlx::Result<String> {
    let id = new_id();
    let slug = match kind {
        WikiPageKind::Page => Uuid::new_v4().simple().to_string()[..SLUG_LENGTH].to_owned(),
        WikiPageKind::Rules => RULES_SLUG.to_owned(),
    };
    sqlx::query(
        "INSERT INTO wiki_pages
             (id, team_id, slug, kind, parent_id, title, title_key, position, updated_at, updated_by)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
    )
    .bind(&id)
    .bind(scope.team_id())
    .bind(slug)
    .bind(kind)
    .bind(&place.parent_id)
    .bind(place.title)
    .bind(place.title_key())
    .bind(i64::from(position))
    .bind(Millis::now())
    .bind(scope.user_id())
    .execute(&mut **tx)
    .await?;
    audit(tx, scope, Action::WikiPageCreated, &id).await?;
    Ok(id)
}

pub(super) async fn mark_for_review(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    page_id: &str,
    needs_review: bool,
) -> sqlx::Result<()> {
    sqlx::query("UPDATE wiki_pages SET needs_review = $2 WHERE id = $1")
        .bind(page_id)
        .bind(i64::from(needs_review))
        .execute(&mut **tx)
        .await?;
    let action = if needs_review { Action::WikiPageFlagged } else { Action::WikiPageReviewed };
    audit(tx, scope, action, page_id).await
}
