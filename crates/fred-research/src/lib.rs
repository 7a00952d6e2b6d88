//! The research assistant's tools, and the check of an answer against what they returned.
//!
//! [`Lookups`] asks the science databases and the web, [`Workspaces`] keeps a session's files, and
//! [`Evidence`] tells which of an answer's identifiers a lookup really returned.

mod arguments;
mod evidence;
mod identifiers;
mod lookups;
mod probe;
mod record;
mod settings;
mod upstream;
mod workspace;

use sha2::{Digest, Sha256};

pub use evidence::{Assessment, Evidence, Grounding};
pub use identifiers::{Identifier, IdentifierKind};
pub use lookups::Lookups;
pub use probe::Probe;
pub use settings::{
    ApiKeys, Endpoint, Endpoints, ResearchSettings, SearchProvider, WebSearchSettings,
};
pub use workspace::{WorkspaceFile, Workspaces};

fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(&Sha256::digest(bytes))
}

/// A regular expression that is compiled once, on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;
