//! Invented records, in the shapes that the services use.

use serde_json::{Value, json};

use crate::server::{Answer, Asked};

pub const LOOKUPS: [&str; 6] = [
    "uniprot_lookup",
    "pubchem_lookup",
    "pubmed_search",
    "opentargets_lookup",
    "reactome_lookup",
    "web_search",
];

pub fn protein(accession: &str, gene: &str) -> Value {
    json!({
        "entryType": "UniProtKB reviewed (Swiss-Prot)",
        "primaryAccession": accession,
        "organism": {"scientificName": "Homo sapiens", "taxonId": 9606},
        "genes": [{"geneName": {"value": gene}}],
        "sequence": {"length": 4, "value": "MKWV"},
        "comments": [
            {"commentType": "FUNCTION", "texts": [{"value": "Binds widgets (PubMed:7000001)"}]},
            {"commentType": "DISEASE", "disease": {"diseaseId": "Widget deficiency"}},
        ],
    })
}

pub fn hits(pmids: &[&str]) -> Value {
    json!({"esearchresult": {"count": pmids.len().to_string(), "idlist": pmids}})
}

pub fn paper(pmid: &str, in_article: &str, in_citation: &str) -> String {
    format!(
        "<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>On <i>widgets</i>\
         </ArticleTitle>{in_article}</Article>{in_citation}</MedlineCitation><PubmedData><ReferenceList>\
         <Reference><ArticleIdList><ArticleId IdType=\"doi\">10.1/cited</ArticleId></ArticleIdList>\
         </Reference></ReferenceList></PubmedData></PubmedArticle>"
    )
}

pub fn papers(records: &str) -> Answer {
    let doctype =
        r#"<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "http://127.0.0.1:9/pubmed.dtd">"#;
    Answer::xml(format!("{doctype}<PubmedArticleSet>{records}</PubmedArticleSet>"))
}

pub fn pathway_hit(id: &str, kind: &str, species: &str) -> Value {
    let name = r#"<span class="highlighting" >Widget</span> assembly"#;
    json!({"stId": id, "name": name, "exactType": kind, "species": [species], "summation": "A.<br>B &amp; C."})
}

/// What each service says when it knows the answer.
pub fn found(asked: &Asked) -> Answer {
    let meta = json!({"dataVersion": {"year": "31", "month": "02"}});
    let body = match asked.path.as_str() {
        "/uniprot/uniprotkb/search" => {
            let page = json!({"results": [protein("Q00001", "WDG1")]});
            return Answer::json(200, page).header("x-uniprot-release", "2031_01");
        }
        "/pubmed/esearch.fcgi" => hits(&["7000002"]),
        "/pubmed/efetch.fcgi" => return papers(&paper("7000002", "", "")),
        "/opentargets" if asked.body.contains("search(") => {
            json!({"data": {"search": {"hits": [{"id": "ENSG00000000001", "entity": "target", "name": "WDG1"}]}}})
        }
        "/opentargets" => json!({"data": {"meta": meta, "target": {"id": "ENSG00000000001"}}}),
        "/reactome/search/query" => {
            json!({"results": [{"entries": [pathway_hit("R-HSA-1", "Pathway", "Homo sapiens")]}]})
        }
        "/reactome/data/database/version" => return Answer::new(200, "text/plain", "120"),
        "/web/search" => {
            json!({"results": [{"url": "https://example.org/widgets", "title": "Widgets"}]})
        }
        path if path.starts_with("/reactome/data/mapping/") => {
            json!([{"stId": "R-HSA-2", "displayName": "Repair"}])
        }
        path if path.starts_with("/pubchem/") => {
            json!({"PropertyTable": {"Properties": [{"CID": 31, "MolecularWeight": "12.10"}]}})
        }
        _ => return Answer::new(404, "text/plain", "no such path"),
    };
    Answer::json(200, body)
}

/// What each service says when it knows that there is none.
pub fn nothing(asked: &Asked) -> Answer {
    match asked.path.split('/').nth(1) {
        Some("pubchem") => Answer::json(404, json!({"Fault": {"Code": "PUGREST.NotFound"}})),
        Some("pubmed") => Answer::json(200, hits(&[])),
        Some("opentargets") => {
            Answer::json(200, json!({"data": {"search": {"total": 0, "hits": []}}}))
        }
        Some("reactome") => {
            Answer::json(404, json!({"messages": ["No entries found for query: WDG1"]}))
        }
        _ => Answer::json(200, json!({"results": []})),
    }
}
