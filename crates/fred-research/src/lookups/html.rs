//! Search services mark up their snippets.

use html5gum::{Token, Tokenizer};

pub(super) fn plain_text(html: &str) -> String {
    let mut text = String::new();
    for Ok(token) in Tokenizer::new(html) {
        match token {
            Token::String(part) => text += &String::from_utf8_lossy(&part),
            Token::StartTag(tag) if matches!(&tag.name[..], b"br" | b"p" | b"li") => text.push(' '),
            _ => {}
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
