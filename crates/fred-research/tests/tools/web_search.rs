//! The three search providers.

use fred_research::{ApiKeys, Lookups};
use serde_json::json;

use crate::server::{Answer, Asked, Called, KEY, Server, assert_holds, call, lookups};

async fn search(provider: &str, query: &str, answer: Answer) -> (Called, Option<Asked>) {
    let server = Server::always(answer).await;
    let tools = lookups(json!({"web_search": {"provider": provider, "url": server.url}})).tools();
    (call(&tools, None, "web_search", json!({"query": query})).await, server.asked().pop())
}

#[tokio::test]
async fn brave_is_read() {
    let page = json!({"url": "https://example.org", "title": "A &amp; B", "description": "<strong>x</strong>"});
    let (called, asked) =
        search("brave", "x", Answer::json(200, json!({"web": {"results": [page]}}))).await;
    assert_holds(called.first(), json!({"title": "A & B", "snippet": "x"}));
    assert_eq!(asked.unwrap().headers["x-subscription-token"], KEY);
}

#[tokio::test]
async fn ollama_is_read() {
    let page = json!({"url": "https://example.org", "title": "A", "content": "long ".repeat(1000)});
    let (called, asked) =
        search("ollama", "x", Answer::json(200, json!({"results": [page]}))).await;
    assert!(called.first()["snippet"].as_str().unwrap().chars().count() <= 1001);
    assert_eq!(asked.unwrap().headers["authorization"], format!("Bearer {KEY}"));
}

#[tokio::test]
async fn each_refusal_has_its_class() {
    let cases = [
        ("searxng", 403, json!({}), "NOT_CONFIGURED"),
        ("brave", 422, json!({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}), "NOT_CONFIGURED"),
        ("brave", 422, json!({"error": {"code": "VALIDATION"}}), "UPSTREAM_STATUS"),
        ("brave", 200, json!({"type": "search"}), "EMPTY"),
        ("brave", 200, json!({}), "UNEXPECTED_SHAPE"),
        ("ollama", 401, json!({"error": "unauthorized"}), "NOT_CONFIGURED"),
        ("ollama", 200, json!({"results": []}), "EMPTY"),
    ];
    for (provider, status, body, ending) in cases {
        assert_eq!(
            search(provider, "x", Answer::json(status, &body)).await.0.ending(),
            ending,
            "{provider} {body}"
        );
    }
}

#[tokio::test]
async fn queries_are_kept_to_what_a_provider_takes_as_text() {
    let (called, asked) = search("brave", &"word ".repeat(51), Answer::json(200, "{}")).await;
    assert!(called.ending() == "INVALID_ARGUMENT" && asked.is_none());
    let (_, asked) = search("searxng", "!!g widgets", Answer::json(200, "{}")).await;
    assert_eq!(asked.unwrap().parameter("q").unwrap(), "g widgets");
}

#[tokio::test]
async fn an_incomplete_setup_is_not_configured() {
    let server = Server::always(Answer::json(200, "{}")).await;
    for web_search in [
        json!(null),
        json!({"provider": "searxng"}),
        json!({"provider": "brave", "url": server.url}),
    ] {
        let settings = serde_json::from_value(json!({"web_search": web_search})).unwrap();
        let tools = Lookups::new(&settings, &ApiKeys::default(), true).tools();
        assert_eq!(
            call(&tools, None, "web_search", json!({"query": "x"})).await.ending(),
            "NOT_CONFIGURED"
        );
    }
}
