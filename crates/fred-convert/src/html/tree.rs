//! Builds a tree from HTML as people write it, with end tags missing or misplaced.
//!
//! The standard's tree construction takes time quadratic in the nesting depth. This keeps the few
//! of its rules that decide where text belongs, and caps the depth.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// Deeper elements lose their structure but keep their text.
const MAX_DEPTH: usize = 256;

pub(super) enum Node {
    Text(String),
    Element(Element),
}

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
}

impl Element {
    fn new(tag: &StartTag<()>) -> Self {
        let attributes = tag.attributes.iter().map(|(name, value)| (string(name), string(value)));
        Element { name: string(&tag.name), attributes: attributes.collect(), children: Vec::new() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, attribute: &str) -> Option<usize> {
        self.attribute(attribute)?.trim().parse().ok()
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// The text inside, with its spacing as written.
    pub fn text(&self) -> String {
        let parts = self.children.iter().map(|child| match child {
            Node::Text(text) => text.clone(),
            Node::Element(element) if element.is_unread() => String::new(),
            Node::Element(element) if is_block(&element.name) || element.name == "br" => {
                element.text() + "\n"
            }
            Node::Element(element) => element.text(),
        });
        parts.collect()
    }

    /// Whether this is machinery, navigation or hidden: not something that a visitor reads.
    pub fn is_unread(&self) -> bool {
        const UNREAD: &[&str] = &[
            "annotation",
            "audio",
            "canvas",
            "datalist",
            "iframe",
            "nav",
            "noembed",
            "noframes",
            "noscript",
            "script",
            "select",
            "style",
            "svg",
            "template",
            "title",
            "video",
            "xml",
        ];
        let hides =
            |style: &str| style.to_ascii_lowercase().replace(' ', "").contains("display:none");
        UNREAD.contains(&self.name.as_str())
            || self.attribute("hidden").is_some_and(|value| value != "until-found")
            || self.attribute("role") == Some("navigation")
            || self.attribute("style").is_some_and(hides)
    }
}

pub(super) fn parse(html: &str) -> Element {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut tree = Tree::default();
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => tree.start(Element::new(&tag), tag.self_closing),
            Token::EndTag(tag) => tree.end(&string(&tag.name)),
            Token::String(text) => tree.append(Node::Text(string(&text))),
            _ => {}
        }
    }
    tree.close_from(0);
    tree.root
}

pub(super) fn is_block(name: &str) -> bool {
    const BLOCKS: &[&str] = &[
        "address",
        "article",
        "aside",
        "blockquote",
        "caption",
        "center",
        "dd",
        "details",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "legend",
        "li",
        "main",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "td",
        "th",
        "tr",
        "ul",
    ];
    BLOCKS.contains(&name) || HEADINGS.contains(&name)
}

pub(super) const HEADINGS: &[&str] = &["h1", "h2", "h3", "h4", "h5", "h6"];
const CELLS: &[&str] = &["td", "th", "caption"];
const VOID: &[&str] = &[
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
];

#[derive(Default)]
struct Tree {
    root: Element,
    /// The elements whose end has not come yet, outermost first.
    open: Vec<Element>,
}

impl Tree {
    fn start(&mut self, element: Element, self_closing: bool) {
        let name = element.name.as_str();
        match name {
            "html" | "head" | "body" => return,
            "a" => self.close(&["a"], CELLS),
            "li" => self.close(&["li"], &["ul", "ol", "table"]),
            "dd" | "dt" => self.close(&["dd", "dt"], &["dl", "table"]),
            "td" | "th" => self.close(CELLS, &["table"]),
            "tr" | "thead" | "tbody" | "tfoot" => {
                self.close(CELLS, &["table"]);
                self.close(&["tr"], &["table"]);
            }
            _ if HEADINGS.contains(&name) => self.close(HEADINGS, CELLS),
            _ => {}
        }
        if is_block(name) {
            self.close(&["p"], CELLS);
        }
        // One more level for what is unread, lest a script's source be taken for text.
        let has_room = self.open.len() < MAX_DEPTH + usize::from(element.is_unread());
        if has_room && !self_closing && !VOID.contains(&name) {
            self.open.push(element);
        } else {
            self.append(Node::Element(element));
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "table" => self.close(&[name], &[]),
            _ if HEADINGS.contains(&name) => self.close(HEADINGS, CELLS),
            _ => self.close(&[name], &["table"]),
        }
    }

    /// Closes the innermost open element among `names`, unless one of `fences` is further in.
    fn close(&mut self, names: &[&str], fences: &[&str]) {
        let is_among = |names: &[&str], element: &Element| names.contains(&element.name.as_str());
        let found = self.open.iter().rposition(|e| is_among(names, e) || is_among(fences, e));
        if let Some(depth) = found.filter(|&depth| is_among(names, &self.open[depth])) {
            self.close_from(depth);
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(element) = self.open.pop()
        {
            self.append(Node::Element(element));
        }
    }

    fn append(&mut self, node: Node) {
        self.open.last_mut().unwrap_or(&mut self.root).children.push(node);
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
