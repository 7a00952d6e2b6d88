//! Runs conversions in child processes, so that a file can harm nothing but its own result.

mod child;
mod process;
mod wire;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use child::run_parser_process;
use process::Process;
use wire::Request;

use crate::{ConvertError, Converted, Format, check_size};

/// What one file may cost.
#[derive(Copy, Clone, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Resident memory of the parser process.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { time: Duration::from_secs(120), memory_bytes: 2 << 30 }
    }
}

/// Parser processes, started on demand and kept for the next file.
///
/// There are as many as conversions have run at once, so the caller bounds concurrency.
pub struct ParserPool {
    program: PathBuf,
    args: Vec<OsString>,
    limits: Limits,
    idle: Mutex<Vec<Process>>,
}

impl ParserPool {
    /// `program`, given `args`, must call [`run_parser_process`]. Nothing is started yet.
    pub fn new(program: PathBuf, args: Vec<OsString>) -> Self {
        ParserPool { program, args, limits: Limits::default(), idle: Mutex::default() }
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        ParserPool { limits, ..self }
    }

    /// Dropping the future kills the process that works on the file.
    pub async fn convert(&self, format: Format, bytes: &[u8]) -> Result<Converted, ConvertError> {
        check_size(bytes)?;
        let Limits { time, memory_bytes } = self.limits;
        let conversion = async {
            let mut process = self
                .submit(&Request { format, memory_bytes }, bytes)
                .await
                .map_err(|error| ConvertError::ParserUnavailable(error.to_string()))?;
            let Ok(reply) = process.reply(memory_bytes).await else {
                return Err(process.cause_of_death().await);
            };
            self.idle().push(process);
            reply
        };
        tokio::time::timeout(time, conversion).await.unwrap_or(Err(ConvertError::TimeLimit(time)))
    }

    /// Ends the processes and waits for them, so that their CPU time counts as this program's.
    pub async fn close(self) {
        let idle = std::mem::take(&mut *self.idle());
        for process in idle {
            process.end().await;
        }
    }

    /// Finds a process that accepts the file: an idle one may have retired or been killed.
    async fn submit(&self, request: &Request, bytes: &[u8]) -> io::Result<Process> {
        loop {
            let Some(mut process) = self.idle().pop() else { break };
            if process.submit(request, bytes).await.is_ok() {
                return Ok(process);
            }
        }
        let mut process = Process::start(&self.program, &self.args)?;
        process.submit(request, bytes).await?;
        Ok(process)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
