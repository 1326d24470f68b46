//! Change events for a root, and whether they can be relied on.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};

use super::Filesystem;
use super::mount::Mount;
use crate::confine::{Root, lower_thread_priority, name};

const MAX_WAIT_FOR_SEARCHES: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Event {
    /// From the top of the share. Anything in or above it may have changed.
    pub path: String,
    pub alters_listing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    #[default]
    Starting,
    /// Every change brings an event.
    Events,
    /// A network drive, or the system has run out of watches: only looking tells.
    Rescans,
}

#[derive(Default)]
pub struct Feed {
    trust: watch::Sender<Trust>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Set once someone wants events.
    runtime: Option<Handle>,
    /// The folder being watched, which another may replace.
    watched: Option<(u64, u64)>,
    /// Counts the starts, so that a late one does not undo a newer.
    generation: u64,
    watcher: Option<RecommendedWatcher>,
}

impl Feed {
    pub fn trust(&self) -> Trust {
        *self.trust.borrow()
    }

    pub async fn until(&self, wanted: impl Fn(Trust) -> bool) {
        let _ = self.trust.subscribe().wait_for(|trust| wanted(*trust)).await;
    }

    pub fn stop(&self) {
        let mut state = self.state.lock();
        state.generation += 1;
        self.trust.send_replace(Trust::Rescans);
        drop_elsewhere(state.watcher.take());
    }
}

impl Filesystem {
    /// Starts to watch all roots.
    pub fn watch(&self) -> broadcast::Receiver<Event> {
        let events = self.share.events.subscribe();
        self.mounts.iter().for_each(Mount::watch);
        events
    }

    /// Returns once some root needs rescans.
    pub async fn until_events_fail(&self) {
        futures::future::select_all(
            self.mounts
                .iter()
                .map(|mount| Box::pin(mount.feed.until(|trust| trust == Trust::Rescans))),
        )
        .await;
    }

    /// Our own changes show at once, in every root that holds them.
    pub(super) fn changed(&self, root: &Root, path: &str, alters_listing: bool) {
        let real = path.split('/').fold(root.real.clone(), |real, part| real.join(part));
        self.mounts.iter().for_each(|mount| mount.changed(&real, alters_listing));
    }
}

impl Mount {
    pub fn watch(self: &Arc<Self>) {
        let runtime = Handle::current();
        if self.feed.state.lock().runtime.replace(runtime.clone()).is_none() {
            self.recheck(&runtime);
        }
    }

    /// Called with each newly opened root: the watch must be on this very folder.
    pub(super) fn keep_watching(self: &Arc<Self>, root: &Root) {
        let folder = Some((root.stat.device, root.stat.inode));
        let mut state = self.feed.state.lock();
        if state.runtime.is_none() || state.watched == folder || self.share.retired.is_cancelled() {
            return;
        }
        state.generation += 1;
        state.watched = folder;
        drop_elsewhere(state.watcher.take());
        self.feed.trust.send_replace(Trust::Starting);
        let (mount, root, generation) = (self.clone(), root.clone(), state.generation);
        // Linux needs a watch on each folder, which takes a walk.
        std::thread::spawn(move || mount.start_watcher(root, generation));
    }

    fn start_watcher(self: Arc<Self>, root: Root, generation: u64) {
        // The walk that sets the watches up must not slow down the first calls.
        lower_thread_priority();
        let (real, remote) = (root.real.clone(), root.is_remote());
        drop(root);
        let is_late = cfg!(target_os = "linux") && !remote && self.let_searches_finish();
        let mount = Arc::downgrade(&self);
        let handler = move |event| drop(mount.upgrade().inspect(|mount| mount.handle(event)));
        let config = notify::Config::default()
            .with_follow_symlinks(false)
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watcher = (!remote).then(|| {
            let mut watcher = RecommendedWatcher::new(handler, config)?;
            watcher.watch(&real, RecursiveMode::Recursive).map(|()| watcher)
        });
        let watcher = watcher.and_then(|started| {
            started
                .inspect_err(
                    |error| tracing::warn!(cause = ?error.kind, "no change events; rescanning"),
                )
                .ok()
        });
        let mut state = self.feed.state.lock();
        if state.generation != generation {
            return;
        }
        self.indexing.mark("");
        self.feed.trust.send_if_modified(|trust| {
            let reached = if watcher.is_some() && *trust == Trust::Starting {
                Trust::Events
            } else {
                Trust::Rescans
            };
            std::mem::replace(trust, reached) != reached
        });
        state.watcher = watcher;
        if generation > 1 || is_late {
            let _ =
                self.share.events.send(Event { path: self.prefix.clone(), alters_listing: true });
        }
    }

    /// Low priority alone does not keep the walk off the cores that a search needs. Says whether
    /// there was one to wait for.
    fn let_searches_finish(&self) -> bool {
        let (started, had_to_wait) = (Instant::now(), self.is_searched());
        while self.is_searched() && started.elapsed() < MAX_WAIT_FOR_SEARCHES {
            std::thread::sleep(Duration::from_millis(10));
        }
        had_to_wait
    }

    fn handle(self: &Arc<Self>, event: notify::Result<notify::Event>) {
        let Some((real, _)) = self.last_seen() else { return };
        let event = match event {
            Ok(event) if !event.need_rescan() => event,
            Ok(_) => return self.changed(&real, true),
            Err(error) => {
                tracing::warn!(cause = ?error.kind, "change events have failed; rescanning");
                self.feed.trust.send_replace(Trust::Rescans);
                return self.changed(&real, true);
            }
        };
        let alters_listing = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        for path in &event.paths {
            // Windows reports a folder as modified along with each change inside it.
            let echo = cfg!(windows) && !alters_listing && path.is_dir();
            if !echo {
                self.changed(path, alters_listing);
            }
            if alters_listing && *path == real {
                let mut state = self.feed.state.lock();
                state.watched = None;
                state.runtime.as_ref().inspect(|runtime| self.recheck(runtime));
            }
        }
    }

    fn changed(&self, real: &Path, alters_listing: bool) {
        let Some(inside) =
            self.last_seen().and_then(|(root, _)| real.strip_prefix(root).ok().map(Path::to_owned))
        else {
            return;
        };
        // A name that no path can hold counts as a change of its folder.
        let names: Vec<_> = inside
            .iter()
            .map_while(|part| part.to_str().filter(|part| name::is_addressable(part)))
            .collect();
        let path = names.join("/");
        let shadowed = names
            .first()
            .is_some_and(|top| self.shadowed().iter().any(|volume| name::is_same(volume, top)));
        if !shadowed && !self.hides(&path) {
            self.indexing.mark(&path);
            let _ = self
                .share
                .events
                .send(Event { path: name::join(&self.prefix, &path), alters_listing });
        }
    }
}

/// Events that were missed count as a change of the whole share.
pub async fn next_event(events: &mut broadcast::Receiver<Event>) -> Option<Event> {
    match events.recv().await {
        Ok(event) => Some(event),
        Err(RecvError::Lagged(_)) => Some(Event { path: String::new(), alters_listing: true }),
        Err(RecvError::Closed) => None,
    }
}

/// Ending a watcher may wait for its thread, and that for a lock or a drive.
fn drop_elsewhere(watcher: Option<RecommendedWatcher>) {
    if let Some(watcher) = watcher {
        std::thread::spawn(move || drop(watcher));
    }
}
