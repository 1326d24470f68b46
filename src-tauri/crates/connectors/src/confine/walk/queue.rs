//! Work that threads share, taken in path order so that a page fills early and the rest is dropped.

use std::collections::BTreeMap;

use parking_lot::{Condvar, Mutex};

/// Past this many waiting names, whoever finds work does it at once, which bounds the memory.
const MAX_WAITING_NAMES: usize = 50_000;

pub struct Queue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    waiting: BTreeMap<(String, u64), (T, usize)>,
    added: u64,
    names: usize,
    busy_threads: usize,
}

/// Held while a piece of work is done, which may add more.
pub struct Busy<'a, T>(&'a Queue<T>);

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        Queue {
            state: Mutex::new(State {
                waiting: BTreeMap::new(),
                added: 0,
                names: 0,
                busy_threads: 0,
            }),
            changed: Condvar::new(),
        }
    }

    /// `first` is the lowest path that the work can yield.
    pub fn push(&self, first: String, work: T, names: usize) {
        let mut state = self.state.lock();
        state.added += 1;
        state.names += names;
        let order = (first, state.added);
        state.waiting.insert(order, (work, names));
        drop(state);
        self.changed.notify_one();
    }

    pub fn is_full(&self) -> bool {
        self.state.lock().names >= MAX_WAITING_NAMES
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().waiting.is_empty()
    }

    /// Waits for work; `None` once there is none and nobody can add any.
    pub fn pop(&self) -> Option<(String, T, Busy<'_, T>)> {
        let mut state = self.state.lock();
        loop {
            if let Some(((first, _), (work, names))) = state.waiting.pop_first() {
                state.names -= names;
                state.busy_threads += 1;
                return Some((first, work, Busy(self)));
            }
            if state.busy_threads == 0 {
                return None;
            }
            self.changed.wait(&mut state);
        }
    }
}

impl<T> Drop for Busy<'_, T> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.busy_threads -= 1;
        if state.busy_threads == 0 && state.waiting.is_empty() {
            self.0.changed.notify_all();
        }
    }
}
