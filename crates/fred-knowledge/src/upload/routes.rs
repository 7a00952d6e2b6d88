use std::sync::Arc;

use axum::{
    extract::{DefaultBodyLimit, Multipart, State, multipart::MultipartRejection},
    response::Response,
};
use fred_access::{Granted, TeamQuery, UpdateResources};
use fred_http::ApiError;
use tokio::sync::mpsc;
use tracing::Instrument;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{UploadEvent, receive::UploadMetadata};
use crate::Knowledge;

pub(crate) fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    // Files are limited one by one, as they stream.
    OpenApiRouter::new().routes(routes!(upload_documents)).layer(DefaultBodyLimit::disable())
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the form")]
struct UploadForm {
    /// A file name such as `a/b/c.pdf` also makes the folders.
    #[schema(value_type = Vec<String>, format = Binary)]
    files: Vec<Vec<u8>>,
    metadata_json: Option<UploadMetadata>,
}

/// Upload documents, and follow each until it is indexed
#[utoipa::path(post, path = "/upload-process-documents", params(TeamQuery),
    request_body(content = UploadForm, content_type = "multipart/form-data"),
    responses((status = 200, body = UploadEvent, content_type = "application/x-ndjson")))]
async fn upload_documents(
    State(knowledge): State<Arc<Knowledge>>,
    scope: Granted<UpdateResources>,
    body: Result<Multipart, MultipartRejection>,
) -> Result<Response, ApiError> {
    let body =
        body.map_err(|_| ApiError::invalid(&["body"], "send the files as multipart/form-data"))?;

    // Spawned, so that the unused blobs are removed even if the client leaves.
    let upload = async move {
        let registered = knowledge.accept(&scope, body).await?;
        let (client, events) = mpsc::unbounded_channel();
        tokio::spawn(async move { knowledge.follow(&scope, registered, client).await });
        Ok(fred_http::ndjson(events))
    };
    tokio::spawn(upload.in_current_span()).await.map_err(ApiError::internal)?
}
