//! Streamed responses. Items that are ready together share one socket write.

use std::{
    convert::Infallible,
    io::Write,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::{
    sync::mpsc,
    time::{Instant, MissedTickBehavior, interval_at},
};

/// Shorter than the idle limit of common proxies.
const HEARTBEAT: Duration = Duration::from_secs(15);
const BYTES_PER_WRITE: usize = 64 << 10;

/// What to send. The response ends when the sender is dropped.
pub type Frames<T> = mpsc::UnboundedReceiver<T>;

#[derive(Debug, Clone, PartialEq)]
pub enum SseFrame<T> {
    Event {
        id: Option<i64>,
        data: T,
    },
    /// Moves the client's `Last-Event-ID`, and is no event.
    Id(i64),
    /// Data that is not JSON.
    Word(&'static str),
}

pub fn received<T>(mut frames: Frames<T>) -> impl Stream<Item = T> + Unpin {
    stream::poll_fn(move |context| frames.poll_recv(context))
}

/// Server-sent events.
pub fn sse<T: Serialize + 'static>(
    frames: impl Stream<Item = SseFrame<T>> + Send + 'static,
) -> Response {
    respond("text/event-stream", frames, b": ping\n\n", |out, frame| {
        if let SseFrame::Event { id: Some(id), .. } | SseFrame::Id(id) = frame {
            let _ = writeln!(out, "id: {id}");
        }
        match frame {
            SseFrame::Event { data, .. } => {
                out.extend(b"data: ");
                write_line(out, &data);
            }
            SseFrame::Word(word) => drop(writeln!(out, "data: {word}")),
            SseFrame::Id(_) => {}
        }
        out.push(b'\n');
    })
}

/// One JSON value a line. The heartbeat is a space, which JSON allows before the next value.
pub fn ndjson<T: Serialize + Send + 'static>(lines: Frames<T>) -> Response {
    respond("application/x-ndjson", received(lines), b" ", |out, line| write_line(out, &line))
}

fn write_line(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("wire types are JSON");
    out.push(b'\n');
}

fn respond<T: 'static>(
    content_type: &'static str,
    items: impl Stream<Item = T> + Send + 'static,
    heartbeat: &'static [u8],
    encode: fn(&mut Vec<u8>, T),
) -> Response {
    let mut items = items.boxed().fuse();
    let mut pulse = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    pulse.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let writes = stream::poll_fn(move |context: &mut Context| {
        let mut out = Vec::new();
        while out.len() < BYTES_PER_WRITE
            && let Poll::Ready(Some(item)) = items.poll_next_unpin(context)
        {
            encode(&mut out, item);
        }
        match (out.is_empty(), items.is_done()) {
            (false, _) => Poll::Ready(Some(out)),
            (true, true) => Poll::Ready(None),
            (true, false) => pulse.poll_tick(context).map(|_| Some(heartbeat.to_vec())),
        }
    });
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Body::from_stream(writes.map(Ok::<_, Infallible>))).into_response()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn ready_frames_share_a_write_and_silence_gets_a_heartbeat() {
        let frames = [SseFrame::Id(1), SseFrame::Event { id: Some(2), data: "a\nb" }];
        let response = sse(stream::iter(frames).chain(stream::pending()));
        let writes = response.into_body().into_data_stream().map(Result::unwrap);
        let writes: Vec<_> = writes.take(2).collect().await;
        assert_eq!(writes, ["id: 1\n\nid: 2\ndata: \"a\\nb\"\n\n", ": ping\n\n"]);
    }
}
