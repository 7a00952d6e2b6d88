//! HTTP conventions that every route shares.

mod description;
mod detached;
mod download;
mod error;
mod extract;
mod request_id;
mod stop;
mod stream;

pub use description::{described, no_such_route};
pub use detached::to_the_end;
pub use download::content_disposition;
pub use error::{ApiError, ErrorBody};
pub use extract::{Json, Path, Query, parse_json};
pub use request_id::request_id;
pub use stop::stop_requested;
pub use stream::{Frames, SseFrame, ndjson, received, sse};
