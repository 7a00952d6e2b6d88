//! `reactome_lookup`: the pathways of a protein, the pathways that match words, or one pathway.

use std::{sync::Arc, time::Duration};

use fred_sdk::{ToolError, ToolResult};
use reqwest::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};
use tokio::{sync::Mutex, time::Instant};

use super::{Database, Service, Site, html::plain_text, invalid_argument, organism::Organism};
use crate::{
    Identifier, IdentifierKind, arguments,
    record::Record,
    upstream::{Call, Credentials, Reply, Request},
};

const SERVICE: Service = Service {
    name: "Reactome",
    setting: "endpoints.reactome",
    public_url: Some("https://reactome.org/ContentService"),
    interval: Duration::from_millis(200),
};
const PATHWAY_TYPES: [&str; 2] = ["Pathway", "TopLevelPathway"];
const MAX_HITS: usize = 10;
const MAX_PATHWAYS_OF_PROTEIN: usize = 100;
const MAX_STEPS: usize = 30;
const RELEASE_LIFETIME: Duration = Duration::from_secs(3600);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A UniProt accession (P04637) for all the pathways of that protein, a Reactome id
    /// (R-HSA-109581) to read one pathway, or a few words (mismatch repair) to search. For the
    /// pathways of a gene, get its accession from uniprot_lookup first.
    #[serde(deserialize_with = "arguments::one_subject")]
    query: String,
    /// A name (mouse, Danio rerio); human if omitted.
    #[serde(default, deserialize_with = "arguments::filter")]
    organism: Option<String>,
}

/// A pathway, or another object of the graph.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    st_id: String,
    display_name: String,
    schema_class: Option<String>,
    species_name: Option<String>,
    #[serde(default)]
    is_in_disease: bool,
    #[serde(default)]
    is_inferred: bool,
    #[serde(default)]
    summation: Vec<Nested<Summation>>,
    #[serde(default)]
    has_event: Vec<Nested<Event>>,
}

/// An object that a reply has already spelled out is repeated as a bare number.
#[derive(Deserialize)]
#[serde(untagged)]
enum Nested<T> {
    Whole(T),
    Reference(IgnoredAny),
}

