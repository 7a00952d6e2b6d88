//! Runs agents. A turn belongs to the server, not to the connection that asked for it, and each of
//! its steps is in the journal before the client hears of it.

mod catalog;
mod context;
mod engine;
mod error;
mod gate;
mod journal;
mod routes;
mod turn;

use std::sync::Arc;

use fred_access::Access;
use fred_llm::ChatModel;
use fred_sdk::Agent;

pub use journal::Journal;
pub use routes::routes;

pub struct Runtime {
    pub access: Access,
    pub journal: Journal,
    /// Clients take the first as their default.
    pub agents: Vec<Arc<dyn Agent>>,
    pub model: Option<ChatModel>,
}

impl AsRef<Access> for Runtime {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}
