//! Answers a pause. Storing the answer is what takes the turn's lease, so only one request can.

use fred_access::Scope;
use fred_sdk::{HumanAnswer, HumanInputRequest};
use serde_json::Value;

use crate::{
    Runtime,
    error::RuntimeError,
    journal::{Entry, Exchange, Step},
    request::{Request, Resume},
    turn::Replay,
};

/// A paused turn that a request may resume.
pub(crate) struct Resumption {
    exchange: Exchange,
    entries: Vec<Entry>,
    response: Entry,
}

impl Runtime {
    /// Puts the stored question in `request`, so that an approved call runs as it was proposed.
    pub(crate) async fn find_pause(
        &self,
        scope: &Scope,
        request: &mut Request,
        resume: Resume,
    ) -> Result<Resumption, RuntimeError> {
        let session_id = request.session_id.as_deref().ok_or(RuntimeError::ResumeWithoutSession)?;
        let reopened = self.journal.reopen(scope, session_id).await?;
        let (exchange, stored) = reopened.ok_or(RuntimeError::NotPaused)?;
        let entries: Vec<_> = stored.into_iter().map(|stored| stored.entry).collect();
        let [
            Entry { step: Step::Question(question), .. },
            ..,
            Entry { step: Step::Pause { request: asked, .. }, .. },
        ] = &entries[..]
        else {
            return Err(RuntimeError::NotPaused);
        };
        if resume.pause_id != asked.interrupt_id || question.agent_id != request.question.agent_id {
            return Err(RuntimeError::OtherPause);
        }

        let answer = read_answer(asked, &resume.payload)?;
        self.check_length(answer.text.as_deref().unwrap_or_default())?;
        let label = answer.choice_id.as_ref().and_then(|id| asked.label_of(id)).map(str::to_owned);
        if let Some(key) =
            question.secret_keys.iter().find(|&key| !request.secrets.contains_key(key))
        {
            return Err(RuntimeError::invalid(
                "inline_tuning",
                format!("{key} is not stored; send it again with the answer"),
            ));
        }
        request.question = question.as_ref().clone();
        request.earlier = entries.iter().find_map(|entry| match &entry.step {
            Step::Given { messages } => Some(messages.clone()),
            _ => None,
        });
        Ok(Resumption { exchange, response: Step::Response { answer, label }.into(), entries })
    }
}

impl Resumption {
    pub async fn store(mut self) -> Result<(Exchange, Replay), RuntimeError> {
        match self.exchange.append(std::slice::from_mut(&mut self.response)).await {
            Err(RuntimeError::LeaseLost) => return Err(RuntimeError::NotPaused),
            outcome => outcome?,
        }
        self.entries.push(self.response);
        Ok((self.exchange, Replay::new(self.entries)))
    }
}

/// Words that name no offered choice are text, so no agent mistakes them for a decision.
fn read_answer(asked: &HumanInputRequest, payload: &Value) -> Result<HumanAnswer, RuntimeError> {
    let text =
        |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
    let named = text(&payload["choice_id"]).or(text(&payload["answer"])).or(text(payload));
    let is_choice = named.as_ref().is_some_and(|id| asked.label_of(id).is_some());
    let (choice_id, words) = if is_choice { (named, None) } else { (None, named) };
    let skipped = payload["skipped"] == true;
    let answer = HumanAnswer { choice_id, text: text(&payload["text"]).or(words), skipped };

    let is_offered = match (&answer.choice_id, &answer.text, skipped) {
        (None, None, skipped) => skipped,
        (_, _, true) => false,
        (_, Some(_), false) => is_choice || asked.free_text,
        (Some(_), None, false) => true,
    };
    if is_offered {
        Ok(answer)
    } else if asked.is_at(HumanInputRequest::AGENT_QUESTION) {
        let choices =
            asked.choices.iter().map(|choice| format!(r#"{{"choice_id": "{}"}}"#, choice.id));
        let text = asked.free_text.then(|| r#"{"text": "…"}"#.to_owned());
        let offered = Vec::from_iter(choices.chain(text)).join(", ");
        let message = format!(r#"answer with one of {offered} or {{"skipped": true}}"#);
        Err(RuntimeError::invalid("resume_payload", message))
    } else {
        Ok(HumanAnswer { choice_id: None, ..answer })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_form_of_answer_is_read_and_only_an_offered_choice_is_one() {
        let asked = HumanInputRequest::choice("Go?", &[("go", "Go")]);
        let read = |asked: &HumanInputRequest, payload| {
            read_answer(asked, &payload).ok().map(|answer| (answer.is("go"), answer.text))
        };
        for payload in [json!("go"), json!({ "choice_id": "go" }), json!({ "answer": "go" })] {
            assert_eq!(read(&asked, payload), Some((true, None)));
        }
        assert_eq!(read(&asked, json!({ "skipped": true })), Some((false, None)));

        let gate = asked.clone().at_stage(HumanInputRequest::TOOL_APPROVAL);
        for payload in [
            json!("GO"),
            json!({ "text": "go" }),
            json!({ "choice_id": "go", "skipped": true }),
            json!({}),
            json!(true),
            json!(["go"]),
        ] {
            assert_eq!(read(&asked, payload.clone()), None, "{payload}");
            assert!(!read(&gate, payload).unwrap().0);
        }
        let open = HumanInputRequest::free_text("Why?");
        assert_eq!(
            read(&open, json!({ "answer": "because" })),
            Some((false, Some("because".into())))
        );
    }
}
