//! The research assistant: scientific answers with a record of every lookup.
//!
//! [`Lookups`] asks the science databases and the web, [`Workspaces`] keeps a session's files, and
//! [`Evidence`] tells which of an answer's identifiers a lookup really returned.
//! [`ResearchAssistant`] is the agent that uses all three, [`Research`] serves it at `/v1/runs`, and
//! [`golden`] judges its answers.

mod arguments;
mod assistant;
mod evidence;
mod files;
pub mod golden;
mod identifiers;
mod lookups;
mod probe;
mod record;
mod runs;
mod service;
mod settings;
mod token;
mod typography;
mod upstream;
mod workspace;

use fred_store::sha256_hex;

pub use assistant::ResearchAssistant;
pub use evidence::{Assessment, Evidence, Grounding};
pub use files::WorkspaceEraser;
pub use identifiers::{Identifier, IdentifierKind};
pub use lookups::Lookups;
pub use probe::{Probe, ProbeOutcome, ProbeReport};
pub use runs::{
    RunAccepted, RunError, RunErrorKind, RunHealth, RunRequest, RunResult, RunState, RunStatus,
    ToolCallRecord, WireVersion,
};
pub use service::Research;
pub use settings::{
    ApiKeys, Endpoint, Endpoints, ResearchSettings, RunSettings, SearchProvider, WebSearchSettings,
};
pub use token::TOKEN_VARIABLE;
pub use workspace::{WorkspaceFile, Workspaces};

/// A regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;
