use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_access::{Caller, Granted, Scope, TeamQuery, UpdateResources};
use fred_http::{ApiError, Json, Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Folder;
use crate::{Knowledge, KnowledgeError, path::LibraryPath};

pub(crate) fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    OpenApiRouter::new().routes(routes!(list_tags, create_tag)).routes(routes!(get_tag, delete_tag))
}

#[derive(Serialize, ToSchema)]
struct Tag {
    id: String,
    name: String,
    /// The parent's path.
    path: Option<String>,
    description: Option<String>,
    r#type: &'static str,
    owner_id: String,
    created_at: String,
    updated_at: String,
    /// The documents directly inside.
    item_ids: Vec<String>,
}

impl Tag {
    fn new(scope: &Scope, folder: Folder, item_ids: Option<Vec<String>>) -> Self {
        Self {
            id: folder.id,
            name: folder.path.name().to_owned(),
            path: folder.path.parent().map(|parent| parent.as_str().to_owned()),
            description: folder.description,
            r#type: "document",
            owner_id: scope.team_id().to_owned(),
            created_at: folder.created_at.to_iso(),
            updated_at: folder.created_at.to_iso(),
            item_ids: item_ids.unwrap_or_default(),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct TagQuery {
    team_id: Option<String>,
    /// Only this folder and those below it.
    path_prefix: Option<String>,
    offset: Option<usize>,
    /// 10,000 if absent.
    limit: Option<usize>,
}

/// List folders
#[utoipa::path(get, path = "/tags", params(TagQuery), responses((status = 200, body = Vec<Tag>)))]
async fn list_tags(
    State(knowledge): State<Arc<Knowledge>>,
    caller: Caller,
    Query(query): Query<TagQuery>,
) -> Result<Json<Vec<Tag>>, ApiError> {
    let scope = knowledge.access.scope(&caller, query.team_id.as_deref()).await?;
    let folders = knowledge.folders(&scope).await.map_err(ApiError::internal)?;
    let mut contents = knowledge.folder_contents(&scope).await.map_err(ApiError::internal)?;
    let prefix = query
        .path_prefix
        .as_deref()
        .map(|prefix| prefix.trim_matches('/'))
        .filter(|prefix| !prefix.is_empty());
    let tags = folders
        .into_iter()
        .filter(|folder| prefix.is_none_or(|prefix| folder.path.is_within(prefix)))
        .skip(query.offset.unwrap_or(0))
        .take(query.limit.unwrap_or(10_000))
        .map(|folder| {
            let item_ids = contents.remove(&folder.id);
            Tag::new(&scope, folder, item_ids)
        });
    Ok(Json(tags.collect()))
}

#[derive(Deserialize, ToSchema)]
struct NewTag {
    name: String,
    /// The parent's path. Missing parents are created.
    path: Option<String>,
    description: Option<String>,
    team_id: Option<String>,
}

/// Create a folder
#[utoipa::path(post, path = "/tags", request_body = NewTag, responses((status = 201, body = Tag)))]
async fn create_tag(
    State(knowledge): State<Arc<Knowledge>>,
    caller: Caller,
    Json(tag): Json<NewTag>,
) -> Result<(StatusCode, Json<Tag>), ApiError> {
    let scope = knowledge.access.grant(&caller, tag.team_id.as_deref()).await?;
    let path = LibraryPath::default()
        .folder(&tag.name)
        .and_then(|_| {
            LibraryPath::default().folder(&format!("{}/{}", tag.path.unwrap_or_default(), tag.name))
        })
        .map_err(|error| KnowledgeError::invalid("name", error))?;
    let folder = knowledge.create_folder(&scope, &path, tag.description.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(Tag::new(&scope, folder, None))))
}

/// Describe a folder
#[utoipa::path(get, path = "/tags/{tag_id}", params(("tag_id" = String, Path), TeamQuery),
    responses((status = 200, body = Tag)))]
async fn get_tag(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Scope,
) -> Result<Json<Tag>, ApiError> {
    let folder = knowledge.folder(&scope, &id).await?;
    let mut contents = knowledge.folder_contents(&scope).await.map_err(ApiError::internal)?;
    Ok(Json(Tag::new(&scope, folder, contents.remove(&id))))
}

/// Erase a folder and everything below it
#[utoipa::path(delete, path = "/tags/{tag_id}", params(("tag_id" = String, Path), TeamQuery),
    responses((status = 204)))]
async fn delete_tag(
    State(knowledge): State<Arc<Knowledge>>,
    Path(id): Path<String>,
    scope: Granted<UpdateResources>,
) -> Result<StatusCode, ApiError> {
    knowledge.delete_folder(&scope, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
