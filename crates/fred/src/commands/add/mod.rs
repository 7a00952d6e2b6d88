//! `fred add`: uploads files in batches, and reports how each one ends.

mod files;
mod report;

use std::{cell::RefCell, collections::HashMap, process::ExitCode, time::Duration};

use anyhow::{Result, ensure};
use fred_knowledge::{
    BASE_PATH, BrowseRequest, Document, DocumentPage, DocumentState, EmbedderPhase, UploadEvent,
    UploadStep,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::json;
use tokio::sync::Mutex;

use self::{files::LocalFile, report::Report};
use crate::{
    cli::AddOptions,
    client::{Client, json_lines, with_client},
};

/// Small enough that indexing starts at once, and within the open-file limit of any system.
const FILES_PER_BATCH: usize = 100;
/// Sent and awaiting their outcomes: enough that the server is never short of work.
const OPEN_BATCHES: usize = 64;
const PAGE: u32 = 500;
const STATUS_POLL: Duration = Duration::from_millis(500);

pub async fn add(options: AddOptions) -> Result<ExitCode> {
    let found = files::find(&options.paths)?;
    ensure!(!found.is_empty(), "there are no files there; hidden ones are left out");
    let report = RefCell::new(Report::new(found.len(), options.client.json));
    let folder = options
        .folder
        .as_deref()
        .map(|folder| folder.trim_matches('/'))
        .filter(|folder| !folder.is_empty());

    with_client(&options.client, async |client| {
        let known = ready_documents(client).await?;
        let mut to_send = Vec::new();
        for entry in found {
            match entry.and_then(|file| file.unless_stored(folder, &known)) {
                Ok(file) => to_send.push(file),
                Err(settled) => report.borrow_mut().record(*settled),
            }
        }

        let sending = Mutex::new(());
        let uploads = stream::iter(to_send.chunks(FILES_PER_BATCH))
            .map(Ok)
            .try_for_each_concurrent(OPEN_BATCHES, |batch| {
                upload(client, batch, folder, &sending, &report)
            });
        tokio::select! {
            outcome = uploads => outcome?,
            () = show_embedder(client, &report) => {}
        }
        let status = client.library_status().await?;
        Ok(report.borrow().finish(status.embedder))
    })
    .await
}

/// By path, so that unchanged files need not even be sent.
async fn ready_documents(client: &Client) -> Result<HashMap<String, Document>> {
    let mut known = HashMap::new();
    for offset in (0..).step_by(PAGE as usize) {
        let request =
            BrowseRequest { offset: Some(offset), limit: Some(PAGE), ..Default::default() };
        let path = format!("{BASE_PATH}/documents/metadata/browse");
        let page: DocumentPage =
            client.send(Method::POST, &path, |to| to.json(&request)).await?.json().await?;
        let ready = page
            .documents
            .into_iter()
            .filter(|document| document.processing.state == DocumentState::Ready);
        known.extend(ready.map(|document| (document.path.clone(), document)));
        if i64::from(offset + PAGE) >= page.total {
            break;
        }
    }
    Ok(known)
}

async fn upload(
    client: &Client,
    batch: &[LocalFile],
    folder: Option<&str>,
    sending: &Mutex<()>,
    report: &RefCell<Report>,
) -> Result<()> {
    let one_at_a_time = sending.lock().await;
    let mut form = Form::new().text("metadata_json", json!({ "folder": folder }).to_string());
    let mut attached = 0;
    for file in batch {
        match Part::file(&file.path).await {
            Ok(part) => {
                (form, attached) =
                    (form.part("files", part.file_name(file.name.clone())), attached + 1)
            }
            Err(cause) => {
                report.borrow_mut().record(UploadEvent::refused(file.name.clone(), cause))
            }
        }
    }
    if attached == 0 {
        return Ok(());
    }
    let path = format!("{BASE_PATH}/upload-process-documents");
    let response = client.send(Method::POST, &path, |to| to.multipart(form)).await?;
    drop(one_at_a_time);

    let mut events = json_lines::<UploadEvent>(response);
    while let Some(event) = events.try_next().await? {
        if event.step == UploadStep::Done {
            return Ok(());
        }
        report.borrow_mut().record(event);
    }
    anyhow::bail!("Fred stopped before these files were indexed; run this again")
}

/// Explains a bar that stands still. Runs until dropped.
async fn show_embedder(client: &Client, report: &RefCell<Report>) {
    loop {
        tokio::time::sleep(STATUS_POLL).await;
        if let Ok(status) = client.library_status().await {
            report.borrow().show(&status.embedder);
            if status.embedder.state == EmbedderPhase::Ready {
                std::future::pending::<()>().await;
            }
        }
    }
}
