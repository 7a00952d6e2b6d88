//! Checks the client against recorded Chat Completions streams: `read_captures FOLDER`.
//!
//! Each `NAME.sse` is served with the status in `NAME.headers`, in small chunks. What the client
//! reads must equal a plain reading of the whole file. A refusal must be a context overflow.

use std::{convert::Infallible, env, fs, path::Path};

use anyhow::{Context, Result, ensure};
use axum::{Router, body::Body, http::StatusCode};
use fred_llm::{ChatRequest, ModelError, ModelSettings, Piece, ReplyEnd, connect};
use fred_sdk::{TokenUsage, ToolCall};
use futures_util::{TryStreamExt, stream};
use serde_json::Value;
use tokio::net::TcpListener;

#[derive(Debug, Default, PartialEq)]
struct Reading {
    text: String,
    thought: String,
    end: Option<ReplyEnd>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let folder = env::args_os().nth(1).context("usage: read_captures FOLDER")?;
    let mut checked = 0;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "sse") {
            check(&path).await.with_context(|| path.display().to_string())?;
            checked += 1;
        }
    }
    ensure!(checked > 0, "the folder holds no .sse file");
    println!("{checked} captures were read correctly");
    Ok(())
}

async fn check(path: &Path) -> Result<()> {
    let body = fs::read_to_string(path)?;
    let headers = fs::read_to_string(path.with_extension("headers"))?;
    let status: StatusCode = headers.split(' ').nth(1).context("no status line")?.parse()?;
    let read = read_by_client(status, &body).await;
    if status.is_success() {
        let (read, expected) = (read?, read_plainly(&body)?);
        ensure!(read == expected, "read {read:?}, expected {expected:?}");
    } else {
        let error = read.as_ref().err().and_then(|error| error.downcast_ref());
        ensure!(error.is_some_and(ModelError::is_context_overflow), "not an overflow: {read:?}");
    }
    Ok(())
}

async fn read_by_client(status: StatusCode, body: &str) -> Result<Reading> {
    let chunks: Vec<Result<_, Infallible>> =
        body.as_bytes().chunks(37).map(|chunk| Ok(chunk.to_vec())).collect();
    let router =
        Router::new().fallback(async move || (status, Body::from_stream(stream::iter(chunks))));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?).parse()?;
    tokio::spawn(axum::serve(listener, router).into_future());

    let model = connect(&ModelSettings::new(url, "recorded".into()), None)?;
    let mut pieces = model.reply(&ChatRequest::default()).await?;
    let mut reading = Reading::default();
    while let Some(piece) = pieces.try_next().await? {
        match piece {
            Piece::Text(text) => reading.text += &text,
            Piece::Thought(text) => reading.thought += &text,
            Piece::End(end) => reading.end = Some(end),
        }
    }
    Ok(reading)
}

/// Enough for a well-formed stream with at most one call.
fn read_plainly(body: &str) -> Result<Reading> {
    let data = body
        .lines()
        .filter_map(|line| line.strip_prefix("data: "))
        .filter(|&data| data != "[DONE]");
    let chunks: Vec<Value> = data.map(serde_json::from_str).collect::<Result<_, _>>()?;
    let joined = |place: &str| -> String {
        let pointer = format!("/choices/0/{place}");
        chunks.iter().filter_map(|chunk| chunk.pointer(&pointer)?.as_str()).collect()
    };
    let count =
        |place: &str| chunks.iter().find_map(|chunk| chunk["usage"].pointer(place)?.as_u64());

    let calls = match &*joined("delta/tool_calls/0/function/name") {
        "" => Vec::new(),
        name => vec![ToolCall::new(name, joined("delta/tool_calls/0/function/arguments").parse()?)],
    };
    let usage = count("/prompt_tokens").zip(count("/completion_tokens")).map(|(input, output)| {
        TokenUsage {
            cache_read_tokens: count("/prompt_tokens_details/cached_tokens").unwrap_or(0),
            ..TokenUsage::new(input, output)
        }
    });
    let finish_reason = serde_json::from_value(joined("finish_reason").into())?;
    let end = Some(ReplyEnd { calls, memo: None, finish_reason, usage });
    Ok(Reading { text: joined("delta/content"), thought: joined("delta/reasoning_content"), end })
}
