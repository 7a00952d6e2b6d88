//! Streamed responses. Items that are ready together share one socket write.

use std::{convert::Infallible, io::Write, time::Duration};

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::stream;
use serde::Serialize;
use tokio::{sync::mpsc, time::timeout};

/// Shorter than the idle limit of common proxies.
const HEARTBEAT: Duration = Duration::from_secs(15);
const ITEMS_PER_WRITE: usize = 512;

/// What to send. The response ends when the sender is dropped.
pub type Frames<T> = mpsc::UnboundedReceiver<T>;

/// Server-sent events, each with an optional id.
pub fn sse<T: Serialize + Send + 'static>(events: Frames<(Option<i64>, T)>) -> Response {
    respond("text/event-stream", events, b": ping\n\n", |out, (id, event)| {
        if let Some(id) = id {
            let _ = writeln!(out, "id: {id}");
        }
        out.extend(b"data: ");
        write_line(out, &event);
        out.push(b'\n');
    })
}

/// One JSON value a line. The heartbeat is a space, which JSON allows before the next value.
pub fn ndjson<T: Serialize + Send + 'static>(lines: Frames<T>) -> Response {
    respond("application/x-ndjson", lines, b" ", |out, line| write_line(out, &line))
}

fn write_line(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("wire types are JSON");
    out.push(b'\n');
}

fn respond<T: Send + 'static>(
    content_type: &'static str,
    frames: Frames<T>,
    heartbeat: &'static [u8],
    encode: fn(&mut Vec<u8>, T),
) -> Response {
    let writes = stream::unfold(frames, move |mut frames| async move {
        let (mut ready, mut out) = (Vec::new(), Vec::new());
        match timeout(HEARTBEAT, frames.recv_many(&mut ready, ITEMS_PER_WRITE)).await {
            Ok(0) => return None,
            Ok(_) => ready.into_iter().for_each(|item| encode(&mut out, item)),
            Err(_) => out.extend(heartbeat),
        }
        Some((Ok::<_, Infallible>(out), frames))
    });
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Body::from_stream(writes)).into_response()
}
