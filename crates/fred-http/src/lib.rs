//! HTTP conventions that every route shares.

mod error;
mod extract;
mod request_id;
mod stream;

pub use error::{ApiError, ErrorBody};
pub use extract::{Json, Path, Query, parse_json};
pub use request_id::request_id;
pub use stream::{Frames, ndjson, sse};
