//! What leaves Fred: where to, how fast, and what the record says of it.

use std::time::{Duration, Instant};

use fred_research::ResearchSettings;
use fred_sdk::ErrorClass;
use futures_util::future::join_all;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    fixtures::{LOOKUPS, found, hits, nothing},
    server::{Answer, KEY, Server, call, lookups},
};

#[tokio::test]
async fn text_stays_text() {
    let text = "a/b#c+d&db=x ../é";
    let server = Server::start(|asked, _| nothing(asked)).await;
    for (tool, name) in [
        ("pubchem_lookup", "name"),
        ("pubmed_search", "term"),
        ("reactome_lookup", "query"),
        ("web_search", "q"),
    ] {
        let before = server.asked().len();
        server.ask(tool, text).await;
        assert_eq!(server.asked()[before].parameter(name).unwrap(), text, "{tool}");
    }

    server.ask("opentargets_lookup", r#"x") { meta }"#).await;
    let sent: serde_json::Value =
        serde_json::from_str(&server.asked().pop().unwrap().body).unwrap();
    assert_eq!(
        sent["variables"],
        json!({"text": r#"x") { meta }"#, "kinds": ["target", "disease", "drug"]})
    );
}

#[tokio::test]
async fn a_name_cannot_change_a_uniprot_query() {
    let server = Server::start(|asked, _| found(asked)).await;
    server.call("uniprot_lookup", json!({"query": r#"x") OR (gene:*\"#, "organism": "OR"})).await;
    assert_eq!(
        server.asked()[0].parameter("query").unwrap(),
        r#"(protein_name:"x ) OR (gene") AND (organism_name:"OR") AND (reviewed:true)"#
    );
}

#[tokio::test]
async fn bad_arguments_send_nothing() {
    let server = Server::start(|asked, _| found(asked)).await;
    for tool in LOOKUPS {
        for arguments in [
            json!({}),
            json!({"query": " *"}),
            json!({"query": ["a"]}),
            json!({"query": "a".repeat(1001)}),
        ] {
            assert_eq!(server.call(tool, arguments).await.ending(), "INVALID_ARGUMENT", "{tool}");
        }
    }
    assert!(server.asked().is_empty());
}

#[test]
fn a_model_is_asked_for_one_string() {
    for tool in lookups(json!({})).tools() {
        let schema = &tool.spec().parameters;
        assert_eq!(
            (&schema["required"], &schema["properties"]["query"]["type"]),
            (&json!(["query"]), &json!("string"))
        );
        assert!(!tool.has_effects());
    }
}

#[tokio::test]
async fn secrets_are_sent_but_not_recorded() {
    let refusal = json!({"error": format!("bad key {KEY}"), "api-key": "203.0.113.9"}).to_string();
    let server = Server::always(Answer::json(400, &refusal)).await;
    let endpoint = server.url.replace("//", "//me:hidden@") + "/pubmed?gateway=hidden";
    let settings =
        json!({"endpoints": {"pubmed": endpoint}, "contact_email": "hidden@example.org"});
    let called =
        call(&lookups(settings).tools(), None, "pubmed_search", json!({"query": "x"})).await;

    let asked = &server.asked()[0];
    let sent = ["api_key", "gateway", "email", "tool"].map(|name| asked.parameter(name).unwrap());
    assert_eq!(sent, [KEY, "hidden", "hidden@example.org", "fred"]);
    assert!(asked.headers.contains_key("authorization"));
    assert_eq!(called.body["message"], "PubMed answered HTTP 400 Bad Request: bad key [key]");
    let noted = &called.requests[0];
    assert!(!noted.url.contains("hidden"), "{}", noted.url);
    assert_eq!(noted.response_bytes, Some(refusal.len()));
    assert_eq!(
        noted.response_sha256,
        Some(base16ct::lower::encode_string(&Sha256::digest(refusal)))
    );
}

#[tokio::test]
async fn redirects_stay_within_the_origin() {
    let redirect = |to: &str| Answer::json(302, "").header("location", to);
    let moved = Server::start(move |asked, before| match before {
        0 => redirect(&format!("/moved?{}", asked.query)),
        _ => Answer::json(200, hits(&[])),
    })
    .await;
    assert_eq!(moved.ask("pubmed_search", "x").await.ending(), "EMPTY");
    assert_eq!(moved.asked()[1].query.matches(KEY).count(), 1);

    let elsewhere = Server::start(|asked, _| found(asked)).await;
    let leaving = Server::always(redirect(&elsewhere.url)).await;
    assert_eq!(leaving.ask("pubmed_search", "x").await.ending(), "UPSTREAM_STATUS");
    assert!(elsewhere.asked().is_empty());

    let looping = Server::always(redirect("/again")).await;
    let called = looping.ask("pubmed_search", "x").await;
    assert_eq!((called.ending(), called.requests.len()), ("UPSTREAM_STATUS", 4));
}

#[tokio::test]
async fn sessions_share_a_rate_limit() {
    let server = Server::start(|asked, _| found(asked)).await;
    let lookups = lookups(server.settings());
    let started = Instant::now();
    let ask = async |session| {
        call(&lookups.clone().tools(), Some(session), "pubchem_lookup", json!({"query": "x"})).await
    };
    join_all(["a", "b", "c", "d"].map(ask)).await;
    assert!(server.asked()[3].at - started >= Duration::from_millis(600));
}

#[tokio::test]
async fn a_pause_that_the_service_asks_for_is_kept() {
    let load = "Request Count status: Yellow (60%), Service status: Green (1%)";
    let keeps = async |status, name, value: &'static str| {
        let server = Server::start(move |asked, before| match before {
            0 => Answer::json(status, "{}").header(name, value),
            _ => found(asked),
        })
        .await;
        let tools = lookups(server.settings()).tools();
        for _ in 0..2 {
            call(&tools, None, "pubchem_lookup", json!({"query": "x"})).await;
        }
        assert!(server.asked()[1].at - server.asked()[0].at >= Duration::from_secs(1), "{name}");
    };
    tokio::join!(keeps(429, "retry-after", "1"), keeps(200, "x-throttling-control", load));
}

#[tokio::test]
async fn offline_only_a_set_endpoint_is_asked() {
    let tools = lookups(json!({"web_search": {"provider": "brave"}})).tools();
    for tool in LOOKUPS {
        let called = call(&tools, None, tool, json!({"query": "x"})).await;
        assert_eq!((called.ending(), called.requests.len()), ("NOT_CONFIGURED", 0), "{tool}");
    }
}

#[test]
fn mistaken_settings_are_named() {
    let cases = [
        (json!({"endpoints": {"uniprott": "http://127.0.0.1"}}), "uniprott"),
        (json!({"endpoints": {"uniprot": "localhost:80"}}), "http://"),
        (json!({"web_search": {"provider": "brave", "api_key": "x"}}), "api_key"),
    ];
    for (settings, expected) in cases {
        let error = serde_json::from_value::<ResearchSettings>(settings).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[tokio::test]
async fn the_probe_reports_each_database() {
    let server = Server::start(|asked, _| match asked.path.split('/').nth(1) {
        Some("pubchem") => nothing(asked),
        Some("pubmed") => Answer::new(200, "text/html", "<html></html>"),
        _ => found(asked),
    })
    .await;
    let probes = lookups(server.settings()).probe().await;
    let results: Vec<_> = probes
        .into_iter()
        .map(|it| (it.database, it.result.map_err(|error| error.class)))
        .collect();
    assert_eq!(
        results,
        [
            ("UniProt", Ok(Some("2031_01".into()))),
            ("PubChem", Err(ErrorClass::TargetNotFound)),
            ("PubMed", Err(ErrorClass::UnexpectedContentType)),
            ("Open Targets", Ok(Some("31.02".into()))),
            ("Reactome", Ok(Some("120".into()))),
        ]
    );
}
