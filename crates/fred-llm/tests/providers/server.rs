//! A loopback server that plays one script for each request, and keeps what it was sent.

use std::{
    collections::VecDeque,
    future::pending,
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{HeaderMap, Uri},
    response::Response,
    serve::ListenerExt,
};
use fred_llm::{ModelSettings, Provider};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::{net::TcpListener, sync::oneshot, time::sleep};

pub enum Step {
    /// One HTTP chunk.
    Send(Vec<u8>),
    Pause(Duration),
    /// Stays silent until the client leaves, which drops the sender.
    Hang(oneshot::Sender<()>),
    /// Closes the connection in the middle of the body.
    Cut,
}

pub struct Script {
    status: u16,
    headers: Vec<(&'static str, String)>,
    steps: Vec<Step>,
}

impl Script {
    pub fn chunks<T: Into<Vec<u8>>>(chunks: impl IntoIterator<Item = T>) -> Self {
        let steps = chunks.into_iter().map(|chunk| Step::Send(chunk.into())).collect();
        Self { status: 200, headers: Vec::new(), steps }
    }

    pub fn body(body: impl ToString) -> Self {
        Self::chunks([body.to_string()])
    }

    pub fn refusal(status: u16, body: impl ToString) -> Self {
        Self { status, ..Self::body(body) }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn then_hang(self) -> Self {
        self.then(Step::Hang(oneshot::channel().0))
    }
}

#[derive(Clone)]
pub struct Received {
    pub target: String,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Default)]
struct Stage {
    scripts: Mutex<VecDeque<Script>>,
    received: Mutex<Vec<Received>>,
    connections: AtomicUsize,
}

pub struct Server {
    pub origin: String,
    stage: Arc<Stage>,
}

impl Server {
    pub async fn playing(scripts: impl IntoIterator<Item = Script>) -> Self {
        let scripts = Mutex::new(scripts.into_iter().collect());
        let stage = Arc::new(Stage { scripts, ..Stage::default() });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let counter = stage.clone();
        let listener = listener.tap_io(move |socket| {
            socket.set_nodelay(true).unwrap();
            counter.connections.fetch_add(1, Ordering::Relaxed);
        });
        let router = Router::new().fallback(play).with_state(stage.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { origin, stage }
    }

    pub fn settings(&self, provider: Provider) -> ModelSettings {
        let url = format!("{}/v1", self.origin).parse().unwrap();
        ModelSettings { provider, ..ModelSettings::new(url, "m".into()) }
    }

    pub fn received(&self) -> Vec<Received> {
        self.stage.received.lock().unwrap().clone()
    }

    pub fn connections(&self) -> usize {
        self.stage.connections.load(Ordering::Relaxed)
    }
}

async fn play(
    State(stage): State<Arc<Stage>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    stage.received.lock().unwrap().push(Received { target: uri.to_string(), headers, body });
    let script = stage.scripts.lock().unwrap().pop_front();
    let script = script.unwrap_or_else(|| Script::refusal(418, "one request too many"));
    let body = stream::iter(script.steps).filter_map(async |step| match step {
        Step::Send(bytes) => Some(Ok(bytes)),
        Step::Pause(pause) => {
            sleep(pause).await;
            None
        }
        Step::Hang(_held) => pending().await,
        Step::Cut => {
            // What came before is flushed only while the body waits.
            sleep(Duration::from_millis(20)).await;
            Some(Err(io::Error::other("cut")))
        }
    });
    let response = Response::builder().status(script.status);
    let response =
        script.headers.into_iter().fold(response, |head, (name, value)| head.header(name, value));
    response.body(Body::from_stream(body)).unwrap()
}
