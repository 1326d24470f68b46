//! A share's changes in batches, for an automation. Change events only say when to look; what has
//! changed comes from a tracking file of the automation's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::broadcast::Receiver;
use tokio::time::{sleep, timeout};

use super::Filesystem;
use super::tracking::{History, Tracker};
use super::watch::{Event, Trust, next_event};
use crate::confine::name;
use crate::error::Error;
use crate::gate::{Chain, Gate};
use crate::glob::Glob;
use crate::journal::LITTER;

/// A file that is being saved or copied is left alone until it has rested this long,
const QUIET: Duration = Duration::from_millis(300);
/// unless the share does not rest at all.
const MAX_GATHER: Duration = Duration::from_secs(30);
/// For network drives, and for folders that could not be read.
const MIN_RESCAN_PAUSE: Duration = Duration::from_secs(10);
/// Rescans take at most this share of the time.
const RESCAN_SHARE: u32 = 50;
/// Comparisons that events ask for, likewise.
const COMPARISON_SHARE: u32 = 5;
const MAX_BATCH_FILES: usize = 500;

pub struct FileFeed {
    gate: Gate,
    record: PathBuf,
    pattern: Option<String>,
    following: Option<Following>,
}

struct Following {
    connector: Arc<Filesystem>,
    events: Receiver<Event>,
    glob: Option<Glob>,
    took: Duration,
    saw_all: bool,
}

pub struct FileChanges {
    pub batches: Vec<FileBatch>,
    /// Pass it as `since` next time.
    pub until: i64,
}

#[derive(Default, Serialize)]
pub struct FileBatch {
    pub created: Vec<String>,
    pub modified: Vec<String>,
    pub deleted: Vec<String>,
    /// Set if all of it is the work of automations.
    #[serde(skip)]
    pub chain: Option<Chain>,
}

pub fn check_pattern(pattern: &str) -> Result<(), String> {
    Glob::new(pattern).map(drop).map_err(|cause| cause.to_string())
}

/// What Office and the file managers leave beside the files that people work on.
fn is_litter(path: &str) -> bool {
    let name = name::split(path).1;
    LITTER.iter().chain(&["desktop.ini"]).any(|litter| name.eq_ignore_ascii_case(litter))
        || ["~$", ".~lock.", "._"].iter().any(|start| name.starts_with(start))
        || (name.starts_with('~') && name.ends_with(".tmp"))
}

impl FileFeed {
    /// `record` is the tracking file.
    pub fn new(gate: Gate, record: PathBuf, pattern: Option<String>) -> FileFeed {
        FileFeed { gate, record, pattern, following: None }
    }

    /// What changed after `since`, in nanoseconds since 1970. The first call looks at once, and
    /// later ones when there is reason to. It waits while the share is off or paused.
    pub async fn next(&mut self, since: i64) -> Result<FileChanges, Error> {
        let mut states = self.gate.states();
        loop {
            let state = states.borrow_and_update().clone();
            let open = state.connector::<Filesystem>().filter(|_| state.closed.is_none());
            tokio::select! {
                biased;
                _ = states.changed() => self.following = None,
                Some(changes) = async { Some(self.look(open?, since).await) } => return changes,
            }
        }
    }

    async fn look(&mut self, connector: Arc<Filesystem>, since: i64) -> Result<FileChanges, Error> {
        let known = self.following.take().filter(|it| Arc::ptr_eq(&it.connector, &connector));
        let mut following = match known {
            Some(mut following) => {
                following.until_reason_to_look().await;
                following
            }
            None => Following::start(connector, self.pattern.as_deref()).await?,
        };
        let changes = following.compare(&self.record, since).await?;
        self.following = Some(following);
        Ok(changes)
    }
}

impl Following {
    async fn start(connector: Arc<Filesystem>, pattern: Option<&str>) -> Result<Following, Error> {
        let events = connector.watch();
        // What changes before the watches stand brings no event.
        let watched = connector.mounts.iter().map(|it| it.feed.until(|it| it != Trust::Starting));
        let _ = timeout(MIN_RESCAN_PAUSE, futures::future::join_all(watched)).await;
        let glob = pattern.map(|pattern| connector.glob(pattern, Glob::new)).transpose()?;
        Ok(Following { connector, events, glob, took: Duration::ZERO, saw_all: false })
    }

    async fn until_reason_to_look(&mut self) {
        sleep(self.took * COMPARISON_SHARE).await;
        let (connector, saw_all) = (self.connector.clone(), self.saw_all);
        let pause = MIN_RESCAN_PAUSE.max(self.took * RESCAN_SHARE);
        let rescan = async {
            if saw_all {
                connector.until_events_fail().await;
            }
            sleep(pause).await;
        };
        tokio::select! {
            () = rescan => return,
            () = self.relevant_event() => {}
        }
        let rest = async { while timeout(QUIET, self.relevant_event()).await.is_ok() {} };
        let _ = timeout(MAX_GATHER, rest).await;
    }

    async fn relevant_event(&mut self) {
        while let Some(Event { path, alters_listing }) = next_event(&mut self.events).await {
            // What was created, moved or removed may be a folder with matching files in it.
            if alters_listing || self.glob.as_ref().is_none_or(|glob| glob.matches(&path)) {
                return;
            }
        }
        std::future::pending().await
    }

    async fn compare(&mut self, record: &Path, since: i64) -> Result<FileChanges, Error> {
        let (connector, started) = (&self.connector, Instant::now());
        let is_watched = connector.mounts.iter().all(|mount| mount.feed.trust() == Trust::Events);
        let tracker = Tracker::new(record, &connector.share.host);
        let compared = tracker.compare_in_turn(connector, None).await?;
        (self.took, self.saw_all) =
            (started.elapsed(), is_watched && compared.unavailable.is_empty());
        let until = compared.record.compared;
        let mut changed: Vec<_> = (compared.record.files.into_iter())
            .filter(|(_, history)| history.changed > since)
            .filter(|(path, _)| self.glob.as_ref().is_none_or(|glob| glob.matches(path)))
            .filter(|(path, _)| !is_litter(path))
            // The record may be older than an exclusion.
            .filter(|(path, _)| connector.shows(path))
            .collect();
        // A moved file is then gone from its old place before it appears in the new one.
        changed.sort_by_key(|(_, history)| history.stamp.is_some());
        let batches = changed.chunks(MAX_BATCH_FILES).map(|files| self.batch(files, since));
        Ok(FileChanges { batches: batches.collect(), until })
    }

    fn batch(&self, files: &[(String, History)], since: i64) -> FileBatch {
        // A move leaves a trace of its destination only.
        let first_present = files.iter().position(|(_, history)| history.stamp.is_some());
        let telling = files[first_present.unwrap_or(0)..].iter();
        let telling = telling.map(|(path, history)| (path.as_str(), history.changed));
        let chain = self.connector.share.host.traces().chain_behind(telling, since);
        let mut batch = FileBatch { chain, ..FileBatch::default() };
        for (path, history) in files {
            let list = match history.stamp {
                None => &mut batch.deleted,
                Some(_) if history.created > since => &mut batch.created,
                Some(_) => &mut batch.modified,
            };
            list.push(path.clone());
        }
        batch
    }
}
