//! `uniprot_lookup`: a protein by accession or by name.

mod entry;
mod searches;

use std::time::Duration;

use fred_sdk::{ToolError, ToolResult};
use reqwest::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use self::entry::{Detail, Entry, Likeness, Status};
use super::{Database, Service, Site};
use crate::{
    Identifier, IdentifierKind, arguments,
    record::Record,
    upstream::{Call, Credentials, Reply, Request},
};

const SERVICE: Service = Service {
    name: "UniProt",
    setting: "endpoints.uniprot",
    public_url: Some("https://rest.uniprot.org"),
    interval: Duration::from_millis(100),
};
const FIELDS: &str = "accession,id,reviewed,protein_name,gene_names,organism_name,organism_id,\
    length,mass,sequence,cc_function,cc_disease,cc_subcellular_location,xref_ensembl";
/// More are fetched than shown, because UniProt may rank a synonym above the gene of that name.
const FETCHED: usize = 10;
const SHOWN: usize = 5;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// One gene symbol (TP53), protein name (hemoglobin subunit beta) or UniProt accession (P04637).
    /// Plain text, with no query syntax and no organism.
    #[serde(deserialize_with = "arguments::one_subject")]
    query: String,
    /// A name (mouse, Danio rerio) or an NCBI taxon id. If omitted, human is tried first.
    #[serde(default, deserialize_with = "arguments::filter")]
    organism: Option<String>,
}

#[derive(Deserialize)]
struct Page {
    results: Vec<Entry>,
}

pub(super) fn database(site: &Site) -> Database {
    let endpoint = site.settings.endpoints.uniprot.as_ref();
    let tool = site.access(&SERVICE, endpoint, Credentials::default()).tool(
        "uniprot_lookup",
        "Look up a protein in UniProt: accession, names, organism, length, mass, function, location \
         and diseases, and by accession also the sequence. Reviewed entries are preferred; check \
         `reviewed` and `organism`. Cite the accession.",
        look_up,
    );
    Database { name: SERVICE.name, tool, known_query: "TP53" }
}

async fn look_up(call: Call, arguments: Arguments) -> ToolResult {
    match Identifier::parse(&arguments.query) {
        Some(id) if id.kind == IdentifierKind::UniProt => {
            by_accession(&call, &arguments.query, &id.value).await
        }
        _ => by_name(&call, &arguments).await,
    }
}

async fn by_name(call: &Call, Arguments { query, organism }: &Arguments) -> ToolResult {
    let mut body = Record::default();
    for search in searches::narrowest_first(query, organism.as_deref()) {
        let (reply, mut entries) = find(call, &search.query).await?;
        entries.retain(|entry| entry.status != Status::Inactive);
        body = heading(query, &reply);
        if entries.is_empty() {
            continue;
        }
        entries.sort_by_key(|entry| (entry.status, entry.likeness(query)));
        let inexact = (entries[0].likeness(query) == Likeness::Partial).then_some(
            "None of these has exactly this name. Check that one is the protein that you meant.",
        );
        let total = reply.header("x-total-results").and_then(|total| total.parse::<u64>().ok());
        let details = [Detail::Annotated].into_iter().chain([Detail::Brief; SHOWN - 1]);
        return Ok(body
            .with("warning", search.caveat.or(inexact))
            .with("total", total)
            .results(entries.iter().zip(details).map(|(entry, detail)| entry.record(detail))));
    }
    Ok(body.with("organism", organism).nothing("No entry, reviewed or not, matches the query."))
}

async fn by_accession(call: &Call, query: &str, accession: &str) -> ToolResult {
    let (mut reply, mut entry) = fetch(call, accession).await?;
    if let Some(successor) = entry.as_ref().and_then(Entry::merged_into) {
        let merge = format!("{accession} was merged into {successor}");
        (reply, entry) = fetch(call, &successor)
            .await
            .map_err(|error| ToolError::new(error.class, format!("{merge}, but {error}")))?;
    }
    let body = heading(query, &reply);
    let Some(entry) = entry else { return Ok(body.nothing("UniProt has no such accession.")) };

    if entry.status == Status::Inactive {
        let successors = entry.successors();
        if successors.is_empty() {
            let reason = entry.deletion_reason().unwrap_or("no reason is given");
            return Ok(body.nothing(&format!("The entry was deleted from UniProt: {reason}.")));
        }
        let record =
            Record::default().with("accession", &entry.accession).with("replaced_by", successors);
        let warning = "The entry is obsolete (merged or demerged). Look up those that replace it.";
        return Ok(body.with("warning", warning).results([record]));
    }

    let merged_from = (entry.accession != accession).then_some(accession);
    let merge =
        merged_from.map(|old| format!("{old} was merged into {}; cite that.", entry.accession));
    let isoform =
        query.contains('-').then(|| "This is the canonical entry, not one isoform.".into());
    let warning = merge.into_iter().chain(isoform).collect::<Vec<String>>().join(" ");
    let record = entry.record(Detail::WithSequence).with("merged_from", merged_from);
    Ok(body.with("warning", warning).results([record]))
}

async fn find(call: &Call, query: &str) -> Result<(Reply, Vec<Entry>), ToolError> {
    let request = Request::to(&["uniprotkb", "search"])
        .query("query", query)
        .query("format", "json")
        .query("size", FETCHED)
        .query("fields", FIELDS);
    let reply = call.send(request).await?;
    let entries = reply.json::<Page>()?.results;
    Ok((reply, entries))
}

async fn fetch(call: &Call, accession: &str) -> Result<(Reply, Option<Entry>), ToolError> {
    // The redirect for a merged entry would lose the fields, and the path of a mirror.
    let request = Request::to(&["uniprotkb", &format!("{accession}.json")])
        .query("fields", FIELDS)
        .reading_see_other();
    let reply = call.send(request).await?;
    let entry = match reply.failure_text(StatusCode::NOT_FOUND, "/messages/0") {
        // That message does not tell a wrong address from an unknown entry, but a search does.
        Some(message) if message.contains("Resource not found") => {
            let (reply, entries) = find(call, &format!("accession:{accession}")).await?;
            return Ok((reply, entries.into_iter().next()));
        }
        _ => Some(reply.json()?),
    };
    Ok((reply, entry))
}

fn heading(query: &str, reply: &Reply) -> Record {
    Record::lookup(SERVICE.name, query).with("release", reply.header("x-uniprot-release"))
}
