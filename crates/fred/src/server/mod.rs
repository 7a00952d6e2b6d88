//! Wires the crates into a running server.

mod web;

use std::{env, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use fred_access::{Access, AuthMode, Identity, Listener};
use fred_control::{Prompts, Teams, Wiki};
use fred_convert::ParserPool;
use fred_inference::LazyEmbedder;
use fred_knowledge::{DocumentEraser, Knowledge};
use fred_research::{
    Lookups, Research, ResearchAssistant, TOKEN_VARIABLE, WorkspaceEraser, Workspaces,
};
use fred_runtime::{Runtime, Settings};
use fred_store::{DataLock, Db};
use fred_tasks::{Eraser, Tasks};
use rustix::fs::Mode;
use tokio::{task::JoinSet, time::sleep};

use crate::{cli::PARSER_PROCESS, config::Config};

/// Late enough that a short command is over before it.
const FIRST_UPKEEP: Duration = Duration::from_secs(60);
const UPKEEP_PERIOD: Duration = Duration::from_secs(24 * 3600);

pub struct Server {
    /// How to reach it from this machine.
    pub url: String,
    pub embedder: LazyEmbedder,
    pub runtime: Arc<Runtime>,
    tasks: Tasks,
    workers: JoinSet<()>,
    lock: DataLock,
}

impl Server {
    pub async fn start(config: Config, lock: DataLock) -> Result<Self> {
        // The data folder may be one that others can enter.
        rustix::process::umask(Mode::RWXG | Mode::RWXO);

        let db = match &config.postgres_url {
            Some(url) => Db::open_postgres(url).await,
            None => Db::open_sqlite(&lock).await,
        };
        let db = db.context("could not open the database")?;
        let identity = Identity::open(&lock, db.clone(), config.auth).await?;
        ensure!(
            identity.mode() != AuthMode::Accounts || config.research_token.is_none(),
            "with accounts, runs take their creator's own token; unset {TOKEN_VARIABLE}"
        );
        let listener = Listener::bind(identity.clone(), &config.host, config.port).await?;
        let url = listener.url.clone();

        let access = Access::new(db.clone());
        let tasks = Tasks::open(db.clone(), &lock).await?;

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
        let teams = Teams::new(db.clone(), config.teams);
        let wiki = Wiki::new(db.clone(), access.clone(), config.wiki);
        let prompts = Prompts::new(db.clone(), access.clone());
        let lookups = Lookups::new(&config.research, &config.research_keys, config.offline);
        let workspaces = Workspaces::new(lock.dir().path().join("fred.workspaces"));
        let mut agents = fred_agents::bundled(access, knowledge.clone(), &workspaces);
        if config.research.chat {
            agents.push(Arc::new(ResearchAssistant::new(&lookups, &workspaces)));
        }
        let settings = Settings { agents, models: config.models, limits: config.limits };
        let runtime = Runtime::open(&lock, db.clone(), tasks.clone(), settings).await?;
        let journal = runtime.journal().clone();
        let research =
            Research::new(db.clone(), runtime.clone(), lookups, workspaces, config.research);

        let mut workers = JoinSet::new();
        knowledge.spawn_workers(&mut workers);
        let eraser = Eraser {
            db,
            hooks: vec![
                Box::new(WorkspaceEraser(research.clone())),
                Box::new(journal.clone()),
                Box::new(DocumentEraser(knowledge.clone())),
            ],
        };
        workers.spawn(tasks.clone().work(eraser));
        workers.spawn(journal.watch_leases());
        workers.spawn(research.clone().expire_runs());
        workers.spawn(wiki.clone().sweep_proposals());
        workers.spawn(upkeep(tasks.clone()));

        let routes = runtime
            .clone()
            .routes()
            .merge(fred_knowledge::routes().with_state(knowledge))
            .merge(fred_control::routes(identity, teams, wiki, prompts))
            .merge(research.routes(config.research_token.as_deref()));
        workers.spawn(listener.serve(fred_http::described(routes).fallback(web::serve)));
        lock.announce(&url)?;
        Ok(Self { url, embedder, runtime, tasks, workers, lock })
    }

    /// Unfinished work resumes at the next start.
    pub async fn stop(mut self) -> Result<()> {
        self.runtime.interrupt_turns().await;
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

async fn upkeep(tasks: Tasks) {
    sleep(FIRST_UPKEEP).await;
    loop {
        if let Err(cause) = tasks.forget_ended().await {
            tracing::error!(%cause, "the daily clean-up failed");
        }
        sleep(UPKEEP_PERIOD).await;
    }
}
