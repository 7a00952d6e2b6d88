//! One session's files on disk. Everything here blocks.
//!
//! Paths are resolved by cap-std below the folder's handle, so not even a link leads out.

use std::{
    io::{self, ErrorKind, Write},
    path::Path,
    sync::Arc,
};

use cap_std::{ambient_authority, fs::Dir};

use super::{FilePath, WorkspaceFile, Workspaces};
use crate::sha256_hex;

pub(super) struct Folder {
    root: Arc<Path>,
    name: String,
}

impl Folder {
    /// A session's id is any text that a user chose, so it is never a path.
    pub fn new(root: Arc<Path>, session_id: &str) -> Self {
        Self { root, name: sha256_hex(session_id) }
    }

    pub fn list(&self) -> io::Result<Vec<WorkspaceFile>> {
        let mut files = Vec::new();
        if let Some(folder) = if_present(self.open())? {
            collect_files(&folder, "", &mut files)?;
        }
        files.sort();
        Ok(files)
    }

    pub fn read(&self, path: &FilePath) -> io::Result<Vec<u8>> {
        self.open()?.read(path.as_str())
    }

    /// After a crash the file is either as it was or as it was written.
    pub fn write(&self, path: &FilePath, content: &[u8]) -> io::Result<()> {
        self.check_room(path, content.len() as u64)?;
        let root = self.create_root()?;
        root.create_dir_all(&self.name)?;
        let folder = root.open_dir(&self.name)?;
        if let Some(innermost) = path.folders().next() {
            folder.create_dir_all(innermost)?;
        }

        let draft = self.draft_name();
        let published = root.create(&draft).and_then(|mut file| {
            file.write_all(content)?;
            file.sync_all()?;
            root.rename(&draft, &folder, path.as_str())
        });
        if published.is_err() {
            if_present(root.remove_file(&draft))?;
        }
        published?;

        path.folders().try_for_each(|inner| sync(&folder, inner))?;
        sync(&folder, ".")?;
        sync(&root, ".")
    }

    pub fn erase(&self) -> io::Result<bool> {
        let Some(root) = if_present(self.open_root())? else { return Ok(false) };
        if_present(root.remove_file(self.draft_name()))?;
        let existed = if_present(root.remove_dir_all(&self.name))?.is_some();
        sync(&root, ".")?;
        Ok(existed)
    }

    fn check_room(&self, path: &FilePath, bytes: u64) -> io::Result<()> {
        let mut others = self.list()?;
        others.retain(|file| file.path != path.as_str());
        let cap = if others.len() >= Workspaces::MAX_FILES {
            format!("{} files", Workspaces::MAX_FILES)
        } else if others.iter().map(|file| file.bytes).sum::<u64>() + bytes > Workspaces::MAX_BYTES
        {
            format!("{} MiB", Workspaces::MAX_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(io::Error::new(ErrorKind::QuotaExceeded, format!("a workspace holds {cap} at most")))
    }

    /// Beside the folder, where a crash cannot leave it among the session's files.
    fn draft_name(&self) -> String {
        format!("{}.draft", self.name)
    }

    fn open(&self) -> io::Result<Dir> {
        self.open_root()?.open_dir(&self.name)
    }

    fn open_root(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.root, ambient_authority())
    }

    fn create_root(&self) -> io::Result<Dir> {
        if let Some(root) = if_present(self.open_root())? {
            return Ok(root);
        }
        Dir::create_ambient_dir_all(&self.root, ambient_authority())?;
        let root = self.open_root()?;
        sync(&root.open_parent_dir(ambient_authority())?, ".")?;
        Ok(root)
    }
}

fn collect_files(folder: &Dir, prefix: &str, files: &mut Vec<WorkspaceFile>) -> io::Result<()> {
    for entry in folder.entries()? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let metadata = entry.metadata()?;
        if metadata.is_dir() {
            collect_files(&entry.open_dir()?, &format!("{path}/"), files)?;
        } else if metadata.is_file() {
            files.push(WorkspaceFile { path, bytes: metadata.len() });
        }
    }
    Ok(())
}

/// Opens the folder as a file, because the handle in a `Dir` cannot be synced on Linux.
fn sync(parent: &Dir, folder: impl AsRef<Path>) -> io::Result<()> {
    parent.open(folder)?.sync_all()
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
