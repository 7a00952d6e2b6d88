//! Keeps the search index in step with the database.
//!
//! A change to a document commits with an outbox entry. The one indexer rewrites each such document
//! from the database, commits the index with the entry's id as its position, and then deletes the
//! entries. Rewriting bears repeating, so after a crash the remaining entries are simply replayed.

mod outbox;
mod sync;

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use fred_index::{Index, IndexWriter, VectorSpace};
use fred_inference::EMBEDDING_MODEL;
use fred_store::{DataLock, Db};
use tokio::{
    sync::{Mutex, Notify, broadcast},
    task::block_in_place,
    time::{sleep, timeout},
};

use crate::KnowledgeError;

const POLL: Duration = Duration::from_secs(5);
const COMMITS_KEPT: usize = 16;
/// A commit has a fixed cost, so under load changes gather for a multiple of the last one's time.
const PAUSE_FACTOR: u32 = 8;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// The ids of the documents that an index commit covered. Every change of state is in one.
pub(crate) type Commit = Arc<HashSet<String>>;

pub(crate) struct Indexer {
    pub index: Index,
    db: Db,
    writer: Mutex<IndexWriter>,
    bell: Arc<Notify>,
    commits: broadcast::Sender<Commit>,
}

impl Indexer {
    /// An index that is missing, in another format, or from another database is built anew.
    pub async fn open(owner: &DataLock, db: Db) -> Result<Self, KnowledgeError> {
        let folder = owner.dir().path().join("fred.index");
        let space = VectorSpace {
            model: EMBEDDING_MODEL.id.into(),
            dimensions: EMBEDDING_MODEL.dimensions,
        };
        let writer = match IndexWriter::open(&folder, &space) {
            Some(writer) if outbox::continues_from(&db, writer.position()).await? => writer,
            _ => {
                let writer = IndexWriter::create(&folder, &space)?;
                outbox::refill(&db).await?;
                writer
            }
        };
        let (bell, commits) = (Arc::default(), broadcast::Sender::new(COMMITS_KEPT));
        Ok(Self { index: writer.index(), db, writer: Mutex::new(writer), bell, commits })
    }

    /// Runs until dropped.
    pub async fn run(&self) {
        loop {
            let began = Instant::now();
            match self.apply_batch().await {
                Ok(0) => drop(timeout(POLL, self.bell.notified()).await),
                Ok(outbox::BATCH) => {}
                Ok(_) => sleep((began.elapsed() * PAUSE_FACTOR).min(LONGEST_PAUSE)).await,
                Err(cause) => {
                    tracing::error!(%cause, "could not update the search index; trying again");
                    sleep(POLL).await;
                }
            }
        }
    }

    pub fn commits(&self) -> broadcast::Receiver<Commit> {
        self.commits.subscribe()
    }

    /// Returns once the index holds every change that was committed before the call.
    pub async fn caught_up(&self) -> sqlx::Result<()> {
        let mut commits = self.commits();
        if let Some(newest) = outbox::newest(&self.db).await? {
            while outbox::holds_any_up_to(&self.db, &newest).await? {
                let _ = commits.recv().await;
            }
        }
        Ok(())
    }

    /// Rids the index's files of removed passages.
    pub async fn purge(&self) -> Result<(), KnowledgeError> {
        let mut writer = self.writer.lock().await;
        Ok(block_in_place(|| writer.purge())?)
    }

    /// Returns how many entries it applied.
    async fn apply_batch(&self) -> Result<usize, KnowledgeError> {
        let entries = outbox::oldest(&self.db).await?;
        if entries.is_empty() {
            return Ok(0);
        }
        let mut writer = self.writer.lock().await;
        match sync::apply(&self.db, &mut writer, &entries).await {
            Ok(indexed) => {
                outbox::acknowledge(&self.db, &entries, writer.position(), &indexed).await?
            }
            Err(error) => {
                block_in_place(|| writer.discard())?;
                return Err(error);
            }
        }
        let _ = self
            .commits
            .send(Arc::new(entries.iter().map(|entry| entry.document_id.clone()).collect()));
        Ok(entries.len())
    }
}
