//! Tells those who wait for a space's events that there are new ones, from any process.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::Space;
use crate::storage;

/// Where the system has no watch to spare.
const POLL_PAUSE: Duration = Duration::from_secs(2);

pub struct Bell {
    /// Another process rings by writing a file here. The database's own files would not do:
    /// Windows may not report writes to a file that stays open.
    folder: PathBuf,
    rung: watch::Sender<()>,
    watcher: Mutex<Weak<RecommendedWatcher>>,
}

pub struct Listener {
    rung: watch::Receiver<()>,
    watcher: Option<Arc<RecommendedWatcher>>,
}

impl Bell {
    pub fn new(folder: PathBuf) -> Bell {
        Bell { folder, rung: watch::Sender::default(), watcher: Mutex::default() }
    }

    /// Only the engine listens, so a listener in this process means that there is no other.
    pub fn ring(&self) {
        if self.rung.send(()).is_err() {
            // The folder is missing if no one has ever listened.
            let _ = std::fs::write(self.folder.join("ring"), "!");
        }
    }

    fn watch(&self) -> notify::Result<Arc<RecommendedWatcher>> {
        let mut shared = self.watcher.lock();
        if let Some(watcher) = shared.upgrade() {
            return Ok(watcher);
        }
        storage::create_private_dir(&self.folder)?;
        let rung = self.rung.clone();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| rung.send_replace(()), config)?;
        watcher.watch(&self.folder, RecursiveMode::NonRecursive)?;
        let watcher = Arc::new(watcher);
        *shared = Arc::downgrade(&watcher);
        Ok(watcher)
    }
}

impl Space {
    pub async fn listen(&self) -> Listener {
        let (rung, database) = (self.database.bell.rung.subscribe(), self.database.clone());
        let watcher = tokio::task::spawn_blocking(move || database.bell.watch().ok()).await;
        Listener { rung, watcher: watcher.ok().flatten() }
    }
}

impl Listener {
    /// Returns when there may be events that were not there when it last returned.
    pub async fn rung(&mut self) {
        tokio::select! {
            Ok(()) = self.rung.changed() => {}
            () = tokio::time::sleep(POLL_PAUSE), if self.watcher.is_none() => {}
            else => std::future::pending().await,
        }
    }
}
