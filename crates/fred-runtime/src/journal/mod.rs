//! A session is an append-only log. The live stream, the history, the checkpoints and the model's
//! context are all made from its entries, so they cannot disagree.

mod checkpoints;
mod entry;
mod erasure;
mod exchange;
mod read;
mod record;
mod recovery;
mod report;
mod views;

use std::time::Duration;

use fred_store::{DataDir, DataLock, Db, Millis};
use fred_tasks::Tasks;

pub(crate) use checkpoints::{Checkpoint, CheckpointStats, CheckpointThread};
pub(crate) use entry::{Entry, ModelCall, ModelWork, Question, Step, StoredEntry};
pub use entry::{Failure, FailureReason};
pub(crate) use exchange::{Exchange, LEASE_TIME};
pub(crate) use read::{MAX_RECALLED_STEPS, Past};
pub(crate) use record::Run;
pub use record::{CallResult, ToolRecord};
pub use report::{ReportedAnswer, ReportedCall, SessionState, TurnReport};

#[derive(Clone)]
pub struct Journal {
    db: Db,
    dir: DataDir,
    tasks: Tasks,
    /// How long a pause waits for its answer.
    pause_time: Duration,
}

impl Journal {
    /// Holding the data folder proves that no earlier turn is still running, so all are closed now.
    pub(crate) async fn open(
        db: Db,
        tasks: Tasks,
        owner: &DataLock,
        pause_time: Duration,
    ) -> sqlx::Result<Self> {
        let journal = Self { db, dir: owner.dir().clone(), tasks, pause_time };
        journal.close_overdue(Millis(i64::MAX)).await?;
        Ok(journal)
    }
}
