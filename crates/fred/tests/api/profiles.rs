//! Model profiles: choosing one, falling back, reasoning, and those that an admin saves.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{ASSISTANT, MockModel, Scripted, Server, Site, each, kinds};

async fn ask(server: &Server, context: Value) -> Vec<Value> {
    server.events(json!({ "agent_id": ASSISTANT, "input": "hi", "runtime_context": context })).await
}

async fn configured(file: String) -> (Site, Server) {
    let site = Site::without_embedder()
        .await
        .with("FRED_CONFIG", "fred.yaml")
        .with("FRED_MODEL_API_KEY_SPARE_1", "sk-spare");
    site.write("fred.yaml", file);
    let server = site.serve().await;
    (site, server)
}

#[tokio::test]
async fn an_outage_is_retried_and_then_the_fallback_answers_and_says_so() {
    let (main, spare) = (MockModel::start().await, MockModel::start().await);
    let (_site, server) = configured(format!(
        "model: {{url: '{}', name: main, fallback: spare-1}}\nmodel_profiles:\n  spare-1: {{url: '{}', name: spare}}",
        main.url, spare.url
    ))
    .await;
    let model_of = |events: Vec<Value>| events.last().unwrap()["model_name"].clone();

    main.queue([Scripted::Fails(429, "busy")]);
    assert_eq!(model_of(ask(&server, json!({})).await), "main");
    main.queue([Scripted::Fails(400, "no")]);
    assert_eq!(
        (kinds(&ask(&server, json!({})).await), spare.requests().len()),
        (vec!["execution_error"], 0)
    );

    main.queue([503; 3].map(|status| Scripted::Fails(status, "down")));
    let events = ask(&server, json!({})).await;
    assert!(
        events[0]["detail"].as_str().unwrap().starts_with("spare answers in place of main"),
        "{events:?}"
    );
    assert_eq!(model_of(events), "spare");
    assert_eq!((main.last_key(), spare.last_key()), (None, Some("Bearer sk-spare".into())));
    assert_eq!(model_of(ask(&server, json!({ "chat_profile_id": "spare-1" })).await), "spare");

    let change = json!({ "settings": { "url": spare.url, "name": "other" }, "is_default": true });
    for id in ["spare-1", "new"] {
        assert_eq!(
            server
                .call(Method::PUT, &format!("/agents/model-profiles/{id}"), change.clone())
                .await
                .0,
            409
        );
    }
}

#[tokio::test]
async fn reasoning_follows_the_switch_under_the_platforms_ceiling() {
    let model = MockModel::start().await;
    for (allowed, asked, sent) in [
        (true, json!(true), json!(true)),
        (true, json!(false), json!(false)),
        (true, Value::Null, Value::Null),
        (false, json!(true), json!(false)),
        (false, Value::Null, json!(false)),
    ] {
        let (_site, server) = configured(format!(
            "model: {{provider: vllm, url: '{}', name: m, reasoning_effort: low}}\nagents: {{allow_reasoning: {allowed}}}",
            model.url
        ))
        .await;
        model.queue([Scripted::Deltas(vec![
            json!({ "reasoning_content": "Hm." }),
            json!({ "content": "Yes." }),
        ])]);
        let events = ask(&server, json!({ "reasoning": asked })).await;
        assert_eq!(model.last_request()["chat_template_kwargs"]["enable_thinking"], sent);
        let thought =
            ["thought_start", "thought_delta", "thought_end"].into_iter().filter(|_| sent != false);
        assert_eq!(kinds(&events), Vec::from_iter(thought.chain(["assistant_delta", "final"])));
        assert_eq!(events[0]["source"] == "model_native", sent != false);
        let catalog = server.get("/agents/models-catalog").await;
        assert_eq!(catalog["models"][0]["thinking_profile_ids"] == json!(["default"]), allowed);
    }
}

#[tokio::test]
async fn a_saved_profile_works_at_once_and_its_key_stays_secret_and_with_its_url() {
    let (first, second) = (MockModel::start().await, MockModel::start().await);
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let save = async |server: &Server, url: &str, api_key: Option<&str>| {
        let change = json!({ "settings": { "url": url, "name": "saved" }, "api_key": api_key });
        let (status, profile) =
            server.call(Method::PUT, "/agents/model-profiles/main", change).await;
        assert_eq!((status, &profile["is_default"]), (200, &json!(true)), "{profile}");
        ask(server, json!({})).await;
    };
    let key = Some("Bearer sk-very-secret".to_owned());

    save(&server, &first.url, Some("sk-very-secret")).await;
    assert_eq!(first.last_key(), key);
    assert!(!server.get("/agents/model-profiles").await.to_string().contains("very-secret"));
    server.kill().await;
    for file in site.files_under("data") {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("very-secret"),
            "{file:?}"
        );
    }

    let server = site.serve().await;
    save(&server, &first.url, None).await;
    assert_eq!((first.requests().len(), first.last_key()), (2, key));
    save(&server, &second.url, None).await;
    assert_eq!(second.last_key(), None);
    save(&server, &first.url, None).await;
    assert_eq!(first.last_key(), None);

    for (id, settings) in [
        ("Bad_Id", json!({ "url": first.url, "name": "m" })),
        ("main", json!({ "url": "http://127.0.0.1:9/v1?key=word", "name": "m" })),
        ("main", json!({ "url": "ftp://127.0.0.1", "name": "m" })),
        ("main", json!({ "url": "http://user:word@127.0.0.1:9", "name": "m" })),
        ("main", json!({ "url": first.url, "name": "m", "fallback": "main" })),
        ("main", json!({ "url": first.url, "name": "m", "contxt": 1 })),
    ] {
        let reply = server
            .call(
                Method::PUT,
                &format!("/agents/model-profiles/{id}"),
                json!({ "settings": settings }),
            )
            .await;
        assert_eq!(reply.0, 422, "{settings}");
    }
    let azure =
        json!({ "provider": "azure", "url": "http://127.0.0.1:9/?api-version=1", "name": "m" });
    server.call(Method::PUT, "/agents/model-profiles/azure", json!({ "settings": azure })).await;
    assert_eq!(server.delete("/agents/model-profiles/main").await, 409);
    assert_eq!(server.delete("/agents/model-profiles/azure").await, 204);
    assert_eq!(server.delete("/agents/model-profiles/main").await, 204);
    assert_eq!(server.delete("/agents/model-profiles/main").await, 404);
    assert!(each(&ask(&server, json!({})).await, "/message")[0].contains("no chat model"));
}
