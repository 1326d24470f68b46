//! Open folders. Every operation takes one name inside a handle and follows no link.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod unix_attributes;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
mod windows_attributes;
#[cfg(windows)]
mod windows_link;

use std::fs::File;

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use linux as flavour;
#[cfg(target_os = "macos")]
use macos as flavour;
#[cfg(unix)]
pub use {
    flavour::lower_thread_priority,
    unix::{Link, is_in_use},
    unix_attributes::Attributes,
};
#[cfg(windows)]
pub use {
    windows::{is_in_use, lower_thread_priority},
    windows_attributes::Attributes,
    windows_link::Link,
};

#[derive(Debug)]
pub struct Dir(File);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Directory,
    /// Junctions too.
    Symlink,
    /// Pipes, sockets and devices.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// In nanoseconds since 1970, like `changed`.
    pub modified: i64,
    /// When content or metadata last changed. Programs cannot set it back.
    pub changed: i64,
    pub device: u64,
    pub inode: u64,
    pub hard_links: u64,
    /// Its content is in the cloud, and opening it starts a download.
    pub online_only: bool,
    pub hidden: bool,
    pub write_protected: bool,
}

impl Stat {
    pub const UNKNOWN_FOLDER: Stat = Stat {
        kind: Kind::Directory,
        size: 0,
        modified: 0,
        changed: 0,
        device: 0,
        inode: 0,
        hard_links: 1,
        online_only: false,
        hidden: false,
        write_protected: false,
    };

    /// Differs whenever the file may have changed.
    pub fn stamp(&self) -> u64 {
        let parts =
            [self.size.to_le_bytes(), self.modified.to_le_bytes(), self.changed.to_le_bytes()];
        xxhash_rust::xxh3::xxh3_64(parts.as_flattened())
    }

    pub fn version(&self) -> String {
        format!("{:016x}", self.stamp())
    }
}

/// One name in a folder.
pub struct Listed<'a> {
    /// `None` if the name is not Unicode.
    pub name: Option<&'a str>,
    pub kind: Kind,
    /// Where the system gives it with the name.
    pub stat: Option<Stat>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Open {
    Read,
    Write,
    /// Writes go to the end, even if another program writes there too.
    Append,
    /// Fails if the name is taken.
    Create,
    /// Like `Create`, but closed to other users until attributes are applied.
    CreatePrivate,
}

impl Dir {
    pub fn as_file(&self) -> &File {
        &self.0
    }
}
