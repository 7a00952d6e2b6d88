//! The data folder, and the lock that gives it one owner.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

/// Kept free so that a full disk still has room for final states and deletions.
const RESERVE_BYTES: u64 = 256 << 20;
const LOCK_FILE: &str = "server.lock";
const OPERATOR_TOKEN_FILE: &str = "operator.token";

#[derive(Debug, Clone)]
pub struct DataDir(PathBuf);

/// Proof that no other process uses the folder. The system releases it when the process ends.
#[derive(Debug)]
pub struct DataLock {
    dir: DataDir,
    file: File,
}

#[derive(Debug, thiserror::Error)]
#[error("the data folder's disk has under {} MiB free; delete documents or free some space", RESERVE_BYTES >> 20)]
pub struct NoRoom;

impl DataDir {
    /// Creates the folder if need be, readable by its owner alone.
    pub fn open(path: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        path.canonicalize().map(Self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Opens a file of the folder that exists to be locked.
    pub fn lock_file(&self, name: &str) -> io::Result<File> {
        File::options().create(true).append(true).open(self.0.join(name))
    }

    /// `None` when another process holds the folder.
    pub fn try_lock(&self) -> io::Result<Option<DataLock>> {
        let file = self.lock_file(LOCK_FILE)?;
        match file.try_lock() {
            Ok(()) => file.set_len(0).map(|()| Some(DataLock { dir: self.clone(), file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// The address that the lock's holder has announced, if it is that far.
    pub fn holder_url(&self) -> io::Result<Option<String>> {
        let line = fs::read_to_string(self.0.join(LOCK_FILE))?;
        Ok(line.strip_suffix('\n').map(str::to_owned))
    }

    /// What the lock's holder accepts from whoever can read this folder.
    pub fn operator_token(&self) -> io::Result<String> {
        fs::read_to_string(self.0.join(OPERATOR_TOKEN_FILE))
    }

    pub fn ensure_room(&self) -> Result<(), NoRoom> {
        match rustix::fs::statvfs(&self.0) {
            Ok(disk) if disk.f_bavail.saturating_mul(disk.f_frsize) < RESERVE_BYTES => Err(NoRoom),
            _ => Ok(()),
        }
    }
}

impl DataLock {
    pub fn dir(&self) -> &DataDir {
        &self.dir
    }

    pub fn leave_operator_token(&self, token: &str) -> io::Result<()> {
        // Only its owner can read a temporary file, whatever the umask.
        let mut file = tempfile::NamedTempFile::new_in(self.dir.path())?;
        file.write_all(token.as_bytes())?;
        file.persist(self.dir.path().join(OPERATOR_TOKEN_FILE))?;
        Ok(())
    }

    /// Tells commands that find the folder locked where its server listens.
    pub fn announce(&self, url: &str) -> io::Result<()> {
        (&self.file).write_all(format!("{url}\n").as_bytes())
    }
}
