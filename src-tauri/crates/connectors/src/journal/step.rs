//! What a change consists of. These types are part of the stored format.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::confine::{Attributes, Kind, Link, Root};
use crate::error::{Context, Error};
use crate::job::Job;

const FLUSH_BYTES: usize = 8 << 20;

/// Where a change took place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Site {
    pub root: PathBuf,
    pub identity: u64,
    /// The volume's name, for messages.
    pub prefix: String,
    pub keys: Vec<String>,
}

/// Each step says what was there before and after, so that looking at the folder tells whether it
/// has been taken. That makes undo and recovery from a crash the same thing.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Set { path: String, before: Option<Node>, after: Option<Node> },
    Append { path: String, size: u64, modified: i64, added: Content },
    Move { from: String, to: String, moved: Likeness, replaced: Option<Node> },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    File(Content, Traits),
    Folder(Traits),
    Link(Link),
}

/// What a file or folder is given when it is made. `None` leaves it to the system.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Traits {
    pub attributes: Option<Attributes>,
    pub modified: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub size: u64,
    pub sha256: String,
}

/// Enough to know an entry again without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Likeness {
    kind: Kind,
    size: u64,
    modified: i64,
}

/// Where new content comes from.
#[derive(Clone)]
pub enum Source {
    Bytes(Arc<[u8]>),
    File(Arc<Root>, String),
    /// The change's own recovery copies.
    Kept,
}

impl Step {
    /// The paths that it touches, the one that it leaves something at first.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let (first, second) = match self {
            Step::Set { path, .. } | Step::Append { path, .. } => (path, None),
            Step::Move { from, to, .. } => (to, Some(from.as_str())),
        };
        std::iter::once(first.as_str()).chain(second)
    }
}

impl Likeness {
    pub fn of(stat: &crate::confine::Stat) -> Likeness {
        // A folder's time changes with what it holds, and a link's cannot be restored.
        let (size, modified) =
            if stat.kind == Kind::File { (stat.size, stat.modified) } else { (0, 0) };
        Likeness { kind: stat.kind, size, modified }
    }
}

impl Content {
    pub fn read(source: &mut dyn Read, shown: &str, job: &Job) -> Result<Content, Error> {
        pump(source, shown, job, |_| Ok(()))
    }
}

/// Like `pump`, into a file. It flushes as it goes, since one long flush at the end would look
/// like a stalled drive.
pub fn pump_into(
    source: &mut dyn Read,
    shown: &str,
    job: &Job,
    mut file: &File,
    blame: impl Fn(io::Error) -> Error,
) -> Result<Content, Error> {
    let mut unflushed = 0;
    pump(source, shown, job, |chunk| {
        unflushed += chunk.len();
        if unflushed > FLUSH_BYTES {
            unflushed = 0;
            file.sync_data().map_err(&blame)?;
        }
        file.write_all(chunk).map_err(&blame)
    })
}

/// Passes all of `source`, the file at `shown`, to `sink`, and says what went through.
pub fn pump(
    source: &mut dyn Read,
    shown: &str,
    job: &Job,
    mut sink: impl FnMut(&[u8]) -> Result<(), Error>,
) -> Result<Content, Error> {
    let (mut hasher, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 16 << 10]);
    loop {
        job.tick()?;
        let length = match source.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => length.at(shown)?,
        };
        if length == 0 {
            return Ok(Content { size, sha256: hex::encode(hasher.finalize()) });
        }
        hasher.update(&buffer[..length]);
        sink(&buffer[..length])?;
        size += length as u64;
        if length == buffer.len() {
            buffer.resize(512 << 10, 0);
        }
    }
}
