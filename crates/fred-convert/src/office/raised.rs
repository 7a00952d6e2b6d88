//! anydoc drops superscript formatting, which would turn 10⁶ into 106.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::superscript::superscript;

/// From a run's raising property up to its text, in Word and then in PowerPoint; then that text.
static RAISED_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let word = r#"<w:vertAlign w:val=.superscript.\s*/>(?:\s*<[^>]*/>)*\s*</w:rPr>(?:\s*<[^>]*/>)*\s*<w:t(?: [^>]*)?>"#;
    let slide =
        r#" baseline=.[1-9][^>]*>(?:\s*<(?:a:[^pt/]|/a:[^rpe])[^>]*>)*(?:\s*</a:rPr>)?\s*<a:t>"#;
    Regex::new(&format!("({word}|{slide})([^<&]+)")).expect("a valid pattern")
});

/// The part with raised characters in its raised runs, if it has any.
pub(super) fn spelled_out(xml: &str) -> Option<String> {
    let raise =
        |run: &Captures| run[1].chars().chain(run[2].chars().map(superscript)).collect::<String>();
    match RAISED_RUN.replace_all(xml, raise) {
        Cow::Owned(edited) => Some(edited),
        Cow::Borrowed(_) => None,
    }
}
