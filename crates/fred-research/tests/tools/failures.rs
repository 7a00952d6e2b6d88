//! Every lookup, against every way in which a service can answer or fail.

use futures_util::future::join_all;
use serde_json::json;

use crate::{
    fixtures::{LOOKUPS, found, nothing},
    server::{Answer, Asked, Called, Server, assert_holds, call, lookups},
};

async fn each_lookup(ending: &str, script: fn(&Asked, usize) -> Answer) -> Vec<Called> {
    let ask = async |tool| {
        let server = Server::start(script).await;
        let called = server.ask(tool, "WDG1").await;
        assert_eq!(called.ending(), ending, "{tool}: {}", called.text);
        let noted = called.requests.iter().map(|request| request.body.clone().unwrap_or_default());
        let (mut noted, mut sent) = (
            Vec::from_iter(noted),
            Vec::from_iter(server.asked().into_iter().map(|asked| asked.body)),
        );
        noted.sort();
        sent.sort();
        assert_eq!(noted, sent, "{tool} must note every request");
        called
    };
    join_all(LOOKUPS.map(ask)).await
}

fn statuses(called: &Called) -> Vec<Option<u16>> {
    called.requests.iter().map(|request| request.status).collect()
}

#[tokio::test]
async fn found_gives_identifier_link_and_release() {
    let expected = [
        (
            json!("2031_01"),
            json!({"accession": "Q00001", "reviewed": true, "organism": "Homo sapiens"}),
        ),
        (json!(null), json!({"cid": 31, "molecular_weight": "12.10"})),
        (json!(null), json!({"pmid": "7000002", "title": "On widgets", "doi": null})),
        (json!("31.02"), json!({"id": "ENSG00000000001", "kind": "target"})),
        (json!("120"), json!({"id": "R-HSA-1", "name": "Widget assembly", "summary": "A. B & C."})),
        (json!(null), json!({"title": "Widgets"})),
    ];
    for (called, (release, record)) in
        each_lookup("OK", |asked, _| found(asked)).await.iter().zip(expected)
    {
        assert_holds(
            &called.body,
            json!({"query": "WDG1", "release": release, "results": [record]}),
        );
        assert!(called.first()["url"].as_str().unwrap().starts_with("https://"));
    }
}

#[tokio::test]
async fn nothing_is_empty() {
    each_lookup("EMPTY", |asked, _| nothing(asked)).await;
}

#[tokio::test]
async fn a_429_and_a_503_are_retried() {
    let script = |asked: &Asked, before| match before {
        0 => Answer::json(429, "{}").header("retry-after", "0"),
        1 => Answer::new(503, "text/html", "busy").header("retry-after", "0"),
        _ => found(asked),
    };
    for called in each_lookup("OK", script).await {
        assert_eq!(statuses(&called)[..3], [Some(429), Some(503), Some(200)]);
    }
}

#[tokio::test]
async fn a_lasting_500_is_tried_three_times() {
    for called in each_lookup("UPSTREAM_STATUS", |_, _| Answer::json(500, "{}")).await {
        assert_eq!(statuses(&called), [Some(500); 3]);
    }
}

#[tokio::test]
async fn a_long_retry_after_is_not_waited_for() {
    for pause in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let server = Server::always(Answer::json(429, "{}").header("retry-after", pause)).await;
        let called = server.ask("pubchem_lookup", "water").await;
        assert_eq!((called.ending(), called.requests.len()), ("UPSTREAM_STATUS", 1));
    }
}

#[tokio::test]
async fn silence_times_out() {
    let server = Server::always(Answer::silence()).await;
    let mut settings = server.settings();
    settings["request_timeout_ms"] = json!(50);
    let tools = lookups(settings).tools();
    for called in
        join_all(LOOKUPS.map(|tool| call(&tools, None, tool, json!({"query": "WDG1"})))).await
    {
        assert_eq!((called.ending(), statuses(&called)), ("NO_RESPONSE", vec![None]));
    }
}

