//! Reads a model's files from the models folder, downloading them into it if need be.

use std::{error::Error, io::Write, iter, path::Path, time::Duration};

use sha2::{Digest, Sha256};

use crate::{
    InferenceError,
    model::{EMBEDDING_MODEL, ModelFile, ModelSource},
};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_secs(60);

type AnyError = Box<dyn Error + Send + Sync>;

impl ModelSource {
    /// The file's bytes, checked against its digest. `progress` hears only of a download.
    pub(crate) async fn fetch(
        &self,
        file: &'static ModelFile,
        progress: impl Fn(u64),
    ) -> Result<Vec<u8>, InferenceError> {
        let model = &EMBEDDING_MODEL;
        let path = self.folder.join(model.repository).join(file.path);
        if let Ok(bytes) = tokio::fs::read(&path).await
            && let Ok(bytes) = verified(bytes, file).await
        {
            return Ok(bytes);
        }
        let Some(hub) = &self.hub else {
            return Err(InferenceError::Offline { folder: self.folder.display().to_string() });
        };
        let base = hub.as_str().trim_end_matches('/');
        let url = format!("{base}/{}/resolve/{}/{}", model.repository, model.revision, file.path);
        progress(0);
        download(&url, file, &path, progress).await.map_err(|error| {
            let causes = iter::successors(Some(&*error as &dyn Error), |&error| error.source());
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            InferenceError::Download { url: hub.origin().ascii_serialization(), cause }
        })
    }
}

async fn download(
    url: &str,
    file: &'static ModelFile,
    path: &Path,
    progress: impl Fn(u64),
) -> Result<Vec<u8>, AnyError> {
    let client = reqwest::Client::builder()
        .connect_timeout(CONNECT_LIMIT)
        .read_timeout(SILENCE_LIMIT)
        .build()?;
    let response = client.get(url).send().await?;
    let mut response = response.error_for_status().map_err(reqwest::Error::without_url)?;
    let mut bytes = Vec::with_capacity(file.bytes as usize);
    while bytes.len() as u64 <= file.bytes
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend(chunk);
        progress(bytes.len() as u64);
    }
    let bytes = verified(bytes, file).await?;

    let path = path.to_owned();
    tokio::task::spawn_blocking(move || {
        // With a read-only models folder the model still works, until the next start.
        if let Err(cause) = save(&path, &bytes) {
            tracing::warn!(path = %path.display(), %cause, "could not keep the downloaded model");
        }
        bytes
    })
    .await
    .map_err(Into::into)
}

/// Renames into place, because other processes share the folder.
fn save(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let partial = path.with_added_extension(format!("{}.part", std::process::id()));
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::File::create(&partial)?.write_all(bytes)?;
    std::fs::rename(partial, path)
}

async fn verified(bytes: Vec<u8>, file: &'static ModelFile) -> Result<Vec<u8>, AnyError> {
    tokio::task::spawn_blocking(move || {
        if base16ct::lower::encode_string(&Sha256::digest(&bytes)) == file.sha256 {
            Ok(bytes)
        } else {
            Err(format!("{} does not have the expected checksum", file.path).into())
        }
    })
    .await?
}
