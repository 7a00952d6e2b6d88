//! Changes the index. There is one writer; its changes show, all at once, at a commit.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use tantivy::{
    TantivyDocument, Term,
    indexer::{IndexWriterOptions, LogMergePolicy},
};

use crate::{
    Index, IndexError, Language,
    analysis::terms,
    schema::{FORMAT, Fields, schema},
    search::Snapshot,
    vectors::VectorFile,
};

const MEMORY_BYTES: usize = 48 << 20;
/// Replaced passages still count in BM25's statistics until their segment is rewritten.
const MAX_DELETED_SHARE: f32 = 0.25;

/// Vectors of different models cannot be compared, so an index belongs to one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VectorSpace {
    pub model: String,
    pub dimensions: usize,
}

pub struct Document {
    pub id: String,
    pub team: String,
    pub folder: Option<String>,
}

pub struct Passage {
    pub id: String,
    pub text: String,
    pub language: Language,
    /// One unit vector for each window, end to end. Empty until the passage is embedded.
    pub vectors: Vec<f32>,
    /// Whether the embedder knows the language well enough to have a say in hybrid ranking.
    pub fuse_vectors: bool,
}

/// Stored with each tantivy commit.
#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    space: VectorSpace,
    slots: usize,
    position: String,
}

pub struct IndexWriter {
    index: Index,
    tantivy: tantivy::Index,
    /// Started by the first change, so that a process that only searches has none of its threads.
    changes: Option<tantivy::IndexWriter>,
    fields: Fields,
    vectors: VectorFile,
    stamp: Stamp,
}

impl IndexWriter {
    /// `None` if the folder holds no index that can be read in this format and vector space.
    pub fn open(folder: &Path, space: &VectorSpace) -> Option<Self> {
        let tantivy = tantivy::Index::open_in_dir(folder).ok()?;
        let stamp: Stamp = serde_json::from_str(&tantivy.load_metas().ok()?.payload?).ok()?;
        (stamp.format == FORMAT && stamp.space == *space)
            .then(|| Self::new(folder, tantivy, stamp).ok())?
    }

    /// Replaces whatever the folder holds with an empty index.
    pub fn create(folder: &Path, space: &VectorSpace) -> Result<Self, IndexError> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let tantivy = tantivy::Index::create_in_dir(folder, schema().0)?;
        let stamp =
            Stamp { format: FORMAT, space: space.clone(), slots: 0, position: String::new() };
        Self::new(folder, tantivy, stamp)
    }

    fn new(folder: &Path, tantivy: tantivy::Index, stamp: Stamp) -> Result<Self, IndexError> {
        let fields = schema().1;
        let path = folder.join("vectors.i8");
        let vectors = VectorFile::open(&path, stamp.space.dimensions, stamp.slots)?;
        let index = Index::new(Snapshot::take(&tantivy, fields, &vectors)?);
        Ok(Self { index, tantivy, changes: None, fields, vectors, stamp })
    }

    pub fn index(&self) -> Index {
        self.index.clone()
    }

    /// What the last commit was given; empty before the first.
    pub fn position(&self) -> &str {
        &self.stamp.position
    }

    /// Removes the document's committed passages.
    pub fn remove(&mut self, document_id: &str) -> Result<(), IndexError> {
        let term = Term::from_field_text(self.fields.document, document_id);
        // Erased before the commit: after it, nothing would say where these vectors were.
        for slots in self.index.snapshot().slots_of(&term)? {
            self.vectors.erase(slots)?;
        }
        self.changes()?.delete_term(term);
        Ok(())
    }

    pub fn add(&mut self, document: &Document, passage: &Passage) -> Result<(), IndexError> {
        let fields = self.fields;
        let slots = self.vectors.append(&passage.vectors)?;
        let mut entry = TantivyDocument::new();
        entry.add_text(fields.passage_id, &passage.id);
        entry.add_text(fields.team, &document.team);
        entry.add_text(fields.document, &document.id);
        if let Some(folder) = &document.folder {
            entry.add_text(fields.folder, folder);
        }
        entry.add_text(fields.language, passage.language.code());
        entry.add_text(fields.terms, terms(&passage.text, passage.language));
        entry.add_u64(fields.first_slot, slots.start as u64);
        entry.add_u64(fields.slot_count, slots.len() as u64);
        entry.add_bool(fields.fuse_vectors, passage.fuse_vectors && !slots.is_empty());
        self.changes()?.add_document(entry)?;
        Ok(())
    }

    /// Makes the changes durable and searchable, together with the caller's `position` in its log.
    pub fn commit(&mut self, position: &str) -> Result<(), IndexError> {
        self.vectors.sync()?;
        let stamp = Stamp {
            format: FORMAT,
            space: self.stamp.space.clone(),
            slots: self.vectors.slots(),
            position: position.to_owned(),
        };
        let mut commit = self.changes()?.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&stamp).map_err(std::io::Error::from)?);
        commit.commit()?;
        self.stamp = stamp;
        self.publish()
    }

    /// Forgets the changes since the last commit.
    pub fn discard(&mut self) -> Result<(), IndexError> {
        self.changes = None;
        let appended = self.stamp.slots..self.vectors.slots();
        Ok(self.vectors.erase(appended)?)
    }

    /// Rewrites the segments that still hold the terms of removed passages. Commit first.
    pub fn purge(&mut self) -> Result<(), IndexError> {
        // A merge under way would keep its segments from us, and could carry removed terms over.
        if let Some(changes) = self.changes.take() {
            changes.wait_merging_threads()?;
        }
        let mut writer = start_writer(&self.tantivy)?;
        writer.set_merge_policy(Box::new(tantivy::indexer::NoMergePolicy));
        for segment in self.tantivy.searchable_segment_metas()? {
            if segment.has_deletes() {
                writer.merge(&[segment.id()]).wait()?;
            }
        }
        self.publish()?;
        writer.garbage_collect_files().wait()?;
        Ok(())
    }

    fn publish(&self) -> Result<(), IndexError> {
        self.index.replace(Snapshot::take(&self.tantivy, self.fields, &self.vectors)?);
        Ok(())
    }

    fn changes(&mut self) -> tantivy::Result<&mut tantivy::IndexWriter> {
        let changes = self.changes.take().map_or_else(|| start_writer(&self.tantivy), Ok)?;
        Ok(self.changes.insert(changes))
    }
}

fn start_writer(index: &tantivy::Index) -> tantivy::Result<tantivy::IndexWriter> {
    let options =
        IndexWriterOptions::builder().memory_budget_per_thread(MEMORY_BYTES).num_merge_threads(1);
    let writer = index.writer_with_options(options.build())?;
    let mut policy = LogMergePolicy::default();
    // A search looks each term up in each segment, so they are kept few.
    policy.set_min_num_segments(4);
    policy.set_min_layer_size(500);
    policy.set_del_docs_ratio_before_merge(MAX_DELETED_SHARE);
    writer.set_merge_policy(Box::new(policy));
    Ok(writer)
}