#[tokio::test]
async fn a_dropped_connection_is_retried() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let tools = lookups(json!({"endpoints": {"pubmed": url}})).tools();
    let called = call(&tools, None, "pubmed_search", json!({"query": "widgets"})).await;
    assert_eq!((called.ending(), statuses(&called)), ("NO_RESPONSE", vec![None; 3]));
}

#[tokio::test]
async fn html_is_an_error() {
    each_lookup("UNEXPECTED_CONTENT_TYPE", |_, _| {
        Answer::new(200, "text/html", "<html>Sign in</html>")
    })
    .await;
}

#[tokio::test]
async fn cut_json_is_an_error() {
    each_lookup("UNPARSEABLE_BODY", |_, _| Answer::json(200, r#"{"results":[{"#)).await;
}

#[tokio::test]
async fn a_wrong_shape_is_an_error() {
    each_lookup("UNEXPECTED_SHAPE", |_, _| Answer::json(200, "{}")).await;
    each_lookup("UNEXPECTED_SHAPE", |_, _| Answer::json(200, "[]")).await;
    each_lookup("UNEXPECTED_SHAPE", |_, _| {
        let hollow = json!({"results": [{}], "PropertyTable": {"Properties": []}, "esearchresult": {}, "data": {}});
        Answer::json(200, hollow)
    })
    .await;
}

#[tokio::test]
async fn a_404_that_is_not_the_services_own_is_an_error() {
    each_lookup("UPSTREAM_STATUS", |_, _| Answer::new(404, "text/html", "<h1>Not Found</h1>"))
        .await;

    let server =
        Server::always(Answer::json(404, json!({"code": 404, "messages": ["No route"]}))).await;
    for (tool, query) in [
        ("uniprot_lookup", "Q00001"),
        ("reactome_lookup", "Q00001"),
        ("reactome_lookup", "R-HSA-1"),
    ] {
        assert_eq!(server.ask(tool, query).await.ending(), "UPSTREAM_STATUS", "{tool} {query}");
    }
}

#[tokio::test]
async fn an_error_inside_a_200_is_an_error() {
    let cases = [
        ("pubmed_search", "()x", json!({"esearchresult": {"ERROR": "Search Backend failed"}})),
        (
            "opentargets_lookup",
            "MONDO_1",
            json!({"data": {"disease": null}, "errors": [{"message": "down"}]}),
        ),
        (
            "web_search",
            "widgets",
            json!({"results": [], "unresponsive_engines": [["wiki", "timeout"]]}),
        ),
    ];
    for (tool, query, body) in cases {
        let server = Server::always(Answer::json(200, body)).await;
        assert_eq!(server.ask(tool, query).await.ending(), "UPSTREAM_REPORTED_ERROR", "{tool}");
    }
}

#[tokio::test]
async fn a_refusal_does_not_repeat_a_gateways_token() {
    let refusal = Answer::json(401, json!({"error": "gateway-token expired 1 day ago"}));
    let server = Server::always(refusal).await;
    let endpoint = format!("{}?v=1&token=gateway-token", server.url);
    let tools = lookups(json!({"endpoints": {"pubchem": endpoint}})).tools();
    let called = call(&tools, None, "pubchem_lookup", json!({"query": "water"})).await;
    assert!(called.text.contains(": [key] expired 1 day ago"), "{}", called.text);
}

#[tokio::test]
async fn an_oversized_reply_is_refused() {
    let server = Server::always(Answer::json(200, " ".repeat(17 << 20))).await;
    let called = server.ask("uniprot_lookup", "WDG1").await;
    assert_holds(
        &called.body,
        json!({"error_class": "UNPARSEABLE_BODY", "message": "UniProt sent more than 16 MiB"}),
    );
}

#[tokio::test]
async fn deeply_nested_xml_does_not_exhaust_the_stack() {
    let nested = format!("{}{}", "<a>".repeat(50_000), "</a>".repeat(50_000));
    let server = Server::always(Answer::xml(nested)).await;
    assert_eq!(server.ask("pubmed_search", "widgets").await.ending(), "UNEXPECTED_SHAPE");
}
