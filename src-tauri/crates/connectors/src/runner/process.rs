//! One command, from its start to the end of all that it started.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hubport_process::{Tree, exit_code};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Capture, READ_BYTES, Slot};

/// How long a pipe is read after the program's end, if a descendant holds it open.
pub const DRAIN_WAIT: Duration = Duration::from_millis(200);
/// A process that hangs in a stalled drive does not die even when it is killed.
const KILL_WAIT: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Process(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stdout: Mutex<Capture>,
    stderr: Mutex<Capture>,
    state: watch::Sender<State>,
    stopped: CancellationToken,
}

#[derive(Clone, Copy, Default)]
struct State {
    end: Option<End>,
    is_gone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    TimedOut,
    Stopped,
}

pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
    /// `None` while it runs.
    pub end: Option<End>,
}

impl Output {
    pub fn of(stdout: &Capture, stderr: &Capture, end: Option<End>) -> Output {
        let truncated = stdout.is_truncated() || stderr.is_truncated();
        Output { stdout: stdout.text(), stderr: stderr.text(), truncated, end }
    }
}

impl Process {
    pub(super) fn follow(tree: Tree, slot: Slot, limit: Option<Duration>) -> Process {
        let shared = Arc::new(Shared { stopped: slot.stopped.clone(), ..Shared::default() });
        tokio::spawn(shared.clone().follow(tree, slot, limit));
        Process(shared)
    }

    /// What it has written so far.
    pub fn output(&self) -> Output {
        let end = self.end();
        Output::of(&self.0.stdout.lock(), &self.0.stderr.lock(), end)
    }

    /// Of the program itself.
    pub fn end(&self) -> Option<End> {
        self.0.state.borrow().end
    }

    /// Whether its descendants have ended too.
    pub fn is_gone(&self) -> bool {
        self.0.state.borrow().is_gone
    }

    pub fn stop(&self) {
        self.0.stopped.cancel();
    }

    pub async fn wait(&self) -> End {
        let mut state = self.0.state.subscribe();
        let ended = state.wait_for(|state| state.end.is_some()).await;
        ended.ok().and_then(|state| state.end).unwrap_or(End::Stopped)
    }

    pub async fn gone(&self) {
        let _ = self.0.state.subscribe().wait_for(|state| state.is_gone).await;
    }

    /// Stops the command if `cancelled` comes first, or if this is dropped.
    pub async fn finish(&self, cancelled: impl Future<Output = ()>) -> Output {
        let stops = self.0.stopped.clone().drop_guard();
        tokio::select! {
            _ = self.wait() => drop(stops.disarm()),
            () = cancelled => drop(stops),
        }
        self.wait().await;
        self.output()
    }
}

impl Shared {
    async fn follow(self: Arc<Self>, mut tree: Tree, mut slot: Slot, limit: Option<Duration>) {
        let (stdout, stderr) = (tree.child.stdout.take(), tree.child.stderr.take());
        let reading = async {
            tokio::join!(read(stdout, &self.stdout), read(stderr, &self.stderr));
        };
        let reading = reading.shared();
        let running = async {
            let end = tokio::select! {
                status = tree.wait() => End::Exited(status.map_or(-1, exit_code)),
                end = slot.interrupted(limit) => end,
            };
            if !matches!(end, End::Exited(_)) {
                tree.end();
                let _ = timeout(KILL_WAIT, tree.wait()).await;
            }
            end
        };
        let end = alongside(running, reading.clone()).await;
        let is_drained = timeout(DRAIN_WAIT, reading.clone()).await.is_ok();
        if matches!(end, End::Exited(_)) && (tree.is_alive() || !is_drained) {
            // What it has left running, such as a program that it opened, can still be stopped.
            self.state.send_replace(State { end: Some(end), is_gone: false });
            slot.entry.in_background = true;
            let emptied = async {
                // Often it is only a moment behind, as a sandbox is.
                let since = Instant::now();
                while tree.is_alive() || reading.peek().is_none() {
                    sleep(since.elapsed().min(LOOK_AGAIN)).await;
                }
            };
            tokio::select! {
                () = alongside(emptied, reading.clone()) => {}
                _ = slot.interrupted(None) => tree.end(),
            }
        }
        tree.release();
        drop(slot);
        self.state.send_replace(State { end: Some(end), is_gone: true });
    }
}

/// Lets `reading` go on for as long as `work` takes.
async fn alongside<T>(work: impl Future<Output = T>, reading: impl Future<Output = ()>) -> T {
    tokio::select! {
        done = work => done,
        never = reading.then(|()| std::future::pending()) => never,
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, capture: &Mutex<Capture>) {
    let Some(mut pipe) = pipe else { return };
    let mut buffer = Vec::with_capacity(READ_BYTES);
    while pipe.read_buf(&mut buffer).await.is_ok_and(|length| length > 0) {
        capture.lock().push(&buffer);
        buffer.clear();
    }
}
