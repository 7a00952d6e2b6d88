//! Tools: what an agent looks things up with.

use std::{any::Any, sync::Arc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{RuntimeContext, VectorSearchHit};

#[async_trait]
pub trait Tool: Send + Sync {
    fn name(&self) -> &'static str;

    async fn call(&self, context: &ToolContext, arguments: Value) -> Result<ToolOutput, ToolError>;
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
pub struct ToolContext {
    pub caller: Caller,
    pub request: RuntimeContext,
}

#[derive(Debug, Clone, Default)]
pub struct ToolOutput {
    /// The text that a model reads. Empty means that the lookup worked and found nothing.
    pub content: String,
    pub sources: Vec<VectorSearchHit>,
    /// What the user should know about how complete the lookup was.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub class: ErrorClass,
    pub message: String,
}

impl ToolError {
    pub fn new(class: ErrorClass, message: impl ToString) -> Self {
        Self { class, message: message.to_string() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorClass {
    InvalidArguments,
    Forbidden,
    Unavailable,
    Timeout,
    Interrupted,
    Internal,
}
