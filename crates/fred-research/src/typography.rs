//! Undoes a model's typesetting, so that what it wrote can be compared with what a database sent.

pub(crate) fn plain(text: &str) -> String {
    let letters = text.chars().filter_map(|letter| match letter {
        '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' => None,
        '\u{2010}'..='\u{2013}' | '−' => Some('-'),
        '、' => Some(','),
        // The full-width forms of ASCII, as in Chinese and Japanese text.
        '！'..='～' => char::from_u32(u32::from(letter) - u32::from('！') + u32::from('!')),
        '\n' => Some('\n'),
        gap if gap.is_whitespace() || gap == '—' => Some(' '),
        other => Some(other),
    });
    letters.collect()
}
