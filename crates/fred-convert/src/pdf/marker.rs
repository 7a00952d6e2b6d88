//! The words that open a list item.

#[derive(Copy, Clone, PartialEq)]
pub(super) enum Marker {
    Bullet,
    /// Also what starts a line when a sentence breaks before a dash.
    Dash,
    /// "3.", "b)" or "(iv)", which may also end a sentence that ran over a line.
    Label,
}

impl Marker {
    pub fn parse(word: &str) -> Option<Marker> {
        if let Ok(symbol) = word.parse::<char>() {
            return match symbol {
                '-' | '–' | '—' | '*' => Some(Marker::Dash),
                '•' | '‣' | '⁃' | '■'..='◿' | '✓' | '❖' | '➢' | '➤' => {
                    Some(Marker::Bullet)
                }
                '\u{e000}'..='\u{f8ff}' => Some(Marker::Bullet),
                _ => None,
            };
        }
        let ordinal = word.trim_start_matches('(').strip_suffix(['.', ')'])?;
        let is_label = ordinal.parse::<u8>().is_ok()
            || ordinal.parse::<char>().is_ok_and(|c| c.is_ascii_lowercase())
            || (ordinal.len() > 1 && ordinal.chars().all(|c| "ivx".contains(c)));
        is_label.then_some(Marker::Label)
    }
}
