//! The routes of one session.

use anyhow::Result;
use fred_sdk::ChatMessage;

use reqwest::Method;
use serde_json::Value;

use super::{Client, escaped};

#[derive(Clone)]
pub struct Session {
    pub id: String,
    /// The caller's personal team if absent.
    pub team: Option<String>,
}

impl Session {
    pub fn new(team: Option<String>) -> Self {
        Self { id: fred_store::new_id(), team }
    }

    /// Another session of the same team.
    pub fn sibling(&self, id: String) -> Self {
        Self { id, team: self.team.clone() }
    }

    /// Puts this session's id for `{id}` in `route`, and adds its team.
    pub fn path(&self, route: &str) -> String {
        let path = route.replace("{id}", &escaped(&self.id));
        let joint = if route.contains('?') { '&' } else { '?' };
        match &self.team {
            Some(team) => format!("{path}{joint}team_id={}", escaped(team)),
            None => path,
        }
    }

    /// The ids of the caller's sessions in this team.
    pub async fn siblings(&self, client: &Client) -> Result<Vec<String>> {
        client.get(&self.path("/agents/sessions")).await
    }

    pub async fn history(&self, client: &Client) -> Result<Vec<ChatMessage>> {
        client.get(&self.path("/agents/sessions/{id}/messages")).await
    }

    /// Whether there was a turn to cancel.
    pub async fn cancel(&self, client: &Client) -> Result<bool> {
        let path = self.path("/agents/sessions/{id}/cancel");
        let reply: Value = client.send(Method::POST, &path, |to| to).await?.json().await?;
        Ok(reply["cancelled"] == true)
    }
}
