//! Writes to the terminal.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use tracing::Level;

/// Without control characters, with which a document could command the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(printable(text).as_bytes())?;
    Ok(out.flush()?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

pub fn notice(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn log_to_stderr(level: Level) {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(level)
        .with_target(false)
        .init();
}
