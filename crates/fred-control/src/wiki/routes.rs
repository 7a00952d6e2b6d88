use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_access::{Granted, Scope, TeamPath, UpdateResources};
use fred_http::{Json, Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    EditProposal, NewWikiPage, PageProposal, Proposal, ProposalSummary, RULES_SLUG,
    RevisionHistory, Wiki, WikiEdit, WikiError, WikiPage, WikiPageChange, WikiPageDetail,
    error::WikiConflict,
};

pub(crate) fn routes() -> OpenApiRouter<Arc<Wiki>> {
    let wiki = OpenApiRouter::new()
        .routes(routes!(list_wiki_pages, create_wiki_page))
        .routes(routes!(get_wiki_page, change_wiki_page, delete_wiki_page))
        .routes(routes!(edit_wiki_page))
        .routes(routes!(review_wiki_page))
        .routes(routes!(list_wiki_revisions))
        .routes(routes!(restore_wiki_revision))
        .routes(routes!(get_wiki_rules, edit_wiki_rules))
        .routes(routes!(list_wiki_proposals))
        .routes(routes!(propose_wiki_page))
        .routes(routes!(propose_wiki_edit))
        .routes(routes!(get_wiki_proposal))
        .routes(routes!(publish_wiki_proposal))
        .routes(routes!(decline_wiki_proposal));
    OpenApiRouter::new().nest("/teams/{team_id}/wiki", wiki)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PagePath {
    /// The page's id or its slug.
    page: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct RevisionPath {
    /// The page's id or its slug.
    page: String,
    revision_id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ProposalPath {
    proposal_id: String,
}

#[derive(Serialize, ToSchema)]
struct WikiPages {
    pages: Vec<WikiPage>,
}

/// List the wiki's pages
#[utoipa::path(get, path = "/pages", params(TeamPath), responses((status = 200, body = WikiPages)))]
async fn list_wiki_pages(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
) -> Result<Json<WikiPages>, WikiError> {
    Ok(Json(WikiPages { pages: wiki.pages(&scope).await? }))
}

/// Create a wiki page
#[utoipa::path(post, path = "/pages", params(TeamPath), request_body = NewWikiPage,
    responses((status = 201, body = WikiPageDetail)))]
async fn create_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Json(new): Json<NewWikiPage>,
) -> Result<(StatusCode, Json<WikiPageDetail>), WikiError> {
    Ok((StatusCode::CREATED, Json(wiki.create_page(&scope, &new).await?)))
}

/// Read a wiki page
#[utoipa::path(get, path = "/pages/{page}", params(TeamPath, PagePath),
    responses((status = 200, body = WikiPageDetail)))]
async fn get_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
    Path(path): Path<PagePath>,
) -> Result<Json<WikiPageDetail>, WikiError> {
    wiki.page(&scope, &path.page).await.map(Json)
}

/// Rename, move or reorder a wiki page
#[utoipa::path(patch, path = "/pages/{page}", params(TeamPath, PagePath),
    request_body = WikiPageChange, responses((status = 200, body = WikiPage)))]
async fn change_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PagePath>,
    Json(change): Json<WikiPageChange>,
) -> Result<Json<WikiPage>, WikiError> {
    wiki.change_page(&scope, &path.page, &change).await.map(Json)
}

/// Delete a wiki page with its history
#[utoipa::path(delete, path = "/pages/{page}", params(TeamPath, PagePath),
    responses((status = 204)))]
async fn delete_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PagePath>,
) -> Result<StatusCode, WikiError> {
    wiki.delete_page(&scope, &path.page).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Edit a wiki page's text
#[utoipa::path(put, path = "/pages/{page}/content", params(TeamPath, PagePath),
    request_body = WikiEdit,
    responses((status = 200, body = WikiPageDetail), (status = 409, body = WikiConflict)))]
async fn edit_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PagePath>,
    Json(edit): Json<WikiEdit>,
) -> Result<Json<WikiPageDetail>, WikiError> {
    wiki.edit(&scope, &path.page, &edit).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct WikiReview {
    needs_review: bool,
}

/// Set or clear a wiki page's review flag
#[utoipa::path(post, path = "/pages/{page}/review", params(TeamPath, PagePath),
    request_body = WikiReview, responses((status = 200, body = WikiPage)))]
async fn review_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PagePath>,
    Json(review): Json<WikiReview>,
) -> Result<Json<WikiPage>, WikiError> {
    wiki.set_needs_review(&scope, &path.page, review.needs_review).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
    /// The last answer's `next_cursor`.
    #[param(value_type = Option<String>)]
    cursor: Option<u32>,
}

