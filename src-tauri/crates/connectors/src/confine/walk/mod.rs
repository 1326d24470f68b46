//! Walks a tree in parallel through open handles. It follows no link and shows nothing hidden.

mod queue;

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use queue::Queue;

use super::{Dir, Kind, MAX_DEPTH, Place, Root, Stat, absolute, name};
use crate::error::{Context, Error};
use crate::job::Job;
use crate::page::Page;

const MAX_THREADS: usize = 8;
/// A walk that lasts this long gets two threads for each core. With one, a core idles whenever a
/// thread waits for the disk or a worker, or shares a core while background work has the other.
const LONG_WALK: Duration = Duration::from_millis(5);
const BATCH: usize = 16;
/// How many names of one folder are sorted at a time.
const RUN: usize = 10_000;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(2, usize::from));

pub struct Entry<'a> {
    dir: Option<&'a Dir>,
    /// As results show it.
    pub path: &'a str,
    pub name: &'a str,
    pub kind: Kind,
    listed: Option<Stat>,
}

impl<'a> Entry<'a> {
    /// A volume, at the top of a share.
    pub fn outside_any_folder(name: &'a str, stat: Stat) -> Entry<'a> {
        Entry { dir: None, path: name, name, kind: stat.kind, listed: Some(stat) }
    }

    pub fn open(&self) -> Result<(std::fs::File, Stat), Error> {
        // Linux has no online-only files, and is spared the question.
        if (self.listed.is_some() || !cfg!(target_os = "linux")) && self.stat()?.online_only {
            return Err(Error::OnlineOnly(self.path.to_owned()));
        }
        super::open_regular(self.dir.ok_or(Error::Internal)?, self.name, super::Open::Read)
            .at(self.path)
    }

    pub fn stat(&self) -> Result<Stat, Error> {
        self.listed
            .map_or_else(|| self.dir.ok_or(Error::Internal)?.stat(self.name).at(self.path), Ok)
    }
}

pub trait Visitor: Sync {
    type Item: Send;

    fn enters(&self, _folder: &str) -> bool {
        true
    }

    /// A quick look at every entry, without touching the drive.
    fn wants(&self, entry: &Entry) -> bool;

    /// The slow look, for wanted entries that may still be on the page. An error counts as a skip.
    fn inspect(&self, entry: &Entry) -> Result<Option<Self::Item>, Error>;
}

/// Takes every entry.
pub struct Everything;

impl Visitor for Everything {
    type Item = Stat;

    fn wants(&self, _: &Entry) -> bool {
        true
    }

    fn inspect(&self, entry: &Entry) -> Result<Option<Stat>, Error> {
        entry.stat().map(Some)
    }
}

pub struct Walk<'a, V: Visitor> {
    pub dotfiles: bool,
    /// Names at the top of the root that belong to volumes.
    pub shadowed: &'a [String],
    /// When to end the page early.
    pub deadline: Option<Instant>,
    pub max_threads: usize,
    /// How many it starts with.
    first_threads: usize,
    root: &'a Root,
    job: &'a Job,
    page: &'a Page<V::Item>,
    visitor: &'a V,
    queue: Queue<Work>,
    hidden: AtomicUsize,
}

enum Work {
    Folder { parent: Arc<Dir>, name: String, folder: Folder },
    Entries { dir: Arc<Dir>, entries: Vec<Wanted> },
    Paths { prefix: String, paths: Vec<String>, deep: bool },
}

struct Folder {
    shown: String,
    key: String,
    level: usize,
}

struct Wanted {
    path: String,
    kind: Kind,
    listed: Option<Box<Stat>>,
}

impl<'a, V: Visitor> Walk<'a, V> {
    pub fn new(root: &'a Root, job: &'a Job, page: &'a Page<V::Item>, visitor: &'a V) -> Self {
        // On a network drive threads mostly wait, so more of them pay.
        let first_threads = if root.is_remote() { MAX_THREADS } else { MAX_THREADS.min(*CORES) };
        let (queue, hidden) = (Queue::new(), AtomicUsize::new(0));
        Walk {
            dotfiles: true,
            shadowed: &[],
            deadline: None,
            max_threads: MAX_THREADS.min(2 * first_threads),
            first_threads,
            root,
            job,
            page,
            visitor,
            queue,
            hidden,
        }
    }

