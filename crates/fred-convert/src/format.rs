//! The kinds of file that can be converted, and their suffixes.

use serde::{Deserialize, Serialize};

use crate::ConvertError;

#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {
    Pdf,
    Docx,
    Pptx,
    Markdown,
    Text,
    Html,
}

impl Format {
    const ALL: [Format; 6] =
        [Self::Pdf, Self::Docx, Self::Pptx, Self::Markdown, Self::Text, Self::Html];

    /// The format that the name's suffix stands for, in any letter case.
    pub fn from_file_name(name: &str) -> Result<Format, ConvertError> {
        let (_, suffix) = name.rsplit_once('.').ok_or(ConvertError::Unsupported)?;
        Self::ALL
            .into_iter()
            .find(|format| format.spellings().iter().any(|s| s.eq_ignore_ascii_case(suffix)))
            .ok_or(ConvertError::Unsupported)
    }

    /// Every supported suffix, without its dot.
    pub fn suffixes() -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().flat_map(Self::spellings).copied()
    }

    /// The usual suffix, without its dot.
    pub fn suffix(self) -> &'static str {
        self.spellings()[0]
    }

    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Pdf => "application/pdf",
            Self::Docx => "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            Self::Pptx => {
                "application/vnd.openxmlformats-officedocument.presentationml.presentation"
            }
            Self::Markdown => "text/markdown",
            Self::Text => "text/plain",
            Self::Html => "text/html",
        }
    }

    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Pdf => &["pdf"],
            Self::Docx => &["docx"],
            Self::Pptx => &["pptx"],
            Self::Markdown => &["md", "markdown"],
            Self::Text => &["txt"],
            Self::Html => &["html", "htm"],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_suffix_decides_in_any_letter_case() {
        assert_eq!(Format::from_file_name("Report.v2.PDF"), Ok(Format::Pdf));
        assert_eq!(Format::from_file_name("index.pdf.Htm"), Ok(Format::Html));
    }

    #[test]
    fn a_refusal_lists_the_supported_suffixes() {
        for name in ["photo.heic", "pdf", "notes.txt/README"] {
            let message = Format::from_file_name(name).unwrap_err().to_string();
            assert!(
                message.ends_with("pdf, docx, pptx, md, markdown, txt, html, htm"),
                "{message}"
            );
        }
    }
}
