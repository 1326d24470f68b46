//! One worker, seen from its parent.

use std::fmt::Display;
use std::io::{BufReader, BufWriter, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{POLL_INTERVAL, Priority};
use crate::error::Result;
use crate::{Document, DocumentError, Format, wire, worker};

/// All that a worker sees of the environment: what programs need in order to load.
const PASSED_VARIABLES: [&str; 2] = ["SystemRoot", "LD_LIBRARY_PATH"];
/// A worker watches its own processor time. This catches one that is stopped or starved.
const MAX_WAIT: Duration = Duration::from_secs(15 * 60);
const MAX_LAST_WORDS_BYTES: u64 = 4096;

/// Killed when dropped.
pub(super) struct WorkerProcess {
    child: Child,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl WorkerProcess {
    pub(super) fn start(program: &Path, priority: Priority) -> Result<Self> {
        let mut command = Command::new(program);
        command
            .arg("document-worker")
            .env_clear()
            .envs(PASSED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        let mut child = command.spawn().map_err(unavailable)?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| unavailable("no pipes"))?;
        let mut worker =
            Self { child, input: BufWriter::new(input), output: BufReader::new(output) };
        wire::write_value(&mut worker.input, &priority).map_err(unavailable)?;
        Ok(worker)
    }

    /// The outer error means that the worker is gone; the inner result is its answer.
    pub(super) fn extract(
        &mut self,
        format: Format,
        bytes: &[u8],
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Result<Document>> {
        let Self { child, input, output } = self;
        let reply = thread::scope(|scope| {
            let (sender, replies) = mpsc::channel();
            let exchange = move || {
                let sent = wire::write_request(input, format, bytes);
                sender.send(sent.and_then(|()| wire::read_reply(output)).ok()).is_ok()
            };
            thread::Builder::new().spawn_scoped(scope, exchange).map_err(unavailable)?;
            let started = Instant::now();
            let error = loop {
                match replies.recv_timeout(POLL_INTERVAL) {
                    Ok(reply) => return Ok(reply),
                    Err(RecvTimeoutError::Disconnected) => return Ok(None),
                    Err(_) if !keep_going() => break DocumentError::Cancelled,
                    Err(_) if started.elapsed() > MAX_WAIT => break unavailable("it is stalled"),
                    Err(_) => {}
                }
            };
            // Breaks the pipes, which frees the thread.
            let _ = child.kill();
            Err(error)
        })?;
        reply.ok_or_else(|| self.cause_of_death())
    }

    fn cause_of_death(&mut self) -> DocumentError {
        let _ = self.child.kill();
        let mut last_words = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            let _ = stderr.take(MAX_LAST_WORDS_BYTES).read_to_end(&mut last_words);
        }
        worker::cause_of_death(&String::from_utf8_lossy(&last_words)).unwrap_or_else(|| {
            self.child.wait().map_or_else(unavailable, |status| {
                unavailable(format_args!("it ended with {status}"))
            })
        })
    }
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        // Both fail only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn unavailable(cause: impl Display) -> DocumentError {
    DocumentError::WorkerUnavailable(cause.to_string())
}
