//! The request that starts a turn. Unknown keys are ignored, as existing clients expect.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ExecuteRequest {
    /// The template to run. Give this or `agent_instance_id`.
    pub agent_id: Option<String>,
    pub agent_instance_id: Option<String>,
    #[serde(default)]
    pub input: String,
    /// Chosen by the client. Without one, no history is kept.
    pub session_id: Option<String>,
    pub runtime_context: Option<RuntimeContext>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct RuntimeContext {
    pub session_id: Option<String>,
    /// The caller's personal team if absent.
    pub team_id: Option<String>,
    pub selected_document_libraries_ids: Option<Vec<String>>,
    pub selected_document_uids: Option<Vec<String>>,
    pub search_policy: Option<SearchPolicy>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SearchPolicy {
    /// Keywords and meaning together.
    #[default]
    Hybrid,
    /// Meaning alone.
    Semantic,
    /// Only passages that hold every keyword.
    Strict,
}
