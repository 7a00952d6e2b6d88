//! A passage is what a search returns. It lies on one page and under one heading.

use std::ops::Range;

use fred_convert::Anchor;
use fred_index::Language;
use fred_sdk::Highlight;

use super::{sections::sections, split, tables::Tables, trimmed};

const MAX_TOKENS: usize = 1500;
const OVERLAP_TOKENS: usize = 150;

#[derive(Debug, Clone, sqlx::FromRow)]
pub(crate) struct Passage {
    /// Exactly as in the document's Markdown.
    pub text: String,
    /// Where `text` starts there, in code points.
    pub start_char: i64,
    pub page: Option<i64>,
    pub slide: Option<i64>,
    pub section: Option<String>,
    pub language: String,
    /// When `text` starts inside a table.
    pub table_header: Option<String>,
}

pub(crate) fn passages(markdown: &str) -> Vec<Passage> {
    let document_language = Language::detect(markdown).unwrap_or(Language::ENGLISH);
    let tables = Tables::find(markdown);
    let (mut counted_bytes, mut start_char) = (0, 0);
    let mut passages = Vec::new();
    for section in sections(markdown) {
        let text = &markdown[section.span.clone()];
        for part in split(text, MAX_TOKENS, OVERLAP_TOKENS) {
            let start = section.span.start + part.start;
            start_char += markdown[counted_bytes..start].chars().count() as i64;
            counted_bytes = start;

            let text = &text[part];
            let (page, slide) = match section.anchor {
                Some(Anchor::Page(number)) => (Some(number.into()), None),
                Some(Anchor::Slide(number)) => (None, Some(number.into())),
                None => (None, None),
            };
            let own_language =
                if text.len() == markdown.trim().len() { None } else { Language::detect(text) };
            passages.push(Passage {
                text: text.to_owned(),
                start_char,
                page,
                slide,
                section: section.headings.clone(),
                language: own_language.unwrap_or(document_language).code().to_owned(),
                table_header: tables.header_above(start).map(str::to_owned),
            });
        }
    }
    passages
}

impl Passage {
    /// The text as a reader needs it, with its table's header.
    pub fn content(&self) -> String {
        format!("{}{}", self.table_header.as_deref().unwrap_or_default(), self.text)
    }

    pub fn language(&self) -> Language {
        Language::from_code(&self.language)
    }

    /// Places the bytes `span` of the text in the document.
    pub fn highlight(&self, span: Range<usize>) -> Highlight {
        let span = trimmed(&self.text, span);
        let start = self.start_char as usize + self.text[..span.start].chars().count();
        let content = self.content();
        let table_header =
            Tables::find(&content).header_above(content.len() - self.text.len() + span.start);
        let text = &self.text[span];
        Highlight {
            start,
            end: start + text.chars().count(),
            text: text.to_owned(),
            table_header: table_header.map(str::to_owned),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn passages_know_their_page_and_headings() {
        let markdown = "<!-- page 1 -->\n# Leave\n## Holidays\nFirst.\n```\n# not a heading\n```\n\
                        <!-- page 2 -->\nSecond.\n\nSickness\n---\nThird.";
        let places: Vec<_> =
            passages(markdown).into_iter().map(|p| (p.page.unwrap(), p.section.unwrap())).collect();
        let expected = [(1, "Leave > Holidays"), (2, "Leave > Holidays"), (2, "Leave > Sickness")];
        assert_eq!(places, expected.map(|(page, section)| (page, section.to_owned())));
    }

    #[test]
    fn a_long_table_is_cut_between_rows_under_its_header() {
        let header = "| Part | Price |\n| --- | --- |\n";
        let rows: String =
            (0..5000).map(|n| format!("| Bolt no. {n}. Steel | {n} € |\n")).collect();
        let passages = passages(&format!("{header}{rows}"));
        assert!(passages.len() > 5);
        for passage in passages {
            let content = passage.content();
            assert_eq!(content.matches(header).count(), 1);
            assert!(content.starts_with(header));
            assert!(content.lines().all(|line| line.matches('|').count() == 3), "{content}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn passages_lose_nothing_and_point_at_their_text(
            pieces in prop::collection::vec(prop::sample::select(vec![
                "# é\n", "\n", "\n\n", "<!-- page 2 -->\n", "| a | 😀 |\n", "|---|---|\n", "```\n", "===\n", "> ", "- ",
                "wörd ", "End. ", "\u{a0}", "long",
            ]), 0..40)
        ) {
            let markdown = pieces.concat().replace("long", &"some wörds. ".repeat(300));
            let characters: Vec<char> = markdown.chars().collect();
            let mut rest = characters.clone();
            for passage in passages(&markdown) {
                prop_assert!(fred_sdk::estimate_tokens(&passage.text) <= MAX_TOKENS);
                for sentence in crate::text::sentences(&passage.text).into_iter().take(3) {
                    let Highlight { start, end, text, .. } = passage.highlight(sentence);
                    prop_assert_eq!(String::from_iter(&characters[start..end]), text);
                }
                let whole = passage.highlight(0..passage.text.len());
                rest[whole.start..whole.end].fill(' ');
            }
            prop_assert_eq!(String::from_iter(rest).replace("<!-- page 2 -->", "").trim().len(), 0);
        }
    }
}
