//! SQLite's one writer, with group commit.
//!
//! A task owns the connection and lends it to one transaction at a time, each inside a savepoint.
//! While others are queued it goes on lending; then one `COMMIT`, and so one sync, serves them all.

use std::{
    io,
    time::{Duration, Instant},
};

use sqlx::AnyConnection;
use tokio::sync::{mpsc, oneshot};

/// The first of a group waits for the last, so a group takes no new member after this long.
const GROUP_TIME: Duration = Duration::from_millis(10);
const ON_LOAN: &str = "a loan holds the connection until it ends";

type Receipt = oneshot::Sender<sqlx::Result<()>>;

#[derive(Clone)]
pub(crate) struct SqliteWriter {
    borrowers: mpsc::UnboundedSender<Borrower>,
    truncations: mpsc::UnboundedSender<Receipt>,
}

type Borrower = oneshot::Sender<sqlx::Result<Loan>>;

pub(crate) struct Loan(Option<(AnyConnection, oneshot::Sender<Returned>)>);

/// The connection coming back, with a receipt to sign unless the work is to be undone.
type Returned = (AnyConnection, Option<Receipt>);

impl SqliteWriter {
    pub fn spawn(mut connection: AnyConnection) -> Self {
        let (borrowers, mut queue) = mpsc::unbounded_channel();
        let (truncations, mut truncation_queue) = mpsc::unbounded_channel::<Receipt>();
        tokio::spawn(async move {
            loop {
                tokio::select! {
                    Some(first) = queue.recv() => match run_group(connection, first, &mut queue).await {
                        Some(returned) => connection = returned,
                        None => break,
                    },
                    Some(receipt) = truncation_queue.recv() => {
                        let _ = receipt.send(truncate_log(&mut connection).await);
                    }
                    else => break,
                }
            }
        });
        Self { borrowers, truncations }
    }

    pub async fn borrow(&self) -> sqlx::Result<Loan> {
        let (borrower, loan) = oneshot::channel();
        let _ = self.borrowers.send(borrower);
        loan.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }

    pub async fn truncate_log(&self) -> sqlx::Result<()> {
        let (receipt, signed) = oneshot::channel();
        let _ = self.truncations.send(receipt);
        signed.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

/// Gives the connection back, unless the runtime is shutting down.
async fn run_group(
    mut connection: AnyConnection,
    first: Borrower,
    queue: &mut mpsc::UnboundedReceiver<Borrower>,
) -> Option<AnyConnection> {
    if let Err(error) = run(&mut connection, "BEGIN IMMEDIATE; SAVEPOINT loan").await {
        let _ = first.send(Err(error));
        return Some(connection);
    }
    let began = Instant::now();
    let mut receipts = Vec::new();
    let mut borrower = first;
    let outcome = loop {
        let (lender, returned) = oneshot::channel();
        // A borrower that has left drops the loan, which returns it.
        drop(borrower.send(Ok(Loan(Some((connection, lender))))));
        let receipt;
        (connection, receipt) = returned.await.ok()?;

        let next = (began.elapsed() < GROUP_TIME).then(|| queue.try_recv().ok()).flatten();
        let sql = match (&receipt, &next) {
            (Some(_), Some(_)) => "RELEASE loan; SAVEPOINT loan",
            (Some(_), None) => "COMMIT",
            (None, Some(_)) => "ROLLBACK TO loan",
            (None, None) => "ROLLBACK TO loan; COMMIT",
        };
        receipts.extend(receipt);
        match (run(&mut connection, sql).await, next) {
            (Ok(()), Some(next)) => borrower = next,
            (Ok(()), None) => break Ok(()),
            (Err(error), next) => {
                let _ = run(&mut connection, "ROLLBACK").await;
                if let Some(next) = next {
                    let _ = next.send(Err(copy_of(&error)));
                }
                break Err(error);
            }
        }
    };
    for receipt in receipts {
        let _ = receipt.send(outcome.as_ref().copied().map_err(copy_of));
    }
    Some(connection)
}

async fn run(connection: &mut AnyConnection, sql: &'static str) -> sqlx::Result<()> {
    sqlx::query(sql).execute(connection).await.map(drop)
}

async fn truncate_log(connection: &mut AnyConnection) -> sqlx::Result<()> {
    let checkpoint = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)");
    match checkpoint.fetch_one(connection).await? {
        0_i64 => Ok(()),
        _ => Err(io::Error::other("a reader kept the write-ahead log from being truncated").into()),
    }
}

fn copy_of(error: &sqlx::Error) -> sqlx::Error {
    io::Error::other(error.to_string()).into()
}

impl Loan {
    pub fn connection(&self) -> &AnyConnection {
        &self.0.as_ref().expect(ON_LOAN).0
    }

    pub fn connection_mut(&mut self) -> &mut AnyConnection {
        &mut self.0.as_mut().expect(ON_LOAN).0
    }

    pub async fn commit(mut self) -> sqlx::Result<()> {
        let (receipt, signed) = oneshot::channel();
        self.end(Some(receipt));
        signed.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }

    fn end(&mut self, receipt: Option<Receipt>) {
        if let Some((connection, lender)) = self.0.take() {
            let _ = lender.send((connection, receipt));
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.end(None);
    }
}

#[cfg(test)]
mod tests {
    use crate::{DataDir, Db};

    #[tokio::test]
    async fn a_rollback_in_a_group_undoes_only_its_own_work() {
        let scratch = tempfile::Builder::new().prefix("odd #?% name").tempdir().unwrap();
        let lock = DataDir::open(scratch.path()).unwrap().try_lock().unwrap().unwrap();
        let db = Db::open_sqlite(&lock).await.unwrap();

        let writes = (0..30).map(|n| {
            let db = db.clone();
            async move {
                let mut tx = db.write().await.unwrap();
                let insert = sqlx::query("INSERT INTO team_roles VALUES ($1, 'team', 'role')");
                insert.bind(format!("{n:02}")).execute(&mut *tx).await.unwrap();
                if n % 3 != 0 {
                    tx.commit().await.unwrap();
                }
            }
        });
        futures_util::future::join_all(writes).await;

        let kept: Vec<String> = sqlx::query_scalar("SELECT user_id FROM team_roles ORDER BY 1")
            .fetch_all(db.read())
            .await
            .unwrap();
        let expected: Vec<_> = (0..30).filter(|n| n % 3 != 0).map(|n| format!("{n:02}")).collect();
        assert_eq!(kept, expected);
        assert!(scratch.path().join("fred.db").exists());
    }
}
