//! The pool's handle on one parser process. Dropping it kills the process.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::wire::{self, ACCEPTED, Reply, Request};
use crate::{ConvertError, Converted};

pub(super) struct Process {
    child: Child,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(program: &Path, args: &[OsString]) -> io::Result<Self> {
        let mut child = Command::new(program)
            .args(args)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // A panic's message can quote the document, which must not reach the log.
            .stderr(Stdio::null())
            // Ctrl-C is for the parent to act on; here it would pass for a crash.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let input = BufWriter::new(child.stdin.take().expect("stdin is piped"));
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Process { child, input, output })
    }

    /// Hands a file over. A failure here is never the file's fault.
    pub async fn submit(&mut self, request: &Request, file: &[u8]) -> io::Result<()> {
        self.input.write_all(&wire::header(request, file)?).await?;
        self.input.write_all(file).await?;
        self.input.flush().await?;
        match self.output.read_u8().await? {
            ACCEPTED => Ok(()),
            _ => Err(io::Error::other("the program is not a parser")),
        }
    }

    /// Waits for the outcome of the submitted file.
    pub async fn reply(&mut self, max_bytes: u64) -> io::Result<Reply> {
        let reply: Reply = serde_json::from_slice(&self.read_frame(max_bytes).await?)?;
        let markdown = String::from_utf8(self.read_frame(max_bytes).await?);
        let markdown = markdown.map_err(io::Error::other)?;
        Ok(reply.map(|converted| Converted { markdown, ..converted }))
    }

    /// Returns the signal that ended it.
    pub async fn end(mut self) -> Option<i32> {
        let _ = self.child.start_kill();
        self.child.wait().await.ok()?.signal()
    }

    /// Why a process that accepted a file gave no reply.
    pub async fn cause_of_death(self) -> ConvertError {
        // It is dead already, unless it sent nonsense.
        let signal = self.end().await;
        // A service manager that stops the server signals all of its processes.
        if signal == Some(Signal::TERM.as_raw()) {
            return ConvertError::ParserUnavailable("it was told to stop".to_owned());
        }
        ConvertError::Crashed
    }

    async fn read_frame(&mut self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let length = self.output.read_u64().await?;
        if length > max_bytes {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut frame = vec![0; length as usize];
        self.output.read_exact(&mut frame).await?;
        Ok(frame)
    }
}
