//! The thread that reads every model's replies.
//!
//! A server may send each token as its own packet, and waking for each costs far more than reading
//! it. So once it has passed text on, this thread naps before it waits for more. Tokens that come
//! meanwhile wake nobody, and are then read together. An asynchronous sleep would not do: the
//! thread would still be woken, only to find no task ready.

use std::{cell::Cell, future::pending, sync::LazyLock, thread, time::Duration};

use futures_util::{Stream, StreamExt, stream};
use tokio::{
    runtime::{Builder, Handle},
    sync::mpsc,
    task::JoinSet,
};

use crate::{ModelError, Piece, ReplyStream};

/// The most that a token is delayed; a small part of a screen's frame.
const NAP: Duration = Duration::from_millis(2);
/// Past this many unread pieces, the connection is not read either.
const BACKLOG: usize = 8;

thread_local! {
    static HAS_PASSED_TEXT: Cell<bool> = const { Cell::new(false) };
}

static PUMP: LazyLock<Handle> = LazyLock::new(|| {
    let nap = || {
        if HAS_PASSED_TEXT.take() {
            thread::sleep(NAP);
        }
    };
    let runtime = Builder::new_current_thread().enable_all().on_thread_park(nap).build();
    let runtime = runtime.expect("the system allows another event queue");
    let handle = runtime.handle().clone();
    let thread = thread::Builder::new().name("model-replies".into());
    thread
        .spawn(move || runtime.block_on(pending::<()>()))
        .expect("the system allows another thread");
    handle
});

/// Polls `pieces` on that thread. Dropping the result drops them.
pub(crate) fn pump(
    pieces: impl Stream<Item = Result<Piece, ModelError>> + Send + 'static,
) -> ReplyStream {
    let (sender, mut receiver) = mpsc::channel(BACKLOG);
    let pass_on = async move {
        let mut pieces = std::pin::pin!(pieces);
        while let Some(piece) = pieces.next().await {
            HAS_PASSED_TEXT.set(matches!(piece, Ok(Piece::Text(_) | Piece::Thought(_))));
            if sender.send(piece).await.is_err() {
                break;
            }
        }
    };
    let mut task = JoinSet::new();
    task.spawn_on(pass_on, &PUMP);
    stream::poll_fn(move |context| {
        let _aborted_with_the_stream = &task;
        receiver.poll_recv(context)
    })
    .boxed()
}
