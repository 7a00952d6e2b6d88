//! Makes documents of the blobs of an upload.

use std::collections::HashSet;

use axum::extract::Multipart;
use fred_access::{Action, Granted, UpdateResources, audit};
use fred_http::ApiError;
use fred_store::{Millis, StoredBlob, Tx, new_id};

use super::{
    UploadEvent, UploadOutcome, UploadStep,
    events::UploadStatus,
    receive::{Received, UploadMetadata},
    sweep::Sweep,
};
use crate::{
    DocumentState, Knowledge, KnowledgeError, folders::ensure_folder, ingest::Convert,
    path::LibraryPath,
};

/// Keeps the wait of other writers, such as chats, to milliseconds.
const FILES_PER_COMMIT: usize = 25;

/// A file's first line in the reply and, if it is queued, the outcome that success will have.
pub(super) struct Registered {
    pub event: UploadEvent,
    pub on_success: UploadOutcome,
    pub sha256: String,
    is_blob_used: bool,
}

#[derive(sqlx::FromRow)]
struct Existing {
    id: String,
    sha256: String,
    #[sqlx(try_from = "String")]
    state: DocumentState,
}

impl Knowledge {
    /// Stores an upload. Each of its blobs ends up named by a version, or removed.
    pub(super) async fn accept(
        &self,
        scope: &Granted<UpdateResources>,
        body: Multipart,
    ) -> Result<Vec<Registered>, ApiError> {
        let sweep = Sweep::of_new_upload();
        let sweep_task =
            self.tasks.enqueue_for_next_start(scope, &sweep).await.map_err(ApiError::internal)?;
        let mut received = Received::default();
        let outcome = match received.read(self, &sweep, body).await {
            Ok(()) => self.register(scope, &mut received).await.map_err(ApiError::from),
            Err(error) => Err(error),
        };
        for unused in received.files.iter().filter_map(|file| file.blob.as_ref().ok()) {
            self.blobs.delete(&unused.id).await.map_err(ApiError::internal)?;
        }
        if outcome.is_ok() {
            self.tasks.withdraw(&sweep_task).await.map_err(ApiError::internal)?;
        }
        outcome
    }

    /// Takes from `upload` the blobs that it uses.
    async fn register(
        &self,
        scope: &Granted<UpdateResources>,
        upload: &mut Received,
    ) -> Result<Vec<Registered>, KnowledgeError> {
        let destination = self.destination(scope, &upload.metadata).await?;
        let mut seen = HashSet::new();
        let mut registered = Vec::new();
        for batch in upload.files.chunks_mut(FILES_PER_COMMIT) {
            let first = registered.len();
            let mut tx = self.db.write().await?;
            for file in batch.iter() {
                let path = destination.file(&file.name).map_err(|error| error.to_string());
                registered.push(match (&file.blob, &path) {
                    (Err(reason), _) | (_, Err(reason)) => Registered::refused(&file.name, reason),
                    (Ok(_), Ok(path)) if !seen.insert(path.clone()) => Registered::refused(
                        &file.name,
                        "another file of this upload has the same path; rename one",
                    ),
                    (Ok(blob), Ok(path)) => {
                        self.register_file(&mut tx, scope, &file.name, path, blob).await?
                    }
                });
            }
            // Given up before the commit: one that reports an error may still have taken effect.
            for (file, _) in
                batch.iter_mut().zip(&registered[first..]).filter(|(_, r)| r.is_blob_used)
            {
                file.blob = Err(String::new());
            }
            tx.commit().await?;
        }
        Ok(registered)
    }

    async fn destination(
        &self,
        scope: &Granted<UpdateResources>,
        metadata: &UploadMetadata,
    ) -> Result<LibraryPath, KnowledgeError> {
        let tagged = match metadata.tags.as_slice() {
            [] => LibraryPath::default(),
            [id] => self.folder(scope, id).await?.path,
            _ => {
                return Err(KnowledgeError::invalid(
                    "tags",
                    "a document is in one folder; give at most one tag",
                ));
            }
        };
        match &metadata.folder {
            Some(folder) => {
                tagged.folder(folder).map_err(|error| KnowledgeError::invalid("folder", error))
            }
            None => Ok(tagged),
        }
    }

