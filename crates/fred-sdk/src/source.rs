//! A passage that a search found, and that an answer may cite.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct VectorSearchHit {
    pub content: String,
    /// The document's id.
    pub uid: String,
    pub title: String,
    pub score: f32,
    /// From 1.
    pub rank: Option<u32>,
    pub file_name: Option<String>,
    /// The file name after its folders.
    pub file_path: Option<String>,
    pub mime_type: Option<String>,
    pub page: Option<u32>,
    pub slide_id: Option<u32>,
    /// The headings above the passage, outermost first.
    pub section: Option<String>,
    pub chunk_index: Option<u32>,
    pub language: Option<String>,
    #[serde(default)]
    pub tag_ids: Vec<String>,
    #[serde(default)]
    pub tag_names: Vec<String>,
    #[serde(default)]
    pub tag_full_paths: Vec<String>,
    /// Null when the passage was ranked by keywords alone.
    pub embedding_model: Option<String>,
    /// The version of the document that the passage and its highlight belong to.
    pub version_id: Option<String>,
    pub highlight: Option<Highlight>,
}

/// The part of a passage that matched best.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Highlight {
    /// In Unicode code points from the start of the document's Markdown.
    pub start: usize,
    pub end: usize,
    pub text: String,
    /// When `text` starts inside a table: that table's header lines.
    pub table_header: Option<String>,
}

impl VectorSearchHit {
    /// Where the passage is, for people and models: `hr/leave.pdf, page 3, Holidays`.
    pub fn location(&self) -> String {
        let parts = [
            Some(self.file_path.as_ref().unwrap_or(&self.title).clone()),
            self.page.map(|page| format!("page {page}")),
            self.slide_id.map(|slide| format!("slide {slide}")),
            self.section.clone(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The highlighted text, under its table's header if it needs one; else the whole passage.
    pub fn excerpt(&self) -> String {
        match &self.highlight {
            Some(Highlight { text, table_header, .. }) => {
                format!("{}{text}", table_header.as_deref().unwrap_or_default())
            }
            None => self.content.clone(),
        }
    }
}
