//! The PMIDs that match a term, and what PubMed made of that term.

use fred_sdk::ToolError;
use serde::Deserialize;

use super::{utility, xml};
use crate::upstream::{Call, Reply};

pub(super) struct Hits {
    pub total: u64,
    pub pmids: Vec<u64>,
    pub translation: String,
    /// PubMed searches without the words that it does not know, and reports success.
    pub dropped_terms: Vec<String>,
}

#[derive(Deserialize)]
struct Answer {
    esearchresult: Search,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Search {
    #[serde(rename = "ERROR")]
    error: Option<String>,
    count: String,
    idlist: Vec<String>,
    querytranslation: String,
    errorlist: Unknown,
    warninglist: Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unknown {
    phrasesnotfound: Vec<String>,
    quotedphrasesnotfound: Vec<String>,
    fieldsnotfound: Vec<String>,
}

pub(super) async fn search(call: &Call, term: &str, limit: usize) -> Result<Hits, ToolError> {
    let request = utility("esearch.fcgi", "json")
        .query("term", term)
        .query("retmax", limit)
        .query("sort", "relevance");
    let reply = call.send(request).await?;
    let search = match reply.is_of_type("xml") {
        true => from_xml(&reply)?,
        false => reply.json::<Answer>()?.esearchresult,
    };
    if let Some(error) = &search.error {
        return Err(reply.reported(error));
    }
    let number =
        |text: &String| text.parse().map_err(|_| reply.wrong_shape("a count or id is no number"));
    let total = number(&search.count)?;
    let pmids: Vec<u64> = search.idlist.iter().take(limit).map(number).collect::<Result<_, _>>()?;
    if total > 0 && pmids.is_empty() {
        return Err(reply.wrong_shape("hits are counted but not listed"));
    }
    let dropped_terms = [search.errorlist, search.warninglist]
        .into_iter()
        .flat_map(|list| [list.phrasesnotfound, list.quotedphrasesnotfound, list.fieldsnotfound])
        .flatten()
        .collect();
    Ok(Hits { total, pmids, translation: search.querytranslation, dropped_terms })
}

/// XML is NCBI's default format, and says the same.
fn from_xml(reply: &Reply) -> Result<Search, ToolError> {
    let document = xml::document(reply, "eSearchResult")?;
    let root = document.root_element();
    Ok(Search {
        count: xml::first_text(root, &["Count"]),
        idlist: xml::texts(root, "IdList/Id"),
        querytranslation: xml::first_text(root, &["QueryTranslation"]),
        errorlist: Unknown {
            phrasesnotfound: xml::texts(root, "ErrorList/PhraseNotFound"),
            quotedphrasesnotfound: xml::texts(root, "WarningList/QuotedPhraseNotFound"),
            fieldsnotfound: xml::texts(root, "ErrorList/FieldNotFound"),
        },
        ..Search::default()
    })
}
