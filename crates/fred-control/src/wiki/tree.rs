//! Where a page may go.

use fred_access::Scope;
use fred_store::Tx;

use super::{MAX_DEPTH, MAX_PAGES, WikiError, WikiPageKind};

/// A title under a parent, where a page was found to fit.
pub(super) struct Place<'a> {
    pub parent_id: Option<String>,
    pub title: &'a str,
}

impl<'a> Place<'a> {
    pub async fn for_new_page(
        tx: &mut Tx,
        scope: &Scope,
        parent: Option<&str>,
        title: &'a str,
    ) -> Result<Self, WikiError> {
        let pages: i64 = sqlx::query_scalar("SELECT count(*) FROM wiki_pages WHERE team_id = $1")
            .bind(scope.team_id())
            .fetch_one(&mut **tx)
            .await?;
        if pages >= MAX_PAGES {
            return Err(WikiError::TooManyPages);
        }
        Self::find(tx, scope, None, parent, title).await
    }

    /// For the page `moved` with everything below it, or else for a new page.
    pub async fn find(
        tx: &mut Tx,
        scope: &Scope,
        moved: Option<&str>,
        parent: Option<&str>,
        title: &'a str,
    ) -> Result<Self, WikiError> {
        let ancestors = match parent {
            Some(parent) => lineage(tx, scope, parent).await?,
            None => Vec::new(),
        };
        let levels = match moved {
            Some(id) if ancestors.iter().any(|above| above == id) => return Err(WikiError::Cycle),
            Some(id) => levels_from(tx, id).await?,
            None => 1,
        };
        if ancestors.len() as i64 + levels > MAX_DEPTH {
            return Err(WikiError::TooDeep);
        }

        let place = Self { parent_id: ancestors.into_iter().next(), title };
        match place.occupant(tx, scope).await? {
            Some(occupant) if Some(&*occupant) != moved => Err(WikiError::TitleTaken),
            _ => Ok(place),
        }
    }

    /// Siblings' titles must differ by more than case, which the two databases fold differently.
    pub fn title_key(&self) -> String {
        self.title.to_lowercase()
    }

    async fn occupant(&self, tx: &mut Tx, scope: &Scope) -> sqlx::Result<Option<String>> {
        sqlx::query_scalar(
            "SELECT id FROM wiki_pages
             WHERE team_id = $1 AND title_key = $2 AND parent_id IS NOT DISTINCT FROM $3
               AND kind = 'page'",
        )
        .bind(scope.team_id())
        .bind(self.title_key())
        .bind(&self.parent_id)
        .fetch_optional(&mut **tx)
        .await
    }
}

pub(super) async fn levels_from(tx: &mut Tx, page_id: &str) -> sqlx::Result<i64> {
    sqlx::query_scalar(
        "WITH RECURSIVE below (id, level) AS (
             SELECT id, 1 FROM wiki_pages WHERE id = $1
             UNION ALL
             SELECT p.id, below.level + 1 FROM below JOIN wiki_pages p ON p.parent_id = below.id
         )
         SELECT max(level) FROM below",
    )
    .bind(page_id)
    .fetch_one(&mut **tx)
    .await
}

/// The ids from `parent` up to the top.
async fn lineage(tx: &mut Tx, scope: &Scope, parent: &str) -> Result<Vec<String>, WikiError> {
    let pages: Vec<(String, WikiPageKind)> = sqlx::query_as(
        "WITH RECURSIVE above (id, parent_id, kind, level) AS (
             SELECT id, parent_id, kind, 1 FROM wiki_pages
             WHERE team_id = $1 AND (id = $2 OR slug = $2)
             UNION ALL
             SELECT p.id, p.parent_id, p.kind, above.level + 1
             FROM above JOIN wiki_pages p ON p.id = above.parent_id
         )
         SELECT id, kind FROM above ORDER BY level",
    )
    .bind(scope.team_id())
    .bind(parent)
    .fetch_all(&mut **tx)
    .await?;
    match pages.first() {
        None => Err(WikiError::UnknownParent),
        Some((_, WikiPageKind::Rules)) => Err(WikiError::RulesAreFixed),
        Some(_) => Ok(pages.into_iter().map(|(id, _)| id).collect()),
    }
}
