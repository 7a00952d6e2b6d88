//! Prints a session's history.

use anyhow::Result;
use fred_sdk::{Channel, ChatMessage, Part, Role};

use super::{
    pause::question,
    screen::{Screen, call_line, result_line},
    styled::{BOLD, DIM, Styled},
};

pub fn print(history: &[ChatMessage]) -> Result<()> {
    for message in history {
        message.parts.iter().try_for_each(|part| print_part(message, part))?;
    }
    Ok(())
}

fn print_part(
    ChatMessage { role, channel, metadata, .. }: &ChatMessage,
    part: &Part,
) -> Result<()> {
    let line = match part {
        Part::Text { text } => match (role, channel) {
            (Role::User, _) => Styled::new(&BOLD, format!("\n> {text}")),
            (_, Channel::Final | Channel::Plan) => {
                let mut screen = Screen::default();
                screen.say(text)?;
                return screen.finish_with(text, &metadata.sources, &metadata.ui_parts);
            }
            (_, Channel::Thought) => Styled::new(&DIM, format!("· {text}")),
            (_, Channel::Error) => Styled::plain(format!("error: {text}")),
            _ => Styled::plain(text),
        },
        Part::ImageUrl { .. } => Styled::new(&DIM, "(an image)"),
        Part::ToolCall { name, args, .. } => Styled::new(&DIM, call_line(name, args)),
        Part::ToolResult { content, ok, .. } => {
            Styled::new(&DIM, result_line(content, *ok == Some(false)))
        }
        Part::HitlRequest(request) => return Ok(question(request).print()?),
        Part::HitlResponse { answer, label } => {
            let reply = Vec::from_iter([label, &answer.text].into_iter().flatten().cloned());
            let reply = if reply.is_empty() { "(no reply)".into() } else { reply.join(": ") };
            Styled::new(&BOLD, format!("> {reply}"))
        }
    };
    Ok((line + Styled::plain('\n')).print()?)
}
