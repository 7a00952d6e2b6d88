//! Tells an uploader how each file ends. It only watches: the work goes on without it.

use std::{collections::HashMap, time::Duration};

use fred_access::Scope;
use fred_inference::EmbedderState;
use tokio::{sync::mpsc::UnboundedSender, time::timeout};

use super::{UploadEvent, UploadOutcome, UploadStep, register::Registered};
use crate::{Document, DocumentState, Knowledge};

/// Index commits end the wait sooner; this catches failures.
const POLL: Duration = Duration::from_millis(500);
const NO_VECTORS_YET: &str = "only keywords find it until the embedding model is available";

impl Knowledge {
    pub(super) async fn follow(
        &self,
        scope: &Scope,
        files: Vec<Registered>,
        client: UnboundedSender<UploadEvent>,
    ) {
        let mut any_failed = false;
        let mut send = |event: UploadEvent| {
            any_failed |= event.outcome == Some(UploadOutcome::Failed);
            let _ = client.send(event);
        };
        let mut pending = Vec::new();
        for file in files {
            send(file.event.clone());
            if file.event.outcome.is_none() {
                pending.push(file);
            }
        }

        let mut commits = self.indexer.commits();
        while !pending.is_empty() && !client.is_closed() {
            let ids: Vec<_> =
                pending.iter().filter_map(|file| file.event.document_uid.as_deref()).collect();
            match self.documents(scope, &ids).await {
                Ok(documents) => {
                    let documents: HashMap<_, _> =
                        documents.iter().map(|d| (&d.identity.document_uid, d)).collect();
                    let lacks_embedder =
                        matches!(self.embedder.state(), EmbedderState::Unavailable(_));
                    pending.retain(|file| {
                        let document =
                            file.event.document_uid.as_ref().and_then(|id| documents.get(id));
                        ending(file, document.copied(), lacks_embedder).map(&mut send).is_none()
                    });
                }
                Err(cause) => tracing::error!(%cause, "could not follow an upload"),
            }
            if !pending.is_empty() {
                let _ = timeout(POLL, commits.changed()).await;
            }
        }
        let _ = client.send(UploadEvent::done(any_failed));
    }
}

/// `None` while there is more to wait for.
fn ending(
    file: &Registered,
    document: Option<&Document>,
    lacks_embedder: bool,
) -> Option<UploadEvent> {
    let mut event = UploadEvent { step: UploadStep::Finished, ..file.event.clone() };
    let Some(Document { processing, .. }) =
        document.filter(|document| document.file.sha256 == file.sha256)
    else {
        return Some(event.failed("it was deleted or replaced before it was indexed"));
    };
    event.warnings.clone_from(&processing.warnings);
    match processing.state {
        DocumentState::Ready => Some(event.ended(file.on_success)),
        DocumentState::Failed => {
            Some(event.failed(processing.error.as_deref().unwrap_or_default()))
        }
        DocumentState::Searchable if lacks_embedder => {
            event.warnings.push(NO_VECTORS_YET.into());
            Some(event.ended(file.on_success))
        }
        DocumentState::Queued | DocumentState::Searchable => None,
    }
}
