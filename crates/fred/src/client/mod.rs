//! Commands are clients of the HTTP API, whether or not a server was running.

mod connect;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use fred_knowledge::{BASE_PATH, LibraryStatus};
use futures_util::{Stream, TryStreamExt};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

pub use connect::with_client;

use crate::commands::notice;

const READING_POLL: Duration = Duration::from_millis(100);

pub struct Client {
    http: reqwest::Client,
    base: String,
    /// The server runs in this process, and stops with the command.
    is_host: bool,
}

impl Client {
    fn new(url: &Url) -> Result<Self> {
        let base = url.as_str().trim_end_matches('/').to_owned();
        Ok(Self { http: fred_llm::client_for(url).build()?, base, is_host: false })
    }

    /// Fails with the server's own words unless the reply is a success.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        with_body: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let request = with_body(self.http.request(method, format!("{}{path}", self.base)));
        let response = request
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
        Ok(self
            .send(Method::GET, &format!("{BASE_PATH}/status"), |request| request)
            .await?
            .json()
            .await?)
    }
}

/// The JSON values of a streamed reply: those of its lines that start with `prefix`.
pub fn json_lines<T: DeserializeOwned>(
    response: Response,
    prefix: &'static str,
) -> impl Stream<Item = Result<T>> + Unpin {
    let lines = fred_llm::lines(response)
        .map_err(|cause| anyhow::anyhow!("Fred stopped in mid-reply ({cause}); run this again"));
    lines.try_filter_map(move |line| {
        let value = line
            .strip_prefix(prefix)
            .filter(|json| !json.trim().is_empty())
            .map(serde_json::from_str);
        std::future::ready(value.transpose().context("the reply is not Fred's"))
    })
}
