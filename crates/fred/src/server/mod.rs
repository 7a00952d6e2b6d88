//! Wires the crates into a running server.

mod api;
mod web;

use std::{
    env,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use axum::serve::ListenerExt;
use fred_access::{Access, AuthMode};
use fred_convert::ParserPool;
use fred_inference::LazyEmbedder;
use fred_knowledge::{DocumentEraser, Knowledge};
use fred_llm::ChatModel;
use fred_runtime::{Journal, Runtime};
use fred_store::{DataLock, Db};
use fred_tasks::{Eraser, Tasks};
use rustix::fs::Mode;
use tokio::{
    net::{TcpListener, lookup_host},
    signal::unix::{SignalKind, signal},
    task::JoinSet,
    time::sleep,
};

use crate::{cli::PARSER_PROCESS, config::Config};

/// Late enough that a short command is over before it.
const FIRST_UPKEEP: Duration = Duration::from_secs(60);
const UPKEEP_PERIOD: Duration = Duration::from_secs(24 * 3600);

pub struct Server {
    /// How to reach it from this machine.
    pub url: String,
    pub embedder: LazyEmbedder,
    tasks: Tasks,
    workers: JoinSet<()>,
    lock: DataLock,
}

impl Server {
    pub async fn start(config: Config, lock: DataLock) -> Result<Self> {
        // The data folder may be one that others can enter.
        rustix::process::umask(Mode::RWXG | Mode::RWXO);
        let listener = listen(&config).await?;
        let url = format!("http://{}", reachable(listener.local_addr()?));

        let db = match &config.postgres_url {
            Some(url) => Db::open_postgres(url).await,
            None => Db::open_sqlite(&lock).await,
        };
        let db = db.context("could not open the database")?;
        let access = Access::new(db.clone());
        let tasks = Tasks::open(db.clone(), &lock).await?;
        let journal = Journal::open(db.clone(), tasks.clone(), &lock).await?;
        let embedder = LazyEmbedder::new(config.model_source);
        let knowledge = Knowledge::open(
            &lock,
            db.clone(),
            access.clone(),
            tasks.clone(),
            parser_pool()?,
            embedder.clone(),
        )
        .await?;
        let runtime = Runtime {
            agents: fred_agents::bundled(access.clone(), knowledge.clone()),
            model: config.model.map(ChatModel::new).transpose()?,
            journal: journal.clone(),
            access,
        };

        let mut workers = JoinSet::new();
        knowledge.spawn_workers(&mut workers);
        let eraser = Eraser {
            db,
            hooks: vec![Box::new(journal.clone()), Box::new(DocumentEraser(knowledge.clone()))],
        };
        workers.spawn(tasks.clone().work(eraser));
        workers.spawn(journal.watch_leases());
        workers.spawn(upkeep(tasks.clone()));

        let app = api::router(config.auth, Arc::new(runtime), knowledge);
        // Otherwise each small write of a stream waits for the last one's acknowledgement.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        workers.spawn(async { drop(axum::serve(listener, app).await) });
        lock.announce(&url)?;
        Ok(Self { url, embedder, tasks, workers, lock })
    }

    /// Unfinished work resumes at the next start.
    pub async fn stop(mut self) -> Result<()> {
        self.workers.shutdown().await;
        Ok(self.tasks.release_all(&self.lock).await?)
    }
}

pub fn parser_pool() -> Result<ParserPool> {
    // This name stays valid when an upgrade replaces the file under a running server.
    let program =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
    Ok(ParserPool::new(program, vec![PARSER_PROCESS.into()]))
}

/// Resolves on Ctrl-C or SIGTERM, from the moment of this call.
pub fn stop_requested() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

async fn listen(config: &Config) -> Result<TcpListener> {
    let (host, port) = (config.host.trim_matches(['[', ']']), config.port);
    let addresses: Vec<_> =
        lookup_host((host, port)).await.with_context(|| format!("--host {host}"))?.collect();
    ensure!(
        config.auth == AuthMode::None || addresses.iter().all(|address| address.ip().is_loopback()),
        "refusing to listen on {host}: nobody signs in, so anyone who reaches it could read and delete every \
         document; keep the default address, or pass `--auth none` to run with no security"
    );
    TcpListener::bind(&addresses[..])
        .await
        .with_context(|| format!("could not listen on {host}:{port}; try another --port"))
}

fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

async fn upkeep(tasks: Tasks) {
    sleep(FIRST_UPKEEP).await;
    loop {
        if let Err(cause) = tasks.forget_ended().await {
            tracing::error!(%cause, "the daily clean-up failed");
        }
        sleep(UPKEEP_PERIOD).await;
    }
}
