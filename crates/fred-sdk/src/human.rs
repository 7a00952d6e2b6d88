//! A question to the user, for which a turn pauses, and its answer.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HumanInputRequest {
    /// What kind of question this is, for clients that treat some kinds specially.
    pub stage: Option<String>,
    pub title: Option<String>,
    pub question: String,
    pub choices: Vec<Choice>,
    pub free_text: bool,
    /// Its values are scalars.
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub metadata: Map<String, Value>,
    /// Set by the runtime. The request that resumes the turn repeats it.
    pub interrupt_id: Option<String>,
    /// The same as `interrupt_id`.
    pub checkpoint_id: Option<String>,
    /// The calls that wait for approval.
    pub pending_calls: Vec<PendingCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub description: Option<String>,
    /// Whether a form selects it at first. Nothing is ever chosen for the user.
    pub default: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PendingCall {
    pub tool_call_id: String,
    pub tool_name: String,
    /// All of the arguments, as JSON.
    pub args_preview: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HumanAnswer {
    /// Always one of the choices that were offered.
    pub choice_id: Option<String>,
    pub text: Option<String>,
    pub skipped: bool,
}

impl HumanInputRequest {
    /// The stage of an agent's own question. An answer that it does not offer is turned down.
    pub const AGENT_QUESTION: &str = "agent_question";
    pub const TOOL_APPROVAL: &str = "tool_approval";

    /// `choices` are pairs of an id and a label.
    pub fn choice(question: impl Into<String>, choices: &[(&str, &str)]) -> Self {
        let choices = choices.iter().map(|&(id, label)| Choice {
            id: id.into(),
            label: label.into(),
            description: None,
            default: false,
        });
        let stage = Some(Self::AGENT_QUESTION.into());
        Self { stage, question: question.into(), choices: choices.collect(), ..Self::default() }
    }

    pub fn free_text(question: impl Into<String>) -> Self {
        Self { free_text: true, ..Self::choice(question, &[]) }
    }

    pub fn with_title(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub fn at_stage(self, stage: &str) -> Self {
        Self { stage: Some(stage.into()), ..self }
    }

    pub fn is_at(&self, stage: &str) -> bool {
        self.stage.as_deref() == Some(stage)
    }

    pub fn label_of(&self, choice_id: &str) -> Option<&str> {
        self.choices.iter().find(|choice| choice.id == choice_id).map(|choice| &*choice.label)
    }
}

impl HumanAnswer {
    pub fn is(&self, choice_id: &str) -> bool {
        self.choice_id.as_deref() == Some(choice_id)
    }
}
