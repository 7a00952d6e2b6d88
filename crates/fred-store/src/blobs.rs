//! Immutable files, each under an id that Fred made.

use std::{fs, io, path::PathBuf, sync::Arc};

use bytes::Bytes;
use futures_util::{TryStreamExt, stream::BoxStream};
use object_store::{
    ObjectStore, ObjectStoreExt, buffered::BufWriter, local::LocalFileSystem, path::Path,
};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use crate::DataLock;

const BUFFER_BYTES: usize = 5 << 20;

pub type BlobError = io::Error;
pub type BlobStream = BoxStream<'static, Result<Bytes, BlobError>>;

#[derive(Clone)]
pub struct Blobs {
    store: Arc<dyn ObjectStore>,
    root: PathBuf,
}

pub struct BlobWriter {
    id: String,
    writer: BufWriter,
    digest: Sha256,
    size: u64,
}

#[derive(Debug, Clone)]
pub struct StoredBlob {
    pub id: String,
    pub sha256: String,
    pub size: u64,
}

impl Blobs {
    pub fn open(lock: &DataLock) -> Result<Self, BlobError> {
        let root = lock.dir().path().join("fred.blobs");
        fs::create_dir_all(&root)?;
        let store = LocalFileSystem::new_with_prefix(&root)?.with_fsync(true);
        Ok(Self { store: Arc::new(store), root })
    }

    pub fn create(&self, id: String) -> BlobWriter {
        let writer = BufWriter::with_capacity(self.store.clone(), location(&id), BUFFER_BYTES)
            .with_max_concurrency(2);
        BlobWriter { id, writer, digest: Sha256::new(), size: 0 }
    }

    pub async fn read(&self, id: &str) -> Result<Bytes, BlobError> {
        Ok(self.store.get(&location(id)).await?.bytes().await?)
    }

    pub async fn stream(&self, id: &str) -> Result<BlobStream, BlobError> {
        Ok(Box::pin(self.store.get(&location(id)).await?.into_stream().err_into()))
    }

    /// Succeeds if the blob is already gone.
    pub async fn delete(&self, id: &str) -> Result<(), BlobError> {
        // What a crash in mid-write leaves; object_store neither lists nor deletes it.
        let _ = tokio::fs::remove_file(self.root.join(format!("{}#1", location(id)))).await;
        match self.store.delete(&location(id)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

/// The two digits before any dot are random, and spread the files over 256 folders.
fn location(id: &str) -> Path {
    let stem = id.split('.').next().unwrap_or_default();
    Path::from_iter([stem.get(stem.len().saturating_sub(2)..).unwrap_or_default(), id])
}

impl BlobWriter {
    pub async fn write(&mut self, bytes: Bytes) -> Result<(), BlobError> {
        self.digest.update(&bytes);
        self.size += bytes.len() as u64;
        Ok(self.writer.put(bytes).await?)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Returns once the bytes are on disk. A writer that is dropped instead leaves nothing.
    pub async fn finish(mut self) -> Result<StoredBlob, BlobError> {
        self.writer.shutdown().await?;
        let sha256 = base16ct::lower::encode_string(&self.digest.finalize());
        Ok(StoredBlob { id: self.id, sha256, size: self.size })
    }
}
