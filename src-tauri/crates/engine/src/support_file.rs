//! One file to send to whoever helps. It names shares and folders, and holds no key, token, command or contents.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::settings::write_atomically;
use crate::{Check, Error, Home};

const FORMAT_VERSION: u32 = 1;
const LOG_FILES: usize = 3;
const BYTES_PER_LOG: u64 = 256 * 1024;

pub fn write_support_file(
    home: &Home,
    mut snapshot: Value,
    checks: &[Check],
    path: &Path,
) -> Result<(), Error> {
    // A talkative wrapper may echo what passed through it, so its words are left out.
    for share in snapshot["shares"].as_array_mut().into_iter().flatten() {
        if let Some(words) = share.pointer_mut("/cause/last_words") {
            words.take();
        }
        share["detail"].take();
        // A command may hold a password.
        for commands in ["/activity/running", "/approval/always_allowed"] {
            if let Some(list) = share.pointer_mut(commands) {
                *list = list.as_array().map(Vec::len).into();
            }
        }
    }
    let report = json!({
        "version": FORMAT_VERSION,
        "hubport": env!("CARGO_PKG_VERSION"),
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "time": Timestamp::now(),
        "checks": checks,
        "status": snapshot,
        "log": recent_log(home),
    });
    write_atomically(path, |file| {
        let mut out = BufWriter::new(file);
        writeln!(out, "{report:#}").and_then(|()| out.flush()).map_err(Error::at(path))
    })
}

fn recent_log(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.logs()).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.sort();
    let recent = &files[files.len().saturating_sub(LOG_FILES)..];
    let text: String = recent.iter().filter_map(|file| tail(file).ok()).collect();
    text.lines().map(str::to_owned).collect()
}

fn tail(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(BYTES_PER_LOG)))?;
    let mut bytes = Vec::new();
    file.take(BYTES_PER_LOG).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
