//! Strict providers take only a conversation that the user opens, and whose roles alternate.

use fred_sdk::Message;

const OPENING: &str = "(The conversation begins.)";
const IMAGE_LEFT_OUT: &str = "(An image, which is left out.)";

pub(super) fn alternate(messages: impl IntoIterator<Item = Message>) -> Vec<Message> {
    let mut all: Vec<Message> = Vec::new();
    for mut message in messages {
        let is_blank = message.text().trim().is_empty();
        match &mut message {
            Message::Assistant(reply) if is_blank && reply.calls.is_empty() => continue,
            Message::Assistant(_) if all.is_empty() => all.push(Message::user(OPENING)),
            Message::User { text, images } if is_blank && images.is_empty() => {
                IMAGE_LEFT_OUT.clone_into(text);
            }
            _ => {}
        }
        match (all.last_mut(), message) {
            (
                Some(Message::User { text, images }),
                Message::User { text: more, images: others },
            ) => {
                append(text, &more);
                images.extend(others);
            }
            (Some(Message::Assistant(reply)), Message::Assistant(next))
                if reply.calls.is_empty() =>
            {
                append(&mut reply.text, &next.text);
                (reply.calls, reply.memo) = (next.calls, next.memo);
            }
            (_, message) => all.push(message),
        }
    }
    all
}

fn append(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_merge_and_no_message_is_blank() {
        let (user, assistant) =
            (|text: &str| Message::user(text), |text: &str| Message::assistant(text));
        let given = [
            assistant("Hi."),
            user("a"),
            assistant(" "),
            user("b"),
            assistant("c"),
            assistant("d"),
            user(""),
        ];
        let expected = [
            user(OPENING),
            assistant("Hi."),
            user("a\n\nb"),
            assistant("c\n\nd"),
            user(IMAGE_LEFT_OUT),
        ];
        assert_eq!(alternate(given), expected);
    }
}
