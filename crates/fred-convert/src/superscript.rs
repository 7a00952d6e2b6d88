//! Keeps raised digits apart from their neighbours, so that 10² does not read as 102.

/// The raised form of a digit or a sign; any other character is returned as it is.
pub(crate) fn superscript(c: char) -> char {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    match c {
        '-' | '−' => '⁻',
        '+' => '⁺',
        _ => c.to_digit(10).map_or(c, |digit| DIGITS[digit as usize]),
    }
}
