//! The end of a timed pause, and waking from sleep. Timers stand still while the computer sleeps,
//! and no event for waking is common to all systems, so the wall clock is compared now and then.

use std::future::pending;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::Pause;

const TICK: Duration = Duration::from_secs(5);
const JUMP: SignedDuration = SignedDuration::from_secs(20);

pub(super) struct Clock {
    started: Timestamp,
    /// `None` if nothing depends on the time: the engine then never wakes by itself.
    wait: Option<Duration>,
}

impl Clock {
    pub fn start(has_links: bool, pause: Option<Pause>) -> Self {
        let started = Timestamp::now();
        let left = pause.and_then(|pause| pause.until).map(|until| {
            until.duration_since(started).try_into().unwrap_or(Duration::ZERO).min(TICK)
        });
        Self { started, wait: left.or(has_links.then_some(TICK)) }
    }

    pub async fn tick(&self) {
        match self.wait {
            Some(wait) => tokio::time::sleep(wait).await,
            None => pending().await,
        }
    }

    /// Far more time has passed, or far less, than one tick allows.
    pub fn has_jumped(&self) -> bool {
        self.wait.is_some() && Timestamp::now().duration_since(self.started).abs() > JUMP
    }
}
