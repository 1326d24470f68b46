//! The files that a catalog was loaded from, and whether they have changed since.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use unicode_normalization::UnicodeNormalization;

use crate::error::describe;
use crate::text::Layout;

const MAX_FILES: usize = 2000;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FOLDER_BYTES: usize = 16 << 20;
/// Some drives keep times only this exactly, so a younger file may change and look the same.
const CLOCK_STEP: Duration = Duration::from_secs(3);

pub struct Files {
    folder: PathBuf,
    /// Those that hold forms, sorted.
    pub names: Vec<String>,
    seen: BTreeMap<String, Seen>,
    bytes: usize,
}

struct Seen {
    /// Its size and time, if those vouch for its text.
    stamp: Option<(u64, SystemTime)>,
    text: Result<String, String>,
    is_link: bool,
}

impl Files {
    /// Subfolders are for scripts and playbooks, and are not searched.
    pub fn list(folder: &Path) -> io::Result<Files> {
        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let lower = name.to_lowercase();
            let stem = lower.strip_suffix(".txt").unwrap_or(&lower);
            // Editors and macOS keep files of their own beside the real ones.
            if (stem.ends_with(".yml") || stem.ends_with(".yaml")) && !name.starts_with(['.', '~'])
            {
                names.push(name);
            }
        }
        names.sort();
        Ok(Files { folder: folder.to_owned(), names, seen: BTreeMap::new(), bytes: 0 })
    }

    pub fn are_unchanged(&mut self) -> bool {
        self.seen.iter_mut().all(|(name, seen)| {
            let path = self.folder.join(name);
            if seen.stamp.is_some() && seen.stamp == stamp(&path) {
                return true;
            }
            let before = std::mem::replace(seen, Seen::read(&path));
            before.text == seen.text
        })
    }

    /// The files that may lie elsewhere than directly in the folder.
    pub fn outliers(&self) -> impl Iterator<Item = PathBuf> {
        let is_outlier = |name: &str, seen: &Seen| seen.is_link || name.contains(['/', '\\']);
        let outliers = self.seen.iter().filter(move |(name, seen)| is_outlier(name, seen));
        outliers.map(|(name, _)| self.folder.join(name))
    }
}

impl hubport_forms::Files for Files {
    fn read(&mut self, name: &str) -> Result<String, String> {
        if name.to_lowercase().ends_with(".txt") {
            return Err("take `.txt` off the end of its name, which an editor has added".into());
        }
        if !self.seen.contains_key(name) && self.seen.len() == MAX_FILES {
            return Err(format!("a folder holds {MAX_FILES} form files at most"));
        }
        if self.bytes > MAX_FOLDER_BYTES {
            return Err(format!("a folder holds {} MiB of forms at most", MAX_FOLDER_BYTES >> 20));
        }
        let path = self.folder.join(name);
        let seen = self.seen.entry(name.to_owned()).or_insert_with(|| Seen::read(&path));
        self.bytes += seen.text.as_ref().map_or(0, String::len);
        seen.text.clone()
    }
}

impl Seen {
    fn read(path: &Path) -> Seen {
        let is_old =
            |(_, time): &(u64, SystemTime)| time.elapsed().is_ok_and(|age| age > CLOCK_STEP);
        let stamp = stamp(path).filter(is_old);
        let text = read_text(path).map_err(|error| describe(&error));
        Seen { stamp: stamp.filter(|_| text.is_ok()), text, is_link: path.is_symlink() }
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?))
}

fn read_text(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let layout =
        Layout::of(&bytes).ok_or_else(|| io::Error::other("it is not text; save it as UTF-8"))?;
    // Text copied from a file name on macOS has its umlauts in two parts.
    Ok(layout.decode(&bytes[layout.start..]).nfc().collect())
}
