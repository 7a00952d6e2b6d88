//! Asks one outside service: at its pace, with retries, within limits, and on the record.

mod credentials;
mod pace;
mod reply;
mod request;

use std::{error::Error, sync::Arc, time::Duration};

use fred_sdk::{ErrorClass, ToolContext, ToolError, UpstreamRequest};
use reqwest::{Client, StatusCode, header};
use tokio::{sync::OnceCell, task::spawn_blocking};
use url::Url;

use self::pace::Pace;
pub(crate) use self::{
    credentials::{Credentials, without_login, without_parameters},
    reply::Reply,
    request::Request,
};
use crate::sha256_hex;

const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_REDIRECTS: usize = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A call fails rather than wait longer than this for a retry.
const MAX_PAUSE: Duration = Duration::from_secs(10);

pub(crate) struct Upstream {
    name: &'static str,
    endpoint: Url,
    credentials: Credentials,
    pace: Pace,
    time_limit: Duration,
    client: OnceCell<Client>,
}

/// One tool call's use of a service.
pub(crate) struct Call {
    pub upstream: Arc<Upstream>,
    pub context: ToolContext,
}

enum Failure {
    /// The connection was refused or broke, which another attempt may mend.
    Lost(ToolError),
    Final(ToolError),
}

impl Upstream {
    pub fn new(
        name: &'static str,
        mut endpoint: Url,
        mut credentials: Credentials,
        interval: Duration,
        time_limit: Duration,
    ) -> Self {
        credentials.adopt_query(&mut endpoint);
        let (pace, client) = (Pace::new(interval), OnceCell::new());
        Self { name, endpoint, credentials, pace, time_limit, client }
    }

    /// Built on first use and off the async threads, because it reads the system's certificates.
    async fn client(&self) -> Result<&Client, ToolError> {
        let build = async || {
            let builder = fred_llm::client_for(&self.endpoint)
                .user_agent(concat!("fred/", env!("CARGO_PKG_VERSION")))
                .timeout(self.time_limit);
            let built = spawn_blocking(|| builder.build()).await;
            built
                .map_err(|error| self.unreachable(&error))?
                .map_err(|error| self.unreachable(&error))
        };
        self.client.get_or_try_init(build).await
    }

    fn unreachable(&self, error: &(dyn Error + 'static)) -> ToolError {
        let cause = fred_llm::root_cause(error);
        ToolError::new(ErrorClass::NoResponse, format!("{} did not answer: {cause}", self.name))
    }

    fn failure(&self, error: reqwest::Error) -> Failure {
        let is_final = error.is_timeout() || error.is_builder();
        // The URL holds the key.
        let error = self.unreachable(&error.without_url());
        if is_final { Failure::Final(error) } else { Failure::Lost(error) }
    }

    fn redirect_target(&self, from: &Url, reply: &Reply) -> Result<Url, ToolError> {
        reply
            .header("location")
            .and_then(|location| from.join(location).ok())
            .filter(|target| target.origin() == self.endpoint.origin())
            .map(|target| self.credentials.unsign(target))
            .ok_or_else(|| {
                let problem = format!("redirected away from its endpoint (HTTP {})", reply.status);
                reply.error(ErrorClass::UpstreamStatus, &problem)
            })
    }
}

impl Call {
    pub fn source(&self) -> &'static str {
        self.upstream.name
    }

    /// The last reply, whatever its status: what a 404 means is for the tool to say.
    pub async fn send(&self, request: Request) -> Result<Reply, ToolError> {
        let mut url = request.url(&self.upstream.endpoint);
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.send_with_retries(&request, &url).await?;
            if reply.is_answer || !reply.status.is_redirection() {
                return Ok(reply);
            }
            url = self.upstream.redirect_target(&url, &reply)?;
        }
        let message = format!("{} redirected more than {MAX_REDIRECTS} times", self.source());
        Err(ToolError::new(ErrorClass::UpstreamStatus, message))
    }

    async fn send_with_retries(&self, request: &Request, url: &Url) -> Result<Reply, ToolError> {
        let mut attempts = 0;
        loop {
            let backoff = FIRST_BACKOFF * 2_u32.pow(attempts);
            attempts += 1;
            let (result, pause) = match self.attempt(request, url).await {
                Ok(reply) if reply.is_passing_failure() => {
                    let pause = reply.retry_after().unwrap_or(backoff);
                    (Ok(reply), pause)
                }
                Ok(reply) => return Ok(reply),
                Err(Failure::Lost(error)) => (Err(error), backoff),
                Err(Failure::Final(error)) => return Err(error),
            };
            // The service's limit is on Fred as a whole, so every other call pauses too.
            self.upstream.pace.pause(pause.min(MAX_PAUSE));
            if attempts == request.attempts || pause > MAX_PAUSE {
                return result;
            }
        }
    }

    async fn attempt(&self, request: &Request, url: &Url) -> Result<Reply, Failure> {
        let upstream = &self.upstream;
        let client = upstream.client().await.map_err(Failure::Final)?;
        let mut outgoing =
            client.request(request.method(), url.clone()).header(header::ACCEPT, request.accept);
        if let Some(body) = &request.body {
            outgoing =
                outgoing.header(header::CONTENT_TYPE, body.media_type).body(body.text.clone());
        }

        upstream.pace.wait_for_turn().await;
        let mut note = Note::new(&self.context, request, upstream.credentials.printable(url));
        let sent = upstream.credentials.sign(outgoing).send().await;
        let mut response = sent.map_err(|error| upstream.failure(error))?;
        let status = response.status();
        note.request.status = Some(status.as_u16());

        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| upstream.failure(error))? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                let message =
                    format!("{} sent more than {} MiB", upstream.name, MAX_REPLY_BYTES >> 20);
                return Err(Failure::Final(ToolError::new(ErrorClass::UnparseableBody, message)));
            }
            body.extend_from_slice(&chunk);
        }
        note.request.response_bytes = Some(body.len());
        note.request.response_sha256 = Some(sha256_hex(&body));

        let is_told_in_303 =
            request.reads_see_other && status == StatusCode::SEE_OTHER && !body.is_empty();
        let is_answer = status.is_success() || is_told_in_303;
        let redact = if is_answer { Credentials::redact } else { Credentials::redact_refusal };
        let reply = Reply {
            service: upstream.name,
            headers: response.headers().clone(),
            is_answer,
            status,
            text: redact(&upstream.credentials, &String::from_utf8_lossy(&body)),
        };
        if let Some(pause) = reply.advised_pause() {
            upstream.pace.pause(pause);
        }
        Ok(reply)
    }
}

/// Notes a request when it is dropped, so that one which fails or is cancelled is listed too.
struct Note<'a> {
    context: &'a ToolContext,
    request: UpstreamRequest,
}

impl<'a> Note<'a> {
    fn new(context: &'a ToolContext, request: &Request, url: String) -> Self {
        let method = request.method().to_string();
        let request = UpstreamRequest {
            method,
            url,
            body: request.body.as_ref().map(|body| body.text.clone()),
            status: None,
            response_bytes: None,
            response_sha256: None,
        };
        Self { context, request }
    }
}

impl Drop for Note<'_> {
    fn drop(&mut self) {
        self.context.note_request(self.request.clone());
    }
}
