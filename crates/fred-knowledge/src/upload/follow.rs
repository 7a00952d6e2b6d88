//! Tells an uploader how each file ends. It only watches: the work goes on without it.

use std::collections::HashMap;

use fred_access::Scope;
use fred_inference::EmbedderState;
use tokio::sync::mpsc::UnboundedSender;

use super::{UploadEvent, UploadOutcome, UploadStep, register::Registered};
use crate::{Document, DocumentState, Knowledge, indexer::Commit};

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
        let mut pending = HashMap::new();
        for file in files {
            send(file.event.clone());
            if let (None, Some(id)) = (file.event.outcome, &file.event.document_uid) {
                pending.insert(id.clone(), file);
            }
        }

        let (mut commits, mut embedder) = (self.indexer.commits(), self.embedder.watch());
        // `None` is news that may concern any document.
        let mut news: Option<Commit> = None;
        loop {
            let ids = pending
                .keys()
                .filter(|id| news.as_ref().is_none_or(|changed| changed.contains(*id)));
            let ids: Vec<_> = ids.cloned().collect();
            let documents = match self.documents(scope, &ids).await {
                Ok(documents) => documents,
                // With no `done` line, the client knows that it was not told everything.
                Err(cause) => return tracing::error!(%cause, "could not follow an upload"),
            };
            let documents: HashMap<_, _> =
                documents.iter().map(|d| (&d.identity.document_uid, d)).collect();
            let lacks_embedder = is_unavailable(&self.embedder.state());
            for id in &ids {
                if let Some(event) =
                    ending(&pending[id], documents.get(id).copied(), lacks_embedder)
                {
                    pending.remove(id);
                    send(event);
                }
            }
            if pending.is_empty() {
                break;
            }
            news = tokio::select! {
                commit = commits.recv() => commit.ok(),
                _ = embedder.wait_for(is_unavailable), if !lacks_embedder => None,
                () = client.closed() => return,
            };
        }
        let _ = client.send(UploadEvent::done(any_failed));
    }
}

fn is_unavailable(embedder: &EmbedderState) -> bool {
    matches!(embedder, EmbedderState::Unavailable(_))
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
