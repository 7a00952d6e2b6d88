//! Cuts a document at its page anchors and headings.

use std::ops::Range;

use fred_convert::Anchor;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use super::trimmed;

const MAX_HEADING_CHARS: usize = 120;

/// Text on one page under one heading, which it starts with unless that was on an earlier page.
pub(super) struct Section {
    pub span: Range<usize>,
    pub anchor: Option<Anchor>,
    /// Such as `Leave > Holidays`.
    pub headings: Option<String>,
}

struct Heading {
    span: Range<usize>,
    level: HeadingLevel,
    text: String,
}

pub(super) fn sections(markdown: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut trail: Vec<Heading> = Vec::new();
    for (anchor, page) in pages(markdown) {
        let mut close = |span, trail: &[Heading]| {
            let span = trimmed(markdown, span);
            let names: Vec<_> = trail.iter().map(|heading| heading.text.as_str()).collect();
            if !span.is_empty() {
                sections.push(Section {
                    span,
                    anchor,
                    headings: (!names.is_empty()).then(|| names.join(" > ")),
                });
            }
        };
        let (mut start, mut body_start) = (page.start, page.start);
        for heading in headings(markdown, page.clone()) {
            // A heading with nothing under it joins the next.
            if !markdown[body_start..heading.span.start].trim().is_empty() {
                close(start..heading.span.start, &trail);
                start = heading.span.start;
            }
            body_start = heading.span.end;
            trail.retain(|outer| outer.level < heading.level);
            trail.push(heading);
        }
        close(start..page.end, &trail);
        // A slide without a title does not continue the slide before it.
        if matches!(anchor, Some(Anchor::Slide(_))) {
            trail.clear();
        }
    }
    sections
}

fn pages(markdown: &str) -> Vec<(Option<Anchor>, Range<usize>)> {
    let mut pages = Vec::new();
    let (mut anchor, mut start, mut offset) = (None, 0, 0);
    for line in markdown.split_inclusive('\n') {
        if let Some(next) = Anchor::parse(line.trim_end()) {
            pages.push((anchor, start..offset));
            (anchor, start) = (Some(next), offset + line.len());
        }
        offset += line.len();
    }
    pages.push((anchor, start..offset));
    pages
}

/// Those at the top level: a heading in a list or a quotation does not open a section.
fn headings(markdown: &str, page: Range<usize>) -> Vec<Heading> {
    let mut headings = Vec::new();
    let (mut open, mut depth) = (None, 0);
    for (event, span) in Parser::new(&markdown[page.clone()]).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if let (Tag::Heading { level, .. }, 0) = (tag, depth) {
                    let span = page.start + span.start..page.start + span.end;
                    open = Some(Heading { span, level, text: String::new() });
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                if let TagEnd::Heading(_) = tag {
                    // Longer ones are paragraphs that happen to stand above a line of dashes.
                    let is_title = |heading: &Heading| {
                        (1..=MAX_HEADING_CHARS).contains(&heading.text.chars().count())
                    };
                    headings.extend(open.take().filter(is_title));
                }
            }
            Event::Text(text) | Event::Code(text) => {
                open.iter_mut().for_each(|heading| heading.text.push_str(&text))
            }
            Event::SoftBreak => open.iter_mut().for_each(|heading| heading.text.push(' ')),
            _ => {}
        }
    }
    headings
}
