//! A server with a scripted model, whose science databases are stand-ins on loopback.

use std::{
    future::pending,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{MockModel, Scripted, Server, Site, eventually};

pub struct Bench {
    pub site: Site,
    pub server: Server,
    pub model: MockModel,
    pub databases: Databases,
}

/// They know HSD17B8, aspirin and KRAS, whatever is asked. A query with `STALL` gets no reply, one
/// with `REFUSE` a 403, and one with `NOTHING` no record.
pub struct Databases {
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Bench {
    pub async fn start() -> Self {
        Self::with(Site::without_embedder().await, json!({})).await
    }

    /// `research` is that section of the configuration, less the endpoints.
    pub async fn with(site: Site, research: Value) -> Self {
        let (model, databases) = (MockModel::start().await, Databases::start().await);
        let site = databases.serving(site, research).with_model(&model.url);
        Self { server: site.serve().await, site, model, databases }
    }

    /// Runs `script` to its end, and returns the status record.
    pub async fn run(&self, script: impl IntoIterator<Item = Scripted>) -> Value {
        self.model.queue(script);
        self.server.run(json!({})).await
    }
}

impl Databases {
    pub async fn start() -> Self {
        let asked = Arc::default();
        let url = super::serve(Router::new().fallback(answer).with_state(Arc::clone(&asked))).await;
        Self { url, asked }
    }

    pub fn serving(&self, site: Site, mut research: Value) -> Site {
        for name in ["uniprot", "pubchem", "pubmed", "opentargets", "reactome"] {
            research["endpoints"][name] = format!("{}/{name}", self.url).into();
        }
        site.write("fred.yaml", json!({ "research": research }).to_string());
        site.with("FRED_CONFIG", "fred.yaml")
    }

    /// The address and body of each request.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }

    pub async fn stalled(&self) {
        let stalls = |request: &String| request.contains("STALL");
        eventually("a lookup stalls", async || self.asked().iter().any(stalls).then_some(())).await
    }
}

async fn answer(State(asked): State<Arc<Mutex<Vec<String>>>>, uri: Uri, body: String) -> Response {
    let request = format!("{uri} {body}");
    asked.lock().unwrap().push(request.clone());
    let drug =
        |id, name| json!({ "maxClinicalStage": "APPROVAL", "drug": { "id": id, "name": name } });
    let reply = match uri.path() {
        _ if request.contains("STALL") => pending().await,
        _ if request.contains("REFUSE") => return StatusCode::FORBIDDEN.into_response(),
        _ if request.contains("NOTHING") => json!({ "results": [] }),
        "/uniprot/uniprotkb/search" => json!({ "results": [{
            "entryType": "UniProtKB reviewed (Swiss-Prot)",
            "primaryAccession": "Q92506", "uniProtkbId": "DHB8_HUMAN", "sequence": { "length": 261 },
            "comments": [{ "commentType": "FUNCTION", "texts": [{ "value": "Made up. ".repeat(80) }] }],
        }] }),
        "/pubmed/esearch.fcgi" => json!({ "esearchresult": { "count": "1", "idlist": ["7"] } }),
        "/pubmed/efetch.fcgi" => {
            let paper = "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>\
                <ArticleTitle>Made up</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>";
            return ([(header::CONTENT_TYPE, "text/xml")], paper).into_response();
        }
        "/opentargets" if body.contains("search(") => json!({ "data": { "search": {
            "hits": [{ "id": "ENSG00000133703", "entity": "target", "name": "KRAS" }],
        } } }),
        "/opentargets" => json!({ "data": {
            "meta": { "dataVersion": { "year": "31", "month": "02" } },
            "target": { "id": "ENSG00000133703", "drugAndClinicalCandidates": {
                "count": 2, "rows": [drug("CHEMBL1", "SOTORASIB"), drug("CHEMBL2", "ADAGRASIB")],
            } },
        } }),
        "/reactome/data/database/version" => return "120".into_response(),
        path if path.starts_with("/reactome/") => {
            json!([{ "stId": "R-HSA-2", "displayName": "Made up" }])
        }
        path if path.starts_with("/pubchem/") => json!({ "PropertyTable": { "Properties": [
            { "CID": 2244, "MolecularFormula": "C9H8O4", "MolecularWeight": "180.16" },
        ] } }),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    Json(reply).into_response()
}

impl Scripted {
    pub fn says(text: &str) -> Self {
        Self::Deltas(vec![json!({ "content": text })])
    }

    /// One reply, with a call for each pair of a tool's name and its arguments.
    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let deltas = calls.into_iter().enumerate().map(|(index, (name, arguments))| {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            json!({ "tool_calls": [{ "index": index, "id": index.to_string(), "function": function }] })
        });
        Self::Deltas(deltas.collect())
    }

    pub fn looks_up(tool: &str, query: &str) -> Self {
        Self::calls([(tool, json!({ "query": query }))])
    }

    pub fn writes(path: &str, content: &str) -> Self {
        Self::calls([("write_file", json!({ "path": path, "content": content }))])
    }
}

impl Server {
    /// Posts a valid request, with `fields` in place of its own.
    pub async fn post_run(&self, mut fields: Value) -> (u16, Value) {
        for (key, value) in [("wire_version", "1.2"), ("prompt", "What is known?")] {
            fields.as_object_mut().unwrap().entry(key).or_insert(value.into());
        }
        self.post("/v1/runs", fields).await
    }

    /// Returns the run's path.
    pub async fn start_run(&self, fields: Value) -> String {
        let (status, run) = self.post_run(fields).await;
        assert_eq!(status, 202, "{run}");
        format!("/v1/runs/{}", run["run_id"].as_str().unwrap())
    }

    pub async fn end_of(&self, run: &str) -> Value {
        let ended = async || Some(self.get(run).await).filter(|run| run["state"] != "running");
        eventually("the run ends", ended).await
    }

    pub async fn run(&self, fields: Value) -> Value {
        self.end_of(&self.start_run(fields).await).await
    }

    /// The status and the body.
    pub async fn text(&self, path: &str) -> (u16, String) {
        let response = self.request(reqwest::Method::GET, path).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }
}
