//! What arrives through one start of the wrapper.

use std::sync::{Arc, OnceLock};

use hubport_connectors::{Caller, Via};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

/// Shared by a share's link, which begins runs, and the socket, which admits their sessions.
#[derive(Clone, Default)]
pub(crate) struct CurrentRun(Arc<Mutex<Option<Run>>>);

#[derive(Clone)]
pub(crate) struct Run {
    id: String,
    /// Open sessions that have sent a request.
    sessions: watch::Sender<usize>,
    ended: CancellationToken,
}

/// Counts a session from its first request until it is dropped.
pub(crate) struct Presence {
    sessions: watch::Sender<usize>,
    counted: OnceLock<()>,
}

impl CurrentRun {
    /// The run's sessions end when the guard is dropped.
    pub fn begin(&self) -> (Run, DropGuard) {
        let run = Run {
            id: format!("{:032x}", fastrand::u128(..)),
            sessions: watch::Sender::new(0),
            ended: CancellationToken::new(),
        };
        *self.0.lock() = Some(run.clone());
        let guard = run.ended.clone().drop_guard();
        (run, guard)
    }

    pub fn find(&self, id: &str) -> Option<Run> {
        self.0.lock().clone().filter(|run| run.id == id && !run.ended.is_cancelled())
    }
}

impl Run {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn sessions(&self) -> watch::Receiver<usize> {
        self.sessions.subscribe()
    }

    pub fn ended(&self) -> CancellationToken {
        self.ended.clone()
    }

    /// Keep the presence for as long as the session lasts.
    pub fn admit(&self) -> (Caller, Arc<Presence>) {
        let presence =
            Arc::new(Presence { sessions: self.sessions.clone(), counted: OnceLock::new() });
        let weak = Arc::downgrade(&presence);
        let on_request = move || {
            if let Some(presence) = weak.upgrade() {
                presence.counted.get_or_init(|| presence.sessions.send_modify(|open| *open += 1));
            }
        };
        (Caller { via: Via::Hub, on_request: Some(Arc::new(on_request)) }, presence)
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if self.counted.get().is_some() {
            self.sessions.send_modify(|open| *open -= 1);
        }
    }
}
