//! Renders Markdown as it streams. Nothing is ever redrawn: a word is shown once no later word can
//! change its look, and a table once it is whole. The terminal wraps the lines.

mod inline;

use std::mem::take;

use console::Style;

use super::styled::{BOLD, DIM, PLAIN, Styled, columns};

const CODE: Style = Style::new().cyan();
const BULLETS: [(&str, &str); 6] =
    [("- [ ] ", "☐ "), ("- [x] ", "☑ "), ("- ", "• "), ("* ", "• "), ("+ ", "• "), ("> ", "│ ")];

#[derive(Default)]
pub struct Markdown {
    /// What is not yet shown of the current line.
    unshown: String,
    /// Set once the start of the current line is shown.
    line_style: Option<Style>,
    /// The marks that opened the current code block.
    fence: Option<String>,
    table: Vec<String>,
    out: Styled,
}

impl Markdown {
    /// Returns what can be shown now.
    pub fn push(&mut self, delta: &str) -> Styled {
        for piece in delta.split_inclusive('\n') {
            self.unshown += piece;
            if piece.ends_with('\n') {
                self.end_line();
            } else if piece.contains(' ') {
                self.show_settled_words();
            }
        }
        take(&mut self.out)
    }

    /// Returns the rest, with its line ended.
    pub fn finish(mut self) -> Styled {
        if !self.unshown.is_empty() {
            self.end_line();
        }
        self.end_table();
        self.out
    }

    fn show_settled_words(&mut self) {
        let Some((words, _)) = self.unshown.rsplit_once(' ') else { return };
        let words = words.trim_end();
        // A line's first letter comes after any marks that tell its kind.
        let is_prose = self.line_style.is_some()
            || self.fence.is_none()
                && fence_of(words).is_none()
                && !is_table_row(words)
                && words.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        if is_prose && !inline::render(words, &PLAIN).is_open {
            let words: String = self.unshown.drain(..words.len()).collect();
            self.show_prose(&words);
        }
    }

    fn end_line(&mut self) {
        let line = take(&mut self.unshown);
        let line = line.trim_end();
        if self.line_style.is_some() {
            self.show_prose(line);
        } else if let Some(fence) = &self.fence {
            let closes = fence_of(line) == Some(line.trim()) && line.trim().starts_with(fence);
            self.out += Styled::new(if closes { &DIM } else { &CODE }, line);
            self.fence.take_if(|_| closes);
        } else if is_table_row(line) {
            return self.table.push(line.into());
        } else if let Some(fence) = fence_of(line) {
            self.end_table();
            self.fence = Some(fence.into());
            self.out += Styled::new(&DIM, line);
        } else {
            self.show_prose(line);
        }
        self.line_style = None;
        self.out += Styled::plain('\n');
    }

    fn show_prose(&mut self, mut words: &str) {
        self.end_table();
        let style = self.line_style.get_or_insert_with(|| {
            let (lead, style, rest) = opening(words);
            self.out += Styled::plain(lead);
            words = rest;
            style
        });
        self.out += inline::render(words, style).styled;
    }

    fn end_table(&mut self) {
        let is_rule =
            |row: &str| row.contains('-') && row.trim_matches(['|', '-', ':', ' ']).is_empty();
        let rows = self.table.drain(..).enumerate().filter(|(n, row)| *n != 1 || !is_rule(row));
        self.out += columns(rows.map(|(number, row)| {
            let style = if number == 0 { &BOLD } else { &PLAIN };
            let row = row.replace(r"\|", "&#124;");
            let cells = row.trim_start()[1..].split_terminator('|');
            cells.map(|cell| inline::render(cell.trim(), style).styled).collect()
        }));
    }
}

/// What stands for a line's leading marks, the style that they give it, and the rest of it.
fn opening(line: &str) -> (String, Style, &str) {
    let text = line.trim_start();
    let indent = &line[..line.len() - text.len()];
    if let Some(("#" | "##" | "###" | "####" | "#####" | "######", title)) = text.split_once(' ') {
        return (indent.into(), BOLD, title);
    }
    let item =
        BULLETS.iter().find_map(|&(marks, bullet)| Some((bullet, text.strip_prefix(marks)?)));
    let (bullet, rest) = item.unwrap_or(("", text));
    (format!("{indent}{bullet}"), PLAIN, rest)
}

fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    ['`', '~'].into_iter().find_map(|mark| {
        let info = line.trim_start_matches(mark);
        let marks = &line[..line.len() - info.len()];
        (marks.len() >= 3 && !info.contains(mark)).then_some(marks)
    })
}

fn is_table_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
}

#[cfg(test)]
mod tests {
    use console::strip_ansi_codes;

    use super::*;

    const SOURCE: &str = "## The *plan*\n\
        Use **very bold** `a * b` and snake_case [1], see [the manual](https://example.com/a).\n\
        \n- [x] done é\n  - 2 * 3 is ~~five or~~ six\n1. first one\n\
        | Name | Cost |\n|---|--:|\n| `a` \\| b | 14 |\n\
        ````md\n```\n# **kept** as is\n````\n\
        > an *open mark &#27;[2J\u{1b}[2J";
    const SHOWN: &str = "The plan\n\
        Use very bold a * b and snake_case [1], see the manual (https://example.com/a).\n\
        \n☑ done é\n  • 2 * 3 is five or six\n1. first one\n\
        Name   Cost\na | b  14\n\
        ````md\n```\n# **kept** as is\n````\n\
        │ an *open mark [2J[2J\n";

    #[test]
    fn looks_the_same_however_it_is_cut() {
        let characters = Vec::from_iter(SOURCE.chars());
        for size in [1, 2, 3, 7, 20, characters.len()] {
            let mut markdown = Markdown::default();
            let mut shown = Styled::default();
            for delta in characters.chunks(size) {
                shown += markdown.push(&String::from_iter(delta));
            }
            shown += markdown.finish();
            assert_eq!(strip_ansi_codes(shown.as_str()), SHOWN, "in deltas of {size}");
        }
    }

    #[test]
    fn words_show_before_their_line_ends() {
        let mut markdown = Markdown::default();
        let deltas = ["See a_b [1] and ", "**two ", "words** here"];
        let shown =
            deltas.map(|delta| strip_ansi_codes(markdown.push(delta).as_str()).into_owned());
        assert_eq!(shown, ["See a_b [1] and", "", " two words"]);
    }
}