#[derive(Deserialize)]
struct Summation {
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Search {
    results: Vec<Group>,
    number_of_matches: Option<usize>,
}

#[derive(Deserialize)]
struct Group {
    entries: Vec<Hit>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    /// Some of what a loosened search returns has none.
    #[serde(default)]
    st_id: String,
    name: String,
    exact_type: String,
    #[serde(default)]
    species: Vec<String>,
    #[serde(default)]
    summation: String,
    #[serde(default)]
    is_disease: bool,
}

#[derive(Default)]
struct Found {
    total: Option<usize>,
    pathways: Vec<Record>,
}

/// The release costs a request of its own, so it is remembered.
#[derive(Default)]
struct Release(Mutex<Option<(u32, Instant)>>);

pub(super) fn database(site: &Site) -> Database {
    let endpoint = site.settings.endpoints.reactome.as_ref();
    let release = Arc::new(Release::default());
    let tool = site.access(&SERVICE, endpoint, Credentials::default()).tool(
        "reactome_lookup",
        "Look up biological pathways in Reactome: those that a protein takes part in, those that \
         match some words, or the description and steps of one. Cite the Reactome id.",
        move |call, arguments| look_up(call, arguments, release.clone()),
    );
    Database { name: SERVICE.name, tool, known_query: "P04637" }
}

async fn look_up(
    call: Call,
    Arguments { query, organism }: Arguments,
    release: Arc<Release>,
) -> ToolResult {
    let organism = Organism::named_or_human(organism.as_deref());
    let (found, species, if_none) = match Identifier::parse(&query) {
        Some(Identifier { kind: IdentifierKind::Reactome, value }) => {
            (one_pathway(&call, &value).await?, None, "Reactome has no such id.")
        }
        Some(Identifier { kind: IdentifierKind::UniProt, value }) => (
            pathways_of(&call, &value, &organism).await?,
            Some(&organism.name),
            "Reactome lists no pathway of this organism for the accession. It says the same of an \
             accession that does not exist.",
        ),
        _ => (
            search(&call, &query, &organism).await?,
            Some(&organism.name),
            "No pathway of this organism matches the query.",
        ),
    };
    let body = Record::lookup(SERVICE.name, &query)
        .with("release", release.current(&call).await.map(|number| number.to_string()))
        .with("organism", species);
    let doubt =
        "Reactome covers few organisms, each by its exact scientific name. This may not be one.";
    Ok(match found.pathways.is_empty() {
        true => body
            .with("warning", (species.is_some() && !organism.is_known).then_some(doubt))
            .nothing(if_none),
        false => body.with("total", found.total).results(found.pathways),
    })
}

async fn one_pathway(call: &Call, id: &str) -> Result<Found, ToolError> {
    let reply = call.send(Request::to(&["data", "query", id])).await?;
    if says_nothing(&reply, "has not been found") {
        return Ok(Found::default());
    }
    let event: Event = reply.json()?;
    let summary: Vec<_> = Nested::whole(&event.summation).map(|it| plain_text(&it.text)).collect();
    let steps = Nested::whole(&event.has_event).take(MAX_STEPS).map(Event::record);
    let pathway = (event.record().with("organism", &event.species_name))
        .with_prose("summary", &summary.join(" "), 4000)
        .with("total_steps", Some(event.has_event.len()).filter(|steps| *steps > 0))
        .with_records("steps", steps);
    Ok(Found { total: None, pathways: vec![pathway] })
}

async fn pathways_of(
    call: &Call,
    accession: &str,
    organism: &Organism,
) -> Result<Found, ToolError> {
    let species = organism.taxon.map_or(organism.name.clone(), |taxon| taxon.to_string());
    let request = Request::to(&["data", "mapping", "UniProt", accession, "pathways"]);
    let reply = call.send(request.query("species", species)).await?;
    if says_nothing(&reply, "No pathways found for") {
        return Ok(Found::default());
    }
    let events: Vec<Event> = reply.json()?;
    if events.is_empty() {
        return Err(reply.wrong_shape("an empty list, where Reactome would answer 404"));
    }
    let pathways = events.iter().take(MAX_PATHWAYS_OF_PROTEIN).map(Event::record).collect();
    Ok(Found { total: Some(events.len()), pathways })
}

async fn search(call: &Call, words: &str, organism: &Organism) -> Result<Found, ToolError> {
    if !organism.is_known && organism.taxon.is_some() {
        return Err(invalid_argument("to search, give this organism's scientific name"));
    }
    let request = Request::to(&["search", "query"])
        .query("query", words)
        .query("species", &organism.name)
        .query("types", PATHWAY_TYPES[0])
        .query("types", PATHWAY_TYPES[1])
        .query("rows", MAX_HITS)
        .query("Start row", 0)
        .query("Force filters", true);
    let reply = call.send(request).await?;
    if says_nothing(&reply, "No entries found for query") {
        return Ok(Found::default());
    }
    let search: Search = reply.json()?;
    // Even with forced filters, Reactome may loosen a search that finds nothing.
    let is_wanted = |hit: &&Hit| {
        PATHWAY_TYPES.contains(&hit.exact_type.as_str())
            && hit.species.iter().any(|species| species.eq_ignore_ascii_case(&organism.name))
    };
    let hits = search.results.iter().flat_map(|group| &group.entries).filter(is_wanted);
    let pathways = hits.take(MAX_HITS).map(|hit| {
        pathway(&hit.st_id, &hit.name, hit.is_disease).with("summary", plain_text(&hit.summation))
    });
    Ok(Found { total: search.number_of_matches, pathways: pathways.collect() })
}

/// A wrong path gets a 404 in the same envelope, so only the message tells.
fn says_nothing(reply: &Reply, phrase: &str) -> bool {
    reply
        .failure_text(StatusCode::NOT_FOUND, "/messages/0")
        .is_some_and(|text| text.contains(phrase))
}

fn pathway(id: &str, name: &str, is_disease: bool) -> Record {
    Record::default()
        .with("id", id)
        .with("name", plain_text(name))
        .with("disease", is_disease.then_some(true))
        .with("url", format!("https://reactome.org/content/detail/{id}"))
}

impl Event {
    fn record(&self) -> Record {
        pathway(&self.st_id, &self.display_name, self.is_in_disease)
            .with("type", self.schema_class.as_ref().filter(|class| *class != "Pathway"))
            .with("inferred_from_another_organism", self.is_inferred.then_some(true))
    }
}

impl<T> Nested<T> {
    fn whole(items: &[Self]) -> impl Iterator<Item = &T> {
        items.iter().filter_map(|item| match item {
            Self::Whole(item) => Some(item),
            Self::Reference(_) => None,
        })
    }
}

impl Release {
    /// A lookup that worked is not failed for want of this.
    async fn current(&self, call: &Call) -> Option<u32> {
        if let Some((number, asked)) = *self.0.lock().await
            && asked.elapsed() < RELEASE_LIFETIME
        {
            return Some(number);
        }
        let request = Request::to(&["data", "database", "version"]).accept("text/plain, */*");
        let number = call.send(request.without_retries()).await.ok()?.json().ok()?;
        *self.0.lock().await = Some((number, Instant::now()));
        Some(number)
    }
}
