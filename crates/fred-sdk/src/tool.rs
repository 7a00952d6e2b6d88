//! A tool is a typed async function. The schema that a model is shown is derived from its arguments.

use std::{
    any::Any,
    mem,
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::{ErrorClass, RuntimeContext, ToolError, ToolOutput, ToolResult};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);

type Running = Pin<Box<dyn Future<Output = ToolResult> + Send>>;

#[derive(Clone)]
pub struct Tool {
    spec: Arc<ToolSpec>,
    run: Arc<dyn Fn(ToolContext, Value) -> Running + Send + Sync>,
    check: fn(&Value) -> Result<(), ToolError>,
    has_effects: bool,
    needs_approval: bool,
    time_limit: Duration,
}

/// What a model is told of a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object, with no references.
    pub parameters: Value,
}

impl Tool {
    /// A tool that only reads. It runs unasked, and beside other lookups.
    pub fn lookup<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(ToolContext, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Into<ToolOutput>,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        let (name, description) = (name.into(), description.into());
        let run = move |context, arguments| -> Running {
            let running = parse(arguments).map(|arguments| run(context, arguments));
            Box::pin(async { running?.await.map(Into::into) })
        };
        Self {
            spec: Arc::new(ToolSpec { name, description, parameters: schema_of::<A>() }),
            run: Arc::new(run),
            check: |arguments| parse::<A>(arguments.clone()).map(drop),
            has_effects: false,
            needs_approval: false,
            time_limit: DEFAULT_TIME_LIMIT,
        }
    }

    /// A tool that changes something. It waits for the user's approval, and runs alone.
    pub fn action<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(ToolContext, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Into<ToolOutput>,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        Self { has_effects: true, ..Self::lookup(name, description, run).with_approval(true) }
    }

    pub fn with_approval(self, needs_approval: bool) -> Self {
        Self { needs_approval, ..self }
    }

    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    pub fn has_effects(&self) -> bool {
        self.has_effects
    }

    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }

    pub fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Whether the tool takes these arguments. Nobody is asked to approve a call that it does not.
    pub fn check(&self, arguments: &Value) -> Result<(), ToolError> {
        (self.check)(arguments)
    }

    /// For the gate, and for tests. An agent has no context to call this with.
    pub async fn call(&self, context: ToolContext, arguments: Value) -> ToolResult {
        (self.run)(context, arguments).await
    }
}

fn parse<A: DeserializeOwned>(arguments: Value) -> Result<A, ToolError> {
    let invalid = |message| ToolError::new(ErrorClass::InvalidArgument, message);
    if !arguments.is_object() {
        return Err(invalid("the arguments are not a valid JSON object; write them again".into()));
    }
    serde_path_to_error::deserialize(arguments).map_err(|error| invalid(error.to_string()))
}

fn schema_of<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    schema.remove("title");
    // OpenAI refuses an object that lists no properties.
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.to_value()
}

/// Whoever asked. Opaque here: only the platform that issued it can exchange it for access.
#[derive(Clone)]
pub struct Caller(Arc<dyn Any + Send + Sync>);

impl Caller {
    pub fn new(identity: impl Any + Send + Sync) -> Self {
        Self(Arc::new(identity))
    }

    pub fn identity<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}

/// What a tool is told by the runtime, and so what a model cannot choose.
pub struct TurnContext {
    pub caller: Caller,
    pub session_id: Option<String>,
    pub request: RuntimeContext,
}

/// One call's link to its turn and to its record.
#[derive(Clone)]
pub struct ToolContext {
    pub turn: Arc<TurnContext>,
    requests: Arc<Mutex<Vec<UpstreamRequest>>>,
}

/// A request that a tool made to another system. It holds no key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UpstreamRequest {
    pub method: String,
    pub url: String,
    pub body: Option<String>,
    /// Null when no reply came.
    pub status: Option<u16>,
    pub response_bytes: Option<usize>,
    pub response_sha256: Option<String>,
}

impl ToolContext {
    pub fn new(turn: Arc<TurnContext>) -> Self {
        Self { turn, requests: Arc::default() }
    }

    /// Lists the request in the call's record, even if the call then fails or times out.
    pub fn note_request(&self, request: UpstreamRequest) {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).push(request);
    }

    pub fn take_requests(&self) -> Vec<UpstreamRequest> {
        mem::take(&mut self.requests.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
