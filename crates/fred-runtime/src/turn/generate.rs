//! One model call: fitted to the context, streamed, and tried another way when that can help.

use std::{sync::Arc, time::Instant};

use fred_llm::{ChatRequest, Piece, ReplyEnd, ReplyStream};
use fred_sdk::{FinishReason, Message, Prompt, Reply, Tool, ToolCall, Turn, TurnError};
use fred_store::new_id;
use futures_util::TryStreamExt;

use super::{
    Earlier, LiveTurn,
    context::{Budget, Context},
};
use crate::{
    error::RuntimeError,
    journal::{ModelCall, ModelWork, Step},
    models::Profile,
};

/// Stops a model that never does.
const MAX_REPLY_BYTES: usize = 1 << 20;
pub(crate) const NO_MODEL: &str =
    "no chat model is connected; start Fred with `fred serve --model-url URL --model NAME`";
const OUT_OF_CALLS: &str =
    "The agent has made all the tool calls that one turn allows, and answers with what it has.";
const PROMPT_CUT: &str = "The model read far less than it was sent, so it may have missed part of \
    this conversation. Set its profile's context_tokens to what its server really allows.";

/// A request that a model has begun to answer.
struct Started {
    profile: Arc<Profile>,
    pieces: ReplyStream,
    prompt_tokens: usize,
    began: Instant,
}

