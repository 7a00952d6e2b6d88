//! A team's wiki: a tree of pages, the revisions of each, and proposals that await an editor.
//!
//! A team's writes take turns, so the checks that one makes (the base revision, the shape of the
//! tree, a proposal's status) hold until it commits. A `page` argument is a page's id or its slug.

mod error;
mod pages;
mod proposals;
mod revisions;
mod routes;
mod tree;

use std::{num::NonZeroU16, sync::Arc};

use fred_access::Access;
use fred_store::Db;
use serde::Deserialize;

pub use error::{StaleRevision, WikiError};
pub use pages::{NewWikiPage, RULES_SLUG, WikiPage, WikiPageChange, WikiPageDetail, WikiPageKind};
pub use proposals::{
    AgentOrigin, EditProposal, PageProposal, Proposal, ProposalKind, ProposalStatus,
    ProposalSummary,
};
pub use revisions::{Author, AuthorKind, Revision, RevisionHistory, RevisionStatus, WikiEdit};
pub(crate) use routes::routes;

use crate::{Line, Text};

pub type Title = Line<300>;
pub type Content = Text<250_000>;

const MAX_DEPTH: i64 = 10;
const MAX_PAGES: i64 = 20_000;
const MAX_OPEN_PROPOSALS: i64 = 1000;

pub struct Wiki {
    access: Access,
    db: Db,
    settings: WikiSettings,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WikiSettings {
    /// How long a proposal waits for an editor.
    pub proposal_days: NonZeroU16,
}

impl Wiki {
    pub fn new(db: Db, access: Access, settings: WikiSettings) -> Arc<Self> {
        Arc::new(Self { access, db, settings })
    }
}

impl AsRef<Access> for Wiki {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}

impl Default for WikiSettings {
    fn default() -> Self {
        Self { proposal_days: const { NonZeroU16::new(30).unwrap() } }
    }
}
