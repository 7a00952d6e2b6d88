//! Reads a tree of elements as blocks of styled text.

use std::mem::take;

use anydoc::model::{
    Block, ImageSource, Inline, LinkTarget, List, ListItem, MarkerKind, Style, inlines_are_empty,
};

use super::table;
use super::tree::{Element, HEADINGS, Node, is_block};
use crate::superscript::superscript;

/// Fewer links in a header are more likely its authors.
const MIN_MENU_ITEMS: usize = 8;

/// The blocks inside an element.
pub(super) fn blocks(element: &Element) -> Vec<Block> {
    let mut flow = Flow::default();
    flow.children(element, Style::PLAIN);
    flow.finish()
}

#[derive(Default)]
struct Flow {
    blocks: Vec<Block>,
    /// The paragraph under way.
    inlines: Vec<Inline>,
}

impl Flow {
    fn children(&mut self, parent: &Element, style: Style) {
        parent.children.iter().for_each(|child| self.node(child, style));
    }

    fn node(&mut self, node: &Node, style: Style) {
        match node {
            Node::Text(text) => self.text(text, style),
            Node::Element(element) if element.is_unread() => {}
            Node::Element(element) if is_block(&element.name) => {
                self.end_paragraph();
                self.block(element, style);
                self.end_paragraph();
            }
            Node::Element(element) => self.inline(element, style),
        }
    }

    fn text(&mut self, text: &str, style: Style) {
        self.inlines.push(Inline::Text { text: text.replace(['\r', '\n'], " "), style });
    }

    fn block(&mut self, element: &Element, style: Style) {
        match element.name.as_str() {
            "ul" => self.blocks.push(list(element, MarkerKind::Bullet)),
            "ol" => self.blocks.push(list(element, numbering(element))),
            "table" => self.blocks.extend(table::blocks(element)),
            "header" | "footer" => {
                self.blocks.extend(blocks(element).into_iter().filter(|block| !is_menu(block)));
            }
            "blockquote" => self.blocks.push(Block::BlockQuote(blocks(element))),
            "pre" => self.blocks.push(Block::CodeBlock { lang: None, text: element.text() }),
            name => match HEADINGS.iter().position(|&heading| heading == name) {
                Some(index) => self.heading(index as u8 + 1, element),
                None => self.children(element, style),
            },
        }
    }

    /// What follows a heading's first paragraph is there because its end tag is missing.
    fn heading(&mut self, level: u8, element: &Element) {
        let mut blocks = blocks(element);
        if let Some(Block::Paragraph(content)) = blocks.first_mut() {
            blocks[0] = Block::heading(level, take(content));
        }
        self.blocks.extend(blocks);
    }

    fn inline(&mut self, element: &Element, style: Style) {
        match element.name.as_str() {
            "b" | "strong" => self.children(element, Style { bold: true, ..style }),
            "i" | "em" => self.children(element, Style { italic: true, ..style }),
            "s" | "del" | "strike" => self.children(element, Style { strike: true, ..style }),
            "code" | "kbd" | "tt" => self.children(element, Style { code: true, ..style }),
            "br" => self.inlines.push(Inline::LineBreak),
            "a" => self.link(element, style),
            "img" => self.inlines.push(Inline::Image {
                alt: element.attribute("alt").unwrap_or_default().to_owned(),
                source: ImageSource::Unavailable,
            }),
            "math" if let Some(tex) = element.attribute("alttext") => {
                self.inlines.push(Inline::Math(tex.to_owned()));
            }
            "sup" if let [Node::Text(text)] = &element.children[..] => {
                self.text(&text.chars().map(superscript).collect::<String>(), style);
            }
            _ => self.children(element, style),
        }
    }

    fn link(&mut self, element: &Element, style: Style) {
        let (blocks_before, inlines_before) = (self.blocks.len(), self.inlines.len());
        self.children(element, style);
        // Markdown has no link around blocks, so such a link is left as its text.
        if self.blocks.len() == blocks_before
            && self.inlines.len() > inlines_before
            && let Some(url) = element.attribute("href")
        {
            let content = self.inlines.split_off(inlines_before);
            let target = LinkTarget::External(url.trim().to_owned());
            self.inlines.push(Inline::Link { content, target });
        }
    }

    fn end_paragraph(&mut self) {
        let inlines = take(&mut self.inlines);
        if !inlines_are_empty(&inlines) {
            self.blocks.push(Block::Paragraph(inlines));
        }
    }

    fn finish(mut self) -> Vec<Block> {
        self.end_paragraph();
        self.blocks
    }
}

fn list(element: &Element, marker: MarkerKind) -> Block {
    // Whatever stands between the items, often a nested list, belongs to the item before it.
    let is_item = |node: &Node| matches!(node, Node::Element(element) if element.name == "li");
    let items = element.children.chunk_by(|_, next| !is_item(next)).filter_map(|nodes| {
        let mut flow = Flow::default();
        nodes.iter().for_each(|node| flow.node(node, Style::PLAIN));
        let blocks = flow.finish();
        (!blocks.is_empty()).then_some(ListItem { blocks, marker_label: None })
    });
    let start = element.number("start").unwrap_or(1) as u64;
    Block::List(List { marker, start, items: items.collect() })
}

/// A long list of nothing but links.
fn is_menu(block: &Block) -> bool {
    let Block::List(List { items, .. }) = block else { return false };
    let is_link = |inline: &Inline| {
        matches!(inline, Inline::Link { .. }) || inlines_are_empty(std::slice::from_ref(inline))
    };
    let is_entry = |item: &ListItem| match &item.blocks[..] {
        [Block::Paragraph(inlines)] => inlines.iter().all(is_link),
        _ => false,
    };
    items.len() >= MIN_MENU_ITEMS && items.iter().all(is_entry)
}

fn numbering(list: &Element) -> MarkerKind {
    match list.attribute("type") {
        Some("a") => MarkerKind::LowerAlpha,
        Some("A") => MarkerKind::UpperAlpha,
        Some("i") => MarkerKind::LowerRoman,
        Some("I") => MarkerKind::UpperRoman,
        _ => MarkerKind::Decimal,
    }
}