    /// Walks what a folder holds, and returns how many entries the rules hid.
    pub fn folder(self, place: &Place) -> Result<usize, Error> {
        let level = name::lineage(&place.path).count();
        let folder = Folder { shown: place.shown.clone(), key: place.key.clone(), level };
        self.list(Arc::new(place.open_dir()?), &folder).at(&place.shown)?;
        self.finish()
    }

    /// Visits the entries at two sorted lists of paths from the root, and also what the folders
    /// among `trees` hold.
    pub fn paths(self, prefix: &str, entries: &[String], trees: &[String]) -> Result<usize, Error> {
        let batches = entries.chunks(self.batch_size(entries.len())).map(|batch| (batch, false));
        for (batch, deep) in batches.chain(trees.chunks(1).map(|tree| (tree, true))) {
            let work = Work::Paths { prefix: prefix.to_owned(), paths: batch.to_vec(), deep };
            self.queue.push(name::join(prefix, &batch[0]), work, 0);
        }
        self.finish()
    }

    /// Small where entries are few, so that a handful of large files spread over the threads.
    fn batch_size(&self, entries: usize) -> usize {
        (entries / (2 * self.first_threads.min(self.max_threads))).clamp(2, BATCH)
    }

    fn finish(self) -> Result<usize, Error> {
        std::thread::scope(|scope| {
            let (started, mut running) = (Instant::now(), 1);
            while let Some((first, work, _busy)) = self.queue.pop() {
                let may_grow =
                    |running| running < self.first_threads || started.elapsed() > LONG_WALK;
                while running < self.max_threads && may_grow(running) && !self.queue.is_empty() {
                    // Without a helper the walk is only slower.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, || self.help());
                    running += 1;
                }
                self.run(&first, work);
            }
        });
        self.job.tick()?;
        Ok(self.hidden.into_inner())
    }

    fn help(&self) {
        while let Some((first, work, _busy)) = self.queue.pop() {
            self.run(&first, work);
        }
    }

    fn schedule(&self, first: String, work: Work, names: usize) {
        if self.queue.is_full() {
            self.run(&first, work)
        } else {
            self.queue.push(first, work, names)
        }
    }

    fn run(&self, first: &str, work: Work) {
        if self.is_over(first) {
            return;
        }
        match work {
            Work::Folder { parent, name, folder } => {
                let listed =
                    parent.open_dir(&name).and_then(|dir| self.list(Arc::new(dir), &folder));
                self.note(&folder.shown, listed.at(&folder.shown));
            }
            Work::Entries { dir, entries } => {
                for Wanted { path, kind, listed } in entries {
                    let (name, listed) = (name::split(&path).1, listed.map(|stat| *stat));
                    self.inspect(&Entry { dir: Some(&dir), path: &path, name, kind, listed });
                }
            }
            Work::Paths { prefix, paths, deep } => {
                for path in paths {
                    let shown = name::join(&prefix, &path);
                    if !self.is_over(&shown) {
                        self.note(&shown, self.visit_path(&path, &shown, deep));
                    }
                }
            }
        }
    }

    /// Whether nothing from `path` on is wanted any more.
    fn is_over(&self, path: &str) -> bool {
        self.job.tick().is_err()
            || self.page.ends_before(path)
            || (self.deadline.is_some_and(|deadline| Instant::now() > deadline)
                && self.page.give_up_at(path))
    }

