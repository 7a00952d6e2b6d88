//! Turns a session's earlier steps back into a model's messages. Each tool call has its result right
//! after it, however the turn ended: providers refuse anything else.

use std::{collections::HashMap, mem};

use fred_sdk::{HumanInputRequest, Message, Reply};
use futures_util::TryStreamExt;

use super::context::Context;
use crate::journal::{MAX_RECALLED_STEPS, ModelCall, Past, Step};

const NO_ANSWER: &str = "(This question got no answer.)";
const CUT_SHORT: &str = "(This answer was cut short.)";
const SKIPPED: &str = "(No reply.)";

impl Past {
    /// Reads no further back than fits.
    pub(super) async fn recall_into(
        &self,
        context: &mut Context,
        with_tools: bool,
    ) -> sqlx::Result<()> {
        let (mut steps, mut turn, mut count) = (self.steps(with_tools), Vec::new(), 0);
        while let Some(step) = steps.try_next().await? {
            count += 1;
            let is_first = matches!(step, Step::Question(_));
            turn.push(step);
            if is_first && !context.prepend(messages_of(mem::take(&mut turn))) {
                break;
            }
        }
        if count == MAX_RECALLED_STEPS {
            context.leave_out_the_rest();
        }
        Ok(())
    }
}

/// `steps` are one turn's, the newest first.
fn messages_of(steps: Vec<Step>) -> Vec<Message> {
    let (mut results, mut others) = (HashMap::new(), Vec::new());
    for step in steps {
        match step {
            Step::ToolResult(result) => drop(results.insert(result.call_id.clone(), result)),
            other => others.push(other),
        }
    }

    let (mut messages, mut is_asking) = (Vec::new(), false);
    for step in others.into_iter().rev() {
        match step {
            Step::Question(question) => {
                messages.push(Message::User { text: question.text, images: question.images });
            }
            Step::Remark { text } | Step::Answer { text, .. } => {
                messages.push(Message::assistant(text))
            }
            Step::ModelCall(ModelCall { reply: Ok(Reply { mut calls, .. }), .. }) => {
                calls.retain(|call| results.contains_key(&call.id));
                let answered = calls.iter().filter_map(|call| results.remove(&call.id));
                let answered = Vec::from_iter(answered.map(|result| Message::ToolResult {
                    is_error: result.is_error(),
                    call_id: result.call_id,
                    tool_name: result.tool_name,
                    content: result.content,
                }));
                if !calls.is_empty() {
                    messages.push(Message::Assistant(Reply { calls, ..Reply::default() }));
                    messages.extend(answered);
                }
            }
            // An approval shows in its calls' results.
            Step::Pause { request, .. } => {
                is_asking = !request.is_at(HumanInputRequest::TOOL_APPROVAL);
                if is_asking {
                    messages.push(Message::assistant(request.question));
                }
            }
            Step::Response { answer, label } if is_asking => {
                let words = Vec::from_iter(label.into_iter().chain(answer.text)).join(": ");
                messages.push(Message::user(if words.is_empty() { SKIPPED } else { &words }));
            }
            Step::Failure(_) => {
                let has_begun = matches!(messages.last(), Some(Message::Assistant(_)));
                messages.push(Message::assistant(if has_begun { CUT_SHORT } else { NO_ANSWER }));
            }
            _ => {}
        }
    }
    messages
}
