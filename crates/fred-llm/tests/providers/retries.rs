use std::time::{Duration, Instant, SystemTime};

use fred_llm::{ChatRequest, ModelSettings, Provider::Openai};
use httpdate::fmt_http_date;
use serde_json::json;
use tokio::net::TcpSocket;

use crate::{
    fixtures::*,
    server::{Script, Server, Step},
};

/// How long it takes to get the greeting that follows this failure.
async fn recovery_from(failure: Script) -> Duration {
    let server = Server::playing([failure, greeting(Openai)]).await;
    let began = Instant::now();
    let pieces = ask(&server.settings(Openai), &ChatRequest::default()).await.unwrap();
    let elapsed = began.elapsed();
    assert_eq!(pieces, [text("Hi"), stop()]);
    let received = server.received();
    assert_eq!(received[0].body, received[1].body);
    elapsed
}

#[tokio::test]
async fn a_passing_failure_before_the_first_piece_is_retried_after_a_pause() {
    let failures = [
        Script::refusal(408, ""),
        Script::refusal(429, "").header("retry-after", "soon"),
        Script::refusal(529, ""),
        Script::body(sse([content("")])).then(Step::Cut),
        Script::body(sse([json!({ "error": { "type": "overloaded_error" } })])),
    ];
    let pauses = futures_util::future::join_all(failures.map(recovery_from)).await;
    assert!(pauses.iter().all(|pause| pause.as_millis() >= 200), "{pauses:?}");
}

#[tokio::test]
async fn the_pause_that_a_server_asks_for_is_kept() {
    let busy = || Script::refusal(429, "");
    let date = fmt_http_date(SystemTime::now() + Duration::from_secs(3));
    let (seconds, millis, date) = tokio::join!(
        recovery_from(busy().header("retry-after", 1)),
        recovery_from(busy().header("retry-after", 60).header("retry-after-ms", 700)),
        recovery_from(busy().header("retry-after", date)),
    );
    assert!(seconds.as_secs() >= 1 && millis.as_millis() >= 700 && date.as_secs() >= 1);
}

#[tokio::test]
async fn some_failures_are_final_at_once() {
    let tomorrow = fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    for (failure, is_outage) in [
        (Script::refusal(429, "").header("retry-after", 31), true),
        (Script::refusal(429, "").header("retry-after", "1e99"), true),
        (Script::refusal(503, "").header("retry-after", tomorrow), true),
        (Script::refusal(401, ""), false),
        (Script::refusal(500, "Context size has been exceeded."), false),
        (Script::body(sse([content("Hi")])).then(Step::Cut), true),
    ] {
        let server = Server::playing([failure, greeting(Openai)]).await;
        let error = ask(&server.settings(Openai), &ChatRequest::default()).await.unwrap_err();
        assert_eq!((server.received().len(), error.is_outage()), (1, is_outage), "{error}");
    }
}

#[tokio::test]
async fn retries_are_bounded() {
    for (retries, requests) in [(None, 3), (Some(0), 1), (Some(4), 5)] {
        let failures = (0..9).map(|_| Script::refusal(503, "busy").header("retry-after", 0));
        let server = Server::playing(failures).await;
        let settings = ModelSettings { retries, ..server.settings(Openai) };
        let error = ask(&settings, &ChatRequest::default()).await.unwrap_err();
        assert_eq!((server.received().len(), error.is_outage()), (requests, true));
    }
}

#[tokio::test]
async fn an_unreachable_model_is_retried_and_named_by_its_origin_alone() {
    let deaf = TcpSocket::new_v4().unwrap();
    deaf.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = deaf.local_addr().unwrap();
    let url = format!("http://ann:hunter2@{address}/v1").parse().unwrap();
    let began = Instant::now();
    let error =
        ask(&ModelSettings::new(url, "m".into()), &ChatRequest::default()).await.unwrap_err();
    assert!(began.elapsed().as_millis() >= 600 && error.is_outage());
    assert!(
        error.to_string().starts_with(&format!("the model at http://{address} did not answer")),
        "{error}"
    );
}
