//! A server of nothing but your own agents, with its own data folder.

use std::{error::Error, path::PathBuf, process::ExitCode, sync::Arc};

use clap::Parser;
use fred_access::{AuthMode, AuthSettings, Identity, Listener};
use fred_sdk::Agent;
use fred_store::{DataDir, DataLock, Db};
use fred_tasks::{Eraser, Tasks};
use tokio::task::JoinSet;

use crate::{Limits, ModelConfig, ModelFlags, Runtime, Settings};

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// Serves agents over Fred's runtime API.
#[derive(Parser)]
struct Flags {
    /// The address to listen on
    #[arg(long, env = "FRED_HOST", default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, env = "FRED_PORT", default_value_t = 8000)]
    port: u16,
    /// `local`: one user, on loopback only. `none`: no security, on any address
    #[arg(long, env = "FRED_AUTH", value_name = "MODE", default_value = "local")]
    auth: AuthMode,
    /// Where conversations are kept
    #[arg(long, env = "FRED_DATA_DIR", value_name = "DIR", default_value = "pod-data")]
    data_dir: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
}

pub(crate) struct Pod {
    pub runtime: Arc<Runtime>,
    _workers: JoinSet<()>,
    db: Db,
    lock: DataLock,
}

/// The whole of a pod's `main`: reads the command line, and serves until Ctrl-C or SIGTERM.
pub fn run_pod(agents: Vec<Arc<dyn Agent>>) -> ExitCode {
    let flags = Flags::parse();
    let _ = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(tracing::Level::WARN)
        .try_init();
    let executor = tokio::runtime::Runtime::new().map_err(BoxError::from);
    match executor.and_then(|executor| executor.block_on(serve(flags, agents))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(flags: Flags, agents: Vec<Arc<dyn Agent>>) -> Result<(), BoxError> {
    let models = ModelConfig::new(flags.model, Default::default(), Default::default())?;
    if flags.auth == AuthMode::Accounts {
        return Err("a pod has no accounts; --auth takes local or none".into());
    }
    let dir = DataDir::open(&flags.data_dir)
        .map_err(|cause| format!("cannot use --data-dir: {cause}"))?;
    let pod = Pod::open(&dir, Settings { agents, models, limits: Limits::default() }).await?;
    let auth = AuthSettings { mode: Some(flags.auth), public_url: None };
    let identity = Identity::open(&pod.lock, pod.db.clone(), auth).await?;
    let listener = Listener::bind(identity, &flags.host, flags.port).await?;
    let routes = fred_http::described(pod.runtime.clone().routes())
        .fallback(async || fred_http::no_such_route());
    let stop = fred_http::stop_requested()?;
    println!("Fred is ready at {}", listener.url);
    tokio::select! {
        () = listener.serve(routes) => {}
        () = stop => pod.runtime.interrupt_turns().await,
    }
    Ok(())
}

impl Pod {
    pub async fn open(dir: &DataDir, settings: Settings) -> Result<Self, BoxError> {
        let lock = dir
            .try_lock()?
            .ok_or("another server uses this data folder; choose another --data-dir")?;
        let db = Db::open_sqlite(&lock).await?;
        let tasks = Tasks::open(db.clone(), &lock).await?;
        let runtime = Runtime::open(&lock, db.clone(), tasks.clone(), settings).await?;

        let mut workers = JoinSet::new();
        workers.spawn(
            tasks.work(Eraser { db: db.clone(), hooks: vec![Box::new(runtime.journal.clone())] }),
        );
        workers.spawn(runtime.journal.clone().watch_leases());
        Ok(Self { runtime, _workers: workers, db, lock })
    }
}
