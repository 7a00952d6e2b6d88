//! A file's place in a workspace.

use std::{
    io::{self, ErrorKind},
    path::Path,
};

const MAX_BYTES: usize = 255;
const MAX_DEPTH: usize = 8;
/// Where models suppose the workspace to be.
const ROOTS: [&str; 2] = ["/workspace/", "~/"];

/// Relative and in one spelling, so that two paths to one file are equal.
#[derive(Clone)]
pub(super) struct FilePath(String);

impl FilePath {
    pub fn new(text: &str) -> io::Result<Self> {
        let text = text.trim();
        let text = ROOTS.iter().find_map(|root| text.strip_prefix(root)).unwrap_or(text);
        let parts = text.split('/').map(str::trim).filter(|part| !matches!(*part, "" | "."));
        let parts = Vec::from_iter(parts);
        if text.starts_with('/') || parts.first() == Some(&"~") || parts.contains(&"..") {
            let message =
                "a path must be relative to the workspace, such as notes.md, with no `..`";
            return Err(io::Error::new(ErrorKind::PermissionDenied, message));
        }
        let is_odd = |letter: char| letter.is_control() || letter == '\\';
        if !(1..=MAX_DEPTH).contains(&parts.len())
            || text.len() > MAX_BYTES
            || text.contains(is_odd)
            || text.ends_with('/')
        {
            let message = format!(
                "a file's path is 1 to {MAX_DEPTH} names joined by `/`, within {MAX_BYTES} bytes, \
                 with no backslash or control character"
            );
            return Err(io::Error::new(ErrorKind::InvalidFilename, message));
        }
        Ok(Self(parts.join("/")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folders that hold it, innermost first, without the workspace itself.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        Path::new(&self.0).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
    }
}
