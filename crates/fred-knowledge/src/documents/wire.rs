//! A document as the API describes it.

use std::collections::BTreeMap;

use fred_convert::Format;
use fred_store::{JsonText, Millis};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::path::LibraryPath;

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct BrowseRequest {
    /// Only the documents directly in this folder.
    pub tag_id: Option<String>,
    pub team_id: Option<String>,
    pub offset: Option<u32>,
    /// 50 if absent.
    #[schema(minimum = 1, maximum = 500)]
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DocumentPage {
    pub total: i64,
    /// The newest upload first.
    pub documents: Vec<Document>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Document {
    /// The file name after its folders. An upload to the same path replaces the document.
    pub path: String,
    pub identity: Identity,
    pub source: Source,
    pub file: FileFacts,
    pub tags: Tags,
    pub processing: Processing,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Identity {
    pub document_uid: String,
    pub document_name: String,
    pub title: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Source {
    pub source_type: String,
    /// Whether searches find this document, or the version of it before a failed replacement.
    pub retrievable: bool,
    pub date_added_to_kb: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FileFacts {
    pub file_type: String,
    pub mime_type: Option<String>,
    pub file_size_bytes: i64,
    pub page_count: Option<i64>,
    pub sha256: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Tags {
    pub tag_ids: Vec<String>,
    pub tag_names: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Processing {
    pub state: DocumentState,
    pub error: Option<String>,
    /// What conversion had to leave out.
    pub warnings: Vec<String>,
    /// `state` again, for each of `raw`, `preview` and `vector`.
    pub stages: BTreeMap<String, StageStatus>,
    /// `error` again, under the stage that failed.
    pub errors: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DocumentState {
    Queued,
    /// Keywords find it; its vectors are to follow.
    Searchable,
    Ready,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StageStatus {
    NotStarted,
    InProgress,
    Done,
    Failed,
}

impl TryFrom<String> for DocumentState {
    type Error = serde_json::Error;

    fn try_from(stored: String) -> Result<Self, Self::Error> {
        serde_json::from_value(stored.into())
    }
}

/// A document with its latest version.
#[derive(sqlx::FromRow)]
pub(super) struct DocumentRow {
    id: String,
    folder_id: Option<String>,
    path: LibraryPath,
    latest_version_id: String,
    live_version_id: Option<String>,
    #[sqlx(try_from = "String")]
    state: DocumentState,
    error: Option<String>,
    sha256: String,
    size: i64,
    title: Option<String>,
    page_count: Option<i64>,
    warnings: JsonText<Vec<String>>,
    created_at: Millis,
}

impl From<DocumentRow> for Document {
    fn from(row: DocumentRow) -> Self {
        use StageStatus::*;
        let is_converted = row.live_version_id.as_ref() == Some(&row.latest_version_id);
        let (preview, vector) = match row.state {
            DocumentState::Ready => (Done, Done),
            DocumentState::Failed if is_converted => (Done, Failed),
            DocumentState::Failed => (Failed, NotStarted),
            _ if is_converted => (Done, InProgress),
            _ => (InProgress, NotStarted),
        };
        let stages = [("raw", Done), ("preview", preview), ("vector", vector)]
            .map(|(name, status)| (name.to_owned(), status));
        let failed = stages.iter().filter(|(_, status)| *status == Failed);
        let errors = failed.map(|(name, _)| name.clone()).zip(row.error.clone()).collect();
        let format = Format::from_file_name(row.path.name()).ok();
        Self {
            identity: Identity {
                document_uid: row.id,
                document_name: row.path.name().to_owned(),
                title: row.title,
            },
            source: Source {
                source_type: "push".into(),
                retrievable: row.live_version_id.is_some(),
                date_added_to_kb: row.created_at.to_iso(),
            },
            file: FileFacts {
                file_type: format.map_or("other", Format::suffix).into(),
                mime_type: format.map(|format| format.mime_type().into()),
                file_size_bytes: row.size,
                page_count: row.page_count,
                sha256: row.sha256,
            },
            tags: Tags {
                tag_ids: row.folder_id.into_iter().collect(),
                tag_names: row
                    .path
                    .parent()
                    .iter()
                    .map(|folder| folder.name().to_owned())
                    .collect(),
            },
            processing: Processing {
                state: row.state,
                error: row.error,
                warnings: row.warnings.0,
                stages: stages.into(),
                errors,
            },
            path: row.path.as_str().to_owned(),
        }
    }
}
