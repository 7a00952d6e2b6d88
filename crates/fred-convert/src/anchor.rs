//! The lines that mark where a page or slide starts.

use std::fmt;

/// A line of its own in the Markdown, `<!-- page 3 -->` or `<!-- slide 3 -->`, before that page's
/// content. Numbered from 1.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Anchor {
    Page(u32),
    Slide(u32),
}

impl Anchor {
    /// Reads a line as `Display` writes it, with or without its line end.
    pub fn parse(line: &str) -> Option<Anchor> {
        let comment = line.strip_prefix("<!-- ")?.trim_end().strip_suffix(" -->")?;
        let (unit, number) = comment.split_once(' ')?;
        let number = number.parse().ok().filter(|&number| number > 0)?;
        match unit {
            "page" => Some(Anchor::Page(number)),
            "slide" => Some(Anchor::Slide(number)),
            _ => None,
        }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Anchor::Page(number) => write!(f, "<!-- page {number} -->"),
            Anchor::Slide(number) => write!(f, "<!-- slide {number} -->"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes() {
        for anchor in [Anchor::Page(1), Anchor::Slide(120)] {
            assert_eq!(Anchor::parse(&format!("{anchor}\n")), Some(anchor));
        }
    }

    #[test]
    fn other_lines_are_not_anchors() {
        for line in ["<!-- page 0 -->", "<!-- note 3 -->", " <!-- page 3 -->", "<!-- page 3 --> x"]
        {
            assert_eq!(Anchor::parse(line), None, "{line}");
        }
    }
}
