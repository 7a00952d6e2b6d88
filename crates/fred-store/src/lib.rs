//! Where the truth is kept: the data folder, the database and the blobs.

mod blobs;
mod by_name;
mod data_dir;
mod db;
mod digest;
mod json;
mod sql;
mod sqlite_writer;
mod tx;
mod vault;

pub use blobs::{BlobError, BlobStream, BlobWriter, Blobs, StoredBlob};
pub use data_dir::{DataDir, DataLock, NoRoom};
pub use db::{Db, OpenError};
pub use digest::sha256_hex;
pub use json::JsonText;
pub use sql::{Millis, new_id, with_list};
pub use tx::Tx;
pub use vault::{Vault, VaultError};
