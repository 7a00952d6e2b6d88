//! Rewrites documents in the index from what the database holds now.

use std::collections::HashSet;

use fred_index::{IndexWriter, Language};
use fred_inference::EMBEDDING_MODEL;
use fred_store::Db;
use tokio::task::block_in_place;

use super::outbox::Entry;
use crate::{KnowledgeError, path::LibraryPath};

/// Bounds the memory that a long document takes.
const PASSAGES_PER_READ: usize = 256;

pub(super) struct Indexed {
    pub id: String,
    pub version_id: String,
    pub has_vectors: bool,
}

#[derive(sqlx::FromRow)]
struct LiveVersion {
    id: String,
    folder_id: Option<String>,
    path: LibraryPath,
    embedded_with: Option<String>,
}

#[derive(sqlx::FromRow)]
struct PassageRow {
    id: String,
    section: Option<String>,
    language: String,
    table_header: Option<String>,
    text: String,
    vectors: Option<Vec<u8>>,
}

pub(super) async fn apply(
    db: &Db,
    writer: &mut IndexWriter,
    entries: &[Entry],
) -> Result<Vec<Indexed>, KnowledgeError> {
    let mut seen = HashSet::new();
    let mut indexed = Vec::new();
    for entry in entries {
        if seen.insert(&entry.document_id) {
            indexed.extend(rewrite(db, writer, entry).await?);
        }
    }
    let position = entries.last().map_or("", |entry| &entry.id);
    block_in_place(|| writer.commit(position))?;
    Ok(indexed)
}

async fn rewrite(
    db: &Db,
    writer: &mut IndexWriter,
    entry: &Entry,
) -> Result<Option<Indexed>, KnowledgeError> {
    block_in_place(|| writer.remove(&entry.document_id))?;
    let live = sqlx::query_as::<_, LiveVersion>(
        "SELECT v.id, d.folder_id, d.path, v.embedded_with
         FROM documents d JOIN versions v ON v.id = d.live_version_id
         WHERE d.team_id = $1 AND d.id = $2 AND d.deleted_at IS NULL",
    );
    let live =
        live.bind(entry.scope.team_id()).bind(&entry.document_id).fetch_optional(db.read()).await?;
    let Some(live) = live else { return Ok(None) };

    let team = entry.scope.team_id().to_owned();
    let document =
        fred_index::Document { id: entry.document_id.clone(), team, folder: live.folder_id };
    for first in (0..).step_by(PASSAGES_PER_READ) {
        let rows: Vec<PassageRow> = sqlx::query_as(
            "SELECT p.id, p.section, p.language, p.table_header, p.text, e.vectors
             FROM passages p LEFT JOIN embeddings e ON e.passage_id = p.id AND e.model = $1
             WHERE p.version_id = $2 AND p.ordinal >= $3 ORDER BY p.ordinal LIMIT $4",
        )
        .bind(EMBEDDING_MODEL.id)
        .bind(&live.id)
        .bind(first as i64)
        .bind(PASSAGES_PER_READ as i64)
        .fetch_all(db.read())
        .await?;
        let is_last = rows.len() < PASSAGES_PER_READ;
        block_in_place(|| {
            rows.into_iter()
                .try_for_each(|row| writer.add(&document, &row.into_passage(&live.path)))
        })?;
        if is_last {
            break;
        }
    }
    let has_vectors = live.embedded_with.as_deref() == Some(EMBEDDING_MODEL.id);
    Ok(Some(Indexed { id: document.id, version_id: live.id, has_vectors }))
}

impl PassageRow {
    /// A passage is also found by its file's name, its headings and its table's columns.
    fn into_passage(self, path: &LibraryPath) -> fred_index::Passage {
        let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
        let parts =
            [Some(stem), self.section.as_deref(), self.table_header.as_deref(), Some(&self.text)];
        let bytes = self.vectors.unwrap_or_default();
        fred_index::Passage {
            id: self.id,
            text: parts.into_iter().flatten().collect::<Vec<_>>().join("\n"),
            language: Language::from_code(&self.language),
            vectors: bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect(),
            fuse_vectors: self.language == EMBEDDING_MODEL.language,
        }
    }
}
