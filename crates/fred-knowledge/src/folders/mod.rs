//! Folders, which the API calls tags.

mod routes;
mod store;

use fred_store::Millis;

pub(crate) use routes::routes;
pub(crate) use store::ensure_folder;

use crate::path::LibraryPath;

#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct Folder {
    pub id: String,
    pub path: LibraryPath,
    description: Option<String>,
    created_at: Millis,
}
