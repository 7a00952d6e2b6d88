use std::process::ExitCode;

use anyhow::Result;
use fred_inference::{EMBEDDING_MODEL, EmbedderState, LazyEmbedder};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use super::output::{notice, print};
use crate::{cli::Settings, config::Config};

pub async fn pull_models(settings: Settings) -> Result<ExitCode> {
    let source = Config::load(settings)?.model_source;
    let embedder = LazyEmbedder::new(source.clone());
    let mut states = embedder.watch();
    tokio::spawn(show_download(embedder.watch()));
    embedder.soon().await;
    let settled = states
        .wait_for(|state| matches!(state, EmbedderState::Ready(_) | EmbedderState::Unavailable(_)));
    if let EmbedderState::Unavailable(cause) = settled.await?.clone() {
        return Err(cause.into());
    }
    // Loading it without the hub proves that it was kept.
    let offline = LazyEmbedder::new(fred_inference::ModelSource { hub: None, ..source.clone() });
    anyhow::ensure!(
        matches!(offline.soon().await, EmbedderState::Ready(_)),
        "{} is not writable; choose another --models-dir",
        source.folder.display()
    );
    print(&format!("{} is in {}\n", EMBEDDING_MODEL.id, source.folder.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Draws a bar while the embedding model downloads.
pub async fn show_download(mut states: watch::Receiver<EmbedderState>) {
    let mut bar = None;
    while states.changed().await.is_ok() {
        match *states.borrow_and_update() {
            EmbedderState::Downloading { received_bytes } => {
                bar.get_or_insert_with(download_bar).set_position(received_bytes)
            }
            _ => bar = None,
        }
    }
}

fn download_bar() -> ProgressBar {
    notice("Downloading the embedding model; this happens once.");
    let style =
        ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}").expect("a valid template");
    ProgressBar::new(EMBEDDING_MODEL.download_bytes())
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
