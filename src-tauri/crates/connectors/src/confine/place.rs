//! Where a path led.

use std::fs::File;
use std::io;
use std::sync::Arc;

use super::{Dir, Kind, Open, Stat, name};
use crate::error::{Context, Error};

#[derive(Clone, Debug)]
pub struct Place {
    /// The deepest folder on the way that exists.
    pub parent: Arc<Dir>,
    /// From the root, with links resolved and names as on disk. Empty for the root.
    pub path: String,
    pub key: String,
    /// The path as the caller knows it, for results and messages.
    pub shown: String,
    /// How many names at the end of `path` do not exist.
    pub missing: usize,
    pub stat: Option<Stat>,
}

impl Place {
    pub fn name(&self) -> &str {
        name::split(&self.path).1
    }

    pub fn kind(&self) -> Option<Kind> {
        self.stat.map(|stat| stat.kind)
    }

    pub fn existing(&self) -> Result<Stat, Error> {
        self.stat.ok_or_else(|| Error::NotFound(self.shown.clone()))
    }

    /// The folders that must be made before it can be, outermost first.
    pub fn missing_folders(&self) -> Vec<&str> {
        let mut folders: Vec<_> = self
            .path
            .rmatch_indices('/')
            .take(self.missing.saturating_sub(1))
            .map(|(at, _)| &self.path[..at])
            .collect();
        folders.reverse();
        folders
    }

    /// Makes the missing folders, outside the journal, and gives the one that it is to lie in.
    pub fn make_folders(&self) -> io::Result<Arc<Dir>> {
        let mut dir = self.parent.clone();
        for folder in self.missing_folders() {
            let folder = name::split(folder).1;
            // Someone may have made it meanwhile.
            let made = dir.create_dir(folder);
            dir = Arc::new(dir.open_dir(folder).map_err(|why| made.err().unwrap_or(why))?);
        }
        Ok(dir)
    }

    pub fn open_dir(&self) -> Result<Dir, Error> {
        match self.existing()?.kind {
            Kind::Directory if self.path.is_empty() => self.parent.reopen().at(&self.shown),
            Kind::Directory => self.parent.open_dir(self.name()).at(&self.shown),
            _ => Err(Error::NotAFolder(self.shown.clone())),
        }
    }

    pub fn open_file(&self, how: Open) -> Result<(File, Stat), Error> {
        match self.existing()?.kind {
            Kind::File => open_regular(&self.parent, self.name(), how).at(&self.shown),
            Kind::Directory => Err(Error::IsAFolder(self.shown.clone())),
            Kind::Symlink | Kind::Special => Err(Error::Special(self.shown.clone())),
        }
    }
}

/// Checks the kind on the open handle, since a pipe may have taken the file's place.
pub fn open_regular(dir: &Dir, name: &str, how: Open) -> io::Result<(File, Stat)> {
    let file = dir.open_any(name, how)?;
    let stat = Stat::of(&file)?;
    if stat.kind == Kind::File {
        Ok((file, stat))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}
