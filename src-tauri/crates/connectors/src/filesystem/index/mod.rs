//! The search index of one root.
//!
//! It never answers by itself: it only rules out files that cannot match, and the search reads the
//! rest. Whatever may have changed since it was indexed is "stale" and is looked at on disk, so the
//! result is always that of a scan.

mod builder;
mod grams;
mod location;
mod shortlist;
mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use hubport_documents::Document;
use parking_lot::{Condvar, Mutex};

use location::Slot;
pub use location::remove_indexes;
pub use shortlist::Shortlist;
use store::Store;

use super::Filesystem;
use super::mount::Mount;
use super::watch::Trust;
use crate::confine::{Root, Stat, name};
use crate::error::Error;
use crate::job::Job;
use crate::status::IndexProgress;
use crate::storage::StorageError;

/// Past this many changed paths, looking at everything is cheaper than keeping count.
const MAX_MARKS: usize = 10_000;
/// Without events, a search has the index brought up to date if that is longer ago than this.
const REFRESH: Duration = Duration::from_secs(60);

/// A root's index, once one is wanted.
#[derive(Default)]
pub struct Indexing {
    index: Mutex<Option<Arc<Index>>>,
    opening: Mutex<()>,
    progress: Mutex<Option<IndexProgress>>,
}

pub struct Index {
    reader: Mutex<Store>,
    /// Opened together with the reader, so that both stay on one file if the cache is cleared.
    writer: Mutex<Store>,
    ledger: Mutex<Ledger>,
    wake: Condvar,
    /// Stopped when the index is given up.
    job: Job,
    slot: Slot,
}

struct Ledger {
    /// The paths that have changed, each with the number of its latest mark.
    marked: BTreeMap<String, u64>,
    marks: u64,
    /// Folders that could not be read, or that lie on another drive, whose events may not come.
    unsettled: BTreeSet<String>,
    complete: bool,
    damaged: bool,
    building: bool,
    refreshed: Instant,
}

/// For shares of the engine, which are indexed before anyone searches.
pub async fn start_all(connector: Arc<Filesystem>) {
    let mounts = connector.mounts.clone();
    if mounts.iter().all(|mount| mount.indexing.current().is_none()) {
        let _ = tokio::task::spawn_blocking(move || location::remove_all_but(&mounts)).await;
    }
    futures::future::join_all(connector.mounts.iter().map(|mount| async {
        let opening = mount.clone();
        let _ = mount.run(None, move |_, _| Ok(opening.index())).await;
        mount.build_index();
    }))
    .await;
}

impl Indexing {
    pub fn mark(&self, path: &str) {
        self.current().inspect(|index| index.mark(path));
    }

    pub fn stop(&self) {
        self.index.lock().take().inspect(|index| index.stop());
    }

    pub fn current(&self) -> Option<Arc<Index>> {
        self.index.lock().clone()
    }
}

impl Mount {
    /// Opens the index if need be. Without one, searches scan.
    pub fn index(&self) -> Option<Arc<Index>> {
        let _opening = self.indexing.opening.lock();
        match self.indexing.current() {
            Some(index) if !index.ledger.lock().damaged => return Some(index),
            Some(index) => {
                // Its last user removes it, and the next search starts afresh.
                self.indexing.stop();
                drop(index);
                return None;
            }
            None => {}
        }
        let index = Arc::new(
            Index::open(Slot::take(self)?)
                .inspect_err(|error| tracing::warn!(%error, "no search index"))
                .ok()?,
        );
        let mut current = self.indexing.index.lock();
        (!self.share.retired.is_cancelled()).then(|| current.insert(index).clone())
    }

    /// Starts the background work, if it is not running.
    pub fn build_index(self: &Arc<Self>) {
        if let Some(index) = self
            .indexing
            .current()
            .filter(|index| !std::mem::replace(&mut index.ledger.lock().building, true))
        {
            self.watch();
            let mount = self.clone();
            tokio::spawn(async move {
                mount.feed.until(|trust| trust != Trust::Starting).await;
                std::thread::spawn(move || builder::run(&mount, &index));
            });
        }
    }

