//! Writes blocks as GitHub-flavoured Markdown.
//!
//! anydoc's own writer is private, and knows nothing of pages and slides.

mod inline;
mod table;

use anydoc::model::{Block, Inline, List, Note, inlines_to_plain_text};

use crate::{Anchor, Converted};

/// Collects a document's Markdown, part by part.
#[derive(Default)]
pub(crate) struct Writer {
    markdown: String,
    opening_heading: Option<String>,
    has_text: bool,
}

impl Writer {
    pub fn anchor(&mut self, anchor: Anchor) {
        self.push(&anchor.to_string());
    }

    pub fn block(&mut self, block: &Block) {
        let markdown = render(block);
        if markdown.is_empty() {
            return;
        }
        if let (false, Block::Heading { content, .. }) = (self.has_text, block) {
            self.opening_heading = Some(inlines_to_plain_text(content));
        }
        self.has_text = true;
        self.push(&markdown);
    }

    pub fn note(&mut self, note: &Note) {
        let body = render_all(&note.blocks);
        if !body.is_empty() {
            self.push(&hang(&format!("{}: ", inline::note_label(&note.id)), "    ", &body));
        }
    }

    pub fn finish(self, declared_title: Option<String>) -> Converted {
        let title = declared_title.filter(|title| !title.trim().is_empty());
        Converted {
            markdown: self.markdown,
            title: title.or(self.opening_heading),
            ..Default::default()
        }
    }

    fn push(&mut self, markdown: &str) {
        self.markdown.push_str(markdown);
        self.markdown.push_str("\n\n");
    }
}

/// A paragraph of unstyled text.
pub(crate) fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph(vec![Inline::plain(text)])
}

fn render(block: &Block) -> String {
    match block {
        Block::Heading { level, content, .. } => match inline::heading(content) {
            text if text.is_empty() => text,
            text => format!("{} {text}", "#".repeat(usize::from(*level).clamp(1, 6))),
        },
        Block::Paragraph(inlines) => inline::lines(inlines),
        Block::List(list) => render_list(list),
        Block::Table(table) => table::render(table),
        Block::BlockQuote(blocks) => hang("> ", "> ", &render_all(blocks)),
        Block::CodeBlock { lang, text } => render_code(lang.as_deref().unwrap_or_default(), text),
        Block::Math(tex) => format!("$${}$$", inline::one_line(tex)),
        // A rule says nothing that the blank line around it does not.
        Block::Rule => String::new(),
    }
}

fn render_all<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> String {
    let rendered = blocks.into_iter().map(render).filter(|markdown| !markdown.is_empty());
    rendered.collect::<Vec<_>>().join("\n\n")
}

fn render_list(list: &List) -> String {
    let items = list.items.iter().enumerate().filter_map(|(index, item)| {
        let mut body = String::new();
        for block in &item.blocks {
            let markdown = render(block);
            if !body.is_empty() && !markdown.is_empty() {
                body.push_str(if matches!(block, Block::List(_)) { "\n" } else { "\n\n" });
            }
            body.push_str(&markdown);
        }
        // Markdown counts in digits only; "b)" or "2.1" is kept as text, since people cite it.
        let label = item_label(list, index);
        let is_markdown = label == "-" || inline::is_item_number(&label);
        let marker = if is_markdown { format!("{label} ") } else { format!("- {label} ") };
        let indent = " ".repeat(if is_markdown { marker.len() } else { 2 });
        (!body.is_empty()).then(|| hang(&marker, &indent, &body))
    });
    items.collect::<Vec<_>>().join("\n")
}

fn item_label(list: &List, index: usize) -> String {
    match &list.items[index].marker_label {
        Some(label) => inline::one_line(label),
        None => list.marker.label(list.start.saturating_add(index as u64)),
    }
}

fn render_code(language: &str, code: &str) -> String {
    if code.trim().is_empty() {
        return String::new();
    }
    let fence = "`".repeat(inline::longest_backtick_run(code).max(2) + 1);
    let mut markdown = format!("{fence}{language}\n");
    for line in code.trim_start_matches(['\r', '\n']).trim_end().lines() {
        // Code is the one place where text is not escaped, and it must not pass for an anchor.
        let indent = if Anchor::parse(line).is_some() { " " } else { "" };
        markdown.extend([indent, line, "\n"]);
    }
    markdown + &fence
}

/// Puts `first` before the first line of `text` and `rest` before the others.
fn hang(first: &str, rest: &str, text: &str) -> String {
    let prefixes = std::iter::once(first).chain(std::iter::repeat(rest));
    let lines = prefixes.zip(text.lines()).map(|(prefix, line)| match line {
        "" => prefix.trim_end().to_owned(),
        _ => format!("{prefix}{line}"),
    });
    lines.collect::<Vec<_>>().join("\n")
}
