//! Lets an operator see whether a database answers from this site, and can still be read.

mod routes;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fred_sdk::{
    Caller, ErrorClass, RuntimeContext, Tool, ToolContext, ToolError, TurnContext, UpstreamRequest,
};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use self::routes::routes;
pub use self::routes::{ProbeOutcome, ProbeReport};
use crate::record::PARTIAL_FAILURE;

#[derive(Debug, Clone)]
pub struct Probe {
    pub database: &'static str,
    pub query: &'static str,
    pub duration: Duration,
    pub requests: Vec<UpstreamRequest>,
    /// On success, the data release, if the database states one.
    pub result: Result<Option<String>, ToolError>,
}

impl Probe {
    pub(crate) async fn run(database: &'static str, tool: &Tool, query: &'static str) -> Self {
        let turn = TurnContext {
            caller: Caller::new(()),
            session_id: None,
            request: RuntimeContext::default(),
        };
        let context = ToolContext::new(Arc::new(turn));
        let started = Instant::now();
        let result = tool.call(context.clone(), json!({"query": query})).await.and_then(|output| {
            if output.is_empty {
                let message =
                    format!("{database} found nothing for {query}, which it is known to hold");
                return Err(ToolError::new(ErrorClass::TargetNotFound, message));
            }
            let body: Value = serde_json::from_str(&output.content).unwrap_or_default();
            if let Ok(class) = ErrorClass::deserialize(&body[PARTIAL_FAILURE]) {
                return Err(ToolError::new(
                    class,
                    body["warnings"][0].as_str().unwrap_or_default(),
                ));
            }
            Ok(body["release"].as_str().map(Into::into))
        });
        Self {
            database,
            query,
            duration: started.elapsed(),
            requests: context.take_requests(),
            result,
        }
    }
}
