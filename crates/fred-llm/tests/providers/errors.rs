//! A failure names its cause and a remedy, and never passes for an answer.

use fred_llm::{ChatRequest, ModelSettings, Provider::*, connect};
use serde_json::json;

use crate::{
    fixtures::*,
    server::{Script, Server, Step},
};

#[tokio::test]
async fn a_refusal_quotes_the_server_wherever_it_put_its_sentence() {
    for (status, body, expected) in [
        (
            401,
            json!({ "error": { "message": format!("bad key: {KEY}") } }).to_string(),
            "401: bad key: ***; check its API key (by default FRED_MODEL_API_KEY)",
        ),
        (
            404,
            json!({ "error": "no such model" }).to_string(),
            "404: no such model; check its name (--model) and its url (--model-url), which usually ends in /v1",
        ),
        (400, json!({ "object": "error", "message": "b\0ad" }).to_string(), "400: bad"),
        (422, json!({ "detail": "bad" }).to_string(), "422: bad"),
        (
            400,
            json!({ "error": "m does not support thinking" }).to_string(),
            "400: m does not support thinking; check that the model takes its reasoning_effort, or remove it",
        ),
        (502, "Bad gateway.\n".into(), "502: Bad gateway; try again shortly"),
        (400, String::new(), "400: no reason given"),
        (400, "x".repeat(100_000), &format!("400: {}", "x".repeat(400))),
    ] {
        let (_, error) = failure_of(Openai, Script::refusal(status, body)).await;
        assert_eq!(error.to_string(), format!("the model answered {expected}"));
        assert_eq!((error.is_outage(), error.is_context_overflow()), (status == 502, false));
    }
}

#[tokio::test]
async fn every_spelling_of_overflow_is_recognised_and_is_no_outage() {
    let saying = |message: &str| json!({ "error": { "message": message } });
    for (status, body) in [
        (400, json!({ "error": { "message": "Too long.", "code": "context_length_exceeded" } })),
        (400, saying("This model's maximum context length is 4096 tokens.")),
        (
            400,
            json!({ "message": "Prompt has 9 tokens, too large for model with 8 maximum context length" }),
        ),
        (400, saying("The prompt (length 9) is longer than the maximum model length of 8.")),
        (400, saying("request (9 tokens) exceeds the available context size (8 tokens)")),
        (500, saying("Context size has been exceeded.")),
        (400, json!({ "error": "the input length exceeds the context length" })),
        (400, saying("prompt is too long: 9 tokens > 8 maximum")),
    ] {
        for script in [Script::refusal(status, &body), Script::body(sse([body]))] {
            let (_, error) = failure_of(Openai, script).await;
            assert!(error.is_context_overflow() && !error.is_outage(), "{error}");
            assert!(error.to_string().contains("set its context_tokens"), "{error}");
        }
    }
}

#[tokio::test]
async fn an_error_inside_a_stream_follows_the_text_before_it() {
    let message = format!("no memory for {KEY}");
    let typed =
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": message } });
    for (provider, failure, is_outage) in [
        (Openai, sse([json!({ "error": { "message": message } })]) + DONE, false),
        (Vllm, sse([json!({ "object": "error", "message": message, "code": 500 })]), true),
        (LlamaCpp, format!("error: {}\n\n{DONE}", json!({ "message": message })), false),
        (Openai, json!({ "error": message }).to_string(), false),
        (Ollama, ndjson([json!({ "error": message })]), false),
        (Anthropic, sse([typed]), true),
        (Anthropic, sse([json!({ "type": "server_error", "message": message })]), true),
    ] {
        let [start, _] = greeting_halves(provider);
        let (pieces, error) = failure_of(provider, Script::body(start + &failure)).await;
        assert_eq!((pieces, error.is_outage()), (vec![text("Hi")], is_outage), "{failure}");
        assert!(
            error.to_string().starts_with("the model reported an error: no memory for ***"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_stream_cut_short_is_never_a_short_answer() {
    for provider in [Openai, Ollama, Anthropic] {
        let [start, end] = greeting_halves(provider);
        for script in [
            Script::body(&start),
            Script::body(&start).then(Step::Cut),
            Script::chunks([&*start, &end[..12]]),
        ] {
            let (pieces, error) = failure_of(provider, script).await;
            assert_eq!(pieces, [text("Hi")]);
            assert!(error.to_string().contains("broke off"), "{provider:?}: {error}");
        }
    }
    for reason in ["error", "abort"] {
        let (_, error) =
            failure_of(Openai, Script::body(sse([content("Hi"), finish(reason)]) + DONE)).await;
        assert!(error.to_string().contains("broke off"), "{error}");
    }
}

#[tokio::test]
async fn what_is_no_stream_points_at_the_address() {
    for provider in [Openai, Ollama, Anthropic] {
        for body in ["<html>", "<html>\n</html>\n", "", "data: nonsense\n\n", DONE] {
            let (_, error) = failure_of(provider, Script::body(body)).await;
            assert!(
                error.to_string().contains("--model-url") && !error.is_outage(),
                "{body}: {error}"
            );
        }
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::playing([]).await;
    let (_, error) =
        failure_of(Openai, Script::refusal(307, "").header("location", &elsewhere.origin)).await;
    assert!(error.to_string().contains("redirects are not followed"), "{error}");
    assert_eq!(elsewhere.connections(), 0);
}

#[tokio::test]
async fn credentials_in_the_address_are_sent_and_never_shown() {
    let echo = "p@ss p%40ss YW5uOnBAc3M= query-token 2024-10-21";
    let server = Server::playing([Script::refusal(400, echo)]).await;
    let url =
        server.origin.replace("//", "//ann:p%40ss@") + "/v1?key=query-token&api-version=2024-10-21";
    let model = connect(&ModelSettings::new(url.parse().unwrap(), "m".into()), None).unwrap();
    let error = model.reply(&ChatRequest::default()).await.err().unwrap();
    assert_eq!(error.to_string(), "the model answered 400: *** *** *** *** 2024-10-21");
    assert_eq!(server.received()[0].headers["authorization"], "Basic YW5uOnBAc3M=");
}
