//! The workers of one priority, and the queue for them.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::POLL_INTERVAL;
use super::process::WorkerProcess;
use crate::DocumentError;
use crate::error::Result;

const IDLE_LIFETIME: Duration = Duration::from_secs(20);

pub(super) struct Lane {
    max_workers: LazyLock<usize>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The tickets of the calls that run, followed by those that wait.
    queue: VecDeque<u64>,
    next_ticket: u64,
    idle: Vec<(WorkerProcess, Instant)>,
    has_reaper: bool,
}

/// A place in the queue, given up when dropped.
pub(super) struct Turn<'a> {
    lane: &'a Arc<Lane>,
    ticket: u64,
}

impl Lane {
    pub(super) fn new(max_workers: fn() -> usize) -> Arc<Self> {
        Arc::new(Self {
            max_workers: LazyLock::new(max_workers),
            state: Mutex::default(),
            changed: Condvar::new(),
        })
    }

    /// First come, first served.
    pub(super) fn wait_for_turn(
        self: &Arc<Self>,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Turn<'_>> {
        let mut state = self.state.lock();
        let turn = Turn { lane: self, ticket: state.next_ticket };
        state.next_ticket += 1;
        state.queue.push_back(turn.ticket);
        drop(state);

        while keep_going() {
            let mut state = self.state.lock();
            if state.queue.iter().take(*self.max_workers).any(|ticket| *ticket == turn.ticket) {
                return Ok(turn);
            }
            self.changed.wait_for(&mut state, POLL_INTERVAL);
        }
        Err(DocumentError::Cancelled)
    }
}

impl Turn<'_> {
    pub(super) fn idle_worker(&self) -> Option<WorkerProcess> {
        self.lane.state.lock().idle.pop().map(|(worker, _)| worker)
    }

    pub(super) fn keep(&self, worker: WorkerProcess) {
        let mut state = self.lane.state.lock();
        state.idle.push((worker, Instant::now()));
        if !state.has_reaper {
            let lane = Arc::downgrade(self.lane);
            state.has_reaper = thread::Builder::new().spawn(move || reap(&lane)).is_ok();
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.lane.state.lock().queue.retain(|ticket| *ticket != self.ticket);
        self.lane.changed.notify_all();
    }
}

/// Ends workers that have been idle for too long, until none is left.
fn reap(lane: &Weak<Lane>) {
    loop {
        thread::sleep(IDLE_LIFETIME / 4);
        let Some(lane) = lane.upgrade() else { return };
        let mut state = lane.state.lock();
        let expired: Vec<_> =
            state.idle.extract_if(.., |(_, since)| since.elapsed() >= IDLE_LIFETIME).collect();
        let has_work_left = !state.idle.is_empty();
        state.has_reaper = has_work_left;
        // Waiting for a process to end must not hold up calls.
        drop(state);
        drop(expired);
        if !has_work_left {
            return;
        }
    }
}
