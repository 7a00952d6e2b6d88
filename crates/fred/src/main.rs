//! The `fred` binary: configuration, wiring, the command line and the embedded web app.

mod cli;
mod client;
mod commands;
mod config;
mod server;

use std::{env, io, process::ExitCode};

use anyhow::{Context, Result};
use clap::Parser;

use crate::cli::{Cli, Command};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        // `fred convert x | head` is not a failure.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        eprintln!("fred: {}", commands::printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    if let Some(path) = env::var_os("ENV_FILE") {
        // Its own error would quote the faulty line, which holds a secret.
        dotenvy::from_path(&path).ok().with_context(|| {
            format!("ENV_FILE {path:?} is not a readable file of NAME=value lines")
        })?;
    }
    match Cli::parse().command {
        Command::ParserProcess => {
            Ok(fred_convert::run_parser_process().map(|()| ExitCode::SUCCESS)?)
        }
        Command::Serve(options) => block_on(commands::serve(options)),
        Command::Convert { file } => block_on(commands::convert(&file)),
        Command::Add(options) => block_on(commands::add(options)),
        Command::Search(options) => block_on(commands::search(options)),
        Command::Ask(options) => block_on(commands::ask(options)),
        Command::Chat(options) => block_on(commands::chat(options)),
        Command::Research(options) => block_on(commands::research(options)),
        Command::User(command) => block_on(commands::user(command)),
        Command::Token(command) => block_on(commands::token(command)),
        Command::Doctor(options) => block_on(commands::doctor(options)),
        Command::Models(cli::ModelsCommand::Pull(settings)) => {
            block_on(commands::pull_models(settings))
        }
    }
}

fn block_on(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(command);
    runtime.shutdown_background();
    outcome
}
