//! Hands documents to worker processes.

mod lane;
mod process;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::lane::Lane;
use self::process::WorkerProcess;
use crate::{Document, DocumentError, Format, MAX_DOCUMENT_BYTES};

/// How often a waiting call asks whether to go on.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_BACKGROUND_WORKERS: usize = 2;
/// After this much input or output a worker is replaced, to give its memory back.
const RETIRE_AFTER_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Priority {
    /// Someone waits for the result.
    Interactive,
    /// Runs at low priority in workers of its own, so it never makes an interactive call wait.
    Background,
}

/// Starts workers when they are needed. They end when idle for a while, and with their parent.
pub struct Pool {
    program: PathBuf,
    interactive: Arc<Lane>,
    background: Arc<Lane>,
}

impl Pool {
    /// `program document-worker` must call [`run_worker`](crate::run_worker).
    pub fn new(program: PathBuf) -> Pool {
        Pool {
            program,
            // More than the cores, so that a search that uses them all leaves room for a read.
            interactive: Lane::new(|| {
                (thread::available_parallelism().map_or(1, NonZero::get) + 2).min(10)
            }),
            background: Lane::new(|| MAX_BACKGROUND_WORKERS),
        }
    }

    /// Reads a document. Its content decides over `format` where the two disagree.
    ///
    /// `keep_going` is called at least every 250 ms; once it says no, the worker is killed.
    pub fn extract(
        &self,
        format: Format,
        bytes: &[u8],
        priority: Priority,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Document, DocumentError> {
        if bytes.len() as u64 > MAX_DOCUMENT_BYTES {
            return Err(DocumentError::TooLarge { limit: MAX_DOCUMENT_BYTES });
        }
        let lane = match priority {
            Priority::Interactive => &self.interactive,
            Priority::Background => &self.background,
        };
        let turn = lane.wait_for_turn(keep_going)?;
        let attempt = |worker: Option<WorkerProcess>| {
            let mut worker =
                worker.map_or_else(|| WorkerProcess::start(&self.program, priority), Ok)?;
            let outcome = worker.extract(format, bytes, keep_going)?;
            let text_bytes = outcome.as_ref().map_or(0, |document| document.text.len());
            if bytes.len().max(text_bytes) < RETIRE_AFTER_BYTES {
                turn.keep(worker);
            }
            outcome
        };
        match attempt(turn.idle_worker()) {
            // Something else ended the worker, which says nothing about the document.
            Err(DocumentError::WorkerUnavailable(_)) => attempt(None),
            outcome => outcome,
        }
    }
}