    fn list(&self, dir: Arc<Dir>, folder: &Folder) -> io::Result<()> {
        let (mut key, mut path) = (folder.key.clone(), folder.shown.clone());
        if !path.is_empty() {
            path.push('/');
        }
        let (key_length, path_length, at_top) = (key.len(), path.len(), key == self.root.key);
        let (mut wanted, mut seen) = (Vec::new(), 0usize);
        dir.list(|listed| {
            seen += 1;
            if seen.is_multiple_of(256) {
                self.job.tick().map_err(|_| io::ErrorKind::Interrupted)?;
            }
            let Some(name) = listed.name.filter(|name| name::is_addressable(name)) else {
                self.page.skip(
                    &folder.shown,
                    "an entry in this folder has a name that cannot be written in a path".into(),
                );
                return Ok(());
            };
            key.truncate(key_length);
            absolute::push_key(&mut key, name);
            if self.root.rules().hides(&key) {
                self.hidden.fetch_add(1, Relaxed);
                return Ok(());
            }
            let dotfile = name.starts_with('.') || listed.stat.is_some_and(|stat| stat.hidden);
            if (dotfile && !self.dotfiles) || (at_top && self.is_shadowed(name)) {
                return Ok(());
            }
            path.truncate(path_length);
            path.push_str(name);
            if listed.kind == Kind::Directory {
                self.enter(
                    &dir,
                    name,
                    Folder { shown: path.clone(), key: key.clone(), level: folder.level + 1 },
                );
            }
            let entry = Entry {
                dir: Some(&dir),
                path: &path,
                name,
                kind: listed.kind,
                listed: listed.stat,
            };
            if self.visitor.wants(&entry) && self.page.admits(&path) {
                wanted.push(Wanted {
                    path: path.clone(),
                    kind: listed.kind,
                    listed: listed.stat.map(Box::new),
                });
                if wanted.len() == RUN {
                    self.schedule_entries(&dir, std::mem::take(&mut wanted));
                }
            }
            Ok(())
        })?;
        self.schedule_entries(&dir, wanted);
        Ok(())
    }

    fn enter(&self, parent: &Arc<Dir>, name: &str, folder: Folder) {
        let prefix = [&folder.shown, "/"].concat();
        if !self.page.admits_prefix(&prefix) || !self.visitor.enters(&folder.shown) {
            return;
        }
        if folder.level > MAX_DEPTH {
            return self.page.skip(&folder.shown, format!("more than {MAX_DEPTH} folders deep"));
        }
        self.schedule(
            prefix,
            Work::Folder { parent: parent.clone(), name: name.to_owned(), folder },
            1,
        );
    }

    fn schedule_entries(&self, dir: &Arc<Dir>, mut wanted: Vec<Wanted>) {
        wanted.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        let batch = self.batch_size(wanted.len());
        let mut wanted = wanted.into_iter();
        while let Some(first) = wanted.as_slice().first().map(|entry| entry.path.clone()) {
            let entries = wanted.by_ref().take(batch).collect();
            self.schedule(first, Work::Entries { dir: dir.clone(), entries }, batch);
        }
    }

    fn visit_path(&self, path: &str, shown: &str, deep: bool) -> Result<(), Error> {
        let top = path.split('/').next().unwrap_or(path);
        if self.is_shadowed(top) || self.root.rules().hides_path(&self.root.key_of(path)) {
            return Ok(());
        }
        let place = self.root.exact(path)?;
        let Some(stat) = place.stat else { return Ok(()) };
        let entry = Entry {
            dir: Some(&place.parent),
            path: shown,
            name: place.name(),
            kind: stat.kind,
            listed: Some(stat),
        };
        if !path.is_empty() && self.visitor.wants(&entry) && self.page.admits(shown) {
            self.inspect(&entry);
        }
        if deep && stat.kind == Kind::Directory && self.visitor.enters(shown) {
            let folder = Folder {
                shown: shown.to_owned(),
                key: place.key.clone(),
                level: name::lineage(path).count(),
            };
            self.list(Arc::new(place.open_dir()?), &folder).at(shown)?;
        }
        Ok(())
    }

    fn inspect(&self, entry: &Entry) {
        if self.is_over(entry.path) {
            return;
        }
        match self.visitor.inspect(entry) {
            Ok(Some(item)) => self.page.add(entry.path.to_owned(), item),
            outcome => self.note(entry.path, outcome.map(drop)),
        }
    }

    fn note(&self, path: &str, outcome: Result<(), Error>) {
        if let Some(reason) = outcome.err().and_then(|error| error.skip_reason()) {
            self.page.skip(path, reason);
        }
    }

    fn is_shadowed(&self, top_name: &str) -> bool {
        self.shadowed.iter().any(|volume| name::is_same(volume, top_name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_online_only_file_is_counted_and_never_opened() {
        let stat = Stat { kind: Kind::File, online_only: true, ..Stat::UNKNOWN_FOLDER };
        let refusal = Entry::outside_any_folder("Vertrag.pdf", stat).open().unwrap_err();
        assert!(refusal.skip_reason().unwrap().contains("online only"));
    }
}
