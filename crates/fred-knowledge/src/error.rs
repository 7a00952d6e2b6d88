use axum::http::StatusCode;
use fred_access::AccessError;
use fred_http::ApiError;
use fred_index::IndexError;
use fred_inference::InferenceError;
use fred_store::{BlobError, NoRoom};

#[derive(Debug, thiserror::Error)]
pub enum KnowledgeError {
    #[error("{message}")]
    Invalid { field: &'static str, message: String },
    /// Also the answer for another team's document.
    #[error("there is no such document; it may have been deleted")]
    UnknownDocument,
    #[error("there is no such folder; it may have been deleted")]
    UnknownFolder,
    #[error("a folder with this name is already there; use it, or choose another name")]
    FolderExists,
    #[error("this document has no text to show: it is still being read, or could not be")]
    NotConverted,
    #[error(
        "semantic search needs the embedding model, which is not available yet; use the hybrid policy"
    )]
    NoEmbedder,
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("file storage: {0}")]
    Blob(#[from] BlobError),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Inference(#[from] InferenceError),
    #[error(transparent)]
    Panic(#[from] tokio::task::JoinError),
}

impl KnowledgeError {
    pub(crate) fn invalid(field: &'static str, message: impl ToString) -> Self {
        Self::Invalid { field, message: message.to_string() }
    }
}

impl From<KnowledgeError> for ApiError {
    fn from(error: KnowledgeError) -> Self {
        use KnowledgeError::*;
        let status = match error {
            Invalid { field, message } => return Self::invalid(&["body", field], message),
            Access(error) => return error.into(),
            Database(_) | Blob(_) | Index(_) | Inference(_) | Panic(_) => {
                return Self::internal(error);
            }
            UnknownDocument | UnknownFolder => StatusCode::NOT_FOUND,
            FolderExists | NotConverted => StatusCode::CONFLICT,
            NoEmbedder => StatusCode::SERVICE_UNAVAILABLE,
            NoRoom(_) => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self::new(status, error)
    }
}
