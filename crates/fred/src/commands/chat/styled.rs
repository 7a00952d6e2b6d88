//! Text for the terminal. The only control sequences in it are the styles that we put there.

use std::{
    fmt::Display,
    io::{self, Write},
    ops::{Add, AddAssign},
};

use console::{Style, measure_text_width};

use crate::commands::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();

#[derive(Clone, Default)]
pub struct Styled(String);

impl Styled {
    pub fn new(style: &Style, text: impl Display) -> Self {
        let text = printable(&text.to_string());
        Self(if text.is_empty() { text } else { style.apply_to(text).to_string() })
    }

    pub fn plain(text: impl Display) -> Self {
        Self::new(&PLAIN, text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn print(&self) -> io::Result<()> {
        self.write_to(io::stdout())
    }

    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(self.0.as_bytes())?;
        out.flush()
    }
}

impl AddAssign for Styled {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl Add for Styled {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self(self.0 + &more.0)
    }
}

/// A line for each row, with the cells aligned.
pub fn columns(rows: impl IntoIterator<Item = Vec<Styled>>) -> Styled {
    let rows = Vec::from_iter(rows);
    let width_of = |cell: &Styled| measure_text_width(&cell.0);
    let widest = |column| rows.iter().filter_map(|row| row.get(column).map(width_of)).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let lines = rows.iter().map(|row| {
        let cells = row.iter().zip(&widths);
        let line: String = cells
            .map(|(cell, width)| cell.0.clone() + &" ".repeat(width + 2 - width_of(cell)))
            .collect();
        format!("{}\n", line.trim_end())
    });
    Styled(lines.collect())
}
