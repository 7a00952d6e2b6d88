//! Fits a conversation into a model's context.

use fred_sdk::{Message, Prompt, Role, estimate_tokens};

use crate::journal::Step;

/// The most earlier turns that a model is shown.
pub(crate) const MAX_TURNS: usize = 200;
/// Models expect roles to alternate, so a question that failed still gets a reply.
const NO_ANSWER: &str = "(This question got no answer.)";
const TOKENS_PER_MESSAGE: usize = 4;

pub(crate) struct Context {
    pub messages: Vec<Message>,
    /// Whether the start of the conversation did not fit.
    pub is_cut: bool,
}

/// `dialogue` holds endings and their questions, the newest first.
pub(crate) fn fit(prompt: Prompt, dialogue: Vec<Step>, context_tokens: usize) -> Context {
    let size = |text: &str| estimate_tokens(text) + TOKENS_PER_MESSAGE;
    // The last quarter is for the answer, and for the estimate's error.
    let mut room =
        (context_tokens / 4 * 3).saturating_sub(size(&prompt.system) + size(&prompt.user));

    let mut messages = vec![Message::new(Role::User, prompt.user)];
    let mut is_cut = false;
    let mut answer = None;
    for step in dialogue {
        match step {
            Step::Answer { text, .. } => answer = Some(text),
            Step::Question { text, .. } => {
                let answer = answer.take().unwrap_or_else(|| NO_ANSWER.into());
                let needed = size(&text) + size(&answer);
                is_cut = needed > room || messages.len() > 2 * MAX_TURNS;
                if is_cut {
                    break;
                }
                room -= needed;
                messages.extend([
                    Message::new(Role::Assistant, answer),
                    Message::new(Role::User, text),
                ]);
            }
            _ => {}
        }
    }
    messages.push(Message::new(Role::System, prompt.system));
    messages.reverse();
    Context { messages, is_cut }
}

#[cfg(test)]
mod tests {
    use fred_sdk::FinishReason;

    use super::*;
    use crate::journal::FailureReason;

    fn fitted(context_tokens: usize) -> (Vec<String>, bool) {
        let question = |text: &str| Step::Question { text: text.into(), agent_id: "agent".into() };
        let dialogue = vec![
            Step::Failure { message: "down".into(), reason: FailureReason::Failed },
            question("two"),
            Step::Answer {
                text: "1".into(),
                model: None,
                usage: None,
                finish_reason: FinishReason::Stop,
            },
            question("one"),
        ];
        let context =
            fit(Prompt { system: "be".into(), user: "now".into() }, dialogue, context_tokens);
        (context.messages.into_iter().map(|message| message.content).collect(), context.is_cut)
    }

    #[test]
    fn roles_alternate_and_the_oldest_turns_go_first() {
        assert_eq!(
            fitted(1000),
            (["be", "one", "1", "two", NO_ANSWER, "now"].map(Into::into).into(), false)
        );
        assert_eq!(fitted(40), (["be", "two", NO_ANSWER, "now"].map(Into::into).into(), true));
    }
}
