//! Checks a request before anything is stored.

use std::sync::Arc;

use fred_sdk::{ExecuteRequest, FieldType, Message, Template};
use serde_json::{Map, Value, json};

use crate::{ChatId, Enrolled, Runtime, error::RuntimeError, journal::Question};

pub(crate) const MAX_IMAGES: usize = 4;

/// They are stored with each question.
const MAX_SETTINGS_BYTES: usize = 256 << 10;

pub(crate) struct Request {
    pub agent: Arc<Enrolled>,
    pub session_id: Option<String>,
    /// When resuming, only its team counts: the stored question takes its place.
    pub question: Question,
    /// The values of the template's secret fields, which no entry holds.
    pub secrets: Map<String, Value>,
    /// The conversation so far, when the client brings its own.
    pub earlier: Option<Vec<Message>>,
    pub resume: Option<Resume>,
}

pub(crate) struct Resume {
    pub pause_id: Option<String>,
    pub payload: Value,
}

impl Runtime {
    pub(crate) fn check(&self, request: ExecuteRequest) -> Result<Request, RuntimeError> {
        let invalid = |field, message: &str| Err(RuntimeError::invalid(field, message));
        let agent = match (&request.agent_id, &request.agent_instance_id) {
            (Some(id), None) => self.agents.iter().find(|agent| agent.template.id == id),
            (None, Some(_)) => None,
            _ => return invalid("agent_id", "give exactly one of agent_id and agent_instance_id"),
        };
        let images = request.images.unwrap_or_default();
        let resume = match (request.resume_payload, request.interrupt_id.or(request.checkpoint_id))
        {
            (Some(payload), pause_id) => Some(Resume { pause_id, payload }),
            (None, Some(_)) => return invalid("resume_payload", "resuming needs the answer"),
            (None, None) if request.input.trim().is_empty() && images.is_empty() => {
                return invalid("input", "the question is empty");
            }
            (None, None) => None,
        };
        self.check_length(&request.input)?;
        if images.len() > MAX_IMAGES {
            return invalid("images", &format!("a question has at most {MAX_IMAGES} images"));
        }

        let mut context = request.runtime_context.unwrap_or_default();
        let session_id =
            request.session_id.or(context.session_id.take()).filter(|id| !id.is_empty());
        if let Some(Err(rule)) = session_id.clone().map(ChatId::try_from) {
            return invalid("session_id", rule);
        }

        let agent = agent.ok_or(RuntimeError::UnknownAgent)?.clone();
        let [tuning, secrets] = tune(&agent.template, request.inline_tuning.unwrap_or_default())?;
        if json!([context, tuning]).to_string().len() > MAX_SETTINGS_BYTES {
            let message = format!(
                "instructions, selections and tuning are at most {} KiB; add long text as a document",
                MAX_SETTINGS_BYTES >> 10
            );
            return invalid("runtime_context", &message);
        }
        let earlier = request.invocation_turns.filter(|turns| !turns.is_empty()).map(|turns| {
            let pairs = turns.into_iter().map(|turn| (turn.user_message, turn.agent_response));
            pairs.flat_map(|(asked, answered)| [Message::user(asked), Message::assistant(answered)])
        });
        let agent_id = agent.template.id.into();
        let secret_keys = secrets.keys().cloned().collect();
        let question =
            Question { text: request.input, images, agent_id, context, tuning, secret_keys };
        let earlier = earlier.map(Iterator::collect);
        Ok(Request { agent, session_id, question, secrets, earlier, resume })
    }

    pub(crate) fn check_length(&self, input: &str) -> Result<(), RuntimeError> {
        match (input.chars().count(), self.limits.max_input_chars) {
            (actual, limit) if actual > limit => Err(RuntimeError::InputTooLong { actual, limit }),
            _ => Ok(()),
        }
    }
}

/// The values for the template's plain fields, and those for its secret ones.
fn tune(
    template: &Template,
    mut given: Map<String, Value>,
) -> Result<[Map<String, Value>; 2], RuntimeError> {
    let mut values = [Map::new(), Map::new()];
    for field in &template.fields {
        let Some(value) = given.remove(field.key).filter(|value| !value.is_null()) else {
            continue;
        };
        field.check(&value).map_err(|expected| {
            RuntimeError::invalid("inline_tuning", format!("{} takes {expected}", field.key))
        })?;
        values[usize::from(field.kind == FieldType::Secret)].insert(field.key.into(), value);
    }
    Ok(values)
}
