//! What was created, changed or deleted, by comparing the share with a record of it in a file.
//! Comparing rather than watching also finds what happened while Hubport was not running.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Filesystem;
use super::scope::Filter;
use crate::confine::walk::{Entry, Visitor};
use crate::confine::{Intent, Kind, name};
use crate::connector::Tools;
use crate::error::{Error, describe};
use crate::gate::Call;
use crate::host::Host;
use crate::job::blocking;
use crate::page::Page;
use crate::status::RootState;
use crate::text::Layout;
use crate::{storage, time};

const FORMAT_VERSION: u32 = 1;
const MILLISECOND: i64 = 1_000_000;
/// File times come from a clock that ticks this coarsely.
const FILE_CLOCK_LAG: i64 = 5 * MILLISECOND;
const DELETIONS_KEPT: i64 = 400 * 86_400_000 * MILLISECOND;

pub struct Tracker {
    file: PathBuf,
    /// Keeps out other processes that were given the same file.
    lock: PathBuf,
    turn: tokio::sync::Mutex<()>,
}

/// The tracking file. Times are nanoseconds since 1970.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    version: u32,
    /// When the share was last compared. Whatever is found later gets a later time.
    pub compared: i64,
    /// By volume name, to tell an emptied folder from a drive that is away.
    identities: BTreeMap<String, u64>,
    pub files: BTreeMap<String, History>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct History {
    /// `None` once the file is deleted.
    pub stamp: Option<u64>,
    pub created: i64,
    pub changed: i64,
}

pub struct Comparison {
    pub record: Record,
    /// When the share was compared the time before.
    pub previous: i64,
    /// Roots and folders that could not be read, and so report nothing.
    pub unavailable: Vec<String>,
}

/// Takes the first record, so that changes count from the start. A file that the engine chose
/// waits for the first call instead, as most shares never get one.
pub async fn begin(connector: &Filesystem) {
    let is_wanted = |tracker: &&Tracker| {
        !tracker.file.starts_with(connector.share.host.data())
            && connector.allows(&super::tools::LIST_CHANGES).is_ok()
    };
    let Some(tracker) = connector.tracker.as_ref().filter(is_wanted) else {
        return;
    };
    let _turn = tracker.turn.lock().await;
    let file = tracker.file.clone();
    let is_new =
        blocking(move || Ok(std::fs::metadata(file).map_or(true, |metadata| metadata.len() == 0)))
            .await;
    if matches!(is_new, Ok(true))
        && let Err(error) = tracker.compare_in_turn(connector, None).await
    {
        tracing::warn!(%error, "change tracking could not begin");
    }
}

impl Tracker {
    pub fn new(file: &Path, host: &Host) -> Tracker {
        let name =
            format!("{:016x}", xxhash_rust::xxh3::xxh3_64(file.as_os_str().as_encoded_bytes()));
        Tracker {
            file: file.to_owned(),
            lock: host.data().join("locks").join(name),
            turn: tokio::sync::Mutex::new(()),
        }
    }

    pub async fn compare(&self, connector: &Filesystem, call: &Call) -> Result<Comparison, Error> {
        let _turn = self.turn.lock().await;
        self.compare_in_turn(connector, Some(call)).await
    }

    pub async fn load(&self) -> Result<Record, Error> {
        let file = self.file.clone();
        blocking(move || load(&file)).await
    }

