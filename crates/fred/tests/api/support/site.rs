//! One installation: a data folder, a database, and the environment that commands run in.

use std::{collections::BTreeMap, env, fs, path::PathBuf, process::Stdio};

use etcetera::BaseStrategy;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use tokio::process::Command;

use super::{Server, eventually};

pub struct Site {
    root: TempDir,
    variables: BTreeMap<&'static str, String>,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    /// Offline, with the embedding model that `fred models pull` fetched.
    pub async fn new() -> Self {
        assert!(
            Self::pulled_models().exists(),
            "run `fred models pull` first, as `make test` does"
        );
        Self::without_embedder().await.with("FRED_MODELS_DIR", Self::pulled_models().display())
    }

    pub async fn without_embedder() -> Self {
        sqlx::any::install_default_drivers();
        let site = Self { root: tempfile::tempdir().unwrap(), variables: BTreeMap::new() };
        let site = site.with("FRED_DATA_DIR", "data").with("FRED_MODELS_DIR", "models");
        let site = site.with("FRED_OFFLINE", true).with("FRED_HUB_URL", "http://127.0.0.1:9");
        let Ok(server) = env::var("FRED_TEST_POSTGRES_URL") else { return site };

        let name = format!("fred_{}", fred_store::new_id().replace('-', ""));
        let mut admin = AnyConnection::connect(&format!("{server}/postgres")).await.unwrap();
        sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut admin)
            .await
            .unwrap();
        site.with("FRED_DATABASE_URL", format!("{server}/{name}"))
    }

    pub fn pulled_models() -> PathBuf {
        let default = || etcetera::choose_base_strategy().unwrap().cache_dir().join("fred/models");
        env::var_os("FRED_MODELS_DIR").map_or_else(default, PathBuf::from)
    }

    pub fn with(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.variables.insert(variable, value.to_string());
        self
    }

    pub fn with_model(self, url: &str) -> Self {
        self.with("FRED_MODEL_URL", url).with("FRED_MODEL", "mock")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fred"));
        command.args(arguments).env_clear().envs(&self.variables).current_dir(self.root.path());
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Creates the account, and returns a token of its own.
    pub async fn add_user(&self, name: &str) -> String {
        assert_eq!(self.run(&["user", "add", name]).await.code, 0);
        self.token(&[name]).await
    }

    pub async fn token(&self, arguments: &[&str]) -> String {
        let output = self.run(&[&["token", "create"], arguments].concat()).await;
        assert_eq!((output.code, &*output.stderr), (0, ""));
        output.stdout.trim_end().into()
    }

    pub async fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--port", "0"])).await
    }

    pub fn is_on_postgres(&self) -> bool {
        self.variables.contains_key("FRED_DATABASE_URL")
    }

    /// Runs SQL behind Fred's back, and returns the first column.
    pub async fn sql(&self, sql: &str) -> Vec<String> {
        let sqlite = format!("sqlite://{}", self.path("data/fred.db").display());
        let url = self.variables.get("FRED_DATABASE_URL").unwrap_or(&sqlite);
        let mut connection = AnyConnection::connect(url).await.unwrap();
        let rows = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        rows
    }

    /// Gives the local user, who is also the first account, this role in `team`, and no other.
    pub async fn set_role(&self, team: &str, role: Option<&str>) {
        self.sql(&format!("DELETE FROM team_roles WHERE team_id = '{team}'")).await;
        if let Some(role) = role {
            self.sql(&format!("INSERT INTO team_roles VALUES ('admin', '{team}', '{role}')")).await;
        }
    }

    pub async fn await_tasks_of(&self, kind: &str) {
        let open = format!("SELECT id FROM tasks WHERE kind = '{kind}' AND state <> 'succeeded'");
        eventually("the tasks succeed", async || self.sql(&open).await.is_empty().then_some(()))
            .await;
    }

    pub fn files_under(&self, relative: &str) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path(relative)).into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
            .collect()
    }
}
