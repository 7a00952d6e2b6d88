//! The slash commands. Their parser, help and completion all come from this one list.

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser};

use super::styled::{Styled, columns};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_subcommand = true, disable_help_flag = true)]
pub enum Command {
    /// List the agents
    Agents,
    /// Talk with another agent
    Agent { id: String },
    /// List your sessions
    Sessions,
    /// Continue a session, or start one with this id
    Session { id: String },
    /// Start a new session
    New,
    /// Print the messages of this session, or of another
    History { session: Option<String> },
    /// List the sessions that have checkpoints
    Checkpoints { limit: Option<u32> },
    /// List the checkpoints of a session
    Checkpoint { session: String },
    /// Show how much the checkpoints store
    Stats,
    /// Show the team, or start a session in another; `clear` is your personal one
    Team { id: Option<String> },
    /// Show the server, agent, model, team and session in use
    Context,
    /// Show the server's counters and timings, or those that hold a pattern
    Kpi { pattern: Option<String> },
    /// List these commands, or ask the agent a question about them
    Help {
        #[arg(allow_hyphen_values = true)]
        question: Vec<String>,
    },
    /// Leave, as Ctrl-D does
    #[command(alias = "exit")]
    Quit,
}

impl Command {
    /// `None` if the line is no command.
    pub fn read(line: &str) -> Option<Result<Self>> {
        let words: Vec<_> = line.trim_start().strip_prefix('/')?.split_whitespace().collect();
        Some(Self::try_parse_from(&words).map_err(|_| {
            let name = words.first().unwrap_or(&"");
            match Self::command().find_subcommand(name) {
                Some(command) => anyhow!("write it as {}", usage(command)),
                None => anyhow!("there is no command /{name}; /help lists them"),
            }
        }))
    }

    pub fn names() -> Vec<String> {
        Self::command().get_subcommands().map(|command| format!("/{command}")).collect()
    }

    pub fn help() -> Styled {
        columns(Self::command().get_subcommands().map(|command| {
            let about = command.get_about().unwrap_or_default();
            vec![Styled::plain(usage(command)), Styled::plain(about)]
        }))
    }
}

fn usage(command: &clap::Command) -> String {
    let arguments = command.get_positionals().map(|argument| {
        let name = argument.get_id().as_str().to_uppercase();
        if argument.is_required_set() { format!(" {name}") } else { format!(" [{name}]") }
    });
    format!("/{command}{}", String::from_iter(arguments))
}