    async fn register_file(
        &self,
        tx: &mut Tx,
        scope: &Granted<UpdateResources>,
        name: &str,
        path: &LibraryPath,
        blob: &StoredBlob,
    ) -> sqlx::Result<Registered> {
        let existing: Option<Existing> = sqlx::query_as(
            "SELECT d.id, d.state, v.sha256 FROM documents d JOIN versions v ON v.id = d.latest_version_id
             WHERE d.team_id = $1 AND d.path = $2 AND d.deleted_at IS NULL",
        )
        .bind(scope.team_id())
        .bind(path)
        .fetch_optional(&mut **tx)
        .await?;

        let queued = |document_id, task_id| UploadEvent {
            document_uid: Some(document_id),
            task_id,
            ..UploadEvent::new(UploadStep::Queued, Some(name.to_owned()))
        };
        // Sending a failed file again is how it is retried.
        let (event, on_success) = match existing {
            Some(same) if same.sha256 == blob.sha256 && same.state == DocumentState::Ready => {
                (UploadEvent::unchanged(name.to_owned(), same.id), UploadOutcome::Unchanged)
            }
            Some(same) if same.sha256 == blob.sha256 && same.state != DocumentState::Failed => (
                UploadEvent { status: UploadStatus::Ignored, ..queued(same.id, None) },
                UploadOutcome::Unchanged,
            ),
            _ => {
                let (action, outcome) = match existing {
                    Some(_) => (Action::DocumentReplaced, UploadOutcome::Replaced),
                    None => (Action::DocumentAdded, UploadOutcome::Added),
                };
                let document_id = add_version(tx, scope, path, blob).await?;
                audit(tx, scope, action, &document_id).await?;
                let job = Convert { document_id: document_id.clone(), version_id: blob.id.clone() };
                let task_id = self.tasks.enqueue(tx, scope, &job).await?;
                (queued(document_id, Some(task_id)), outcome)
            }
        };
        let is_blob_used = on_success != UploadOutcome::Unchanged;
        Ok(Registered { event, on_success, sha256: blob.sha256.clone(), is_blob_used })
    }
}

impl Registered {
    fn refused(name: &str, reason: &str) -> Self {
        let event = UploadEvent::refused(name.to_owned(), reason);
        Self {
            event,
            on_success: UploadOutcome::Failed,
            sha256: String::new(),
            is_blob_used: false,
        }
    }
}

/// Makes `blob` the latest version of the document at `path`, and returns that document's id.
async fn add_version(
    tx: &mut Tx,
    scope: &Granted<UpdateResources>,
    path: &LibraryPath,
    blob: &StoredBlob,
) -> sqlx::Result<String> {
    let folder_id = match path.parent() {
        Some(folder) => Some(ensure_folder(tx, scope, &folder).await?),
        None => None,
    };
    let document_id: String = sqlx::query_scalar(
        "INSERT INTO documents (id, team_id, folder_id, path, latest_version_id, state)
         VALUES ($1, $2, $3, $4, $5, 'queued')
         ON CONFLICT (team_id, path) WHERE deleted_at IS NULL
         DO UPDATE SET latest_version_id = $5, state = 'queued', error = NULL
         RETURNING id",
    )
    .bind(new_id())
    .bind(scope.team_id())
    .bind(folder_id)
    .bind(path)
    .bind(&blob.id)
    .fetch_one(&mut **tx)
    .await?;
    sqlx::query("INSERT INTO versions (id, document_id, sha256, size, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(&blob.id)
        .bind(&document_id)
        .bind(&blob.sha256)
        .bind(blob.size as i64)
        .bind(Millis::now())
        .execute(&mut **tx)
        .await?;
    Ok(document_id)
}
