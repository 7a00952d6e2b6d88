//! What tantivy holds for each passage.

use std::ops::Range;

use tantivy::{
    DocId, SegmentReader,
    columnar::Column,
    schema::{FAST, Field, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions},
};

/// Raise it with any change to the schema, the analysis or the vector file: the index is then rebuilt.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const PASSAGE_ID: &str = "passage_id";
const FIRST_SLOT: &str = "first_slot";
const SLOT_COUNT: &str = "slot_count";
const FUSE_VECTORS: &str = "fuse_vectors";

#[derive(Clone, Copy)]
pub(crate) struct Fields {
    pub passage_id: Field,
    pub team: Field,
    pub document: Field,
    pub folder: Field,
    pub language: Field,
    /// Already analysed, because the stemmer depends on the passage.
    pub terms: Field,
    pub first_slot: Field,
    pub slot_count: Field,
    pub fuse_vectors: Field,
}

pub(crate) fn schema() -> (Schema, Fields) {
    let mut builder = Schema::builder();
    let terms = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_index_option(IndexRecordOption::WithFreqs);
    let fields = Fields {
        passage_id: builder.add_text_field(PASSAGE_ID, FAST),
        team: builder.add_text_field("team", STRING),
        document: builder.add_text_field("document", STRING),
        folder: builder.add_text_field("folder", STRING),
        language: builder.add_text_field("language", STRING),
        terms: builder.add_text_field("terms", TextOptions::default().set_indexing_options(terms)),
        first_slot: builder.add_u64_field(FIRST_SLOT, FAST),
        slot_count: builder.add_u64_field(SLOT_COUNT, FAST),
        fuse_vectors: builder.add_bool_field(FUSE_VECTORS, FAST),
    };
    (builder.build(), fields)
}

/// Where the passages of one segment have their vectors.
pub(crate) struct VectorColumns {
    first_slot: Column<u64>,
    slot_count: Column<u64>,
    fuse_vectors: Column<bool>,
}

impl VectorColumns {
    pub fn open(segment: &SegmentReader) -> tantivy::Result<Self> {
        let columns = segment.fast_fields();
        Ok(Self {
            first_slot: columns.u64(FIRST_SLOT)?,
            slot_count: columns.u64(SLOT_COUNT)?,
            fuse_vectors: columns.bool(FUSE_VECTORS)?,
        })
    }

    pub fn slots(&self, passage: DocId) -> Range<usize> {
        let first = self.first_slot.first(passage).unwrap_or(0) as usize;
        first..first + self.slot_count.first(passage).unwrap_or(0) as usize
    }

    pub fn fuses(&self, passage: DocId) -> bool {
        self.fuse_vectors.first(passage) == Some(true)
    }
}
