//! `fred research`: one question, the golden suite, or a reply to write a case from.

mod capture;
mod golden;
mod question;
mod runs;

use std::process::ExitCode;

use anyhow::Result;

pub(super) use self::runs::{wire_name, with_token};
use crate::cli::{ResearchCommand, ResearchOptions};

pub async fn research(options: ResearchOptions) -> Result<ExitCode> {
    match options.command {
        Some(ResearchCommand::Golden(options)) => golden::golden(*options).await,
        Some(ResearchCommand::Capture(options)) => capture::capture(*options).await,
        None => question::ask(options).await,
    }
}
