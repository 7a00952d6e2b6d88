//! The bundled agents and their tools, written on the public SDK.

mod assistant;
mod attribution;
mod document_tools;
mod rag_expert;

use std::sync::Arc;

use fred_access::Access;
use fred_knowledge::Knowledge;
use fred_sdk::Agent;

use crate::{assistant::Assistant, document_tools::Library, rag_expert::RagExpert};

pub const RAG_EXPERT: &str = "fred.github.rag_expert";

pub fn bundled(access: Access, knowledge: Arc<Knowledge>) -> Vec<Arc<dyn Agent>> {
    vec![Arc::new(RagExpert::new(Library { access, knowledge })), Arc::new(Assistant)]
}
