//! The result of a conversion, and the guarantees that hold for it whatever the format.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{Anchor, ConvertError};

const MAX_TITLE_CHARS: usize = 300;

/// All text is in Unicode form NFC, with `\n` line ends, no other control character but the tab,
/// and no `data:` URI.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    pub markdown: String,
    /// The title that a PDF or web page declares, else the heading that the document opens with.
    pub title: Option<String>,
    /// The pages of a PDF or the slides of a presentation.
    pub page_count: Option<u32>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Converted {
    /// Establishes the guarantees on what a reader made, and refuses a result without text.
    pub(crate) fn finish(self) -> Result<Self, ConvertError> {
        let mut markdown = clean(self.markdown);
        if markdown.lines().all(|line| line.trim().is_empty() || Anchor::parse(line).is_some()) {
            return Err(ConvertError::NoText);
        }
        markdown.truncate(markdown.trim_end().len());
        markdown.push('\n');

        let title = self.title.map(|title| {
            let title = clean(title).split_whitespace().collect::<Vec<_>>().join(" ");
            title.chars().take(MAX_TITLE_CHARS).collect::<String>()
        });
        Ok(Converted {
            markdown,
            title: title.filter(|title| !title.is_empty()),
            page_count: self.page_count,
            warnings: self.warnings.into_iter().map(clean).collect(),
        })
    }
}

fn clean(mut text: String) -> String {
    let is_unwanted = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{feff}';
    if text.contains(is_unwanted) {
        text = text.replace("\r\n", "\n").replace(['\r', '\x0b', '\x0c', '\u{85}'], "\n");
        text.retain(|c| !is_unwanted(c));
    }
    if let Cow::Owned(stripped) = DATA_URI.replace_all(&text, "") {
        text = stripped;
    }
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

/// It takes a media type or `;base64`, so that prose such as "data:1,2" stays.
static DATA_URI: LazyLock<Regex> = LazyLock::new(|| {
    let start =
        r"(?i-u:\bdata:(?:(?:application|audio|font|image|text|video)/[\w.+;=-]+|;base64),)";
    Regex::new(&format!(r#"{start}[^ \t\n)"']*"#)).expect("the pattern is valid")
});

#[cfg(test)]
mod tests {
    use super::*;

    fn finished(markdown: &str) -> Result<String, ConvertError> {
        Ok(Converted { markdown: markdown.into(), ..Default::default() }.finish()?.markdown)
    }

    #[test]
    fn line_ends_controls_and_accents_have_one_form() {
        assert_eq!(finished("a\r\nb\rc\0\td\x0ce\u{301}\n\n").unwrap(), "a\nb\nc\td\né\n");
    }

    #[test]
    fn data_uris_go_and_prose_about_data_stays() {
        let markdown = "![logo](DATA:image/png;base64,iVBOR+/==) data:1,2";
        assert_eq!(finished(markdown).unwrap(), "![logo]() data:1,2\n");
    }

    #[test]
    fn anchors_alone_are_no_text() {
        assert_eq!(finished("<!-- slide 1 -->\n\n \n"), Err(ConvertError::NoText));
    }
}
