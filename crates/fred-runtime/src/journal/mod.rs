//! A session is an append-only log. The live stream, the history and the model's context are all
//! made from its entries, so they cannot disagree.

mod entry;
mod erasure;
mod exchange;
mod read;
mod recovery;
mod views;

use fred_store::{DataDir, DataLock, Db, Millis};
use fred_tasks::Tasks;

pub(crate) use entry::{Entry, FailureReason, Outcome, Step, ToolRecord};
pub(crate) use exchange::Exchange;

#[derive(Clone)]
pub struct Journal {
    db: Db,
    dir: DataDir,
    tasks: Tasks,
}

impl Journal {
    /// Holding the data folder proves that no earlier turn is still running, so all are closed now.
    pub async fn open(db: Db, tasks: Tasks, owner: &DataLock) -> sqlx::Result<Self> {
        let journal = Self { db, dir: owner.dir().clone(), tasks };
        journal.interrupt_turns_leased_before(Millis(i64::MAX)).await?;
        Ok(journal)
    }
}
