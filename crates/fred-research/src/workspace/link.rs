//! Where the user of a chat fetches a file.

use fred_sdk::{LinkKind, TurnContext, UiPart};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::FilePath;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(super) fn download(turn: &TurnContext, path: &FilePath) -> Option<UiPart> {
    let escaped = |text: &str| utf8_percent_encode(text, RESERVED).to_string();
    let session = escaped(turn.session_id.as_ref()?);
    let file = Vec::from_iter(path.as_str().split('/').map(escaped)).join("/");
    let team = turn.request.team_id.as_ref().map(|team| format!("?team_id={}", escaped(team)));
    Some(UiPart::Link {
        href: format!("/agents/sessions/{session}/filesystem/{file}{}", team.unwrap_or_default()),
        title: path.as_str().into(),
        kind: LinkKind::Download,
    })
}
