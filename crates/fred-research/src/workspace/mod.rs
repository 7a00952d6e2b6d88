//! A folder for each session, which its tools cannot leave or overfill.

mod folder;
mod link;
mod path;
mod tools;

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use fred_sdk::Tool;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use self::{folder::Folder, path::FilePath};

#[derive(Clone)]
pub struct Workspaces {
    root: Arc<Path>,
    /// Makes checking the caps and writing one step, and so an edit's reading and writing.
    busy: Arc<Mutex<()>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct WorkspaceFile {
    /// Relative, with `/` between folders.
    pub path: String,
    pub bytes: u64,
}

impl Workspaces {
    pub const MAX_BYTES: u64 = 10 << 20;
    pub const MAX_FILES: usize = 100;

    /// Creates nothing until the first write.
    pub fn new(root: PathBuf) -> Self {
        Self { root: root.into(), busy: Arc::default() }
    }

    pub fn tools(&self) -> Vec<Tool> {
        tools::all(self)
    }

    /// Sorted by path. A session that wrote nothing has none.
    pub async fn list(&self, session_id: &str) -> io::Result<Vec<WorkspaceFile>> {
        self.in_folder(session_id, |folder| folder.list()).await
    }

    /// `None` if `path` names no file inside the workspace.
    pub async fn read(&self, session_id: &str, path: &str) -> io::Result<Option<Vec<u8>>> {
        use ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied};

        let Ok(path) = FilePath::new(path) else { return Ok(None) };
        match self.in_folder(session_id, move |folder| folder.read(&path)).await {
            Ok(content) => Ok(Some(content)),
            Err(error) => match error.kind() {
                NotFound | IsADirectory | NotADirectory | PermissionDenied => Ok(None),
                _ => Err(error),
            },
        }
    }

    /// Whether there was a workspace to erase.
    pub async fn erase(&self, session_id: &str) -> io::Result<bool> {
        self.in_folder(session_id, |folder| folder.erase()).await
    }

    async fn in_folder<T: Send + 'static>(
        &self,
        session_id: &str,
        work: impl FnOnce(&Folder) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (folder, busy) = (Folder::new(self.root.clone(), session_id), self.busy.clone());
        spawn_blocking(move || {
            let _alone = busy.lock().unwrap_or_else(PoisonError::into_inner);
            work(&folder)
        })
        .await?
    }
}
