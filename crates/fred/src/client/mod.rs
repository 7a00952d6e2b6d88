//! Commands are clients of the HTTP API, whether or not a server was running.

mod connect;
mod heard;
mod session;
mod turn;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use fred_knowledge::{BASE_PATH, LibraryStatus};
use fred_runtime::secret_variable;
use futures_util::{Stream, TryStreamExt};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

pub use connect::{INTERRUPTED, with_client, with_interactive_client, with_operator_client};
pub use session::Session;
pub use turn::Turn;

use crate::commands::notice;

const FOREIGN_REPLY: &str = "the reply is not Fred's";
const READING_POLL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    token: Option<String>,
    /// The server runs in this process, and stops with the command.
    is_host: bool,
}

impl Client {
    fn new(url: &Url) -> Result<Self> {
        let base = url.as_str().trim_end_matches('/').to_owned();
        Ok(Self {
            http: fred_llm::client_for(url).build()?,
            base,
            token: secret_variable("FRED_TOKEN"),
            is_host: false,
        })
    }

    /// Fails with the server's own words unless the reply is a success.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        with_body: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let request = self.http.request(method, format!("{}{path}", self.base));
        let request = self.token.iter().fold(request, RequestBuilder::bearer_auth);
        let response = with_body(request)
            .send()
            .await
            .map_err(|error| anyhow::Error::from(error).root_cause().to_string());
        let response = match response {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => response,
            Err(cause) => {
                bail!("Fred at {} did not answer ({cause}); check that it is running", self.base)
            }
        };
        let status = response.status();
        let body: Value = response.json().await.unwrap_or_default();
        match ["/detail", "/detail/message", "/detail/0/msg"]
            .iter()
            .find_map(|place| body.pointer(place)?.as_str())
        {
            Some(message) => bail!("{message}"),
            None => bail!("{} answered {status}; check that it is Fred's address", self.base),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.send(Method::GET, path, |to| to).await?.json().await.context(FOREIGN_REPLY)
    }

    pub fn is_host(&self) -> bool {
        self.is_host
    }

    pub fn url(&self) -> &str {
        &self.base
    }

    /// Documents left unread by an interrupted command would otherwise never be searched.
    pub async fn finish_reading(&self) -> Result<()> {
        let queued = async || anyhow::Ok(self.library_status().await?.documents.queued);
        if self.is_host && queued().await? > 0 {
            notice("Reading the documents that were left unfinished.");
            while queued().await? > 0 {
                tokio::time::sleep(READING_POLL).await;
            }
        }
        Ok(())
    }

    pub async fn library_status(&self) -> Result<LibraryStatus> {
        self.get(&format!("{BASE_PATH}/status")).await
    }

    /// The profile that serves the model `name`, if one is named. Falling back to another could send the
    /// conversation somewhere less private.
    pub async fn profile_of(&self, name: Option<&str>) -> Result<Option<String>> {
        let Some(name) = name else { return Ok(None) };
        let catalog: Value = self.get("/agents/models-catalog").await?;
        let models = catalog["models"].as_array().into_iter().flatten();
        let profile = models
            .filter(|model| model["name"] == name)
            .find_map(|model| model["chat_profile_ids"][0].as_str());
        profile.map(|id| Some(id.into())).with_context(|| {
            format!("the server has no model named {name}; add it there, or leave out --model")
        })
    }
}

/// For a path's segment, or a query's value.
pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// The values of a reply that streams one a line.
pub fn json_lines<T: DeserializeOwned>(
    response: Response,
) -> impl Stream<Item = Result<T>> + Unpin {
    let lines = fred_llm::lines(response)
        .map_err(|cause| anyhow::anyhow!("Fred stopped in mid-reply ({cause}); run this again"));
    lines.try_filter_map(|line| {
        let value = (!line.trim().is_empty()).then(|| serde_json::from_str(&line));
        std::future::ready(value.transpose().context(FOREIGN_REPLY))
    })
}
