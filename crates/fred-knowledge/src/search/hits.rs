//! Turns the index's ids into passages that may be shown.

use std::ops::Range;

use fred_access::Scope;
use fred_convert::Format;
use fred_index::{Hit, Keywords};
use fred_inference::EMBEDDING_MODEL;
use fred_sdk::VectorSearchHit;
use fred_store::{JsonText, with_list};

use crate::{
    Knowledge,
    path::LibraryPath,
    text::{Passage, split},
};

/// For passages that have not been cut into windows by the embedder.
const WINDOW_TOKENS: usize = 256;

pub(super) struct Match {
    pub row: MatchRow,
    pub score: f32,
    /// For each stored window. Empty if vectors had no say.
    pub similarities: Vec<f32>,
}

#[derive(sqlx::FromRow)]
pub(super) struct MatchRow {
    #[sqlx(flatten)]
    pub passage: Passage,
    id: String,
    ordinal: i64,
    version_id: String,
    document_id: String,
    folder_id: Option<String>,
    path: LibraryPath,
    title: Option<String>,
    windows: Option<JsonText<Vec<Range<usize>>>>,
}

impl Knowledge {
    /// The first `wanted` hits whose documents the database still has, in this team.
    pub(super) async fn live_matches(
        &self,
        scope: &Scope,
        mut hits: Vec<Hit>,
        wanted: usize,
    ) -> sqlx::Result<Vec<Match>> {
        let mut matches = Vec::new();
        while matches.len() < wanted && !hits.is_empty() {
            let batch: Vec<_> = hits.drain(..hits.len().min(wanted - matches.len())).collect();
            let query = with_list(
                "SELECT p.id, p.ordinal, p.version_id, p.text, p.start_char, p.page, p.slide, p.section, p.language,
                        p.table_header, v.document_id, v.title, d.folder_id, d.path, e.windows
                 FROM passages p
                 CROSS JOIN versions v
                 CROSS JOIN documents d
                 LEFT JOIN embeddings e ON e.passage_id = p.id AND e.model = $1
                 WHERE v.id = p.version_id AND d.id = v.document_id
                   AND d.team_id = $2 AND d.deleted_at IS NULL AND p.id IN ($3..)",
                batch.len(),
            );
            let query = sqlx::query_as(query).bind(EMBEDDING_MODEL.id).bind(scope.team_id());
            let query = batch.iter().fold(query, |query, hit| query.bind(&hit.passage_id));
            let mut rows: Vec<MatchRow> = query.fetch_all(self.db.read()).await?;
            for Hit { passage_id, score, similarities } in batch {
                if let Some(index) = rows.iter().position(|row| row.id == passage_id) {
                    matches.push(Match { row: rows.swap_remove(index), score, similarities });
                }
            }
        }
        Ok(matches)
    }
}

impl Match {
    /// The window closest to the question, in meaning and in words.
    pub fn best_window(&self, keywords: &Keywords) -> Range<usize> {
        let passage = &self.row.passage;
        let mut windows = match &self.row.windows {
            Some(JsonText(stored)) => stored.clone(),
            None => split(&passage.text, WINDOW_TOKENS, 0),
        };
        if windows.len() < 2 {
            return windows.pop().unwrap_or(0..passage.text.len());
        }
        let scored = windows.into_iter().enumerate().map(|(index, window)| {
            let similarity = self.similarities.get(index).copied().unwrap_or(0.0);
            (
                similarity + keywords.coverage(&passage.text[window.clone()], passage.language()),
                window,
            )
        });
        // Of equals, the first.
        scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, window)| window).unwrap_or_default()
    }

    pub fn to_hit(&self, rank: u32, highlight: Range<usize>) -> VectorSearchHit {
        let MatchRow { passage, path, .. } = &self.row;
        let folder = path.parent();
        VectorSearchHit {
            content: passage.content(),
            uid: self.row.document_id.clone(),
            title: self.row.title.clone().unwrap_or_else(|| path.name().to_owned()),
            score: self.score,
            rank: Some(rank),
            file_name: Some(path.name().to_owned()),
            file_path: Some(path.as_str().to_owned()),
            mime_type: Format::from_file_name(path.name())
                .ok()
                .map(|format| format.mime_type().to_owned()),
            page: passage.page.map(|page| page as u32),
            slide_id: passage.slide.map(|slide| slide as u32),
            section: passage.section.clone(),
            chunk_index: Some(self.row.ordinal as u32),
            language: Some(passage.language.clone()),
            tag_ids: self.row.folder_id.iter().cloned().collect(),
            tag_names: folder.iter().map(|folder| folder.name().to_owned()).collect(),
            tag_full_paths: folder.iter().map(|folder| folder.as_str().to_owned()).collect(),
            embedding_model: (!self.similarities.is_empty()).then(|| EMBEDDING_MODEL.id.to_owned()),
            version_id: Some(self.row.version_id.clone()),
            highlight: Some(passage.highlight(highlight)),
        }
    }
}
