//! Reads lines, with history and completion at a terminal.

use std::{
    fs::DirBuilder,
    io::{self, IsTerminal},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    sync::Arc,
};

use anyhow::Result;
use etcetera::BaseStrategy;
use rustyline::{
    CompletionType, Config, Context, Helper, completion::Completer, error::ReadlineError,
    highlight::Highlighter, hint::Hinter, history::FileHistory, validate::Validator,
};
use tokio::{sync::Mutex, task::spawn_blocking};

use super::command::Command;
use crate::commands::{notice, printable};

const HISTORY_LINES: usize = 1000;

pub struct Editor {
    lines: Arc<Mutex<rustyline::Editor<Ids, FileHistory>>>,
    history_file: Option<PathBuf>,
}

pub struct Prompt {
    pub text: String,
    pub ids: Ids,
    /// A reply to a pause is not, so that recalling a line can never approve anything.
    pub is_remembered: bool,
}

/// What the arguments of commands complete to.
#[derive(Clone)]
pub struct Ids {
    pub agents: Vec<String>,
    pub sessions: Vec<String>,
}

pub enum Input {
    Line(String),
    Interrupt,
    End,
}

impl Editor {
    pub fn new() -> Result<Self> {
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .history_ignore_space(true)
            .max_history_size(HISTORY_LINES)?;
        let mut lines = rustyline::Editor::with_config(config.build())?;
        let history_file = io::stdin().is_terminal().then(history_file).flatten();
        if let Some(file) = &history_file {
            // There is none the first time.
            let _ = lines.load_history(file);
        }
        Ok(Self { lines: Arc::new(Mutex::new(lines)), history_file })
    }

    pub async fn read(&mut self, Prompt { text, ids, is_remembered }: Prompt) -> Result<Input> {
        let mut lines = self.lines.clone().lock_owned().await;
        lines.set_helper(Some(ids));
        let prompt = if io::stdin().is_terminal() { printable(&text) } else { String::new() };
        match spawn_blocking(move || lines.readline(&prompt)).await? {
            Ok(line) => {
                if is_remembered && let Err(error) = self.remember(&line).await {
                    notice(&format!("The history of lines is not saved: {error}"));
                    self.history_file = None;
                }
                Ok(Input::Line(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Input::Interrupt),
            Err(ReadlineError::Eof) => Ok(Input::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                notice("error: that line is not UTF-8");
                Ok(Input::Line(String::new()))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// rustyline makes the file readable by its owner alone.
    async fn remember(&self, line: &str) -> rustyline::Result<()> {
        let mut lines = self.lines.lock().await;
        lines.add_history_entry(line)?;
        self.history_file.iter().try_for_each(|file| lines.append_history(file))
    }
}

/// Not in the data folder, which a client of `--url` does not have.
fn history_file() -> Option<PathBuf> {
    let folder = etcetera::choose_base_strategy().ok()?.state_dir()?.join("fred");
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    Some(folder.join("chat-history"))
}

impl Completer for Ids {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let (before, word) = typed.rsplit_once(' ').unwrap_or(("", typed));
        let known = match before.trim() {
            "" => &Command::names(),
            "/agent" => &self.agents,
            "/session" | "/history" | "/checkpoint" => &self.sessions,
            _ => &Vec::new(),
        };
        let matches = known.iter().filter(|id| id.starts_with(word)).map(|id| printable(id));
        Ok((cursor - word.len(), matches.collect()))
    }
}

impl Helper for Ids {}
impl Highlighter for Ids {}
impl Validator for Ids {}
impl Hinter for Ids {
    type Hint = String;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_commands_agents_and_sessions() {
        let ids =
            Ids { agents: vec!["a.one".into(), "b.two".into()], sessions: vec!["abc".into()] };
        let history = FileHistory::new();
        let complete =
            |line: &str| ids.complete(line, line.len(), &Context::new(&history)).unwrap();
        assert_eq!(complete("/ag"), (0, vec!["/agents".into(), "/agent".into()]));
        assert_eq!(complete("/agent a"), (7, vec!["a.one".into()]));
        assert_eq!(complete("/history a"), (9, vec!["abc".into()]));
        assert_eq!(complete("what is a"), (8, vec![]));
    }
}
