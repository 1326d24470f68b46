//! Worker processes, seen from their parent.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{env, io};

use hubport_process::Tree;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use crate::wire::{self, FromWorker, ToWorker};
use crate::{Failure, worker};

/// All that a worker sees of the environment: what programs need in order to load, and the time zone.
const PASSED_VARIABLES: [&str; 3] = ["SystemRoot", "LD_LIBRARY_PATH", "TZ"];
const MAX_SCRIPTS: usize = 8;
const MAX_NESTED_SCRIPTS: usize = 16;
const MAX_EXPRESSION_SESSIONS: usize = 8;
const IDLE_LIFETIME: Duration = Duration::from_secs(120);
const READ_BYTES: usize = 64 << 10;
const MAX_LAST_WORDS_BYTES: u64 = 4096;
const LAST_WORDS_WAIT: Duration = Duration::from_secs(2);

/// Starts workers when they are needed. They end when idle for a while, and with their parent.
#[derive(Clone)]
pub struct Workers(pub(crate) Arc<Pool>);

pub(crate) struct Pool {
    program: PathBuf,
    idle: Mutex<Idle>,
    pub scripts: Semaphore,
    /// Apart, since a script that waited for a turn behind its own caller would wait for ever.
    pub nested_scripts: Semaphore,
    pub expression_sessions: Arc<Semaphore>,
}

#[derive(Default)]
struct Idle {
    workers: Vec<(Worker, Instant)>,
    has_reaper: bool,
}

/// Killed when dropped.
pub(crate) struct Worker {
    tree: Tree,
    input: ChildStdin,
    output: ChildStdout,
    unsent: Buffer,
    received: Buffer,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    consumed: usize,
}

impl Workers {
    /// `program script-worker` must call [`run_worker`](crate::run_worker).
    pub fn new(program: PathBuf) -> Workers {
        Workers(Arc::new(Pool {
            program,
            idle: Mutex::default(),
            scripts: Semaphore::new(MAX_SCRIPTS),
            nested_scripts: Semaphore::new(MAX_NESTED_SCRIPTS),
            expression_sessions: Arc::new(Semaphore::new(MAX_EXPRESSION_SESSIONS)),
        }))
    }

    pub(crate) fn take(&self) -> Result<Worker, Failure> {
        while let Some((mut worker, _)) = self.0.idle.lock().workers.pop() {
            if matches!(worker.tree.child.try_wait(), Ok(None)) {
                return Ok(worker);
            }
        }
        Worker::start(&self.0.program).map_err(Failure::unavailable)
    }

    /// For a worker that has reported [`FromWorker::Done`].
    pub(crate) fn keep(&self, mut worker: Worker) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        if !worker.unsent.rest().is_empty() || !worker.received.rest().is_empty() {
            return;
        }
        for buffer in [&mut worker.unsent, &mut worker.received] {
            buffer.bytes.shrink_to(READ_BYTES);
        }
        let mut idle = self.0.idle.lock();
        idle.workers.push((worker, Instant::now()));
        if !std::mem::replace(&mut idle.has_reaper, true) {
            runtime.spawn(reap(Arc::downgrade(&self.0)));
        }
    }
}

/// Ends workers that have been idle for too long, until none is left.
async fn reap(pool: Weak<Pool>) {
    loop {
        sleep(IDLE_LIFETIME / 4).await;
        let Some(pool) = pool.upgrade() else { return };
        let mut idle = pool.idle.lock();
        idle.workers.retain(|(_, since)| since.elapsed() < IDLE_LIFETIME);
        if idle.workers.is_empty() {
            idle.has_reaper = false;
            return;
        }
    }
}

impl Worker {
    fn start(program: &Path) -> io::Result<Worker> {
        let mut command = hubport_process::command(program);
        command
            .arg("script-worker")
            .env_clear()
            .envs(PASSED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .kill_on_drop(true);
        let mut tree = Tree::spawn(&mut command)?;
        let pipes = tree.child.stdin.take().zip(tree.child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { tree, input, output, unsent: Buffer::default(), received: Buffer::default() })
    }

    /// It goes out while [`Worker::receive`] waits.
    pub fn send(&mut self, header: &ToWorker, body: &str) {
        wire::encode(&mut self.unsent.bytes, header, body);
    }

    /// Loses nothing if it is dropped half way. Writes and reads at once, since the worker may be
    /// writing too, and neither pipe holds a whole frame.
    pub async fn receive(&mut self) -> io::Result<(FromWorker, String)> {
        loop {
            if let Some((header, body, length)) = wire::decode(self.received.rest())? {
                self.received.consume(length);
                return Ok((header, body));
            }
            self.received.bytes.reserve(READ_BYTES / 2);
            let unsent = self.unsent.rest();
            tokio::select! {
                biased;
                sent = self.input.write(unsent), if !unsent.is_empty() => self.unsent.consume(sent?),
                read = self.output.read_buf(&mut self.received.bytes) => {
                    if read? == 0 {
                        return Err(io::Error::other("it ended unexpectedly"));
                    }
                }
            }
        }
    }

    /// After [`Worker::receive`] has failed with `error`.
    pub async fn cause_of_death(mut self, error: io::Error) -> Failure {
        let _ = self.tree.child.start_kill();
        let mut last_words = Vec::new();
        if let Some(stderr) = self.tree.child.stderr.take() {
            let mut stderr = stderr.take(MAX_LAST_WORDS_BYTES);
            let _ = timeout(LAST_WORDS_WAIT, stderr.read_to_end(&mut last_words)).await;
        }
        worker::cause_of_death(&String::from_utf8_lossy(&last_words))
            .unwrap_or_else(|| Failure::unavailable(error))
    }
}

impl Buffer {
    fn rest(&self) -> &[u8] {
        &self.bytes[self.consumed..]
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
        // Moving the rest only when it is the smaller part keeps the copying linear.
        if self.consumed * 2 >= self.bytes.len() {
            self.bytes.drain(..std::mem::take(&mut self.consumed));
        }
    }
}
