//! Finds elements by their full path, because reference lists repeat the names of a paper's own.

use fred_sdk::ToolError;
use roxmltree::{Document, Node};

use crate::upstream::Reply;

/// The document, if its root is `root` and it reports no error.
pub(super) fn document<'a>(reply: &'a Reply, root: &str) -> Result<Document<'a>, ToolError> {
    let document = reply.xml()?;
    let found = document.root_element();
    if let Some(error) = all(found, "ERROR").first() {
        return Err(reply.reported(&text(*error)));
    }
    if !found.has_tag_name(root) {
        return Err(reply.wrong_shape(format!("<{}> instead of <{root}>", found.tag_name().name())));
    }
    Ok(document)
}

pub(super) fn all<'a, 'input>(from: Node<'a, 'input>, path: &str) -> Vec<Node<'a, 'input>> {
    path.split('/').fold(vec![from], |parents, name| {
        parents.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    })
}

pub(super) fn texts(from: Node, path: &str) -> Vec<String> {
    all(from, path).into_iter().map(text).collect()
}

/// The text at the first of `paths` that has any.
pub(super) fn first_text(from: Node, paths: &[&str]) -> String {
    paths
        .iter()
        .flat_map(|path| texts(from, path))
        .find(|text| !text.is_empty())
        .unwrap_or_default()
}

/// All nested text. A superscript is marked, or 10<sup>6</sup> would read as 106.
pub(super) fn text(element: Node) -> String {
    let parts = element.descendants().filter_map(|node| match node.is_text() {
        true => node.text(),
        false => node.has_tag_name("sup").then_some("^"),
    });
    parts.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
