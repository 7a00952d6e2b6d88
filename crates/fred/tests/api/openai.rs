//! `/v1`, as OpenAI's clients use it.

use futures_util::StreamExt;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{ASSISTANT, HARNESS, Scripted, Server, each, with_model};

const PATH: &str = "/v1/chat/completions";

fn ask(server: &Server, agent: &str, question: &str, stream: bool) -> RequestBuilder {
    let messages = json!([{ "role": "user", "content": question }]);
    let request = json!({ "model": agent, "messages": messages, "stream": stream, "stream_options": { "include_usage": true } });
    server.request(Method::POST, PATH).json(&request)
}

async fn chunks(request: RequestBuilder) -> Vec<Value> {
    Server::json_lines(request.send().await.unwrap(), "data: ").collect().await
}

fn text(chunks: &[Value]) -> String {
    each(chunks, "/choices/0/delta/content").concat()
}

#[tokio::test]
async fn the_whole_history_reaches_the_model_and_usage_comes_back() {
    let (_site, server, model) = with_model().await;
    assert_eq!(
        json!(each(server.get("/v1/models").await["data"].as_array().unwrap(), "/id")),
        server.get("/agents").await
    );
    let messages = json!([
        { "role": "system", "content": "Be brief." },
        { "role": "assistant", "content": "Welcome." },
        { "role": "user", "content": [{ "type": "text", "text": "one" }] },
        { "role": "assistant", "content": "<think>Hm.</think>1" },
        { "role": "user", "content": "two" },
    ]);
    let (status, reply) = server
        .post(PATH, json!({ "model": ASSISTANT, "messages": messages, "temperature": 1 }))
        .await;
    let usage = json!({ "prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9 });
    let choice = json!({ "index": 0, "message": { "role": "assistant", "content": "It is so [1]." }, "finish_reason": "stop" });
    assert_eq!(
        (status, &reply["object"], &reply["choices"], &reply["usage"]),
        (200, &json!("chat.completion"), &json!([choice]), &usage)
    );
    let sent = model.last_messages();
    assert!(
        sent[0].ends_with("\n\nBe brief.") && sent[2..] == ["Welcome.", "one", "1", "two"],
        "{sent:?}"
    );
    assert_eq!(server.get("/agents/sessions").await, json!([]));

    let in_session =
        |question| ask(&server, ASSISTANT, question, true).header("x-fred-session-id", "s");
    let mut streamed = chunks(in_session("first")).await;
    assert_eq!(streamed.pop().unwrap()["usage"], usage);
    assert_eq!(
        (text(&streamed), each(&streamed, "/choices/0/finish_reason").concat()),
        ("It is so [1].".into(), "stop".into())
    );
    assert!(
        in_session("second")
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .ends_with("\n\ndata: [DONE]\n\n")
    );
    assert_eq!(model.last_messages()[1..], ["first", "It is so [1].", "second"]);
}

#[tokio::test]
async fn thoughts_tools_and_pauses_have_their_chunks() {
    let (_site, server, _model) = with_model().await;
    let thinking = text(&chunks(ask(&server, HARNESS, "think", true)).await);
    assert!(
        thinking.starts_with("<think>I will go through each phase.</think><think>"),
        "{thinking}"
    );

    let paused = chunks(ask(&server, HARNESS, "approve", true)).await;
    assert_eq!(
        paused[1]["choices"][0]["delta"]["tool_calls"][0]["function"],
        json!({ "name": "rehearse", "arguments": r#"{"milliseconds":0}"# })
    );
    assert_eq!(
        (text(&paused), &paused[2]["fred"]["awaiting_human"]["stage"]),
        ("May the agent run rehearse?".into(), &json!("tool_approval"))
    );
    assert!(!server.metrics().await.contains("rehearse"));
}

#[tokio::test]
async fn every_failure_is_an_openai_error() {
    let (_site, server, model) = with_model().await;
    let failure = async |request: RequestBuilder| {
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        (
            status,
            response.json::<Value>().await.unwrap()["error"]["message"]
                .as_str()
                .unwrap()
                .to_owned(),
        )
    };
    for stream in [false, true] {
        model.queue([500; 3].map(|status| Scripted::Fails(status, "out of memory")));
        let (status, message) = failure(ask(&server, ASSISTANT, "hi", stream)).await;
        assert!(status == 502 && message.contains("out of memory"), "{status} {message}");
    }
    let cut = chunks(ask(&server, ASSISTANT, "!cut", true)).await;
    assert!(
        text(&cut) == "It is" && each(cut.last(), "/error/message")[0].contains("broke off"),
        "{cut:?}"
    );

    let body = |body: Value| server.request(Method::POST, PATH).json(&body);
    let link = json!([{ "type": "image_url", "image_url": { "url": "http://127.0.0.1:9/a.png" } }]);
    for (request, status) in [
        (ask(&server, "nobody", "hi", true), 404),
        (ask(&server, ASSISTANT, &"x".repeat(5001), true), 400),
        (ask(&server, ASSISTANT, "hi", true).header("x-fred-team-id", "other"), 403),
        (body(json!({ "model": ASSISTANT, "messages": [] })), 422),
        (
            body(json!({ "model": ASSISTANT, "messages": [{ "role": "user", "content": link }] })),
            422,
        ),
        (
            body(
                json!({ "model": ASSISTANT, "messages": [{ "role": "user", "content": "hi" }, { "role": "tool" }] }),
            ),
            422,
        ),
        (body(json!({ "messages": 1 })), 422),
    ] {
        assert_eq!(failure(request).await.0, status);
    }
}
