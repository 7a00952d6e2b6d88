//! A write transaction.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use sqlx::{Any, AnyConnection, Transaction};
use tokio::sync::Notify;

use crate::sqlite_writer::Loan;

/// Rolls back when dropped.
#[must_use = "nothing is written until `commit`"]
pub struct Tx {
    connection: Connection,
    to_wake: Vec<Arc<Notify>>,
}

enum Connection {
    Sqlite(Loan),
    Postgres(Transaction<'static, Any>),
}

impl Tx {
    pub(crate) fn sqlite(loan: Loan) -> Self {
        Self { connection: Connection::Sqlite(loan), to_wake: Vec::new() }
    }

    pub(crate) fn postgres(transaction: Transaction<'static, Any>) -> Self {
        Self { connection: Connection::Postgres(transaction), to_wake: Vec::new() }
    }

    /// Wakes a worker once it can see what this transaction wrote.
    pub fn wake_on_commit(&mut self, worker: &Arc<Notify>) {
        if !self.to_wake.iter().any(|known| Arc::ptr_eq(known, worker)) {
            self.to_wake.push(worker.clone());
        }
    }

    /// Returns once the change is on disk.
    pub async fn commit(self) -> sqlx::Result<()> {
        match self.connection {
            Connection::Sqlite(loan) => loan.commit().await?,
            Connection::Postgres(transaction) => transaction.commit().await?,
        }
        self.to_wake.iter().for_each(|worker| worker.notify_one());
        Ok(())
    }
}

impl Deref for Tx {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        match &self.connection {
            Connection::Sqlite(loan) => loan.connection(),
            Connection::Postgres(transaction) => transaction,
        }
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        match &mut self.connection {
            Connection::Sqlite(loan) => loan.connection_mut(),
            Connection::Postgres(transaction) => transaction,
        }
    }
}
