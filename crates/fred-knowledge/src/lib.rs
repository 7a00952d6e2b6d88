//! A team's documents: stored, converted, embedded, indexed, searched and erased.
//!
//! An upload is a blob and a row. Tasks then convert and embed it, and each leaves an outbox entry
//! from which the indexer updates the search index.

mod documents;
mod error;
mod folders;
mod indexer;
mod ingest;
mod path;
mod search;
mod status;
mod text;
mod upload;

use std::sync::Arc;

use fred_access::Access;
use fred_convert::ParserPool;
use fred_inference::LazyEmbedder;
use fred_store::{Blobs, DataDir, DataLock, Db};
use fred_tasks::Tasks;
use tokio::task::JoinSet;
use utoipa_axum::router::OpenApiRouter;

use crate::indexer::Indexer;
pub use crate::{
    documents::{BrowseRequest, Document, DocumentEraser, DocumentPage, DocumentState},
    error::KnowledgeError,
    search::{Findings, KEYWORDS_ONLY_HEADER, SearchRequest},
    status::{EmbedderPhase, EmbedderStatus, LibraryStatus},
    upload::{MAX_FILES_PER_UPLOAD, UploadEvent, UploadOutcome, UploadStep},
};

pub const BASE_PATH: &str = "/knowledge-flow/v1";

pub struct Knowledge {
    access: Access,
    db: Db,
    dir: DataDir,
    blobs: Blobs,
    tasks: Tasks,
    parsers: ParserPool,
    embedder: LazyEmbedder,
    indexer: Indexer,
}

impl Knowledge {
    pub async fn open(
        owner: &DataLock,
        db: Db,
        access: Access,
        tasks: Tasks,
        parsers: ParserPool,
        embedder: LazyEmbedder,
    ) -> Result<Arc<Self>, KnowledgeError> {
        let blobs = Blobs::open(owner)?;
        let indexer = Indexer::open(owner, db.clone()).await?;
        let dir = owner.dir().clone();
        Ok(Arc::new(Self { access, db, dir, blobs, tasks, parsers, embedder, indexer }))
    }

    pub fn spawn_workers(self: &Arc<Self>, workers: &mut JoinSet<()>) {
        workers.spawn(self.tasks.clone().work(ingest::Converter(self.clone())));
        workers.spawn(self.tasks.clone().work(ingest::PassageEmbedder(self.clone())));
        workers.spawn(self.tasks.clone().work(ingest::Pruner(self.clone())));
        workers.spawn(self.tasks.clone().work(upload::Sweeper(self.clone())));
        let knowledge = self.clone();
        workers.spawn(async move { knowledge.indexer.run().await });
    }
}

impl AsRef<Access> for Knowledge {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}

pub fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    let features = [
        documents::routes(),
        folders::routes(),
        search::routes(),
        status::routes(),
        upload::routes(),
    ];
    let all = features.into_iter().fold(OpenApiRouter::new(), OpenApiRouter::merge);
    OpenApiRouter::new().nest(BASE_PATH, all)
}
