//! What other crates may learn from the journal: a turn so far, and whether a session stands.

use std::collections::HashMap;

use fred_access::Scope;
use fred_sdk::{FinishReason, TokenUsage};
use fred_store::Millis;
use serde_json::Value;

use super::{CallResult, Failure, Journal, ModelWork, Step, StoredEntry, views::as_object};

pub struct TurnReport {
    pub started_at: Millis,
    pub updated_at: Millis,
    /// A reply that calls no tool is counted with the next one that does, or with the answer.
    pub model_replies: usize,
    /// In the order in which they were made.
    pub calls: Vec<ReportedCall>,
    pub notices: Vec<String>,
    /// `None` while the turn goes on.
    pub ending: Option<Result<ReportedAnswer, Failure>>,
}

pub struct ReportedCall {
    /// An object.
    pub arguments: Value,
    /// `None` while the call goes on.
    pub result: Option<CallResult>,
}

pub struct ReportedAnswer {
    pub text: String,
    pub model: Option<String>,
    pub usage: Option<TokenUsage>,
    pub finish_reason: FinishReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionState {
    /// Or someone else's.
    Unknown,
    Live,
    /// Until the journal's own erasure hook has run.
    Deleted,
}

impl TurnReport {
    pub(crate) fn of(entries: Vec<StoredEntry>) -> Option<Self> {
        let (started_at, updated_at) = (entries.first()?.created_at, entries.last()?.created_at);
        let (mut calls, mut results, mut notices) = (Vec::new(), HashMap::new(), Vec::new());
        let (mut model_replies, mut ending) = (0, None);
        for stored in entries {
            match stored.entry.step {
                Step::ModelCall(call) => model_replies = call.work.replies,
                Step::ToolCall(call) => calls.push(call),
                Step::ToolResult(result) => drop(results.insert(result.call_id.clone(), result)),
                Step::Notice { text } => notices.push(text),
                Step::Answer { text, work, .. } => {
                    let ModelWork { model, usage, finish_reason, replies, .. } = work;
                    model_replies = replies;
                    ending = Some(Ok(ReportedAnswer { text, model, usage, finish_reason }));
                }
                Step::Failure(failure) => ending = Some(Err(failure)),
                _ => {}
            }
        }
        let calls = calls.into_iter().map(|call| ReportedCall {
            result: results.remove(&call.id),
            arguments: as_object(call.arguments),
        });
        Some(Self {
            started_at,
            updated_at,
            model_replies,
            calls: calls.collect(),
            notices,
            ending,
        })
    }
}

impl Journal {
    pub async fn session_state(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<SessionState> {
        let deleted_at: Option<Option<Millis>> = sqlx::query_scalar(
            "SELECT deleted_at FROM sessions WHERE id = $1 AND team_id = $2 AND user_id = $3",
        )
        .bind(session_id)
        .bind(scope.team_id())
        .bind(scope.user_id())
        .fetch_optional(self.db.read())
        .await?;
        Ok(match deleted_at {
            None => SessionState::Unknown,
            Some(None) => SessionState::Live,
            Some(Some(_)) => SessionState::Deleted,
        })
    }
}
