//! The parser process: converts one file at a time, and watches its own memory and its parent.

use std::fs::File;
use std::io::{self, BufRead, BufWriter, Read, Write};
use std::mem::take;
use std::os::fd::AsFd;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, getppid, nice, setrlimit};

use super::wire::{self, ACCEPTED, Reply, Request};
use crate::{ConvertError, convert};

const STACK_BYTES: usize = 16 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// Allocators are slow to give memory back, so a process that holds more makes way for a new one.
const MAX_IDLE_BYTES: u64 = 64 << 20;
/// Conversion gives way to the requests that someone is waiting for.
const NICENESS: i32 = 10;

/// The `main` of a parser process: serves a [`ParserPool`](super::ParserPool) on standard input
/// and output. The process must exit when this returns, since a parser may still be running.
pub fn run_parser_process() -> io::Result<()> {
    let parent = getppid();
    // Neither is worth failing for where a sandbox forbids it. A core dump would hold the document.
    let _ = nice(NICENESS);
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });

    // Replies get a descriptor of their own, out of reach of a library that prints.
    let mut output = BufWriter::new(File::from(io::stdout().as_fd().try_clone_to_owned()?));
    rustix::stdio::dup2_stdout(io::stderr())?;
    let mut input = io::stdin().lock();

    while !input.fill_buf()?.is_empty() {
        let request = serde_json::from_slice(&read_frame(&mut input)?)?;
        let file = read_frame(&mut input)?;
        output.write_all(&[ACCEPTED])?;
        output.flush()?;

        let mut reply = convert_watched(request, file, parent)?;
        let markdown = reply.as_mut().map(|done| take(&mut done.markdown)).unwrap_or_default();
        output.write_all(&wire::header(&reply, markdown.as_bytes())?)?;
        output.write_all(markdown.as_bytes())?;
        output.flush()?;
        drop(markdown);

        let is_spent = matches!(reply, Err(ConvertError::MemoryLimit(_) | ConvertError::Crashed));
        if is_spent || resident_bytes() > MAX_IDLE_BYTES {
            break;
        }
    }
    Ok(())
}

/// Converts on another thread while this one watches. Memory is polled because macOS does not
/// enforce resource limits on it.
fn convert_watched(
    Request { format, memory_bytes }: Request,
    file: Vec<u8>,
    parent: Option<Pid>,
) -> io::Result<Reply> {
    let (sender, receiver) = mpsc::channel();
    let parser = move || sender.send(convert(format, &file));
    if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(parser) {
        return Ok(Err(ConvertError::ParserUnavailable(error.to_string())));
    }
    loop {
        match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(reply) => return Ok(reply),
            Err(RecvTimeoutError::Disconnected) => return Ok(Err(ConvertError::Crashed)),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if getppid() != parent {
            return Err(io::Error::other("the parent process is gone"));
        }
        if resident_bytes() > memory_bytes {
            return Ok(Err(ConvertError::MemoryLimit(memory_bytes)));
        }
    }
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

fn read_frame(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let mut frame = vec![0; u64::from_be_bytes(length) as usize];
    input.read_exact(&mut frame)?;
    Ok(frame)
}
