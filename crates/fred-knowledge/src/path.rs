//! Where a document or folder is in a team's library. It is a name, never a path on disk.

use unicode_normalization::UnicodeNormalization;

const MAX_FOLDER_DEPTH: usize = 15;
const MAX_NAME_CHARS: usize = 255;
/// PostgreSQL indexes values of up to about 2,700 bytes.
const MAX_PATH_BYTES: usize = 2000;

/// Names joined by `/`. The root is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub(crate) struct LibraryPath(String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum PathError {
    #[error("the name is empty")]
    Empty,
    #[error("a name may not be `..` or hold control characters; rename it")]
    BadName,
    #[error(
        "a name has at most {MAX_NAME_CHARS} characters, and a path {MAX_PATH_BYTES} bytes; shorten it"
    )]
    TooLong,
    #[error("folders nest at most {MAX_FOLDER_DEPTH} deep; move it up")]
    TooDeep,
}

impl LibraryPath {
    pub fn file(&self, relative: &str) -> Result<Self, PathError> {
        self.join(relative, MAX_FOLDER_DEPTH + 1)
    }

    pub fn folder(&self, relative: &str) -> Result<Self, PathError> {
        self.join(relative, MAX_FOLDER_DEPTH)
    }

    fn join(&self, relative: &str, max_names: usize) -> Result<Self, PathError> {
        // macOS writes "é" as two code points and Windows as one; it is the same file.
        let relative: String = relative.nfc().collect();
        let added: Vec<_> = names(&relative).collect();
        if added.is_empty() {
            return Err(PathError::Empty);
        }
        if added.iter().any(|name| *name == ".." || name.contains(char::is_control)) {
            return Err(PathError::BadName);
        }
        let all: Vec<_> = names(&self.0).chain(added).collect();
        let path = all.join("/");
        if all.len() > max_names {
            Err(PathError::TooDeep)
        } else if path.len() > MAX_PATH_BYTES
            || all.iter().any(|name| name.chars().count() > MAX_NAME_CHARS)
        {
            Err(PathError::TooLong)
        } else {
            Ok(Self(path))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// `None` at the top of the library.
    pub fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.to_owned()))
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &str) -> bool {
        self.0.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(name.trim(), "" | "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_path_are_equal() {
        let root = LibraryPath::default();
        assert_eq!(
            root.file("/a//./caf\u{65}\u{301}.md"),
            root.folder("a").unwrap().file("café.md")
        );
    }

    #[test]
    fn limits_count_the_destination() {
        let deepest = LibraryPath::default().folder(&"d/".repeat(15)).unwrap();
        assert!(deepest.file("a.md").is_ok());
        assert_eq!(deepest.file("d/a.md"), Err(PathError::TooDeep));
        assert_eq!(deepest.folder("d"), Err(PathError::TooDeep));
        assert_eq!(deepest.file("../a.md"), Err(PathError::BadName));
        assert_eq!(deepest.file("/"), Err(PathError::Empty));
        assert_eq!(deepest.file(&"é".repeat(256)), Err(PathError::TooLong));
    }
}
