use fred_access::Scope;
use fred_store::{BlobStream, with_list};

use super::wire::{BrowseRequest, Document, DocumentPage, DocumentRow};
use crate::{Knowledge, KnowledgeError, path::LibraryPath};

const MAX_PAGE: u32 = 500;

/// Selects the [`DocumentRow`]s of the team `$1`.
macro_rules! documents_where {
    ($rest:literal) => {
        concat!(
            "SELECT d.id, d.folder_id, d.path, d.latest_version_id, d.live_version_id, d.state, d.error,
                    v.sha256, v.size, v.title, v.page_count, v.warnings, v.created_at
             FROM documents d JOIN versions v ON v.id = d.latest_version_id
             WHERE d.team_id = $1 AND d.deleted_at IS NULL AND ",
            $rest
        )
    };
}

pub(super) struct Original {
    pub path: LibraryPath,
    pub bytes: BlobStream,
}

impl Knowledge {
    pub(super) async fn browse(
        &self,
        scope: &Scope,
        request: &BrowseRequest,
    ) -> Result<DocumentPage, KnowledgeError> {
        let limit = request.limit.unwrap_or(50);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(KnowledgeError::invalid(
                "limit",
                format!("a page has 1 to {MAX_PAGE} documents"),
            ));
        }
        if let Some(id) = &request.tag_id {
            self.folder(scope, id).await?;
        }
        let total = sqlx::query_scalar(
            "SELECT count(*) FROM documents
             WHERE team_id = $1 AND deleted_at IS NULL AND ($2 IS NULL OR folder_id = $2)",
        )
        .bind(scope.team_id())
        .bind(&request.tag_id)
        .fetch_one(self.db.read())
        .await?;
        let rows: Vec<DocumentRow> = sqlx::query_as(documents_where!(
            "d.id IN (
                 SELECT id FROM documents
                 WHERE team_id = $1 AND deleted_at IS NULL AND ($2 IS NULL OR folder_id = $2)
                 ORDER BY latest_version_id DESC LIMIT $3 OFFSET $4)
             ORDER BY d.latest_version_id DESC"
        ))
        .bind(scope.team_id())
        .bind(&request.tag_id)
        .bind(i64::from(limit))
        .bind(i64::from(request.offset.unwrap_or(0)))
        .fetch_all(self.db.read())
        .await?;
        Ok(DocumentPage { total, documents: rows.into_iter().map(Into::into).collect() })
    }

    /// Those of `ids` that exist.
    pub(crate) async fn documents(
        &self,
        scope: &Scope,
        ids: &[String],
    ) -> sqlx::Result<Vec<Document>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let query = sqlx::query_as(with_list(documents_where!("d.id IN ($2..)"), ids.len()))
            .bind(scope.team_id());
        let rows: Vec<DocumentRow> =
            ids.iter().fold(query, |query, id| query.bind(id)).fetch_all(self.db.read()).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }

    pub(super) async fn markdown(&self, scope: &Scope, id: &str) -> Result<String, KnowledgeError> {
        let markdown: Option<Option<String>> = sqlx::query_scalar(
            "SELECT p.markdown FROM documents d LEFT JOIN previews p ON p.version_id = d.live_version_id
             WHERE d.team_id = $1 AND d.id = $2 AND d.deleted_at IS NULL",
        )
        .bind(scope.team_id())
        .bind(id)
        .fetch_optional(self.db.read())
        .await?;
        markdown.ok_or(KnowledgeError::UnknownDocument)?.ok_or(KnowledgeError::NotConverted)
    }

    /// The file that citations point into, or the latest upload if none has converted.
    pub(super) async fn original(
        &self,
        scope: &Scope,
        id: &str,
    ) -> Result<Original, KnowledgeError> {
        let (path, version_id): (LibraryPath, String) = sqlx::query_as(
            "SELECT path, coalesce(live_version_id, latest_version_id) FROM documents
             WHERE team_id = $1 AND id = $2 AND deleted_at IS NULL",
        )
        .bind(scope.team_id())
        .bind(id)
        .fetch_optional(self.db.read())
        .await?
        .ok_or(KnowledgeError::UnknownDocument)?;
        Ok(Original { path, bytes: self.blobs.stream(&version_id).await? })
    }
}
