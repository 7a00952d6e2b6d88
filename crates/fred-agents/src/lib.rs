//! The bundled agents and their tools, written on the public SDK.

mod attribution;
mod document_tools;
mod rag_expert;
mod test_assistant;

use std::sync::Arc;

use fred_access::Access;
use fred_knowledge::Knowledge;
use fred_research::Workspaces;
use fred_sdk::{Agent, ReAct, Template};

use crate::{document_tools::Library, rag_expert::RagExpert, test_assistant::TestAssistant};

pub const ASSISTANT: &str = "fred.github.assistant";
pub const RAG_EXPERT: &str = "fred.github.rag_expert";

pub fn bundled(
    access: Access,
    knowledge: Arc<Knowledge>,
    workspaces: &Workspaces,
) -> Vec<Arc<dyn Agent>> {
    let library = Library { access, knowledge };
    vec![
        Arc::new(RagExpert::new(&library)),
        Arc::new(assistant()),
        Arc::new(TestAssistant::new(&library, workspaces)),
    ]
}

fn assistant() -> ReAct {
    let description = "Talks with the chat model. It does not read your documents.";
    let instructions = "You are a helpful assistant. Answer clearly, in the user's language, \
        and say so when you do not know.";
    ReAct::new(Template::new(ASSISTANT, "Assistant", description), instructions)
}
