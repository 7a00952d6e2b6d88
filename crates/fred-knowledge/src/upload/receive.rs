//! Streams a multipart body into blobs.

use axum::extract::{
    Multipart,
    multipart::{Field, MultipartError},
};
use fred_convert::{ConvertError, Format, MAX_FILE_BYTES};
use fred_http::{ApiError, parse_json};
use fred_store::{BlobError, BlobWriter, StoredBlob};
use serde::Deserialize;
use tokio::task::JoinSet;
use utoipa::ToSchema;

use super::sweep::Sweep;
use crate::{Knowledge, KnowledgeError};

pub const MAX_FILES_PER_UPLOAD: usize = 1000;
const MAX_METADATA_BYTES: usize = 64 << 10;
/// Syncing is waiting, so small files are synced side by side while the next ones arrive.
const CONCURRENT_SYNCS: usize = 8;

#[derive(Default, Deserialize, ToSchema)]
pub(super) struct UploadMetadata {
    /// The id of the folder to upload into; at most one.
    #[serde(default)]
    pub tags: Vec<String>,
    /// The path of a folder to upload into, below that one. It is created if need be.
    pub folder: Option<String>,
}

#[derive(Default)]
pub(super) struct Received {
    pub metadata: UploadMetadata,
    pub files: Vec<ReceivedFile>,
    syncing: JoinSet<(usize, Result<StoredBlob, BlobError>)>,
}

pub(super) struct ReceivedFile {
    pub name: String,
    /// Or why the file is refused.
    pub blob: Result<StoredBlob, String>,
}

impl Received {
    /// Whether or not this succeeds, `files` then names every blob that it wrote.
    pub async fn read(
        &mut self,
        knowledge: &Knowledge,
        sweep: &Sweep,
        body: Multipart,
    ) -> Result<(), ApiError> {
        let outcome = self.read_fields(knowledge, sweep, body).await;
        self.await_syncs(0).await;
        outcome
    }

    async fn read_fields(
        &mut self,
        knowledge: &Knowledge,
        sweep: &Sweep,
        mut body: Multipart,
    ) -> Result<(), ApiError> {
        while let Some(field) = body.next_field().await.map_err(malformed)? {
            match field.name() {
                Some("metadata_json") => self.metadata = read_metadata(field).await?,
                Some("files") => self.read_file(knowledge, sweep, field).await?,
                _ => {}
            }
        }
        if self.files.is_empty() {
            return Err(ApiError::invalid(
                &["body", "files"],
                "send each file in a field named `files`",
            ));
        }
        Ok(())
    }

    async fn read_file(
        &mut self,
        knowledge: &Knowledge,
        sweep: &Sweep,
        field: Field<'_>,
    ) -> Result<(), ApiError> {
        let index = self.files.len();
        if index == MAX_FILES_PER_UPLOAD {
            let message =
                format!("an upload holds at most {MAX_FILES_PER_UPLOAD} files; send several");
            return Err(ApiError::invalid(&["body", "files"], message));
        }
        let name = field.file_name().unwrap_or_default().to_owned();
        let refusal = match write_blob(knowledge, sweep.blob_id(index), &name, field).await? {
            Ok(writer) => {
                self.syncing.spawn(async move { (index, writer.finish().await) });
                "the file could not be stored; the server's log has the cause".to_owned()
            }
            Err(refusal) => refusal.to_string(),
        };
        self.files.push(ReceivedFile { name, blob: Err(refusal) });
        self.await_syncs(CONCURRENT_SYNCS).await;
        Ok(())
    }

    async fn await_syncs(&mut self, may_remain: usize) {
        while self.syncing.len() > may_remain {
            match self.syncing.join_next().await {
                Some(Ok((index, Ok(blob)))) => self.files[index].blob = Ok(blob),
                Some(Ok((_, Err(cause)))) => tracing::error!(%cause, "could not store an upload"),
                _ => {}
            }
        }
    }
}

/// The outer error ends the upload; the inner one refuses this file alone.
async fn write_blob(
    knowledge: &Knowledge,
    id: String,
    name: &str,
    mut field: Field<'_>,
) -> Result<Result<BlobWriter, ConvertError>, ApiError> {
    if let Err(unsupported) = Format::from_file_name(name) {
        return Ok(Err(unsupported));
    }
    knowledge.dir.ensure_room().map_err(KnowledgeError::from)?;
    let mut writer = knowledge.blobs.create(id);
    while let Some(chunk) = field.chunk().await.map_err(malformed)? {
        if writer.size() + chunk.len() as u64 > MAX_FILE_BYTES {
            return Ok(Err(ConvertError::TooLarge));
        }
        writer.write(chunk).await.map_err(ApiError::internal)?;
    }
    Ok(Ok(writer))
}

async fn read_metadata(mut field: Field<'_>) -> Result<UploadMetadata, ApiError> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(malformed)? {
        bytes.extend(chunk);
        if bytes.len() > MAX_METADATA_BYTES {
            return Err(ApiError::invalid(&["metadata_json"], "the metadata is over 64 KiB"));
        }
    }
    parse_json("metadata_json", &bytes)
}

fn malformed(error: MultipartError) -> ApiError {
    ApiError::new(
        error.status(),
        format!("the upload broke off or is malformed: {}", error.body_text()),
    )
}