    fn report_indexing(&self, progress: Option<IndexProgress>) {
        let before =
            std::mem::replace(&mut *self.indexing.progress.lock(), progress).unwrap_or_default();
        let now = progress.unwrap_or_default();
        // The share's figures are the sum of its roots'.
        self.share.publish(|activity| {
            let all = activity.indexing.unwrap_or_default();
            let files_total =
                (all.files_total + now.files_total).saturating_sub(before.files_total);
            let files_done = (all.files_done + now.files_done).saturating_sub(before.files_done);
            activity.indexing =
                (files_total > 0).then_some(IndexProgress { files_done, files_total });
        });
    }
}

impl Index {
    fn open(slot: Slot) -> Result<Index, StorageError> {
        let open = || Store::open(&slot.file).and_then(|store| Ok((store.is_complete()?, store)));
        let (complete, store) = open().or_else(|_| {
            slot.clear();
            open()
        })?;
        // Nobody watched while Hubport was not running.
        let marked = BTreeMap::from([(String::new(), 0)]);
        let ledger = Ledger {
            marked,
            marks: 0,
            unsettled: BTreeSet::new(),
            complete,
            damaged: false,
            building: false,
            refreshed: Instant::now(),
        };
        Ok(Index {
            reader: Mutex::new(store),
            writer: Mutex::new(Store::open(&slot.file)?),
            ledger: Mutex::new(ledger),
            wake: Condvar::new(),
            job: Job::default(),
            slot,
        })
    }

    pub fn is_complete(&self) -> bool {
        let ledger = self.ledger.lock();
        ledger.complete && !ledger.damaged
    }

    /// The stored text of this very version of a document, or why it has none.
    pub fn document(
        &self,
        path: &str,
        stat: &Stat,
        shown: &str,
    ) -> Option<Result<Document, Error>> {
        let stored = self.reader.lock().extraction(path, stat);
        Some(self.unless_failed(stored)??.map_err(|cause| Error::Document(shown.to_owned(), cause)))
    }

    /// The places at or in `scope` about which the index may be wrong.
    fn stale_places(&self, root: &Root, scope: &str, trust: Trust) -> BTreeSet<String> {
        let mut ledger = self.ledger.lock();
        let unwatched = trust != Trust::Events;
        if (unwatched || !ledger.unsettled.is_empty()) && ledger.refreshed.elapsed() > REFRESH {
            let places = if unwatched {
                vec![String::new()]
            } else {
                ledger.unsettled.iter().cloned().collect()
            };
            places.iter().for_each(|place| ledger.mark(place));
            ledger.refreshed = Instant::now();
            self.wake.notify_all();
        }
        let places = ledger
            .marked
            .keys()
            .chain(&ledger.unsettled)
            .filter(|place| name::overlap(place, scope))
            .cloned();
        let places = outermost(places.chain(unwatched.then(String::new)));
        drop(ledger);
        outermost(places.iter().map(|place| narrower(root.surely_spelled(place), scope)))
    }

    fn mark(&self, path: &str) {
        self.ledger.lock().mark(path);
        self.wake.notify_all();
    }

    fn stop(&self) {
        let _ledger = self.ledger.lock();
        self.job.stop();
        self.wake.notify_all();
    }

    fn unless_failed<T>(&self, outcome: Result<T, StorageError>) -> Option<T> {
        outcome
            .inspect_err(|error| {
                tracing::warn!(%error, "the search index has failed");
                self.ledger.lock().damaged |= error.is_damage();
            })
            .ok()
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        if self.ledger.get_mut().damaged {
            self.reader.get_mut().close();
            self.writer.get_mut().close();
            self.slot.clear();
        }
    }
}

impl Ledger {
    fn mark(&mut self, path: &str) {
        self.marks += 1;
        if self.marked.len() >= MAX_MARKS {
            self.marked = BTreeMap::from([(String::new(), self.marks)]);
        }
        self.marked.insert(path.to_owned(), self.marks);
    }
}

/// Without the places that lie in another of them.
fn outermost(places: impl Iterator<Item = String>) -> BTreeSet<String> {
    let all: BTreeSet<String> = places.collect();
    all.iter()
        .filter(|place| name::lineage(place).all(|above| above == *place || !all.contains(above)))
        .cloned()
        .collect()
}

/// Of two places of which one lies in the other, the inner.
fn narrower(place: String, scope: &str) -> String {
    if name::beneath(&place, scope).is_some() { place } else { scope.to_owned() }
}
