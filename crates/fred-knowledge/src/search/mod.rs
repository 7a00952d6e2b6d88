//! The one way that documents are searched, for the API and for agents.

mod hits;
mod quote;
mod routes;

use fred_access::Scope;
use fred_index::{Filter, Keywords, Language, Ranking};
use fred_inference::{EMBEDDING_MODEL, Embedder, EmbedderState};
use fred_sdk::{SearchPolicy, VectorSearchHit};
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

pub use routes::KEYWORDS_ONLY_HEADER;
pub(crate) use routes::routes;

use self::hits::Match;
use crate::{Knowledge, KnowledgeError};

const MAX_TOP_K: usize = 100;
const MAX_QUESTION_CHARS: usize = 10_000;

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SearchRequest {
    pub question: String,
    /// 10 if absent.
    #[schema(minimum = 1, maximum = 100)]
    pub top_k: Option<usize>,
    /// Only in these folders and those below them.
    pub document_library_tags_ids: Option<Vec<String>>,
    /// Only in these documents.
    pub document_uids: Option<Vec<String>>,
    pub search_policy: Option<SearchPolicy>,
    pub team_id: Option<String>,
    /// False leaves the team's documents out.
    pub include_corpus_scope: Option<bool>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub hits: Vec<VectorSearchHit>,
    /// The embedding model was not available.
    pub keywords_only: bool,
}

/// The live passages that match, and the question as it was understood.
#[derive(Default)]
struct Retrieved {
    matches: Vec<Match>,
    keywords: Keywords,
    meaning: Option<(Embedder, Vec<f32>)>,
    keywords_only: bool,
}

impl Knowledge {
    pub async fn search(
        &self,
        scope: &Scope,
        request: &SearchRequest,
    ) -> Result<Findings, KnowledgeError> {
        let Retrieved { matches, keywords, keywords_only, .. } =
            self.retrieve(scope, request).await?;
        let highlight = move || {
            let hits = (1..)
                .zip(&matches)
                .map(|(rank, found)| found.to_hit(rank, found.best_window(&keywords)));
            hits.collect()
        };
        Ok(Findings { hits: spawn_blocking(highlight).await?, keywords_only })
    }

    async fn retrieve(
        &self,
        scope: &Scope,
        request: &SearchRequest,
    ) -> Result<Retrieved, KnowledgeError> {
        let top_k = request.checked_top_k()?;
        // An empty library is no reason to download a model.
        if self.indexer.index.is_empty() || request.include_corpus_scope == Some(false) {
            return Ok(Retrieved::default());
        }
        let ranking = match request.search_policy.unwrap_or_default() {
            SearchPolicy::Hybrid => Ranking::Hybrid,
            SearchPolicy::Semantic => Ranking::Semantic,
            SearchPolicy::Strict => Ranking::Strict,
        };
        let embedder = match self.embedder.soon().await {
            EmbedderState::Ready(embedder) => Some(embedder),
            _ if ranking == Ranking::Semantic => return Err(KnowledgeError::NoEmbedder),
            _ => None,
        };
        let keywords_only = embedder.is_none();
        // Embedding the question is half of a search's time, so it is skipped when it cannot count.
        let is_understood =
            self.indexer.index.has_passages_in(Language::from_code(EMBEDDING_MODEL.language));
        let embedder = embedder.filter(|_| is_understood || ranking == Ranking::Semantic);

        let filter = self.filter(scope, request).await?;
        let (index, question) = (self.indexer.index.clone(), request.question.clone());
        let (results, meaning) = spawn_blocking(move || {
            let vector =
                embedder.as_ref().map(|embedder| embedder.embed_now(&question)).transpose()?;
            // More than asked for, in case the index is a moment behind a deletion.
            let results =
                index.search(&question, vector.as_deref(), &filter, ranking, 2 * top_k)?;
            Ok::<_, KnowledgeError>((results, embedder.zip(vector)))
        })
        .await??;
        let matches = self.live_matches(scope, results.hits, top_k).await?;
        Ok(Retrieved { matches, keywords: results.keywords, meaning, keywords_only })
    }

    /// Existing clients send an empty list to mean "no selection".
    async fn filter(&self, scope: &Scope, request: &SearchRequest) -> sqlx::Result<Filter> {
        let folders = match request.document_library_tags_ids.as_deref() {
            None | Some([]) => None,
            Some(roots) => Some(self.folder_trees(scope, roots).await?),
        };
        let documents = request.document_uids.clone().filter(|ids| !ids.is_empty());
        Ok(Filter { team: scope.team_id().to_owned(), folders, documents })
    }
}

impl SearchRequest {
    fn checked_top_k(&self) -> Result<usize, KnowledgeError> {
        if self.question.trim().is_empty() || self.question.chars().count() > MAX_QUESTION_CHARS {
            return Err(KnowledgeError::invalid(
                "question",
                format!("a question has 1 to {MAX_QUESTION_CHARS} characters"),
            ));
        }
        match self.top_k.unwrap_or(10) {
            top_k @ 1..=MAX_TOP_K => Ok(top_k),
            _ => Err(KnowledgeError::invalid(
                "top_k",
                format!("a search returns 1 to {MAX_TOP_K} hits"),
            )),
        }
    }
}
