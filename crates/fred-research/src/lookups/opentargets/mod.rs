//! `opentargets_lookup`: a target, a disease or a drug, with its links to the other two.

mod entity;
mod kind;

use std::time::Duration;

use fred_sdk::{ToolError, ToolResult};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use self::{entity::Entity, kind::Kind};
use super::{Database, Service, Site, invalid_argument};
use crate::{
    arguments,
    record::Record,
    upstream::{Call, Credentials, Reply, Request},
};

const SERVICE: Service = Service {
    name: "Open Targets",
    setting: "endpoints.opentargets",
    public_url: Some("https://api.platform.opentargets.org/api/v4/graphql"),
    interval: Duration::from_millis(350),
};
const DEFAULT_ROWS: usize = 10;
const MAX_ROWS: usize = 30;
const OTHER_MATCHES: usize = 5;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// One gene symbol (EGFR), disease (asthma) or drug (imatinib), or its Ensembl, MONDO or ChEMBL
    /// id. Prefer a name to an id that you remember, as ids change.
    #[serde(deserialize_with = "arguments::one_subject")]
    query: String,
    /// What the name is: target, disease or drug. If omitted, the best match of any kind is taken.
    #[serde(default, deserialize_with = "arguments::filter")]
    kind: Option<String>,
    /// Rows in each list, from 1 to 30; 10 if omitted.
    #[serde(default, deserialize_with = "arguments::count")]
    max_results: Option<usize>,
}

#[derive(Deserialize)]
struct Envelope {
    data: Map<String, Value>,
}

struct Answer<T> {
    reply: Reply,
    release: Option<String>,
    value: T,
}

#[derive(Deserialize)]
struct Search {
    hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    id: String,
    entity: String,
    name: Option<String>,
}

pub(super) fn database(site: &Site) -> Database {
    let endpoint = site.settings.endpoints.opentargets.as_ref();
    let tool = site.access(&SERVICE, endpoint, Credentials::default()).tool(
        "opentargets_lookup",
        "Look up a human gene, a disease or a drug in Open Targets. A gene gives its associated \
         diseases and its drugs; a disease, its associated genes and its drugs; a drug, its \
         mechanisms and indications. Scores run from 0 to 1, and a drug's stage is the highest that \
         it reached. Cite the Ensembl, disease or ChEMBL id.",
        look_up,
    );
    Database { name: SERVICE.name, tool, known_query: "EGFR" }
}

async fn look_up(call: Call, Arguments { query, kind, max_results }: Arguments) -> ToolResult {
    let rows = max_results.unwrap_or(DEFAULT_ROWS).clamp(1, MAX_ROWS);
    let Some((kind, id)) = Kind::of_id(&query) else {
        return by_name(&call, &query, &kinds_meant_by(kind.as_deref())?, rows).await;
    };
    let answer = describe(&call, kind, &id, rows).await?;
    let body = answer.heading(&query);
    Ok(match answer.value {
        Some(record) => body.results([record]),
        None => body.nothing(
            "Nothing has this id in the current release. Ids are retired (most EFO ids became MONDO \
             ids), so this does not show that there is no data: look it up by name.",
        ),
    })
}

async fn by_name(call: &Call, name: &str, kinds: &[Kind], rows: usize) -> ToolResult {
    // Without kinds, studies crowd out everything else.
    let variables =
        json!({"text": name, "kinds": kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>()});
    let search: Answer<Search> =
        ask(call, include_str!("search.graphql"), variables, "search").await?;
    let kind_of = |hit: &Hit| Kind::named(&hit.entity).filter(|kind| kinds.contains(kind));
    let is_exact = |hit: &Hit| hit.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let mut hits: Vec<_> =
        search.value.hits.iter().filter_map(|hit| Some((kind_of(hit)?, hit))).collect();
    hits.sort_by_key(|(_, hit)| !is_exact(hit));
    let Some(((kind, best), others)) = hits.split_first() else {
        return Ok(search.heading(name).nothing("Nothing has this name."));
    };

    let answer = describe(call, *kind, &best.id, rows).await?;
    let warning = "Nothing has exactly this name. Check that the closest match is what you meant.";
    let body = answer.heading(name).with("warning", (!is_exact(best)).then_some(warning));
    let record =
        answer.value.ok_or_else(|| answer.reply.wrong_shape("its own search hit is unknown"))?;
    let others = others.iter().take(OTHER_MATCHES).map(|(kind, hit)| {
        Record::default().with("kind", kind.name()).with("id", &hit.id).with("name", &hit.name)
    });
    Ok(body.results([record.with_records("other_matches", others)]))
}

async fn describe(
    call: &Call,
    kind: Kind,
    id: &str,
    rows: usize,
) -> Result<Answer<Option<Record>>, ToolError> {
    let (query, variables) = match kind {
        Kind::Target => (include_str!("target.graphql"), json!({"id": id, "size": rows})),
        Kind::Disease => (include_str!("disease.graphql"), json!({"id": id, "size": rows})),
        Kind::Drug => (include_str!("drug.graphql"), json!({"id": id})),
    };
    let Answer { reply, release, value } =
        ask::<Option<Entity>>(call, query, variables, kind.name()).await?;
    if value.as_ref().is_some_and(Entity::is_blank) {
        return Err(reply.wrong_shape("a record with none of the fields that were asked for"));
    }
    Ok(Answer { reply, release, value: value.map(|entity| entity.record(kind, id, rows)) })
}

/// A reply with `errors` fails here, before a null beside them can be read as "nothing".
async fn ask<T: DeserializeOwned>(
    call: &Call,
    query: &str,
    variables: Value,
    field: &str,
) -> Result<Answer<T>, ToolError> {
    let reply = call
        .send(Request::to(&[]).post_json(&json!({"query": query, "variables": variables})))
        .await?;
    let mut data = reply.json::<Envelope>()?.data;
    let value = data.remove(field).ok_or_else(|| reply.wrong_shape(format!("no `{field}`")))?;
    let version = |part| data.get("meta")?["dataVersion"][part].as_str();
    let release =
        version("year").zip(version("month")).map(|(year, month)| format!("{year}.{month}"));
    Ok(Answer { value: reply.shaped(value)?, release, reply })
}

impl<T> Answer<T> {
    fn heading(&self, query: &str) -> Record {
        Record::lookup(SERVICE.name, query).with("release", &self.release)
    }
}

fn kinds_meant_by(word: Option<&str>) -> Result<Vec<Kind>, ToolError> {
    let Some(word) = word else { return Ok(Kind::ALL.into()) };
    let kind = Kind::named(word)
        .ok_or_else(|| invalid_argument("kind must be target, disease or drug"))?;
    Ok(vec![kind])
}
