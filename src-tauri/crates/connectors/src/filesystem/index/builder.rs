//! Keeps an index up to date, on one thread of low priority.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hubport_documents::{Format, Priority};
use parking_lot::MutexGuard;

use super::grams::Grams;
use super::store::{Known, Record, Span, Store, fingerprint};
use super::{Index, outermost};
use crate::confine::walk::{Entry, Everything, Visitor, Walk};
use crate::confine::{Kind, Open, Root, Stat, lower_thread_priority, name};
use crate::error::Error;
use crate::filesystem::content;
use crate::filesystem::mount::Mount;
use crate::page::Page;
use crate::status::IndexProgress;
use crate::storage::StorageError;
use crate::time;

/// Larger text files are read by every search: they are mostly logs that keep growing.
const MAX_TEXT_BYTES: u64 = 256 << 20;
const FILES_PER_PASS: usize = 25_000;
const BATCH_BYTES: usize = 16 << 20;
const BATCH_TIME: Duration = Duration::from_secs(5);
/// Some drives keep times only to two seconds, so a file this fresh may change again unnoticed.
const UNSTEADY: Duration = Duration::from_millis(2100);
const RETRY_PAUSE: Duration = Duration::from_secs(30);

enum Failure {
    Root,
    Index(StorageError),
}

struct Builder<'a> {
    mount: &'a Mount,
    index: &'a Index,
    root: Root,
    store: MutexGuard<'a, Store>,
    grams: Grams,
    removed: Vec<i64>,
    added: Vec<Record>,
    batch_bytes: usize,
    batch_started: Instant,
    unsettled: BTreeSet<String>,
    /// Only during the first build.
    progress: Option<IndexProgress>,
    reported: Instant,
}

pub fn run(mount: &Arc<Mount>, index: &Index) {
    lower_thread_priority();
    // The first round starts at once; later ones let a burst of changes settle.
    let mut pause = Duration::ZERO;
    while let Some((places, marks)) = next_round(index, pause) {
        let outcome = round(mount, index, &places);
        mount.report_indexing(None);
        return_free_memory();
        pause = match outcome {
            Ok(unsettled) => {
                let mut ledger = index.ledger.lock();
                ledger
                    .unsettled
                    .retain(|folder| name::lineage(folder).all(|above| !places.contains(above)));
                ledger.unsettled.extend(unsettled);
                ledger.marked.retain(|_, mark| *mark > marks);
                ledger.complete = true;
                UNSTEADY
            }
            Err(Failure::Root) => RETRY_PAUSE,
            Err(Failure::Index(error)) => {
                index.unless_failed::<()>(Err(error));
                RETRY_PAUSE
            }
        };
    }
}

/// glibc would keep the build's buffers for as long as the app runs.
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Sleeps until something is marked. `None` once the index is given up.
fn next_round(index: &Index, pause: Duration) -> Option<(BTreeSet<String>, u64)> {
    let mut ledger = index.ledger.lock();
    let goes_on = |ledger: &super::Ledger| !ledger.damaged && index.job.tick().is_ok();
    index.wake.wait_while(&mut ledger, |ledger| ledger.marked.is_empty() && goes_on(ledger));
    index.wake.wait_while_for(&mut ledger, |ledger| goes_on(ledger), pause);
    goes_on(&ledger).then(|| (outermost(ledger.marked.keys().cloned()), ledger.marks))
}

/// Returns the folders that stay stale.
fn round(
    mount: &Arc<Mount>,
    index: &Index,
    places: &BTreeSet<String>,
) -> Result<BTreeSet<String>, Failure> {
    let root = mount.open()?;
    if root.rules().hides_path(&root.key) {
        return Err(Failure::Root);
    }
    let places = outermost(places.iter().map(|place| root.surely_spelled(place)));
    let mut builder = Builder {
        mount,
        index,
        root,
        store: index.writer.lock(),
        grams: Grams::new(),
        removed: Vec::new(),
        added: Vec::new(),
        batch_bytes: 0,
        batch_started: Instant::now(),
        unsettled: BTreeSet::new(),
        progress: None,
        reported: Instant::now(),
    };
    if !index.ledger.lock().complete {
        let count = Count(AtomicU32::new(0));
        builder.walk("", &Page::unlimited(), &count)?;
        builder.progress = Some(IndexProgress { files_done: 0, files_total: count.0.into_inner() });
        mount.report_indexing(builder.progress);
    }
    places.iter().try_for_each(|place| builder.reconcile(place))?;
    builder.commit()?;
    if places.contains("") {
        builder.store.complete()?;
    }
    Ok(builder.unsettled)
}

