//! Finds the server: at `--url`, else the one that holds the data folder, else one started here.

use std::{fs::File, process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail};
use fred_access::{AuthMode, AuthSettings};
use fred_http::stop_requested;
use fred_store::DataDir;
use tokio::{
    signal::unix::{SignalKind, signal},
    task::spawn_blocking,
    time::sleep,
};
use tracing::Level;

use super::Client;
use crate::{
    cli::{ClientOptions, Settings},
    commands::{log_to_stderr, notice},
    config::Config,
    server::Server,
};

/// Each command shares this lock, so that one which hosts the server can wait for the others.
const GUESTS_LOCK: &str = "commands.lock";
const START_POLL: Duration = Duration::from_millis(20);
const START_POLLS: usize = 3000;
/// What a shell reports for a command ended by Ctrl-C.
pub const INTERRUPTED: u8 = 130;

pub async fn with_client(
    options: &ClientOptions,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    connect(options, stop_requested, command).await
}

/// For a command that gives Ctrl-C a meaning of its own.
pub async fn with_interactive_client(
    options: &ClientOptions,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let terminated = || {
        let mut terminate = signal(SignalKind::terminate())?;
        Ok(async move { terminate.recv().await })
    };
    connect(options, terminated, command).await
}

/// For a command that manages accounts, which reading the data folder is enough for.
pub async fn with_operator_client(
    options: &ClientOptions,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    with_client(options, async |client| {
        let mut client = client.clone();
        if options.url.is_none() {
            let token = load_config(&options.settings)?.open_data_dir()?.operator_token();
            client.token = Some(token.context("could not read the data folder's operator.token")?);
        }
        command(&client).await
    })
    .await
}

/// `stop` ends a command that hosts the server, which must then be shut down in good order.
async fn connect<Stop: Future>(
    options: &ClientOptions,
    stop: impl FnOnce() -> std::io::Result<Stop>,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    if let Some(url) = &options.url {
        return command(&Client::new(url)?).await;
    }
    let config = load_config(&options.settings)?;
    let dir = config.open_data_dir()?;
    let guests = relock(dir.lock_file(GUESTS_LOCK)?, File::lock_shared).await?;

    for _ in 0..START_POLLS {
        if let Some(lock) = dir.try_lock()? {
            log_to_stderr(Level::ERROR);
            // Other users of this machine can reach this server too, so accounts still count.
            let mode = config.auth.mode.map(|mode| match mode {
                AuthMode::None => AuthMode::Local,
                guarded => guarded,
            });
            let auth = AuthSettings { mode, ..config.auth };
            let private = Config { host: "127.0.0.1".into(), port: 0, auth, ..config };
            return host(Server::start(private, lock).await?, guests, stop()?, command).await;
        }
        if let Some(client) = holder(&dir)? {
            return command(&client).await;
        }
        sleep(START_POLL).await;
    }
    bail!("another Fred holds {} and has not started; see its log", dir.path().display())
}

/// Without `--model-url`, `--model` picks one of the server's models, and must not rename another.
fn load_config(settings: &Settings) -> Result<Config> {
    let mut unnamed = settings.clone();
    unnamed.chat.model.take_if(|_| settings.chat.model_url.is_none());
    // A configuration file that gives only the URL still needs the name.
    Config::load(unnamed).or_else(|_| Config::load(settings.clone()))
}

fn holder(dir: &DataDir) -> Result<Option<Client>> {
    dir.holder_url()?.map(|url| Client::new(&url.parse()?)).transpose()
}

async fn host(
    server: Server,
    guests: File,
    stop: impl Future,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let client = Client { is_host: true, ..Client::new(&server.url.parse()?)? };
    let (outcome, _no_guests) = tokio::select! {
        outcome = command(&client) => (outcome, outlast(guests).await),
        _ = stop => (Ok(INTERRUPTED.into()), None),
    };
    server.stop().await?;
    outcome
}

/// Waits for the other commands, unless told to stop. The lock that it returns keeps new ones out.
async fn outlast(guests: File) -> Option<File> {
    let stop = stop_requested().ok()?;
    if guests.try_lock().is_err() {
        notice("Waiting for the other fred commands that are using this one's server.");
    }
    tokio::select! {
        alone = relock(guests, File::lock) => alone.ok(),
        () = stop => None,
    }
}

async fn relock(file: File, lock: fn(&File) -> std::io::Result<()>) -> Result<File> {
    let locked = spawn_blocking(move || file.unlock().and_then(|()| lock(&file)).map(|()| file));
    locked.await?.context("could not lock the data folder")
}
