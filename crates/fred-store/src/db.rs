//! The database: SQLite in the data folder, or PostgreSQL.

use std::{sync::Arc, time::Duration};

use sqlx::{
    AnyConnection, AnyPool, Connection, Executor, any::AnyPoolOptions, migrate::MigrateError,
};
use tokio::sync::Mutex;

use crate::{DataLock, Tx, sqlite_writer::SqliteWriter};

const SQLITE_READERS: u32 = 8;
const POSTGRES_CONNECTIONS: u32 = 16;
const SQLITE_WRITER_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864";
/// SQLite assumes that ten rows share a key, so it would scan a team's rows sooner than look up
/// twenty ids. Fixed statistics correct that, and keep plans the same at every size.
const SQLITE_TEAMS_ARE_LARGE: &str = "ANALYZE sqlite_schema;
    INSERT INTO sqlite_stat1
    SELECT tbl_name, name, '1000000 100000' FROM sqlite_schema AS s
    WHERE type = 'index' AND name NOT IN (SELECT idx FROM sqlite_stat1)
      AND (SELECT name FROM pragma_index_info(s.name) WHERE seqno = 0) = 'team_id';
    ANALYZE sqlite_schema";
/// The bytes of "fred".
const POSTGRES_OWNER_LOCK: i64 = 0x6672_6564;
/// Long enough for PostgreSQL to notice that a killed owner is gone.
const POSTGRES_OWNER_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Db {
    pool: AnyPool,
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    Sqlite(SqliteWriter),
    Postgres { _ownership: Arc<Mutex<AnyConnection>> },
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0}")]
    Database(#[from] sqlx::Error),
    #[error("{0}; a newer Fred may have written this database")]
    Migration(#[from] MigrateError),
    #[error("another Fred uses this database; stop it, or give each its own database")]
    InUse,
}

impl Db {
    pub async fn open_sqlite(lock: &DataLock) -> Result<Self, OpenError> {
        sqlx::any::install_default_drivers();
        let file = url::Url::from_file_path(lock.dir().path().join("fred.db"))
            .expect("the data folder's path is absolute");
        let url = |mode| format!("sqlite://{}?mode={mode}", file.path());

        let mut writer = AnyConnection::connect(&url("rwc")).await?;
        writer.execute(SQLITE_WRITER_SETTINGS).await?;
        migrate(&mut writer).await?;
        writer.execute(SQLITE_TEAMS_ARE_LARGE).await?;
        let pool = AnyPoolOptions::new()
            .max_connections(SQLITE_READERS)
            .test_before_acquire(false)
            .connect_lazy(&url("ro"))?;
        Ok(Self { pool, backend: Backend::Sqlite(SqliteWriter::spawn(writer)) })
    }

    /// Blobs and the index still live in one data folder, so the database has one owner too.
    pub async fn open_postgres(url: &str) -> Result<Self, OpenError> {
        sqlx::any::install_default_drivers();
        let mut owner = AnyConnection::connect(url).await?;
        let lock = sqlx::query("SELECT 1 FROM pg_advisory_lock($1)").bind(POSTGRES_OWNER_LOCK);
        tokio::time::timeout(POSTGRES_OWNER_WAIT, lock.execute(&mut owner))
            .await
            .map_err(|_| OpenError::InUse)??;
        migrate(&mut owner).await?;
        let pool = AnyPoolOptions::new().max_connections(POSTGRES_CONNECTIONS).connect_lazy(url)?;
        Ok(Self { pool, backend: Backend::Postgres { _ownership: Arc::new(Mutex::new(owner)) } })
    }

    pub fn read(&self) -> &AnyPool {
        &self.pool
    }

    /// Begins a transaction. SQLite has one writer: hold it briefly, and never ask for a second.
    pub async fn write(&self) -> sqlx::Result<Tx> {
        match &self.backend {
            Backend::Sqlite(writer) => writer.borrow().await.map(Tx::sqlite),
            Backend::Postgres { .. } => self.pool.begin().await.map(Tx::postgres),
        }
    }

    /// Drops the copies of deleted rows that SQLite's log still holds.
    pub async fn truncate_log(&self) -> sqlx::Result<()> {
        match &self.backend {
            Backend::Sqlite(writer) => writer.truncate_log().await,
            Backend::Postgres { .. } => Ok(()),
        }
    }
}

async fn migrate(connection: &mut AnyConnection) -> Result<(), MigrateError> {
    sqlx::migrate!().run(connection).await
}

#[cfg(test)]
mod tests {
    use sqlx::Row;

    use crate::{DataDir, Db, with_list};

    #[tokio::test]
    async fn a_list_of_ids_is_looked_up_and_its_team_is_not_scanned() {
        let scratch = tempfile::tempdir().unwrap();
        let lock = DataDir::open(scratch.path()).unwrap().try_lock().unwrap().unwrap();
        let db = Db::open_sqlite(&lock).await.unwrap();
        let query = "EXPLAIN QUERY PLAN SELECT path FROM documents WHERE team_id = 't' AND deleted_at IS NULL AND id IN ($1..)";
        let plan = sqlx::query(with_list(query, 1000)).fetch_one(db.read()).await.unwrap();
        let plan: String = plan.get("detail");
        assert!(plan.ends_with("(id=?)"), "{plan}");
    }
}
