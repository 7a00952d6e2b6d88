//! Writes running text, escaping only what Markdown would otherwise misread: the result is also
//! read as it stands, by people and by models.

use anydoc::model::{Inline, LinkTarget, Style, checkbox_text, inlines_to_plain_text};

/// A paragraph, with a line for each line break in it.
pub(super) fn lines(inlines: &[Inline]) -> String {
    let text = render(inlines, Style::PLAIN);
    let lines = text.lines().map(one_line).filter(|line| !line.is_empty()).map(escape_line_start);
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn heading(inlines: &[Inline]) -> String {
    one_line(&render(inlines, Style { bold: true, ..Style::PLAIN }))
}

pub(super) fn cell(inlines: &[Inline]) -> String {
    one_line(&render(inlines, Style::PLAIN))
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn note_label(id: &str) -> String {
    format!("[^{}]", id.replace(|c: char| !c.is_alphanumeric(), "-"))
}

/// Whether Markdown takes `word` for the number of a list item, as in "3." or "3)".
pub(super) fn is_item_number(word: &str) -> bool {
    word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
}

pub(super) fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// `implied` is the style that the surrounding block already conveys.
fn render(inlines: &[Inline], implied: Style) -> String {
    let mut out = String::new();
    // Editors split text into runs at whim, even inside a word.
    for group in inlines.chunk_by(|a, b| style_of(a).is_some() && style_of(a) == style_of(b)) {
        match &group[0] {
            Inline::Text { style, .. } => {
                let style = Style { bold: style.bold && !implied.bold, ..*style };
                push_styled(&mut out, &inlines_to_plain_text(group), style);
            }
            Inline::Link { content, target } => {
                push_link(&mut out, &render(content, implied), target)
            }
            // An image's address would have the browser fetch it, so only its description stays.
            Inline::Image { alt, .. } if alt.trim().is_empty() => {}
            Inline::Image { alt, .. } => out.push_str(&format!(" {} ", escape(&one_line(alt)))),
            Inline::NoteRef(id) => out.push_str(&note_label(id)),
            Inline::LineBreak => out.push('\n'),
            Inline::Math(tex) => out.push_str(&format!("${}$", one_line(tex))),
            Inline::Checkbox(checked) => out.extend([checkbox_text(*checked), " "]),
            Inline::Anchor(_) => {}
        }
    }
    out
}

fn style_of(inline: &Inline) -> Option<Style> {
    match inline {
        Inline::Text { style, .. } => Some(*style),
        _ => None,
    }
}

fn push_styled(out: &mut String, text: &str, style: Style) {
    push_around_spaces(out, text, |text| {
        if style.code {
            let fence = "`".repeat(longest_backtick_run(text) + 1);
            let padding = if fence.len() > 1 { " " } else { "" };
            return format!("{fence}{padding}{}{padding}{fence}", one_line(text));
        }
        let marks = [(style.italic, "*"), (style.bold, "**"), (style.strike, "~~")];
        let has_words = text.contains(char::is_alphanumeric);
        let marks = marks.into_iter().filter(|&(is_set, _)| is_set && has_words);
        marks.fold(escape(text), |text, (_, mark)| format!("{mark}{text}{mark}"))
    });
}

/// Only an address that means something away from the file, and is safe to follow, is kept.
fn push_link(out: &mut String, label: &str, target: &LinkTarget) {
    let is_kept = |url: &str| ["http://", "https://", "mailto:"].iter().any(|s| url.starts_with(s));
    match target {
        LinkTarget::External(url) if is_kept(url) && url != label.trim() => {
            let url = one_line(url).replace(' ', "%20").replace('(', "%28").replace(')', "%29");
            if out.ends_with('!') {
                out.insert(out.len() - 1, '\\');
            }
            push_around_spaces(out, label, |label| format!("[{}]({url})", one_line(label)));
        }
        _ => out.push_str(label),
    }
}

/// Markup must touch the text that it wraps, so the spaces at either end stay outside it.
fn push_around_spaces(out: &mut String, text: &str, wrap: impl FnOnce(&str) -> String) {
    let (leading, rest) = text.split_at(text.len() - text.trim_start().len());
    let (core, trailing) = rest.split_at(rest.trim_end().len());
    out.push_str(leading);
    if !core.is_empty() {
        out.push_str(&wrap(core));
    }
    out.push_str(trailing);
}

fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200b}')).peekable();
    let mut previous = ' ';
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        let is_markup = match c {
            '*' | '`' => true,
            '_' => !previous.is_alphanumeric() && next.is_alphanumeric(),
            '\\' => next.is_ascii_punctuation(),
            '<' => next.is_ascii_alphabetic() || matches!(next, '/' | '!' | '?'),
            '[' => next == '^',
            ']' => matches!(next, '(' | ':'),
            '~' => next == '~',
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
        previous = c;
    }
    out
}

/// Keeps a line of text from starting a heading, list, quote or table.
fn escape_line_start(mut line: String) -> String {
    let first_word = line.split(' ').next().unwrap_or_default();
    if is_item_number(first_word) {
        line.insert(first_word.len() - 1, '\\');
    } else if line.starts_with(['>', '|']) || first_word.chars().all(|c| "#-+=".contains(c)) {
        line.insert(0, '\\');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_only_where_it_would_be_misread() {
        for (text, expected) in [
            ("snake_case, a < b [1] C:\\dir -5 #3", "snake_case, a < b [1] C:\\dir -5 #3"),
            ("# 2*3 _x_ <b> ![a](b)", r"\# 2\*3 \_x_ \<b> ![a\](b)"),
            ("1984. A year\n- or so", "1984\\. A year\n\\- or so"),
            ("<!-- page 3 -->", r"\<!-- page 3 -->"),
        ] {
            assert_eq!(lines(&[Inline::plain(text)]), expected);
        }
    }

    #[test]
    fn runs_of_one_style_share_their_marks() {
        let style = Style { bold: true, ..Style::PLAIN };
        let bold = |text: &str| Inline::Text { text: text.into(), style };
        assert_eq!(
            lines(&[bold("Im"), bold("portant "), Inline::plain("news")]),
            "**Important** news"
        );
    }
}
