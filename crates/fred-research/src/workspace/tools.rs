//! `read_file`, `write_file`, `edit_file` and `list_files`.

use std::io::{self, ErrorKind};

use fred_sdk::{ErrorClass, Tool, ToolContext, ToolError, ToolOutput, ToolResult, TurnContext};
use futures_util::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{FilePath, Folder, Workspaces, link};
use crate::{arguments, record::Record};

const PAGE_CHARS: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
struct Read {
    /// Relative to the workspace, such as notes/summary.md.
    #[serde(alias = "file_path", alias = "filename")]
    path: String,
    /// To go on in a long file: the `next_offset` of the previous call.
    #[serde(default, deserialize_with = "arguments::count")]
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// Relative to the workspace, such as notes/summary.md. Folders are created as needed.
    #[serde(alias = "file_path", alias = "filename")]
    path: String,
    /// The whole text of the file.
    content: String,
}

#[derive(Deserialize, JsonSchema)]
struct Edit {
    /// Relative to the workspace, such as notes/summary.md.
    #[serde(alias = "file_path", alias = "filename")]
    path: String,
    /// The exact text to replace. It must occur once in the file.
    #[serde(alias = "old_string", alias = "old_str")]
    old_text: String,
    /// What to put in its place.
    #[serde(alias = "new_string", alias = "new_str")]
    new_text: String,
}

#[derive(Deserialize, JsonSchema)]
struct List {}

pub(super) fn all(workspaces: &Workspaces) -> Vec<Tool> {
    vec![
        Tool::lookup(
            "read_file",
            "Read a text file in your workspace.",
            confined(workspaces, read),
        ),
        Tool::action(
            "write_file",
            "Create or replace a text file in your workspace, where the user can fetch it.",
            confined(workspaces, write),
        )
        .with_approval(false),
        Tool::action(
            "edit_file",
            "Replace one passage of a text file in your workspace.",
            confined(workspaces, edit),
        )
        .with_approval(false),
        Tool::lookup("list_files", "List the files in your workspace.", confined(workspaces, list)),
    ]
}

/// Runs `work` in the folder of the session that calls.
fn confined<A: Send + 'static>(
    workspaces: &Workspaces,
    work: fn(&Folder, &TurnContext, A) -> io::Result<ToolOutput>,
) -> impl Fn(ToolContext, A) -> BoxFuture<'static, ToolResult> + use<A> {
    let workspaces = workspaces.clone();
    move |context, arguments| {
        let workspaces = workspaces.clone();
        async move {
            let session_id = context.turn.session_id.as_deref().ok_or_else(|| {
                ToolError::new(
                    ErrorClass::WorkspaceRefused,
                    "a turn with no session has no workspace",
                )
            })?;
            let turn = context.turn.clone();
            workspaces
                .in_folder(session_id, move |folder| work(folder, &turn, arguments))
                .await
                .map_err(classified)
        }
        .boxed()
    }
}

fn read(folder: &Folder, _: &TurnContext, Read { path, offset }: Read) -> io::Result<ToolOutput> {
    let path = FilePath::new(&path)?;
    let text = read_text(folder, &path)?;
    let offset = offset.unwrap_or_default();
    let mut rest = text.chars().skip(offset);
    let page: String = rest.by_ref().take(PAGE_CHARS).collect();
    if page.is_empty() && offset > 0 {
        let problem = format!("offset is past the end of {} characters", text.chars().count());
        return Err(io::Error::new(ErrorKind::InvalidInput, problem));
    }
    let next_offset = rest.next().map(|_| offset + PAGE_CHARS);
    Ok(described(&path, &text).with("next_offset", next_offset).with_exact("content", page).ok())
}

fn write(
    folder: &Folder,
    turn: &TurnContext,
    Write { path, content }: Write,
) -> io::Result<ToolOutput> {
    save(folder, turn, &FilePath::new(&path)?, &content)
}

fn edit(
    folder: &Folder,
    turn: &TurnContext,
    Edit { path, old_text, new_text }: Edit,
) -> io::Result<ToolOutput> {
    let path = FilePath::new(&path)?;
    let text = read_text(folder, &path)?;
    let problem = match (text.find(&old_text), text.rfind(&old_text)) {
        _ if old_text.is_empty() => "old_text is empty; to replace a whole file, use write_file",
        (None, _) => "old_text is not in the file; read the file and copy the passage exactly",
        (first, last) if first != last => "old_text occurs more than once; include more around it",
        _ => return save(folder, turn, &path, &text.replacen(&old_text, &new_text, 1)),
    };
    Err(io::Error::new(ErrorKind::InvalidInput, problem))
}

fn list(folder: &Folder, _: &TurnContext, List {}: List) -> io::Result<ToolOutput> {
    let files = folder.list()?;
    Ok(match files.is_empty() {
        true => Record::default().nothing("The workspace holds no files."),
        false => Record::default().with_exact("files", files).ok(),
    })
}

fn read_text(folder: &Folder, path: &FilePath) -> io::Result<String> {
    String::from_utf8(folder.read(path)?)
        .map_err(|_| io::Error::new(ErrorKind::InvalidData, "the file is not UTF-8 text"))
}

fn save(
    folder: &Folder,
    turn: &TurnContext,
    path: &FilePath,
    text: &str,
) -> io::Result<ToolOutput> {
    folder.write(path, text.as_bytes())?;
    let ui_parts = Vec::from_iter(link::download(turn, path));
    Ok(ToolOutput { ui_parts, ..described(path, text).ok() })
}

fn described(path: &FilePath, text: &str) -> Record {
    Record::default().with_exact("path", path.as_str()).with("bytes", text.len())
}

fn classified(error: io::Error) -> ToolError {
    use ErrorKind::*;

    match error.kind() {
        NotFound => {
            ToolError::new(ErrorClass::TargetNotFound, "there is no such file; see list_files")
        }
        NotADirectory | AlreadyExists => ToolError::new(
            ErrorClass::PathUnresolvable,
            "a file stands where the path needs a folder",
        ),
        InvalidFilename => ToolError::new(ErrorClass::PathUnresolvable, error),
        InvalidInput => ToolError::new(ErrorClass::InvalidArgument, error),
        PermissionDenied | QuotaExceeded | StorageFull | ReadOnlyFilesystem => {
            ToolError::new(ErrorClass::WorkspaceRefused, error)
        }
        _ => ToolError::new(ErrorClass::TargetUnusable, error),
    }
}
