//! Where indexes lie, who may use one, and when one is removed.
//!
//! `index/<share>/<root>-<rules>-<slot>.sqlite`: other rules mean another index, so that none holds
//! what has been excluded since. One process at a time holds a slot.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::filesystem::mount::Mount;
use crate::host::Host;
use crate::storage::try_lock;

/// Further processes that serve the same folder scan it.
const SLOTS: usize = 4;
const UNUSED_KEPT: Duration = Duration::from_secs(30 * 86_400);
/// How long an index that has just been stopped may take to let go.
const RELEASE_WAIT: Duration = Duration::from_secs(3);
const REMOVAL_ROUNDS: usize = 3;

pub struct Slot {
    pub file: PathBuf,
    _lock: File,
}

impl Slot {
    pub fn take(mount: &Mount) -> Option<Slot> {
        let (folder, (root, rules)) = (folder(&mount.share.host, &mount.share.name), names(mount));
        remove_where(&folder, |name, unused| {
            (name.starts_with(&root) && !name.starts_with(&rules)) || unused > UNUSED_KEPT
        });
        (0..SLOTS).find_map(|slot| {
            let lock = folder.join(format!("{rules}-{slot}.lock"));
            let held = try_lock(&lock).ok()??;
            let _ = held.set_modified(std::time::SystemTime::now());
            Some(Slot { file: lock.with_extension("sqlite"), _lock: held })
        })
    }

    pub fn clear(&self) {
        remove_database(&self.file);
    }
}

/// Removes all of a share's indexes.
pub fn remove_indexes(host: &Host, share: &str) {
    let folder = folder(host, share);
    let _ = std::fs::remove_dir_all(&folder);
    // One may be being opened just now, and Windows cannot remove one that is open.
    std::thread::spawn(move || {
        for _ in 0..REMOVAL_ROUNDS {
            std::thread::sleep(RELEASE_WAIT);
            remove_where(&folder, |_, _| true);
        }
    });
}

/// Waits for the indexes of a share's former settings to be let go, and removes those that differ.
pub fn remove_all_but(mounts: &[std::sync::Arc<Mount>]) {
    let Some(share) = mounts.first().map(|mount| &mount.share) else { return };
    let (folder, started) = (folder(&share.host, &share.name), std::time::Instant::now());
    let wanted: Vec<_> = mounts.iter().map(|mount| format!("{}-0.", names(mount).1)).collect();
    while !remove_where(&folder, |name, _| !wanted.iter().any(|wanted| name.starts_with(wanted)))
        && started.elapsed() < RELEASE_WAIT
    {
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// `stale` is given a name and how long it was unused. Says whether none was in use.
fn remove_where(folder: &Path, stale: impl Fn(&str, Duration) -> bool) -> bool {
    let mut all_free = true;
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let (lock, name) = (entry.path().with_extension("lock"), entry.file_name());
        let name = name.to_string_lossy();
        let unused = lock
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        // A removal that failed half way leaves a database without its lock file.
        match name.ends_with(".sqlite").then(|| try_lock(&lock)) {
            // The lock file stays, since another process may have opened it already.
            Some(Ok(Some(_held))) if stale(&name, unused.unwrap_or_default()) => {
                remove_database(&lock.with_extension("sqlite"))
            }
            Some(Ok(None)) => all_free = false,
            _ => {}
        }
    }
    all_free
}

fn remove_database(file: &Path) {
    for extension in ["sqlite", "sqlite-wal", "sqlite-shm"] {
        let _ = std::fs::remove_file(file.with_extension(extension));
    }
}

fn folder(host: &Host, share: &str) -> PathBuf {
    host.cache().join("index").join(format!("{:016x}", xxh3_64(share.as_bytes())))
}

/// How the names of this root's indexes start, and of those under these rules.
fn names(mount: &Mount) -> (String, String) {
    let config = &mount.share.config;
    let root = format!("{:016x}", xxh3_64(mount.spelled().as_os_str().as_encoded_bytes()));
    let rules = serde_json::json!([mount.prefix, config.exclude, config.share_secrets]).to_string();
    (root.clone(), format!("{root}-{:08x}", xxh3_64(rules.as_bytes()) as u32))
}
