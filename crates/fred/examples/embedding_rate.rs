//! Times the embedder alone on a folder of text files: the yardstick for `fred add`.
//!
//! `cargo run --release --example embedding_rate -- MODELS_DIR FOLDER`

use std::{env, fs, time::Instant};

use anyhow::{Context, Result, bail};
use fred_inference::{EmbedderState, LazyEmbedder, ModelSource};

#[tokio::main]
async fn main() -> Result<()> {
    let (models, folder) =
        env::args().nth(1).zip(env::args().nth(2)).context("give MODELS_DIR and FOLDER")?;
    let texts = fs::read_dir(folder)?.map(|file| fs::read_to_string(file?.path()));
    let texts: Vec<_> = texts.collect::<Result<_, _>>()?;
    let EmbedderState::Ready(embedder) =
        LazyEmbedder::new(ModelSource { folder: models.into(), hub: None }).soon().await
    else {
        bail!("the model is not there; run `fred models pull`");
    };

    let began = Instant::now();
    let embedded = embedder.embed_passages(texts).await?;
    let seconds = began.elapsed().as_secs_f64();
    let windows: usize = embedded.iter().map(|text| text.windows.len()).sum();
    println!("{} files, {windows} windows, {seconds:.1} s", embedded.len());
    Ok(())
}
