//! Reads the parts of a page as headings, paragraphs, lists, code and tables.

use std::sync::LazyLock;

use anydoc::model::{Block, Cell, Inline, List, ListItem, MarkerKind, Table, TableKind};
use regex::Regex;

use super::bidi::is_mostly_right_to_left;
use super::hyphens::Vocabulary;
use super::lines::Line;
use super::marker::Marker;
use super::part::{self, Area, Part, Row};
use super::typography::Typography;
use crate::markdown::paragraph;

/// Keeps a page with absurd measures from asking for endless spaces.
const MAX_CODE_SPACES: f64 = 80.0;

/// How many pieces one may overtake, which bounds the work on a page drawn from the bottom up.
const MAX_OVERTAKEN: usize = 200;

/// What becomes one block, or one item of a list.
enum Piece<'a> {
    Text(Vec<&'a Line>),
    Table(&'a part::Table),
}

pub(super) struct Composer {
    pub typography: Typography,
    pub vocabulary: Vocabulary,
}

impl Composer {
    pub fn blocks(&self, parts: &[Part]) -> Vec<Block> {
        let mut pieces = Vec::new();
        for part in parts {
            match (part, pieces.last_mut()) {
                (Part::Line(line), Some(Piece::Text(lines))) if self.continues(lines, line) => {
                    lines.push(line);
                }
                (Part::Line(line), _) => pieces.push(Piece::Text(vec![line])),
                (Part::Table(table), _) => pieces.push(Piece::Table(table)),
            }
        }
        let mut blocks = Vec::new();
        for piece in top_down(pieces) {
            match piece {
                Piece::Text(lines) => self.push_text(&lines, &mut blocks),
                Piece::Table(table) => blocks.push(self.table(&table.rows)),
            }
        }
        blocks
    }

    /// Whether `next` belongs to the same block as the `lines` before it.
    fn continues(&self, lines: &[&Line], next: &Line) -> bool {
        let (Some(&first), Some(&last)) = (lines.first(), lines.last()) else { return false };
        let style = &self.typography;
        let step = (next.baseline - last.baseline) / last.size;
        let is_next_line = step > 0.0 && step < 1.2 * style.leading;
        if next.angle != last.angle {
            return false;
        }
        if style.is_code(first) {
            return style.is_code(next) && step > 0.0 && step < 2.4 * style.leading;
        }
        if (next.size - last.size).abs() > 0.08 * last.size || (is_tabbed(last) && is_tabbed(next))
        {
            return false;
        }

        let opening = &next.words[0].text;
        let marker = Marker::parse(opening).filter(|_| next.words.len() > 1);
        let ends_sentence =
            last.words[last.words.len() - 1].text.ends_with(['.', '!', '?', ':', ';', '。']);
        let is_in_list = Marker::parse(&first.words[0].text).is_some();
        if marker.is_some_and(|marker| marker == Marker::Bullet || ends_sentence || is_in_list) {
            return false;
        }
        if !ends_sentence && opening.starts_with(char::is_lowercase) && !style.is_code(next) {
            let is_next_column = step < 0.0 && next.left() > last.right();
            return is_next_column || (step > 0.0 && step < 1.2 * style.leading.max(1.6));
        }
        let is_indented = next.left() > last.left() + 0.8 * last.size && !is_in_list;
        is_next_line
            && style.is_bold(last) == style.is_bold(next)
            && !(ends_sentence && is_indented)
            && (style.is_large(last) || !ends_short(lines, next))
            && (!style.is_code(next) || !ends_sentence)
    }

    fn push_text(&self, lines: &[&Line], blocks: &mut Vec<Block>) {
        let Some(first) = lines.first() else { return };
        if self.typography.is_code(first) {
            return blocks.push(code(lines));
        }
        let text = shorten_leaders(self.vocabulary.join(lines.iter().map(|line| line.text())));
        let marked =
            text.split_once(' ').and_then(|(word, rest)| Some((Marker::parse(word)?, word, rest)));
        let (marker_label, text) = match (marked, self.typography.heading_level(lines, &text)) {
            (Some((Marker::Bullet | Marker::Dash, _, rest)), _) => (None, rest),
            (_, Some(level)) => {
                return blocks.push(Block::heading(level, vec![Inline::plain(text)]));
            }
            (Some((Marker::Label, label, rest)), None) => (Some(label.to_owned()), rest),
            (None, None) => return blocks.push(paragraph(text)),
        };
        let item = ListItem { blocks: vec![paragraph(text)], marker_label };
        match blocks.last_mut() {
            Some(Block::List(list)) => list.items.push(item),
            _ => blocks.push(Block::List(List {
                marker: MarkerKind::Bullet,
                start: 1,
                items: vec![item],
            })),
        }
    }

    fn table(&self, rows: &[Row]) -> Block {
        let cell = |lines: &Vec<String>| {
            Cell::new(vec![paragraph(shorten_leaders(self.vocabulary.join(lines.iter().cloned())))])
        };
        let rows = rows.iter().map(|row| row.iter().map(cell).collect());
        Block::Table(Table::from_rows(rows.collect(), 1, TableKind::Data))
    }
}

/// Titles and tables are often drawn last, and footers first. A piece overtakes those just before
/// it that stand right below it, which never mixes one column with another.
fn top_down(pieces: Vec<Piece<'_>>) -> impl Iterator<Item = Piece<'_>> {
    let mut ordered: Vec<(Area, Piece)> = Vec::new();
    for piece in pieces {
        let area = match &piece {
            Piece::Text(lines) => Area::around(lines.iter().copied()),
            Piece::Table(table) => Some(table.area),
        };
        let Some(area) = area else { continue };
        let before = ordered.iter().rev().take(MAX_OVERTAKEN);
        let overtaken = before.take_while(|(other, _)| area.is_above(other)).count();
        ordered.insert(ordered.len() - overtaken, (area, piece));
    }
    ordered.into_iter().map(|(_, piece)| piece)
}

/// Whether the last of `lines` left room for the word that `next` starts with.
fn ends_short(lines: &[&Line], next: &Line) -> bool {
    let last = lines[lines.len() - 1];
    let neighbours = lines.iter().rev().take(3).chain([&next]);
    let (room, opening) = if is_mostly_right_to_left(&last.words[0].text) {
        let margin = neighbours.map(|line| line.left()).fold(f64::MAX, f64::min);
        (last.left() - margin, &next.words[next.words.len() - 1])
    } else {
        let margin = neighbours.map(|line| line.right()).fold(f64::MIN, f64::max);
        (margin - last.right(), &next.words[0])
    };
    room > opening.right - opening.left + 2.0 * last.size
}

/// Whether a line has a gap wider than justified text ever does.
fn is_tabbed(line: &Line) -> bool {
    line.words.array_windows().any(|[a, b]| b.left - a.right > 3.0 * line.size)
}

/// Restores the indentation and spacing of fixed-width lines.
fn code(lines: &[&Line]) -> Block {
    let margin = lines.iter().map(|line| line.left()).fold(f64::MAX, f64::min);
    let mut text = String::new();
    for line in lines {
        let mut position = margin;
        for (index, word) in line.words.iter().enumerate() {
            let spaces = (word.left - position) / line.pitch.unwrap_or(line.size);
            let spaces = (spaces.round().min(MAX_CODE_SPACES) as usize).max(usize::from(index > 0));
            text.extend([" ".repeat(spaces).as_str(), &word.text]);
            position = word.right;
        }
        text.push('\n');
    }
    Block::CodeBlock { lang: None, text }
}

/// The dots that lead from a title to its page number would fill a passage with nothing.
fn shorten_leaders(text: String) -> String {
    LEADER.replace_all(&text, " … ").into_owned()
}

static LEADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\. ?){5,}").expect("the pattern is valid"));