/// List a wiki page's revisions
#[utoipa::path(get, path = "/pages/{page}/revisions", params(TeamPath, PagePath, HistoryQuery),
    responses((status = 200, body = RevisionHistory)))]
async fn list_wiki_revisions(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
    Path(path): Path<PagePath>,
    Query(query): Query<HistoryQuery>,
) -> Result<Json<RevisionHistory>, WikiError> {
    wiki.history(&scope, &path.page, query.cursor).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct RestoreQuery {
    /// Refuse unless this is still the page's current revision.
    base_revision_id: Option<String>,
}

/// Restore a wiki page's earlier text, as a new revision
#[utoipa::path(post, path = "/pages/{page}/revisions/{revision_id}/restore",
    params(TeamPath, RevisionPath, RestoreQuery),
    responses((status = 200, body = WikiPageDetail), (status = 409, body = WikiConflict)))]
async fn restore_wiki_revision(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<RevisionPath>,
    Query(query): Query<RestoreQuery>,
) -> Result<Json<WikiPageDetail>, WikiError> {
    let base = query.base_revision_id.as_deref();
    wiki.restore(&scope, &path.page, &path.revision_id, base).await.map(Json)
}

/// Read the rules page
#[utoipa::path(get, path = "/rules", params(TeamPath),
    responses((status = 200, body = WikiPageDetail)))]
async fn get_wiki_rules(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
) -> Result<Json<WikiPageDetail>, WikiError> {
    wiki.page(&scope, RULES_SLUG).await.map(Json)
}

/// Write the rules page
#[utoipa::path(put, path = "/rules", params(TeamPath), request_body = WikiEdit,
    responses((status = 200, body = WikiPageDetail), (status = 409, body = WikiConflict)))]
async fn edit_wiki_rules(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Json(edit): Json<WikiEdit>,
) -> Result<Json<WikiPageDetail>, WikiError> {
    wiki.edit(&scope, RULES_SLUG, &edit).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct OpenProposals {
    proposals: Vec<ProposalSummary>,
}

/// List the wiki's open proposals
#[utoipa::path(get, path = "/proposals", params(TeamPath),
    responses((status = 200, body = OpenProposals)))]
async fn list_wiki_proposals(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
) -> Result<Json<OpenProposals>, WikiError> {
    Ok(Json(OpenProposals { proposals: wiki.open_proposals(&scope).await? }))
}

/// Propose a new wiki page
#[utoipa::path(post, path = "/proposals/page", params(TeamPath), request_body = PageProposal,
    responses((status = 201, body = Proposal)))]
async fn propose_wiki_page(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
    Json(new): Json<PageProposal>,
) -> Result<(StatusCode, Json<Proposal>), WikiError> {
    Ok((StatusCode::CREATED, Json(wiki.propose_page(&scope, &new).await?)))
}

/// Propose new text for a wiki page
#[utoipa::path(post, path = "/proposals/edit", params(TeamPath), request_body = EditProposal,
    responses((status = 201, body = Proposal), (status = 409, body = WikiConflict)))]
async fn propose_wiki_edit(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
    Json(edit): Json<EditProposal>,
) -> Result<(StatusCode, Json<Proposal>), WikiError> {
    Ok((StatusCode::CREATED, Json(wiki.propose_edit(&scope, &edit).await?)))
}

/// Read a wiki proposal
#[utoipa::path(get, path = "/proposals/{proposal_id}", params(TeamPath, ProposalPath),
    responses((status = 200, body = Proposal)))]
async fn get_wiki_proposal(
    State(wiki): State<Arc<Wiki>>,
    scope: Scope,
    Path(path): Path<ProposalPath>,
) -> Result<Json<Proposal>, WikiError> {
    wiki.proposal(&scope, &path.proposal_id).await.map(Json)
}

/// Publish a wiki proposal
#[utoipa::path(post, path = "/proposals/{proposal_id}/publish", params(TeamPath, ProposalPath),
    responses((status = 200, body = WikiPageDetail), (status = 409, body = WikiConflict)))]
async fn publish_wiki_proposal(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<ProposalPath>,
) -> Result<Json<WikiPageDetail>, WikiError> {
    wiki.publish_proposal(&scope, &path.proposal_id).await.map(Json)
}

/// Decline a wiki proposal
#[utoipa::path(post, path = "/proposals/{proposal_id}/decline", params(TeamPath, ProposalPath),
    responses((status = 204)))]
async fn decline_wiki_proposal(
    State(wiki): State<Arc<Wiki>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<ProposalPath>,
) -> Result<StatusCode, WikiError> {
    wiki.decline_proposal(&scope, &path.proposal_id).await?;
    Ok(StatusCode::NO_CONTENT)
}
