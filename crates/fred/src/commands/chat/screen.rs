//! Shows a turn: the answer on standard output, and the work towards it, dimly, on standard error.

use std::{
    io::{self, IsTerminal},
    mem::replace,
};

use anyhow::{Result, bail};
use fred_sdk::{EventKind, StopReason, UiPart, VectorSearchHit};
use serde_json::Value;

use super::{
    markdown::Markdown,
    styled::{DIM, Styled},
};
use crate::commands::{
    answer::{source_list, warn_if_cut_short},
    notice,
    output::print,
};

const GIST_CHARS: usize = 160;

#[derive(Default)]
pub struct Screen {
    unfinished: Unfinished,
}

/// The text that the next delta may continue.
#[derive(Default)]
enum Unfinished {
    #[default]
    Nothing,
    Rendered(Markdown),
    Piped,
    Thought,
}

impl Screen {
    /// Fails if the turn did.
    pub fn show(&mut self, event: &EventKind) -> Result<()> {
        match event {
            EventKind::AssistantDelta { delta } => self.say(delta)?,
            EventKind::Status { status, detail: Some(text) } if status == EventKind::NOTICE => {
                self.finish()?;
                notice(text);
            }
            EventKind::Status { .. } => {}
            EventKind::ThoughtStart { title, .. } => {
                self.finish()?;
                self.think(&title.as_ref().map(|title| format!("{title}: ")).unwrap_or_default())?;
            }
            EventKind::ThoughtDelta { delta, .. } => self.think(delta)?,
            EventKind::ThoughtEnd { conclusion: Some(conclusion), .. } => {
                self.aside(&format!("  {conclusion}"))?
            }
            EventKind::ThoughtEnd { .. } => self.finish()?,
            EventKind::ToolCall { tool_name, arguments, .. } => {
                self.aside(&call_line(tool_name, arguments))?
            }
            EventKind::ToolResult { content, is_error, .. } => {
                self.aside(&result_line(content, *is_error))?
            }
            EventKind::NodeError { node_id, error_message, .. } => {
                self.aside(&format!("! The step {node_id} failed: {error_message}"))?
            }
            EventKind::AwaitingHuman { sources, ui_parts, .. } => {
                self.finish_with("", sources, ui_parts)?
            }
            EventKind::Final { content, sources, ui_parts, finish_reason, .. } => {
                self.finish_with(content, sources, ui_parts)?;
                warn_if_cut_short(*finish_reason);
            }
            EventKind::ExecutionError { reason: Some(StopReason::Cancelled), .. } => {
                self.finish()?;
                notice("Cancelled.");
            }
            EventKind::ExecutionError { message, .. } => bail!("{message}"),
        }
        Ok(())
    }

    pub fn say(&mut self, delta: &str) -> Result<()> {
        match &mut self.unfinished {
            Unfinished::Rendered(markdown) => Ok(markdown.push(delta).print()?),
            Unfinished::Piped => print(delta),
            Unfinished::Nothing | Unfinished::Thought => {
                self.finish()?;
                self.unfinished = match io::stdout().is_terminal() {
                    true => Unfinished::Rendered(Markdown::default()),
                    false => Unfinished::Piped,
                };
                self.say(delta)
            }
        }
    }

    /// Ends an answer with its sources, links and maps.
    pub fn finish_with(
        &mut self,
        answer: &str,
        sources: &[VectorSearchHit],
        parts: &[UiPart],
    ) -> Result<()> {
        self.finish()?;
        print(&(source_list(answer, sources) + &String::from_iter(parts.iter().map(describe))))
    }

    pub fn finish(&mut self) -> Result<()> {
        match replace(&mut self.unfinished, Unfinished::Nothing) {
            Unfinished::Nothing => Ok(()),
            Unfinished::Rendered(markdown) => Ok(markdown.finish().print()?),
            Unfinished::Piped => print("\n"),
            Unfinished::Thought => dimly("\n"),
        }
    }

    fn think(&mut self, delta: &str) -> Result<()> {
        if !matches!(self.unfinished, Unfinished::Thought) {
            self.finish()?;
            self.unfinished = Unfinished::Thought;
            dimly("· ")?;
        }
        dimly(delta)
    }

    fn aside(&mut self, line: &str) -> Result<()> {
        self.finish()?;
        dimly(&format!("{line}\n"))
    }
}

/// However a turn ends, the words that were held back are shown, and the next line is free.
impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

pub fn call_line(tool: &str, arguments: &Value) -> String {
    format!("→ {tool} {}", gist(&arguments.to_string()))
}

pub fn result_line(content: &str, is_error: bool) -> String {
    format!("← {}{}", if is_error { "failed: " } else { "" }, gist(content))
}

fn gist(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    match line.char_indices().nth(GIST_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

fn dimly(text: &str) -> Result<()> {
    Ok(Styled::new(&DIM.for_stderr(), text).write_to(io::stderr())?)
}

fn describe(part: &UiPart) -> String {
    match part {
        UiPart::Link { title, href, .. } => format!("\nLink: {title} <{href}>\n"),
        UiPart::Geo { geojson, popup_property, .. } => {
            let features = geojson["features"].as_array().into_iter().flatten().map(|feature| {
                let label = &feature["properties"][popup_property.as_deref().unwrap_or("name")];
                let geometry = &feature["geometry"];
                let shape = geometry["type"].as_str().unwrap_or_default();
                let place = gist(&geometry["coordinates"].to_string());
                format!("  {}: {shape} {place}\n", label.as_str().unwrap_or("Unnamed"))
            });
            format!("\nMap:\n{}", String::from_iter(features))
        }
    }
}
