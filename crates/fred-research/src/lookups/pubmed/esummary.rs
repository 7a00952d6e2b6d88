//! Citations without abstracts.

use fred_sdk::ToolError;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{article::Article, utility, xml};
use crate::{lookups::comma_separated, upstream::Call};

#[derive(Deserialize)]
struct Answer {
    result: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    /// Set in place of everything else, as for an unknown PMID.
    error: Option<String>,
    title: String,
    authors: Vec<Author>,
    source: String,
    pubdate: String,
    pubtype: Vec<String>,
    articleids: Vec<ArticleId>,
}

#[derive(Deserialize)]
struct Author {
    name: String,
}

#[derive(Deserialize)]
struct ArticleId {
    idtype: String,
    value: String,
}

pub(super) async fn articles(call: &Call, pmids: &[u64]) -> Result<Vec<Article>, ToolError> {
    let reply =
        call.send(utility("esummary.fcgi", "json").query("id", comma_separated(pmids))).await?;
    if reply.is_of_type("xml") {
        // An error in it is worth more than the complaint about the format that follows.
        xml::document(&reply, "eSummaryResult")?;
    }
    let mut summaries = reply.json::<Answer>()?.result;
    let mut articles = Vec::new();
    for &pmid in pmids {
        let summary: Summary =
            reply.shaped(summaries.remove(&pmid.to_string()).unwrap_or_default())?;
        match summary.error.as_deref() {
            Some("cannot get document summary") => continue,
            Some(error) => return Err(reply.reported(error)),
            None if summary.title.is_empty()
                && summary.source.is_empty()
                && summary.pubdate.is_empty() =>
            {
                return Err(reply.wrong_shape("a summary that describes no paper"));
            }
            None => {}
        }
        articles.push(Article {
            pmid,
            title: summary.title,
            authors: summary.authors.into_iter().map(|author| author.name).collect(),
            journal: summary.source,
            published: summary.pubdate,
            doi: summary.articleids.into_iter().find(|id| id.idtype == "doi").map(|id| id.value),
            publication_types: summary.pubtype,
            ..Article::default()
        });
    }
    Ok(articles)
}
