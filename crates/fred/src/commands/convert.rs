use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Result};
use fred_convert::{Converted, Format, MAX_FILE_BYTES};

use super::output::{notice, print};
use crate::server::parser_pool;

pub async fn convert(file: &Path) -> Result<ExitCode> {
    let converted = read_and_convert(file).await.with_context(|| file.display().to_string())?;
    for warning in &converted.warnings {
        notice(&format!("warning: {warning}"));
    }
    if io::stdout().is_terminal() {
        print(&converted.markdown)?;
    } else {
        io::stdout().write_all(converted.markdown.as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn read_and_convert(file: &Path) -> Result<Converted> {
    let format = Format::from_file_name(&file.to_string_lossy())?;
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the pool to refuse the file.
    File::open(file)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    let pool = parser_pool()?;
    let converted = pool.convert(format, &bytes).await;
    pool.close().await;
    Ok(converted?)
}
