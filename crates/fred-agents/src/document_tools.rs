//! Tools over the documents that the caller may read.

use std::sync::Arc;

use fred_access::{Access, AccessError, Caller, Scope};
use fred_knowledge::{Findings, Knowledge, KnowledgeError, SearchRequest};
use fred_sdk::{
    ErrorClass, Tool, ToolContext, ToolError, ToolOutput, ToolResult, TurnContext, VectorSearchHit,
    estimate_tokens, without_markers,
};
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_TOP_K: usize = 8;
const KEYWORDS_ONLY: &str =
    "This search used keywords alone: the embedding model is not available yet.";

#[derive(Clone)]
pub(crate) struct Library {
    pub access: Access,
    pub knowledge: Arc<Knowledge>,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    question: String,
    /// How many passages to return
    top_k: Option<usize>,
    /// How much room they may take
    max_tokens: Option<usize>,
}

impl Arguments {
    /// The team and the selection come from the request, never from the arguments.
    fn request(&self, turn: &TurnContext) -> SearchRequest {
        SearchRequest {
            question: self.question.clone(),
            top_k: Some(self.top_k.unwrap_or(DEFAULT_TOP_K)),
            document_library_tags_ids: turn.request.selected_document_libraries_ids.clone(),
            document_uids: turn.request.selected_document_uids.clone(),
            search_policy: turn.request.search_policy,
            ..SearchRequest::default()
        }
    }
}

impl Library {
    /// Numbered passages for a model to answer from.
    pub fn search_tool(&self) -> Tool {
        let (library, description) = (self.clone(), "Find passages of the team's documents");
        Tool::lookup(
            "search_documents_using_vectorization",
            description,
            move |context, arguments| library.clone().search(context, arguments),
        )
    }

    /// The sentences that answer a question, as cited Markdown quotations.
    pub fn quote_tool(&self) -> Tool {
        let (library, description) = (self.clone(), "Quote the sentences that answer a question");
        Tool::lookup("quote_documents", description, move |context, arguments| {
            library.clone().quote(context, arguments)
        })
    }

    async fn search(self, context: ToolContext, arguments: Arguments) -> ToolResult {
        let scope = self.admit(&context.turn).await?;
        let mut found = self
            .knowledge
            .search(&scope, &arguments.request(&context.turn))
            .await
            .map_err(failed)?;
        fit(&mut found.hits, arguments.max_tokens.unwrap_or(usize::MAX));
        let count = found.hits.len();
        let render = |number, hit: &VectorSearchHit| {
            format!("[{number}] {}\n{}", hit.location(), without_markers(&hit.content, count))
        };
        self.output(&scope, found, render).await
    }

    async fn quote(self, context: ToolContext, arguments: Arguments) -> ToolResult {
        let scope = self.admit(&context.turn).await?;
        let found = self
            .knowledge
            .quote(&scope, &arguments.request(&context.turn))
            .await
            .map_err(failed)?;
        let count = found.hits.len();
        let render = |number, hit: &VectorSearchHit| {
            let quotation = without_markers(&hit.content, count).replace('\n', "\n> ");
            // After a table's last bar, a marker would be one cell too many.
            let gap = if hit.content.contains('\n') { "\n>\n> " } else { " " };
            format!("> {quotation}{gap}[{number}]")
        };
        self.output(&scope, found, render).await
    }

    /// Rights are checked afresh for each call: they may have changed since the turn began.
    async fn admit(&self, turn: &TurnContext) -> Result<Scope, ToolError> {
        let caller =
            turn.caller.identity::<Caller>().ok_or(AccessError::NotMember).map_err(failed)?;
        self.access.scope(caller, turn.request.team_id.as_deref()).await.map_err(failed)
    }

    async fn output(
        &self,
        scope: &Scope,
        found: Findings,
        render: impl Fn(usize, &VectorSearchHit) -> String,
    ) -> ToolResult {
        let mut notices = Vec::from_iter(found.keywords_only.then(|| KEYWORDS_ONLY.to_owned()));
        match self.knowledge.queued_documents(scope).await.map_err(failed)? {
            0 => {}
            queued => notices
                .push(format!("Documents that are still being read were not searched ({queued}).")),
        }
        let content: Vec<_> =
            (1..).zip(&found.hits).map(|(number, hit)| render(number, hit)).collect();
        Ok(ToolOutput { sources: found.hits, notices, ..content.join("\n\n").into() })
    }
}

/// Gives room to each hit's best window first, then to whole passages in order of rank.
fn fit(hits: &mut Vec<VectorSearchHit>, max_tokens: usize) {
    let mut used = 0;
    let fitting = hits.iter().take_while(|hit| {
        let needed = estimate_tokens(&hit.location()) + estimate_tokens(&hit.excerpt());
        // One passage is always kept: with none, the documents would seem to hold nothing.
        let fits = used == 0 || used + needed <= max_tokens;
        used += if fits { needed } else { 0 };
        fits
    });
    let kept = fitting.count();
    hits.truncate(kept);

    for hit in hits {
        let excerpt = hit.excerpt();
        let extra = estimate_tokens(&hit.content).saturating_sub(estimate_tokens(&excerpt));
        if used + extra <= max_tokens {
            used += extra;
        } else {
            hit.content = excerpt;
        }
    }
}

fn failed(error: impl Into<KnowledgeError>) -> ToolError {
    let error = error.into();
    let class = match error {
        KnowledgeError::Access(AccessError::NotMember | AccessError::NotGranted(_)) => {
            ErrorClass::Forbidden
        }
        KnowledgeError::Invalid { .. } | KnowledgeError::UnknownFolder => {
            ErrorClass::InvalidArgument
        }
        KnowledgeError::NoEmbedder => ErrorClass::NotConfigured,
        cause => {
            tracing::error!(%cause, "a document search failed");
            return ToolError::new(
                ErrorClass::Internal,
                "the search failed; the server's log has the cause",
            );
        }
    };
    ToolError::new(class, error)
}
