//! Each team's library of prompts, and the marketplace in which teams show theirs to the others.

mod error;
mod library;
mod marketplace;
mod routes;
mod wire;

use std::sync::Arc;

use fred_access::Access;
use fred_store::Db;

pub(crate) use routes::routes;

const MAX_PROMPTS: i64 = 5000;
const MAX_NAME_CHARS: usize = 255;
const MAX_TAGS: usize = 32;
const MAX_SCORE: f64 = 5.0;
const MAX_IMPORT_TARGETS: usize = 100;

pub struct Prompts {
    access: Access,
    db: Db,
}

impl Prompts {
    pub fn new(db: Db, access: Access) -> Arc<Self> {
        Arc::new(Self { access, db })
    }
}

impl AsRef<Access> for Prompts {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}
