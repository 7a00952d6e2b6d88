//! Tools over the documents that the caller may read.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::{Access, AccessError, Caller, Scope};
use fred_knowledge::{Findings, Knowledge, KnowledgeError, SearchRequest};
use fred_sdk::{
    ErrorClass, Tool, ToolContext, ToolError, ToolOutput, VectorSearchHit, estimate_tokens,
    without_markers,
};
use serde::Deserialize;
use serde_json::Value;

const DEFAULT_TOP_K: usize = 8;
const KEYWORDS_ONLY: &str =
    "This search used keywords alone: the embedding model is not available yet.";

#[derive(Clone)]
pub(crate) struct Library {
    pub access: Access,
    pub knowledge: Arc<Knowledge>,
}

/// Numbered passages for a model to answer from.
pub(crate) struct SearchDocuments(pub Library);

/// The sentences that answer a question, as cited Markdown quotations.
pub(crate) struct QuoteDocuments(pub Library);

#[derive(Deserialize)]
struct Arguments {
    question: String,
    top_k: Option<usize>,
    max_tokens: Option<usize>,
}

#[async_trait]
impl Tool for SearchDocuments {
    fn name(&self) -> &'static str {
        "search_documents_using_vectorization"
    }

    async fn call(&self, context: &ToolContext, arguments: Value) -> Result<ToolOutput, ToolError> {
        let (scope, arguments) = self.0.admit(context, arguments).await?;
        let mut found =
            self.0.knowledge.search(&scope, &arguments.request(context)).await.map_err(failed)?;
        fit(&mut found.hits, arguments.max_tokens.unwrap_or(usize::MAX));
        let count = found.hits.len();
        let render = |number, hit: &VectorSearchHit| {
            format!("[{number}] {}\n{}", hit.location(), without_markers(&hit.content, count))
        };
        self.0.output(&scope, found, render).await
    }
}

#[async_trait]
impl Tool for QuoteDocuments {
    fn name(&self) -> &'static str {
        "quote_documents"
    }

    async fn call(&self, context: &ToolContext, arguments: Value) -> Result<ToolOutput, ToolError> {
        let (scope, arguments) = self.0.admit(context, arguments).await?;
        let found =
            self.0.knowledge.quote(&scope, &arguments.request(context)).await.map_err(failed)?;
        let count = found.hits.len();
        let render = |number, hit: &VectorSearchHit| {
            let quotation = without_markers(&hit.content, count).replace('\n', "\n> ");
            // After a table's last bar, a marker would be one cell too many.
            let gap = if hit.content.contains('\n') { "\n>\n> " } else { " " };
            format!("> {quotation}{gap}[{number}]")
        };
        self.0.output(&scope, found, render).await
    }
}

impl Arguments {
    /// The team and the selection come from the request, never from the arguments.
    fn request(&self, context: &ToolContext) -> SearchRequest {
        SearchRequest {
            question: self.question.clone(),
            top_k: Some(self.top_k.unwrap_or(DEFAULT_TOP_K)),
            document_library_tags_ids: context.request.selected_document_libraries_ids.clone(),
            document_uids: context.request.selected_document_uids.clone(),
            search_policy: context.request.search_policy,
            ..SearchRequest::default()
        }
    }
}

impl Library {
    /// Rights are checked afresh for each call: they may have changed since the turn began.
    async fn admit(
        &self,
        context: &ToolContext,
        arguments: Value,
    ) -> Result<(Scope, Arguments), ToolError> {
        let caller =
            context.caller.identity::<Caller>().ok_or(AccessError::NotMember).map_err(failed)?;
        let scope =
            self.access.scope(caller, context.request.team_id.as_deref()).await.map_err(failed)?;
        let arguments = serde_json::from_value(arguments)
            .map_err(|error| ToolError::new(ErrorClass::InvalidArguments, error))?;
        Ok((scope, arguments))
    }

    async fn output(
        &self,
        scope: &Scope,
        found: Findings,
        render: impl Fn(usize, &VectorSearchHit) -> String,
    ) -> Result<ToolOutput, ToolError> {
        let mut notices = Vec::from_iter(found.keywords_only.then(|| KEYWORDS_ONLY.to_owned()));
        match self.knowledge.queued_documents(scope).await.map_err(failed)? {
            0 => {}
            queued => notices
                .push(format!("Documents that are still being read were not searched ({queued}).")),
        }
        let content: Vec<_> =
            (1..).zip(&found.hits).map(|(number, hit)| render(number, hit)).collect();
        Ok(ToolOutput { content: content.join("\n\n"), sources: found.hits, notices })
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
            ErrorClass::InvalidArguments
        }
        KnowledgeError::NoEmbedder => ErrorClass::Unavailable,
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
