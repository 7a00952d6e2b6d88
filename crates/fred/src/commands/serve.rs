use std::process::ExitCode;

use anyhow::{Result, bail};
use fred_access::AuthMode;
use fred_http::stop_requested;
use tracing::Level;

use super::{
    log_to_stderr,
    models::show_download,
    output::{notice, print},
};
use crate::{cli::ServeOptions, config::Config, server::Server};

pub async fn serve(options: ServeOptions) -> Result<ExitCode> {
    log_to_stderr(Level::WARN);
    let mut config = Config::load(options.settings)?;
    config.host = options.host.unwrap_or(config.host);
    config.port = options.port.unwrap_or(config.port);
    config.auth.mode = options.auth.or(config.auth.mode);
    config.auth.public_url = options.public_url.or(config.auth.public_url);

    let dir = config.open_data_dir()?;
    let Some(lock) = dir.try_lock()? else {
        let at = dir.holder_url()?.map(|url| format!(", at {url}")).unwrap_or_default();
        bail!(
            "Fred is already running on {}{at}; stop it, or choose another --data-dir",
            dir.path().display()
        );
    };

    if config.auth.mode == Some(AuthMode::None) {
        notice("No security: anyone who reaches this address can read and delete every document.");
    }

    let stop = stop_requested()?;
    let server = Server::start(config, lock).await?;
    let no_model = "none, so answers are quotations; connect one with --model-url URL --model NAME";
    let model = server.runtime.default_model().unwrap_or(no_model.into());
    print(&format!(
        "Fred is ready at {}\n  data: {}\n  chat model: {model}\n",
        server.url,
        dir.path().display()
    ))?;
    tokio::spawn(show_download(server.embedder.watch()));
    stop.await;
    server.stop().await?;
    Ok(ExitCode::SUCCESS)
}
