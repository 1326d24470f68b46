//! What tests and benchmarks share: the real program, a scratch home, and MCP clients.
//! Everything here panics when it fails.
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod client;
mod hub;
mod keyring;
#[cfg(target_os = "linux")]
mod policy;
mod program;
mod scratch;

use std::time::{Duration, Instant};

pub use client::Client;
pub use hub::{Hub, Link};
pub use keyring::Keyring;
#[cfg(target_os = "linux")]
pub use policy::Policy;
pub use program::{program, python, repository};
pub use scratch::{Finished, Running, Scratch, finish};

/// Generous, so that a loaded machine fails no test. Nothing waits this long when all is well.
pub const DEADLINE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Asks until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(
            (started.elapsed() / 4).clamp(Duration::from_millis(10), DEADLINE / 200),
        );
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
