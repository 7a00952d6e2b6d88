//! A turn's question to the user, and what a typed line means as its reply.

use anyhow::{Result, bail};
use fred_sdk::{ChatMessage, Choice, ExecuteRequest, HumanInputRequest, Part};
use serde_json::json;

use super::styled::{BOLD, DIM, Styled};

pub struct Pause {
    /// The reply goes to the agent that asked, even if another is active by then.
    pub agent: Option<String>,
    pub request: HumanInputRequest,
}

impl Pause {
    pub fn pending_in(history: &[ChatMessage]) -> Option<Self> {
        let [Part::HitlRequest(request)] = &*history.last()?.parts else { return None };
        let agent = history.iter().rev().find_map(|message| message.metadata.agent_id.clone());
        Some(Self { agent, request: request.clone() })
    }

    pub fn show(&self) -> Result<()> {
        let mut text = question(&self.request);
        for (number, choice) in (1..).zip(&self.request.choices) {
            text += Styled::plain(format!("  {number}. {}", choice.label));
            if let Some(description) = &choice.description {
                text += Styled::new(&DIM, format!("  {description}"));
            }
            text += Styled::plain('\n');
        }
        Ok((text + Styled::new(&DIM, format!("Type {}.\n", self.expected()))).print()?)
    }

    /// Only a choice's number, id or label picks it. There is no default.
    pub fn reply(&self, line: &str) -> Result<ExecuteRequest> {
        let choices = &self.request.choices;
        let numbered =
            line.parse().ok().and_then(|number: usize| choices.get(number.checked_sub(1)?));
        let is_named = |choice: &&Choice| {
            [&choice.id, &choice.label].iter().any(|name| name.eq_ignore_ascii_case(line))
        };
        let chosen = numbered.or_else(|| choices.iter().find(is_named));
        let payload = match chosen {
            Some(choice) if !line.is_empty() => json!({ "choice_id": choice.id }),
            None if !line.is_empty() && self.request.free_text => json!({ "text": line }),
            _ => bail!("the agent is waiting; type {}", self.expected()),
        };
        Ok(ExecuteRequest {
            agent_id: self.agent.clone(),
            interrupt_id: self.request.interrupt_id.clone(),
            resume_payload: Some(payload),
            ..Default::default()
        })
    }

    fn expected(&self) -> &'static str {
        match (self.request.choices.first(), self.request.free_text) {
            (None, _) => "your reply",
            (Some(_), true) => "a number, or a reply of your own",
            (Some(_), false) => "the number of a choice",
        }
    }
}

/// With every argument of each call that waits for approval.
pub fn question(request: &HumanInputRequest) -> Styled {
    let title = request.title.iter().map(|title| format!("{title}\n"));
    let calls = (request.pending_calls.iter())
        .map(|call| format!("  {} {}\n", call.tool_name, with_nothing_hidden(&call.args_preview)));
    Styled::new(&BOLD, String::from_iter(title))
        + Styled::plain(format!("{}\n{}", request.question, String::from_iter(calls)))
}

/// Spells out characters that are invisible or reorder text: what is read must be what is approved.
fn with_nothing_hidden(json: &str) -> String {
    let spelled = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    json.chars().map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_hide_nothing() {
        let shown = with_nothing_hidden("{\"to\":\"Zoé\u{202e}\u{9b}\\n\"}");
        assert_eq!(shown, r#"{"to":"Zoé\u{202e}\u{9b}\n"}"#);
    }
}
