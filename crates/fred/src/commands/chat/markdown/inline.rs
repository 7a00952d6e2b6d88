//! Styles the emphasis, code and links inside a line.

use console::Style;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::commands::chat::styled::{DIM, Styled};

/// An unprintable character. What follows it keeps its spaces, and cannot open a block.
const MID_LINE: &str = "&#1;";

pub struct Inline {
    pub styled: Styled,
    /// A mark is open, so that later words may change how these look.
    pub is_open: bool,
}

pub fn render(text: &str, base: &Style) -> Inline {
    let (mut styled, mut styles, mut targets) = (Styled::default(), Vec::new(), Vec::new());
    let (mut has_lone_mark, mut open_brackets) = (false, 0_usize);
    for event in Parser::new_ext(&format!("{MID_LINE}{text}"), Options::ENABLE_STRIKETHROUGH) {
        let style = styles.last().unwrap_or(base).clone();
        match event {
            Event::Text(text) | Event::InlineHtml(text) => {
                // The parser gives each mark that it could not match as a text of its own.
                match &*text {
                    "[" | "![" => open_brackets += 1,
                    "]" => open_brackets = open_brackets.saturating_sub(1),
                    text => has_lone_mark |= text.trim_matches(['*', '_', '~', '`']).is_empty(),
                }
                styled += Styled::new(&style, text);
            }
            Event::Code(code) => styled += Styled::new(&style.cyan(), code),
            Event::Start(tag) => styles.push(match tag {
                Tag::Emphasis => style.italic(),
                Tag::Strong => style.bold(),
                Tag::Strikethrough => style.strikethrough(),
                Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                    targets.push(dest_url);
                    style.underlined()
                }
                _ => style,
            }),
            Event::End(tag) => {
                styles.pop();
                // Shown, so that a label cannot hide where it leads.
                if let TagEnd::Link | TagEnd::Image = tag
                    && let Some(target) = targets.pop()
                {
                    styled += Styled::new(&DIM, format!(" ({target})"));
                }
            }
            _ => {}
        }
    }
    Inline { styled, is_open: has_lone_mark || open_brackets > 0 }
}