impl Builder<'_> {
    /// Compares one place with the index, a bounded number of files at a time.
    fn reconcile(&mut self, place: &str) -> Result<(), Failure> {
        let mut from = Some(String::new());
        while let Some(start) = from {
            let page = Page::new(start.clone(), FILES_PER_PASS);
            self.walk(place, &page, &Everything)?;
            let found = page.finish();
            self.unsettled.extend(found.gaps(place));
            let mut known = HashMap::new();
            for span in Span::at(place) {
                let span = Span {
                    from: span.from.max(start.clone()),
                    to: found.next.clone().filter(|next| *next < span.to).unwrap_or(span.to),
                };
                self.store.known(&span, None, |Known { id, path, fingerprint, .. }| {
                    _ = known.insert(path, (id, fingerprint))
                })?;
            }
            for (path, stat) in found.items {
                // Events may not come from another drive that is mounted here.
                if cfg!(unix)
                    && stat.kind == Kind::Directory
                    && stat.device != self.root.stat.device
                {
                    self.unsettled.insert(path.clone());
                }
                let former = known.remove(&path);
                if former.is_none_or(|(_, former)| former != fingerprint(&path, &stat)) {
                    self.removed.extend(former.map(|(id, _)| id));
                    self.add(path, &stat)?;
                }
                if stat.kind == Kind::File {
                    self.count_one();
                }
            }
            self.removed.extend(known.into_values().map(|(id, _)| id));
            from = found.next;
        }
        Ok(())
    }

    fn walk<V: Visitor>(
        &self,
        place: &str,
        page: &Page<V::Item>,
        visitor: &V,
    ) -> Result<(), Error> {
        let shadowed = self.mount.shadowed();
        let mut walk = Walk::new(&self.root, &self.index.job, page, visitor);
        (walk.shadowed, walk.max_threads) = (&shadowed, if self.root.is_remote() { 4 } else { 1 });
        walk.paths("", &[], &[place.to_owned()]).map(drop)
    }

    fn add(&mut self, path: String, stat: &Stat) -> Result<(), Failure> {
        let mut record =
            Record { fingerprint: 0, tokens: None, problem: None, extraction: None, path };
        if stat.kind != Kind::File {
            (record.fingerprint, record.tokens) =
                (fingerprint(&record.path, stat), Some(String::new()));
        } else if time::now().abs_diff(stat.changed) < UNSTEADY.as_nanos() as u64 {
            self.index.mark(&record.path);
        } else if !stat.online_only && self.read(&mut record, stat).is_ok() {
            record.fingerprint = fingerprint(&record.path, stat);
        }
        self.index.job.tick()?;
        let text =
            record.extraction.iter().flatten().map(|document| document.text.len()).sum::<usize>();
        self.batch_bytes +=
            record.path.len() + record.tokens.as_ref().map_or(0, String::len) + text;
        self.added.push(record);
        if self.batch_bytes > BATCH_BYTES || self.batch_started.elapsed() > BATCH_TIME {
            self.commit()
        } else {
            Ok(())
        }
    }

    /// Fills in what the file holds. After an error it stays uncovered, and searches read it.
    fn read(&mut self, record: &mut Record, stat: &Stat) -> Result<(), Error> {
        let (job, path) = (&self.index.job, &record.path);
        let (file, opened) = self.root.exact(path)?.open_file(Open::Read)?;
        drop(self.grams.take());
        match Format::of_name(path) {
            Some(format) => {
                let extraction = match content::extract(
                    self.mount.share.host.documents(),
                    format,
                    (&file, opened.size),
                    path,
                    Priority::Background,
                    job,
                ) {
                    Ok(document) => Ok(document),
                    Err(Error::Document(_, cause)) if cause.is_lasting() => Err(cause),
                    Err(error) => return Err(error),
                };
                record.problem =
                    extraction.as_ref().err().map(|cause| crate::error::summary(cause).into());
                match record.extraction.insert(extraction) {
                    // Every search has to say that pages are missing.
                    Ok(document) if document.scanned_pages > 0 => return Ok(()),
                    Ok(document) => self.grams.add(document.text.as_bytes()),
                    Err(_) => {}
                }
            }
            None => {
                let mut too_large = false;
                content::for_each_chunk(&file, opened.size, path, job, |chunk| {
                    too_large = stat.size > MAX_TEXT_BYTES;
                    self.grams.add(chunk.text);
                    if too_large { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })?;
                if too_large {
                    return Ok(());
                }
            }
        }
        // A change through another of its names brings no event for this one.
        record.tokens = (opened.hard_links <= 1).then(|| self.grams.take());
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Failure> {
        if !self.removed.is_empty() || !self.added.is_empty() {
            self.store
                .update(&mut std::mem::take(&mut self.removed), std::mem::take(&mut self.added))?;
        }
        (self.batch_bytes, self.batch_started) = (0, Instant::now());
        Ok(())
    }

    fn count_one(&mut self) {
        if let Some(progress) = &mut self.progress {
            progress.files_done = progress.files_total.min(progress.files_done + 1);
            if self.reported.elapsed() > Duration::from_secs(1) {
                self.reported = Instant::now();
                self.mount.report_indexing(self.progress);
            }
        }
    }
}

struct Count(AtomicU32);

impl Visitor for Count {
    type Item = ();

    fn wants(&self, entry: &Entry) -> bool {
        self.0.fetch_add((entry.kind == Kind::File).into(), Relaxed);
        false
    }

    fn inspect(&self, _: &Entry) -> Result<Option<()>, Error> {
        Ok(None)
    }
}

impl From<Error> for Failure {
    fn from(_: Error) -> Failure {
        Failure::Root
    }
}

impl From<StorageError> for Failure {
    fn from(error: StorageError) -> Failure {
        Failure::Index(error)
    }
}
