//! Uploads: bytes to blobs, blobs to documents, and an outcome for each file.

mod events;
mod follow;
mod receive;
mod register;
mod routes;
mod sweep;

pub use events::{UploadEvent, UploadOutcome, UploadStep};
pub use receive::MAX_FILES_PER_UPLOAD;
pub(crate) use routes::routes;
pub(crate) use sweep::Sweeper;
