//! What blocking work and the task that waits for it tell each other.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::Error;

#[derive(Debug, Default)]
pub struct Job {
    stopped: AtomicBool,
    insisting: AtomicBool,
    beats: AtomicU64,
}

/// Stops a job when whoever waits for it goes away.
pub struct Awaited<'a>(pub &'a Job);

impl Job {
    /// Shows that the drive still answers, and fails once the work is no longer wanted.
    pub fn tick(&self) -> Result<(), Error> {
        self.beats.fetch_add(1, Relaxed);
        if self.stopped.load(Relaxed) && !self.insisting.load(Relaxed) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    pub fn beats(&self) -> u64 {
        self.beats.load(Relaxed)
    }

    /// From here on the work goes on even if it is stopped.
    pub fn insist(&self) {
        self.insisting.store(true, Relaxed);
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// Runs work that blocks on a thread that may.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Internal)?
}