impl LiveTurn<'_> {
    pub(super) async fn call_model(&mut self, prompt: &Prompt) -> Result<Reply, TurnError> {
        if self.is_replaying() {
            let ModelCall { reply, work } = self.replayed(|replay| replay.model_call()).await;
            self.work = work;
            return reply.map_err(TurnError);
        }
        let reply = self.ask_model(prompt).await;
        let call =
            ModelCall { reply: reply.clone().map_err(|error| error.0), work: self.work.clone() };
        self.unstored_model_calls.push(Step::ModelCall(call).into());
        reply
    }

    async fn ask_model(&mut self, prompt: &Prompt) -> Result<Reply, TurnError> {
        let must_answer = !prompt.tools.is_empty() && self.tool_calls_left() == 0;
        if must_answer {
            self.tell_once(OUT_OF_CALLS).await;
        }
        let Started { profile, pieces, prompt_tokens, began } =
            self.start(prompt, must_answer).await?;
        let read = self.read(pieces, prompt.is_aside).await;
        self.close_thought().await;
        self.runtime.metrics.count_model_call(&profile.id, read.is_ok(), began.elapsed());
        if read.is_err() && !prompt.is_aside {
            // Should the agent go on, half a reply is no part of its answer.
            self.recorder.record(self.recorder.unfinished(&self.sources)).await;
        }
        let (text, ReplyEnd { mut calls, memo, finish_reason, usage }) = read?;

        let total = self.work.usage.into_iter().chain(usage).reduce(|sum, usage| sum + usage);
        let (model, replies) = (Some(profile.settings.name.clone()), self.work.replies + 1);
        let has_spoken = self.work.has_spoken || !prompt.is_aside;
        self.work = ModelWork { model, usage: total, finish_reason, replies, has_spoken };
        if let Some(usage) = usage {
            self.runtime.metrics.count_tokens(&profile.id, usage);
            if was_cut(prompt_tokens, usage.input_tokens as usize) {
                self.tell_once(PROMPT_CUT).await;
            }
        }
        if must_answer || prompt.tools.is_empty() {
            calls.clear();
        }
        if calls.is_empty() && text.trim().is_empty() {
            return Err(TurnError(no_text(finish_reason).into()));
        }
        for call in &mut calls {
            call.id = new_id();
            if call.name.is_empty() {
                call.name = ToolCall::UNKNOWN_NAME.into();
            }
        }

        Ok(Reply { text, calls, memo })
    }

    /// Until its first piece nothing has reached the user, so a request can still be made again.
    async fn start(&mut self, prompt: &Prompt, must_answer: bool) -> Result<Started, TurnError> {
        let mut route = self.plan.models.clone().ok_or_else(|| TurnError(NO_MODEL.into()))?;
        let mut budget = Budget::new(route.profile.settings.context_tokens);
        loop {
            let context = self.fit(prompt, budget).await?;
            for notice in &context.notices {
                self.tell_once(notice).await;
            }
            let request = ChatRequest {
                system: &context.system,
                messages: &context.messages,
                tools: prompt.tools.iter().map(Tool::spec).collect(),
                must_answer,
                reasoning: self.reasoning(),
            };
            let (profile, began) = (route.profile.clone(), Instant::now());
            let error = match profile.model.reply(&request).await {
                Ok(pieces) => {
                    return Ok(Started { profile, pieces, prompt_tokens: context.tokens, began });
                }
                Err(error) => error,
            };
            self.runtime.metrics.count_model_call(&profile.id, false, began.elapsed());

            if let Some(tokens) = context.smaller_size().filter(|_| error.is_context_overflow()) {
                budget.tokens = tokens;
            } else if context.has_earlier_images && !error.is_outage() {
                // They may have been for another model, and must not fail every later turn.
                budget.earlier_images = 0;
            } else if let Some(fallback) = route.fallback.take().filter(|_| error.is_outage()) {
                let (failed, next) = (&profile.settings.name, &fallback.settings.name);
                self.notify(&format!("{next} answers in place of {failed}: {error}.")).await;
                budget = Budget::new(fallback.settings.context_tokens);
                route.profile = fallback;
                self.plan.models = Some(route.clone());
            } else {
                return Err(TurnError(error.to_string()));
            }
        }
    }

    async fn fit(&self, prompt: &Prompt, budget: Budget) -> Result<Context, TurnError> {
        let added = self.plan.context.request.context_prompt_text.as_deref();
        let mut context = Context::new(prompt, added, &self.plan.images, budget)?;
        match &self.plan.earlier {
            Earlier::Given(messages) => {
                let turns = messages.chunk_by(|_, next| !matches!(next, Message::User { .. }));
                turns.rev().all(|turn| context.prepend(turn.to_vec()));
            }
            Earlier::Stored(past) => {
                if let Err(error) = past.recall_into(&mut context, !prompt.tools.is_empty()).await {
                    self.recorder.fail(RuntimeError::from(error)).await
                }
            }
        }
        Ok(context.finish())
    }

    async fn read(
        &self,
        mut pieces: ReplyStream,
        is_aside: bool,
    ) -> Result<(String, ReplyEnd), TurnError> {
        let shows_thoughts = self.reasoning() != Some(false);
        let (mut text, mut thought_bytes, mut is_thinking) = (String::new(), 0, false);
        while text.len() + thought_bytes <= MAX_REPLY_BYTES {
            match pieces.try_next().await.map_err(|error| TurnError(error.to_string()))? {
                Some(Piece::Text(piece)) if !piece.is_empty() => {
                    if std::mem::take(&mut is_thinking) {
                        self.close_thought().await;
                    }
                    text.push_str(&piece);
                    if !is_aside {
                        self.recorder.feed.say(piece);
                    }
                }
                Some(Piece::Thought(piece)) if !piece.is_empty() => {
                    thought_bytes += piece.len();
                    if shows_thoughts {
                        is_thinking = true;
                        self.recorder.feed.think(&piece);
                    }
                }
                Some(Piece::End(end)) => return Ok((text, end)),
                Some(_) => {}
                None => return Err(TurnError("the model's answer broke off; ask again".into())),
            }
        }
        Err(TurnError(format!(
            "the model's reply passed {} MiB and was stopped",
            MAX_REPLY_BYTES >> 20
        )))
    }

    async fn close_thought(&self) {
        if let Some(thought) = self.recorder.feed.thought() {
            self.note(thought).await;
        }
    }

    fn reasoning(&self) -> Option<bool> {
        self.runtime.limits.reasoning(self.plan.context.request.reasoning)
    }
}

/// A server that cuts a prompt says so only by its count: far below ours, or at a round size.
fn was_cut(sent: usize, read: usize) -> bool {
    sent > 2048 && read > 0 && (read < sent / 2 || read < sent && read.is_power_of_two())
}

fn no_text(finish_reason: FinishReason) -> &'static str {
    match finish_reason {
        FinishReason::Length => {
            "the model reached its length limit before it wrote any text; raise max_output_tokens, or switch reasoning off"
        }
        FinishReason::ContentFilter => {
            "the model's content filter withheld the answer; put the question another way"
        }
        FinishReason::ToolCalls => {
            "the model asked for a tool when it had to answer; ask a narrower question"
        }
        _ => "the model's reply held no text; ask again, or try another model",
    }
}
