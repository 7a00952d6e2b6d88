//! The request that starts or resumes a turn. Unknown keys are ignored, as existing clients expect.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::Image;

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct ExecuteRequest {
    /// The template to run. Give this or `agent_instance_id`.
    pub agent_id: Option<String>,
    pub agent_instance_id: Option<String>,
    #[serde(default)]
    pub input: String,
    /// Up to four `data:` URLs of a PNG, JPEG, WebP or GIF, each of at most 4 MiB.
    #[schema(value_type = Option<Vec<String>>)]
    pub images: Option<Vec<Image>>,
    /// Chosen by the client. Without one, no history is kept.
    pub session_id: Option<String>,
    pub runtime_context: Option<RuntimeContext>,
    /// Values for the template's fields, by key.
    #[schema(value_type = Option<std::collections::HashMap<String, Value>>)]
    pub inline_tuning: Option<Map<String, Value>>,
    /// The conversation so far, in place of the session's.
    pub invocation_turns: Option<Vec<InvocationTurn>>,
    /// Answers a pause: `{"choice_id": …}`, `{"text": …}`, both, or `{"skipped": true}`.
    pub resume_payload: Option<Value>,
    /// The pause that is answered. `checkpoint_id` does as well.
    pub interrupt_id: Option<String>,
    pub checkpoint_id: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InvocationTurn {
    pub user_message: String,
    pub agent_response: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct RuntimeContext {
    pub session_id: Option<String>,
    /// The caller's personal team if absent.
    pub team_id: Option<String>,
    pub selected_document_libraries_ids: Option<Vec<String>>,
    pub selected_document_uids: Option<Vec<String>>,
    pub search_policy: Option<SearchPolicy>,
    /// Added to the agent's instructions.
    pub context_prompt_text: Option<String>,
    /// The model profile; the default one if absent.
    pub chat_profile_id: Option<String>,
    /// Whether the model should reason; as it does by itself if absent. The platform may forbid it.
    pub reasoning: Option<bool>,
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
