//! Sends a request in its provider's dialect, and again if it fails before the first piece.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, TryFutureExt, stream};
use reqwest::{
    Response,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use tokio::time::{sleep, timeout};
use url::Url;

use crate::{
    ChatModel, ChatRequest, Complaint, ModelError, ModelSettings, ReplyStream, SettingsError,
    client_for,
    complaint::Cause,
    dialect::{self, Dialect, Outgoing},
    error::root_cause,
    pump::pump,
    reply::Reader,
    retry,
    secrets::Secrets,
};

const MAX_REFUSAL_BYTES: usize = 64 << 10;
const REFUSAL_READ_LIMIT: Duration = Duration::from_secs(2);

/// Checks the settings and the key. Nothing is sent until a reply is asked for.
pub fn connect(
    settings: &ModelSettings,
    api_key: Option<&str>,
) -> Result<Arc<dyn ChatModel>, SettingsError> {
    settings.check()?;
    let dialect = dialect::of(settings.provider);
    let unusable = |error: reqwest::Error| {
        SettingsError::new("url", &format!("cannot be used ({})", root_cause(&error.without_url())))
    };
    let http = client_for(&settings.url).connect_timeout(settings.connect_limit());
    let http = http.build().map_err(unusable)?;

    // Building a request moves the address's user and password into a header.
    let blank = http.post(dialect.endpoint(settings)?).build().map_err(unusable)?;
    let mut headers = blank.headers().clone();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.extend(dialect.headers());
    if let Some(key) = api_key.filter(|key| !key.is_empty()) {
        let (name, scheme) = dialect::key_header(settings.provider);
        let mut value = HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| {
            SettingsError::new("api_key", "must not hold a line break or a control character")
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }

    let secrets = Arc::new(Secrets::new(&settings.url, &headers));
    let (endpoint, settings) = (blank.url().clone(), settings.clone());
    Ok(Arc::new(Client { http, endpoint, headers, secrets, dialect, settings }))
}

struct Client {
    http: reqwest::Client,
    endpoint: Url,
    headers: HeaderMap,
    secrets: Arc<Secrets>,
    dialect: &'static dyn Dialect,
    settings: ModelSettings,
}

#[async_trait]
impl ChatModel for Client {
    async fn reply(&self, request: &ChatRequest<'_>) -> Result<ReplyStream, ModelError> {
        let outgoing = Outgoing { settings: &self.settings, request, with_memos: true };
        let mut reply = self.send_with_retries(outgoing).await;
        if reply.as_ref().is_err_and(|error| error.cause() == Some(Cause::StaleMemo)) {
            reply = self.send_with_retries(Outgoing { with_memos: false, ..outgoing }).await;
        }
        reply.map_err(|error| error.fit_to_show(&self.secrets))
    }
}

impl Client {
    async fn send_with_retries(&self, outgoing: Outgoing<'_>) -> Result<ReplyStream, ModelError> {
        let body = Bytes::from(self.dialect.encode(outgoing));
        for retries_made in 0..self.settings.retries() {
            match self.send(body.clone()).await {
                Ok(reply) => return Ok(reply),
                Err(error) => sleep(retry::pause_after(&error, retries_made).ok_or(error)?).await,
            }
        }
        self.send(body).await
    }

    /// Waits for the first piece, since a server may answer 200 and only then fail.
    async fn send(&self, body: Bytes) -> Result<ReplyStream, ModelError> {
        let idle_limit = self.settings.idle_limit();
        let request =
            self.http.post(self.endpoint.clone()).headers(self.headers.clone()).body(body);
        let (origin, decoder) = (self.endpoint.origin(), self.dialect.decoder());
        let opening = async move {
            let response = timeout(idle_limit, request.send())
                .await
                .map_err(|_| ModelError::Silent(idle_limit))?
                .map_err(|error| ModelError::Unreachable {
                    origin: origin.ascii_serialization(),
                    cause: root_cause(&error.without_url()),
                })?;
            if !response.status().is_success() {
                return Err(refusal(response).await);
            }

            let reader = Box::new(Reader::new(response, decoder, idle_limit));
            Ok(stream::unfold(reader, async |mut reader| Some((reader.next().await?, reader))))
        };

        let mut rest = pump(opening.try_flatten_stream());
        let first = rest.next().await.transpose()?;
        let secrets = self.secrets.clone();
        let rest = rest.map(move |piece| piece.map_err(|error| error.fit_to_show(&secrets)));
        Ok(stream::iter(first.map(Ok)).chain(rest).boxed())
    }
}

async fn refusal(mut response: Response) -> ModelError {
    let mut body = Vec::new();
    let reading = async {
        while body.len() < MAX_REFUSAL_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
    };
    // The status says enough if the rest never comes.
    timeout(REFUSAL_READ_LIMIT, reading).await.ok();
    let status = response.status().as_u16();
    ModelError::Refused {
        status,
        complaint: Complaint::read(Some(status), &body),
        retry_after: retry::asked_pause(response.headers()),
    }
}
