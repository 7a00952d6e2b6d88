//! Finds the server: at `--url`, else the one that holds the data folder, else one started here.

use std::{fs::File, process::ExitCode, time::Duration};

use anyhow::{Context, Result, bail};
use fred_access::AuthMode;
use fred_store::DataDir;
use tokio::{task::spawn_blocking, time::sleep};
use tracing::Level;

use super::Client;
use crate::{
    cli::ClientOptions,
    commands::{log_to_stderr, notice},
    config::Config,
    server::{Server, stop_requested},
};

/// Each command shares this lock, so that one which hosts the server can wait for the others.
const GUESTS_LOCK: &str = "commands.lock";
const START_POLL: Duration = Duration::from_millis(20);
const START_POLLS: usize = 3000;
/// What a shell reports for a command ended by Ctrl-C.
const INTERRUPTED: u8 = 130;

pub async fn with_client(
    options: &ClientOptions,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    if let Some(url) = &options.url {
        return command(&Client::new(url)?).await;
    }
    let config = Config::load(options.settings.clone())?;
    let dir = config.open_data_dir()?;
    let guests = relock(dir.lock_file(GUESTS_LOCK)?, File::lock_shared).await?;

    for _ in 0..START_POLLS {
        if let Some(lock) = dir.try_lock()? {
            log_to_stderr(Level::ERROR);
            let private =
                Config { host: "127.0.0.1".into(), port: 0, auth: AuthMode::Local, ..config };
            return host(Server::start(private, lock).await?, guests, command).await;
        }
        if let Some(client) = holder(&dir)? {
            return command(&client).await;
        }
        sleep(START_POLL).await;
    }
    bail!("another Fred holds {} and has not started; see its log", dir.path().display())
}

fn holder(dir: &DataDir) -> Result<Option<Client>> {
    dir.holder_url()?.map(|url| Client::new(&url.parse()?)).transpose()
}

async fn host(
    server: Server,
    guests: File,
    command: impl AsyncFnOnce(&Client) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let client = Client { is_host: true, ..Client::new(&server.url.parse()?)? };
    let work = async {
        let outcome = command(&client).await;
        if guests.try_lock().is_err() {
            notice("Waiting for the other fred commands that are using this one's server.");
        }
        (outcome, relock(guests, File::lock).await.ok())
    };
    let (outcome, _no_guests) = tokio::select! {
        done = work => done,
        () = stop_requested()? => (Ok(INTERRUPTED.into()), None),
    };
    server.stop().await?;
    outcome
}

async fn relock(file: File, lock: fn(&File) -> std::io::Result<()>) -> Result<File> {
    let locked = spawn_blocking(move || file.unlock().and_then(|()| lock(&file)).map(|()| file));
    locked.await?.context("could not lock the data folder")
}
