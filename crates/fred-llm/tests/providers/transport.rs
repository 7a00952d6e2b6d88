//! Chunks, connections and time limits.

use std::time::Duration;

use fred_llm::{ChatRequest, ModelSettings, Piece, Provider::*, connect};
use futures_util::{StreamExt, TryStreamExt};
use tokio::{
    net::TcpListener,
    sync::oneshot,
    time::{sleep, timeout},
};

use crate::{
    fixtures::*,
    server::{Script, Server, Step},
};

const PATIENCE: Duration = Duration::from_secs(20);

#[tokio::test]
async fn a_line_may_be_split_anywhere_and_end_in_any_way() {
    let body =
        format!(": hello\r\n\r\ndata:\ndata:{}\r\n\r\ndata: {}", content("é\n☃"), finish("stop"));
    let script = Script::chunks(body.as_bytes().chunks(1));
    assert_eq!(pieces_of(Openai, script).await, [text("é\n☃"), stop()]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_burst_of_chunks_becomes_a_few_pieces() {
    let script = Script::chunks(vec![sse([content("a")]); 200]).then(Step::Send(DONE.into()));
    let mut pieces = tokio::spawn(pieces_of(Openai, script)).await.unwrap();
    assert_eq!(pieces.pop(), Some(stop()));
    let length = |piece: &Piece| if let Piece::Text(text) = piece { text.len() } else { 0 };
    assert_eq!(pieces.iter().map(length).sum::<usize>(), 200);
    assert!(pieces.len() < 100, "{} pieces", pieces.len());
}

#[tokio::test]
async fn text_is_not_held_back_and_dropping_the_stream_ends_the_request() {
    let (held, released) = oneshot::channel();
    let server = Server::playing([Script::body(sse([content("Hi")])).then(Step::Hang(held))]).await;
    let model = connect(&server.settings(Openai), None).unwrap();
    let mut stream =
        timeout(PATIENCE, model.reply(&ChatRequest::default())).await.unwrap().unwrap();
    assert_eq!(stream.next().await.unwrap().unwrap(), text("Hi"));
    drop(stream);
    assert!(timeout(PATIENCE, released).await.is_ok());
}

#[tokio::test]
async fn the_reply_ends_at_its_last_event_though_the_body_stays_open() {
    for provider in [Openai, Ollama, Anthropic] {
        let script = Script::body(greeting_halves(provider).concat() + "data: junk\n").then_hang();
        assert_eq!(
            timeout(PATIENCE, pieces_of(provider, script)).await.unwrap(),
            [text("Hi"), stop()]
        );
    }
}

#[tokio::test]
async fn connections_are_reused_though_the_body_ends_after_the_last_event() {
    let late_end = |_| greeting(Openai).then(Step::Pause(Duration::from_millis(2)));
    let server = Server::playing((0..10).map(late_end)).await;
    let model = connect(&server.settings(Openai), None).unwrap();
    for _ in 0..10 {
        let stream = model.reply(&ChatRequest::default()).await.unwrap();
        assert_eq!(stream.try_collect::<Vec<_>>().await.unwrap(), [text("Hi"), stop()]);
        sleep(Duration::from_millis(20)).await;
    }
    assert!(server.connections() <= 3, "{} connections", server.connections());
}

#[tokio::test]
async fn silence_is_an_outage_before_the_headers_and_after_them() {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = Server::playing([Script::body(sse([content("Hi")])).then_hang()]).await;
    for origin in [&format!("http://{}", mute.local_addr().unwrap()), &server.origin] {
        let settings = ModelSettings::new(origin.parse().unwrap(), "m".into());
        let settings = ModelSettings { idle_timeout_s: Some(1), ..settings };
        let error = ask(&settings, &ChatRequest::default()).await.unwrap_err();
        assert_eq!(
            error.to_string(),
            "the model was silent for 1 s; ask again, or raise its idle_timeout_s"
        );
        assert!(error.is_outage());
    }
}

#[tokio::test]
async fn an_endless_line_is_an_error() {
    let (_, error) =
        failure_of(Openai, Script::chunks(vec![vec![b'x'; 1 << 20]; 5]).then_hang()).await;
    assert!(error.to_string().contains("a line of over 4 MiB"), "{error}");
}
