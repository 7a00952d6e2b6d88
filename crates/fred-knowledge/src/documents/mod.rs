//! Listing, reading and deleting documents.

mod erasure;
mod routes;
mod store;
mod wire;

pub use erasure::DocumentEraser;
pub(crate) use routes::routes;
pub use wire::{BrowseRequest, Document, DocumentPage, DocumentState};
