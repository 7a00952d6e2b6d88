use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use fred_http::{ApiError, Json};
use serde::Serialize;
use utoipa::ToSchema;

use super::{MAX_DEPTH, MAX_OPEN_PROPOSALS, MAX_PAGES};

#[derive(Debug, thiserror::Error)]
pub enum WikiError {
    /// Also the answer for another team's page.
    #[error("there is no such page; it may have been deleted")]
    UnknownPage,
    #[error("there is no such parent page; it may have been deleted")]
    UnknownParent,
    #[error("this page has no such revision; pick one from its history")]
    UnknownRevision,
    #[error("there is no such proposal; it may have expired, or its page may have been deleted")]
    UnknownProposal,
    #[error(
        "this change is not based on the page's current revision; redo it on the current text, \
         and name that revision as base_revision_id"
    )]
    Stale(StaleRevision),
    #[error("a page with this title is already there; edit it, or choose another title")]
    TitleTaken,
    #[error("pages nest at most {MAX_DEPTH} deep; choose a parent nearer the top")]
    TooDeep,
    #[error("a page cannot go under itself or a page below it; choose another parent")]
    Cycle,
    #[error("give parent_page_id or move_to_root, not both")]
    TwoDestinations,
    #[error("this page has pages below it; move or delete them first")]
    HasChildren,
    #[error("the rules page keeps its title and place, and has no children; use another page")]
    RulesAreFixed,
    #[error("an agent may not propose the rules that it follows; ask an editor to change them")]
    RulesFromAgent,
    #[error("a wiki has at most {MAX_PAGES} pages; delete some")]
    TooManyPages,
    #[error("{MAX_OPEN_PROPOSALS} proposals are open; ask an editor to publish or decline some")]
    TooManyProposals,
    #[error("the page already has this text; there is nothing to propose")]
    Unchanged,
    #[error("this proposal was already published; read the page")]
    AlreadyPublished,
    #[error("this proposal was declined; make a new one")]
    AlreadyDeclined,
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

/// What to redo a change on.
#[derive(Debug)]
pub struct StaleRevision {
    pub current_revision_id: String,
    pub current_content_md: String,
}

/// A conflict. Only one over the base revision has more than `detail`.
#[derive(Serialize, ToSchema)]
pub(super) struct WikiConflict {
    detail: String,
    current_revision_id: Option<String>,
    current_content_md: Option<String>,
}

impl IntoResponse for WikiError {
    fn into_response(self) -> Response {
        use WikiError::*;
        let detail = self.to_string();
        let error = match self {
            Stale(stale) => {
                let conflict = WikiConflict {
                    detail,
                    current_revision_id: Some(stale.current_revision_id),
                    current_content_md: Some(stale.current_content_md),
                };
                return (StatusCode::CONFLICT, Json(conflict)).into_response();
            }
            UnknownPage | UnknownParent | UnknownRevision | UnknownProposal => {
                ApiError::new(StatusCode::NOT_FOUND, detail)
            }
            TitleTaken | TooDeep | Cycle | HasChildren | RulesAreFixed | RulesFromAgent
            | TooManyPages | TooManyProposals | Unchanged | AlreadyPublished | AlreadyDeclined => {
                ApiError::new(StatusCode::CONFLICT, detail)
            }
            TwoDestinations => ApiError::invalid(&["body", "move_to_root"], detail),
            Database(cause) => ApiError::internal(cause),
        };
        error.into_response()
    }
}
