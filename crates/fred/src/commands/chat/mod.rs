//! `fred chat`: reads a line, acts on it, and goes on whatever failed.

mod command;
mod conversation;
mod editor;
mod markdown;
mod pause;
mod reports;
mod screen;
mod styled;
mod transcript;

use std::{io, process::ExitCode};

use anyhow::Result;
use tokio::signal::ctrl_c;

use self::{
    command::Command,
    conversation::Conversation,
    editor::{Editor, Input},
};
use super::notice;
use crate::{
    cli::ChatOptions,
    client::{INTERRUPTED, with_interactive_client},
};

pub async fn chat(options: ChatOptions) -> Result<ExitCode> {
    with_interactive_client(&options.client, async |client| {
        let mut editor = Editor::new()?;
        let mut conversation = tokio::select! {
            opened = Conversation::open(client, &options) => opened?,
            _ = ctrl_c() => return Ok(INTERRUPTED.into()),
        };
        attempt(conversation.catch_up()).await?;
        loop {
            // At a terminal's prompt, Ctrl-C is a key and no signal.
            let input = tokio::select! {
                input = editor.read(conversation.prompt()) => input?,
                _ = ctrl_c() => return Ok(INTERRUPTED.into()),
            };
            let line = match input {
                Input::Line(line) => line,
                Input::Interrupt => {
                    conversation.set_pause_aside();
                    continue;
                }
                Input::End => return Ok(ExitCode::SUCCESS),
            };
            match Command::read(&line) {
                None => attempt(conversation.say(line.trim())).await?,
                Some(Ok(Command::Quit)) => return Ok(ExitCode::SUCCESS),
                Some(Ok(command)) => attempt(conversation.obey(command)).await?,
                Some(Err(error)) => notice(&format!("error: {error}")),
            }
        }
    })
    .await
}

/// Reports a failure, and passes it on only if nobody reads our output any more.
async fn attempt(work: impl Future<Output = Result<()>>) -> Result<()> {
    // The first Ctrl-C asks the server to cancel. The second is for a server that does not answer.
    let given_up = async { ctrl_c().await.and(ctrl_c().await) };
    tokio::select! {
        outcome = work => match outcome {
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(error) => notice(&format!("error: {error:#}")),
            Ok(()) => {}
        },
        _ = given_up => notice("\nStopped waiting for Fred."),
    }
    Ok(())
}