    pub async fn compare_in_turn(
        &self,
        connector: &Filesystem,
        call: Option<&Call>,
    ) -> Result<Comparison, Error> {
        let _lock = loop {
            match storage::try_lock(&self.lock).map_err(|error| {
                Error::Tracking(format!("cannot be locked: {}", describe(&error)))
            })? {
                Some(lock) => break lock,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        };
        let mut record = self.load().await?;
        // Whole milliseconds survive a trip through JavaScript's dates.
        let now = (time::now() / MILLISECOND * MILLISECOND).max(record.compared + MILLISECOND);
        let (page, identities) =
            (Arc::new(Page::unlimited()), Arc::new(Mutex::new(record.identities.clone())));
        let (scope, known) = (
            connector.scope("", &Filter { glob: None, recursive: true })?.unhurried(),
            identities.clone(),
        );
        let gathered = scope.gather(call, &page, move |part| {
            let (mount, former) =
                (&part.address.mount, known.lock().get(&part.address.mount.prefix).copied());
            if former.is_some_and(|identity| part.root.is_empty_stand_in(identity)) {
                return Err(mount.unavailable(RootState::Offline));
            }
            part.walk(&Files).folder(&part.address.locate(part.root, Intent::Read)?)?;
            let identity = part.root.identity();
            known.lock().insert(mount.prefix.clone(), identity);
            Ok(())
        });
        let unserved = match gathered.await {
            Err(Error::Unavailable { .. }) => vec![String::new()],
            unserved => unserved?,
        };
        let found = page.finish();
        let mut gaps = [found.gaps(""), unserved].concat();
        gaps.sort();
        gaps.dedup();
        let volumes: Vec<_> = connector.volumes().map(|volume| volume.prefix.clone()).collect();
        record.identities = identities.lock().clone();
        let (file, previous) = (self.file.clone(), record.compared);
        blocking(move || {
            record.update(found.items, now, |path| lies_in_gap(path, &gaps, &volumes));
            save(&file, &record).map_err(|error| {
                Error::Tracking(format!("cannot be saved: {}", describe(&error)))
            })?;
            let unavailable =
                gaps.into_iter().map(|gap| if gap.is_empty() { ".".into() } else { gap }).collect();
            Ok(Comparison {
                record,
                previous: if previous == 0 { now } else { previous },
                unavailable,
            })
        })
        .await
    }
}

impl Record {
    /// `found` is sorted by path. What lies where the walk could not look is not taken for deleted.
    fn update(&mut self, found: Vec<(String, Seen)>, now: i64, is_unknown: impl Fn(&str) -> bool) {
        self.files.retain(|path, history| {
            if history.stamp.is_some()
                && found.binary_search_by(|(seen, _)| seen.cmp(path)).is_err()
                && !is_unknown(path)
            {
                (history.stamp, history.changed) = (None, now);
            }
            history.stamp.is_some() || history.changed > now - DELETIONS_KEPT
        });
        for (path, Seen { stamp, changed }) in found {
            // The file's own time is exact, but must not lie behind a timestamp that was given out:
            // a file in a moved folder keeps its old time, and a server's clock may be wrong.
            let when = if changed > self.compared {
                changed.saturating_add(FILE_CLOCK_LAG).min(now)
            } else {
                now
            };
            let new = History { stamp: Some(stamp), created: when, changed: when };
            let history = self.files.entry(path).or_insert(new);
            match history.stamp {
                None => *history = new,
                Some(former) if former != stamp => {
                    *history = History { created: history.created, ..new }
                }
                Some(_) => {}
            }
        }
        (self.version, self.compared) = (FORMAT_VERSION, now);
    }
}

/// `gaps` is sorted. A gap at the top is the primary folder's, which volumes are not part of.
fn lies_in_gap(path: &str, gaps: &[String], volumes: &[String]) -> bool {
    let in_primary = volumes.iter().all(|volume| name::beneath(path, volume).is_none());
    name::lineage(path)
        .filter(|folder| in_primary || !folder.is_empty())
        .any(|folder| gaps.binary_search_by(|gap| gap.as_str().cmp(folder)).is_ok())
}

struct Files;

struct Seen {
    stamp: u64,
    changed: i64,
}

impl Visitor for Files {
    type Item = Seen;

    fn wants(&self, entry: &Entry) -> bool {
        entry.kind == Kind::File
    }

    fn inspect(&self, entry: &Entry) -> Result<Option<Seen>, Error> {
        entry.stat().map(|stat| Some(Seen { stamp: stat.stamp(), changed: stat.changed }))
    }
}

fn load(file: &Path) -> Result<Record, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let bytes = match std::fs::read(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes
            .map_err(|error| Error::Tracking(format!("cannot be read: {}", describe(&error))))?,
    };
    let text =
        Layout::of(&bytes).map_or("binary".into(), |layout| layout.decode(&bytes[layout.start..]));
    match serde_json::from_str::<Record>(if text.trim().is_empty() { "{}" } else { &text }) {
        Ok(record) if record.version <= FORMAT_VERSION => Ok(record),
        _ if serde_json::from_str(&text)
            .is_ok_and(|Versioned { version }| version > FORMAT_VERSION) =>
        {
            Err(Error::Tracking("was written by a newer version of Hubport".into()))
        }
        _ => Err(Error::Tracking("is damaged, or is not Hubport's".into())),
    }
}

fn save(file: &Path, record: &Record) -> std::io::Result<()> {
    // A fixed name, so that what a crash leaves is taken up again. The rules hide it.
    let temporary =
        file.with_file_name(name::temporary(file.file_name().unwrap_or_default().display()));
    let written = storage::open_private(&temporary).and_then(|output| {
        output.set_len(0)?;
        let mut writer = BufWriter::new(&output);
        serde_json::to_writer(&mut writer, record)?;
        writer.flush()?;
        output.sync_data()
    });
    written
        .and_then(|()| std::fs::rename(&temporary, file))
        .inspect_err(|_| drop(std::fs::remove_file(&temporary)))
}
