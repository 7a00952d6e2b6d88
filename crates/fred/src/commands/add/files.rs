//! Finds the files to add, and the name that each will have in the library.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use fred_convert::{ConvertError, Format, MAX_FILE_BYTES};
use fred_knowledge::{Document, UploadEvent};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

pub struct LocalFile {
    pub path: PathBuf,
    /// Starts with the name of the file or directory that the user gave.
    pub name: String,
    size: u64,
}

/// A file to send, or the outcome of one that need not or cannot be sent.
pub type Entry = Result<LocalFile, Box<UploadEvent>>;

/// A path that does not exist is an error before anything is sent: it is usually a typing mistake.
pub fn find(roots: &[PathBuf]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let (mut paths, mut names) = (HashSet::new(), HashSet::new());
    for root in roots {
        let resolved = root.canonicalize().with_context(|| root.display().to_string())?;
        let root_name = Path::new(root.file_name().or(resolved.file_name()).unwrap_or_default());
        let name_of = |path: &Path| {
            let below = path.strip_prefix(&resolved).unwrap_or(path);
            root_name
                .iter()
                .chain(below)
                .map(|name| name.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/")
        };
        let tree = WalkDir::new(&resolved).sort_by_file_name().into_iter();
        for entry in tree.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
            let (name, file) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if !paths.insert((name_of(entry.path()), entry.path().to_owned())) => {
                    continue;
                }
                Ok(entry) => (
                    name_of(entry.path()),
                    checked_size(&entry).map(|size| (entry.into_path(), size)),
                ),
                Err(error) => {
                    (name_of(error.path().unwrap_or(&resolved)), Err(io::Error::from(error).into()))
                }
            };
            entries.push(match file {
                Ok(_) if !names.insert(name.clone()) => Err(UploadEvent::refused(
                    name,
                    "another of these files has the same name; add it with --folder",
                )
                .into()),
                Ok((path, size)) => Ok(LocalFile { path, name, size }),
                Err(reason) => Err(UploadEvent::refused(name, reason).into()),
            });
        }
    }
    Ok(entries)
}

/// Dot files, and the lock files that Office leaves beside open documents.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    name.starts_with(b".") || name.starts_with(b"~$")
}

/// Refuses here what the server would refuse only after receiving it.
fn checked_size(entry: &DirEntry) -> Result<u64> {
    // A link may lead out of the tree, to a file that the user never meant to share.
    anyhow::ensure!(
        entry.file_type().is_file(),
        "links and special files are not followed; add its target by name"
    );
    Format::from_file_name(&entry.file_name().to_string_lossy())?;
    let size = entry.metadata()?.len();
    anyhow::ensure!(size <= MAX_FILE_BYTES, ConvertError::TooLarge);
    Ok(size)
}

impl LocalFile {
    pub fn unless_stored(self, folder: Option<&str>, stored: &HashMap<String, Document>) -> Entry {
        let path = folder.map_or(self.name.clone(), |folder| format!("{folder}/{}", self.name));
        let is_same = |document: &&Document| {
            document.file.file_size_bytes as u64 == self.size
                && self.sha256().is_ok_and(|digest| digest == document.file.sha256)
        };
        match stored.get(&path).filter(is_same) {
            Some(document) => {
                Err(UploadEvent::unchanged(self.name, document.identity.document_uid.clone())
                    .into())
            }
            None => Ok(self),
        }
    }

    fn sha256(&self) -> io::Result<String> {
        let (mut file, mut digest) =
            (BufReader::with_capacity(1 << 16, File::open(&self.path)?), Sha256::new());
        while let chunk @ [_, ..] = file.fill_buf()? {
            digest.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
        Ok(base16ct::lower::encode_string(&digest.finalize()))
    }
}
