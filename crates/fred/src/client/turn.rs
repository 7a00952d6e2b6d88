//! Follows a turn to its end, through dropped connections. Each word comes once, as a delta.

use std::{io, time::Duration};

use anyhow::{Context, Result, bail};
use fred_sdk::{EventKind, ExecuteRequest};
use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use tokio::time::{sleep, timeout};

use super::{Client, FOREIGN_REPLY, Session, heard::Heard};

/// Three missed heartbeats.
const SILENCE_LIMIT: Duration = Duration::from_secs(45);
/// Together, long enough for a server to restart.
const ATTACH_PAUSE: Duration = Duration::from_millis(500);
const ATTACH_TRIES: usize = 60;

pub struct Turn<'a> {
    client: &'a Client,
    /// A turn without one cannot be found again.
    session: Option<Session>,
    lines: BoxStream<'static, io::Result<String>>,
    /// Of the last frame that arrived whole.
    last_id: Option<String>,
    /// Connections tried since then.
    tries: usize,
    heard: Heard,
}

#[derive(Default)]
struct Frame {
    id: Option<String>,
    data: Option<String>,
}

impl<'a> Turn<'a> {
    pub async fn start(
        client: &'a Client,
        session: Option<&Session>,
        mut request: ExecuteRequest,
    ) -> Result<Self> {
        if let Some(session) = session {
            request.session_id = Some(session.id.clone());
            request.runtime_context.get_or_insert_default().team_id = session.team.clone();
        }
        let response =
            client.send(Method::POST, "/agents/execute/stream", |to| to.json(&request)).await?;
        Ok(Self::new(client, session, response))
    }

    /// The session's latest turn, from its start.
    pub async fn join(client: &'a Client, session: &Session) -> Result<Self> {
        let response = events_after(client, session, None).await?;
        Ok(Self::new(client, Some(session), response))
    }

    fn new(client: &'a Client, session: Option<&Session>, response: Response) -> Self {
        let (session, lines) = (session.cloned(), fred_llm::lines(response));
        Self { client, session, lines, last_id: None, tries: 0, heard: Heard::default() }
    }

    /// `None` only after an event that ends the stream.
    pub async fn next(&mut self) -> Result<Option<EventKind>> {
        loop {
            if let Some(event) = self.heard.take_news() {
                return Ok(Some(event));
            }
            if self.heard.has_ended() {
                return Ok(None);
            }
            let Some(Frame { id, data }) = self.next_frame().await else {
                self.attach_again().await?;
                continue;
            };
            if id.is_some() && id != self.last_id {
                (self.last_id, self.tries) = (id, 0);
            }
            if let Some(data) = data {
                self.heard.hear(serde_json::from_str(&data).context(FOREIGN_REPLY)?);
            }
        }
    }

    /// `None` when the connection has closed, broken or gone silent.
    async fn next_frame(&mut self) -> Option<Frame> {
        let mut frame = Frame::default();
        loop {
            let line = timeout(SILENCE_LIMIT, self.lines.next()).await.ok()??.ok()?;
            match line.split_once(": ") {
                Some(("id", id)) => frame.id = Some(id.into()),
                Some(("data", data)) => frame.data = Some(data.into()),
                _ if line.is_empty() => return Some(frame),
                _ => {}
            }
        }
    }

    async fn attach_again(&mut self) -> Result<()> {
        let Some(session) = &self.session else {
            bail!("Fred stopped before it had answered; ask again")
        };
        while self.tries < ATTACH_TRIES {
            self.tries += 1;
            sleep(ATTACH_PAUSE).await;
            let attempt = events_after(self.client, session, self.last_id.as_deref());
            let Ok(Ok(response)) = timeout(SILENCE_LIMIT, attempt).await else { continue };
            if response.status() == StatusCode::NO_CONTENT {
                bail!("the turn is gone from its session; ask again");
            }
            self.lines = fred_llm::lines(response);
            self.heard.expect_repeats();
            return Ok(());
        }
        bail!("the connection to Fred is lost; `/session {}` picks the turn up again", session.id)
    }
}

async fn events_after(client: &Client, session: &Session, id: Option<&str>) -> Result<Response> {
    let after = |to: RequestBuilder| match id {
        Some(id) => to.header("last-event-id", id),
        None => to,
    };
    client.send(Method::GET, &session.path("/agents/sessions/{id}/events"), after).await
}
