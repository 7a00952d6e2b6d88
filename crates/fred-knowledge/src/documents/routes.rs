use std::sync::Arc;

use axum::{
    body::Body,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use fred_access::{Granted, Reader, Scope, TeamQuery, UpdateResources};
use fred_convert::Format;
use fred_http::{ApiError, Json, Path};

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{BrowseRequest, Document, DocumentPage};
use crate::{Knowledge, KnowledgeError};

pub(crate) fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    OpenApiRouter::new()
        .routes(routes!(browse_documents))
        .routes(routes!(get_document, delete_document))
        .routes(routes!(get_markdown))
        .routes(routes!(get_original))
}

/// List documents
#[utoipa::path(post, path = "/documents/metadata/browse", request_body = BrowseRequest,
    responses((status = 200, body = DocumentPage)))]
async fn browse_documents(
    State(knowledge): State<Arc<Knowledge>>,
    Reader(caller): Reader,
    Json(request): Json<BrowseRequest>,
) -> Result<Json<DocumentPage>, ApiError> {
    let scope = knowledge.access.scope(&caller, request.team_id.as_deref()).await?;
    Ok(Json(knowledge.browse(&scope, &request).await?))
}

/// Describe a document
#[utoipa::path(get, path = "/documents/metadata/{document_uid}",
    params(("document_uid" = String, Path), TeamQuery), responses((status = 200, body = Document)))]
async fn get_document(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Scope,
) -> Result<Json<Document>, ApiError> {
    let mut found = knowledge.documents(&scope, &[id]).await.map_err(ApiError::internal)?;
    Ok(Json(found.pop().ok_or(KnowledgeError::UnknownDocument)?))
}

/// Erase a document
#[utoipa::path(delete, path = "/documents/metadata/{document_uid}",
    params(("document_uid" = String, Path), TeamQuery), responses((status = 204)))]
async fn delete_document(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Granted<UpdateResources>,
) -> Result<StatusCode, ApiError> {
    knowledge.delete_document(&scope, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct Markdown {
    content: String,
}

/// Read a document as Markdown
#[utoipa::path(get, path = "/markdown/{document_uid}",
    params(("document_uid" = String, Path), TeamQuery), responses((status = 200, body = Markdown)))]
async fn get_markdown(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Scope,
) -> Result<Json<Markdown>, ApiError> {
    Ok(Json(Markdown { content: knowledge.markdown(&scope, &id).await? }))
}

/// Download a document's original file
#[utoipa::path(get, path = "/raw_content/{document_uid}", params(("document_uid" = String, Path), TeamQuery),
    responses((status = 200, content_type = "application/octet-stream")))]
async fn get_original(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Scope,
) -> Result<Response, ApiError> {
    let original = knowledge.original(&scope, &id).await?;
    // Only a PDF opens in the browser: an HTML file would run as one of Fred's own pages.
    let (disposition, mime_type) = match Format::from_file_name(original.path.name()) {
        Ok(pdf @ Format::Pdf) => ("inline", pdf.mime_type()),
        _ => ("attachment", "application/octet-stream"),
    };
    let disposition = fred_http::content_disposition(disposition, original.path.name());
    let headers =
        [(header::CONTENT_TYPE, mime_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)];
    Ok((headers, Body::from_stream(original.bytes)).into_response())
}
