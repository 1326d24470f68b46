//! Changes to the workspace, within its quota. It is scratch space, so they are not journalled.

use std::collections::BTreeSet;
use std::io::{self, Read};

use parking_lot::MutexGuard;

use super::workspace::{Folder, WRITABLE};
use crate::confine::{Intent, Kind, Open, Place, Protection, Stat, name};
use crate::error::{Context, Error};
use crate::job::Job;
use crate::js::JsError;
use crate::text::Conventions;
use crate::time;

const QUOTA: Usage = Usage { bytes: 1 << 30, entries: 20_000 };
const OVERWRITE: &str = "Pass { overwrite: true } to replace a file with a file.";

#[derive(Clone, Copy, Default)]
pub struct Usage {
    bytes: u64,
    entries: u64,
}

pub struct Change<'a> {
    pub folder: &'a Folder,
    pub job: &'a Job,
    pub usage: &'a mut Usage,
    /// The files that the run has written and that are still there.
    pub written: MutexGuard<'a, BTreeSet<String>>,
}

impl Usage {
    pub fn of(folder: &Folder, job: &Job) -> Result<Usage, Error> {
        let mut usage = Usage::default();
        for area in WRITABLE {
            let tree = folder.tree(&folder.locate(area, area, Intent::Read)?, true, job)?;
            tree.entries.iter().for_each(|(_, stat)| usage.add(size_of_file(stat), 1));
        }
        Ok(usage)
    }

    fn add(&mut self, bytes: u64, entries: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += entries as u64;
    }

    fn release(&mut self, stat: &Stat) {
        self.bytes = self.bytes.saturating_sub(size_of_file(stat));
        self.entries = self.entries.saturating_sub(1);
    }
}

impl Change<'_> {
    pub fn write(&mut self, place: &Place, text: &str) -> Result<(), Error> {
        let encoded = Conventions::for_new_file(place.name(), text).encode_file(text);
        let bytes = encoded.map_err(|why| Error::unsuitable(&place.shown, why))?;
        self.put(place, &bytes[..], bytes.len() as u64)
    }

    pub fn make_folder(&mut self, place: &Place, recursive: bool) -> Result<(), Error> {
        match place.kind() {
            Some(Kind::Directory) => Ok(()),
            Some(_) => Err(Error::Exists(place.shown.clone(), "It is not a folder.")),
            None if place.missing > 1 && !recursive => {
                let why = "lies in a folder that does not exist. Pass { recursive: true }";
                Err(Error::unsuitable(&place.shown, why))
            }
            None => {
                self.reserve(place, 0)?;
                place.make_folders().at(&place.shown)?.create_dir(place.name()).at(&place.shown)
            }
        }
    }

    pub fn remove(&mut self, place: &Place, recursive: bool) -> Result<(), Error> {
        let entries = self.whole(place)?;
        if entries.len() > 1 && !recursive {
            return Err(Error::unsuitable(&place.shown, "is not empty. Pass { recursive: true }"));
        }
        self.check_each(place, &entries, Intent::Remove)?;
        for (path, stat) in entries.iter().rev() {
            self.job.tick()?;
            let entry = self.folder.entry(place, path)?;
            entry.parent.remove(entry.name(), stat.kind).at(&entry.shown)?;
            self.usage.release(stat);
            self.written.remove(&entry.path);
        }
        Ok(())
    }

    pub fn rename(&mut self, source: &Place, target: &Place, overwrite: bool) -> Result<(), Error> {
        // On most drives, a change of letter case finds the file itself in its way.
        let is_respelling = source.key == target.key && source.stat == target.stat;
        let entries = self.whole(source)?;
        self.check_each(source, &entries, Intent::Remove)?;
        if !is_respelling {
            check_not_inside(source, target)?;
            check_replaceable(source.existing()?.kind, target, overwrite)?;
            self.check_each(target, &entries, Intent::Write)?;
            self.reserve(target, 0)?;
            self.usage.entries = self.usage.entries.saturating_sub(1);
        }
        let (to, replaces) = (target.make_folders().at(&target.shown)?, target.stat.is_some());
        source.parent.rename(source.name(), &to, target.name(), replaces).at(&source.shown)?;
        for (path, _) in entries.iter().filter(|(_, stat)| stat.kind == Kind::File) {
            self.written.remove(&name::join(&source.path, path));
            self.written.insert(name::join(&target.path, path));
        }
        Ok(())
    }

    /// Looks for conflicts before it copies anything. A folder is merged into one that exists.
    pub fn copy(&mut self, source: &Place, target: &Place, overwrite: bool) -> Result<(), Error> {
        check_not_inside(source, target)?;
        let entries = self.whole(source)?;
        let folder = self.folder;
        let copy_of = |path: &str| {
            let shown = name::join(&target.shown, path);
            folder.locate(&name::join(&target.path, path), &shown, Intent::Write)
        };
        for (path, stat) in &entries {
            let copy = copy_of(path)?;
            match (stat.kind, copy.kind()) {
                (Kind::Directory, Some(Kind::Directory)) => {}
                (Kind::Directory | Kind::File, _) => {
                    check_replaceable(stat.kind, &copy, overwrite)?
                }
                _ => {
                    let shown = name::join(&source.shown, path);
                    return Err(Error::unsuitable(
                        &shown,
                        "is a link or a device, and cannot be copied",
                    ));
                }
            }
        }
        for (path, stat) in &entries {
            self.job.tick()?;
            if stat.kind == Kind::Directory {
                self.make_folder(&copy_of(path)?, true)?;
            } else {
                let (file, stat) = folder.entry(source, path)?.open_file(Open::Read)?;
                self.put(&copy_of(path)?, file, stat.size)?;
            }
        }
        Ok(())
    }

    /// Leaves the former file or the whole new one.
    fn put(&mut self, place: &Place, content: impl Read, size: u64) -> Result<(), Error> {
        match place.stat {
            Some(Stat { kind: Kind::Directory, .. }) => Err(Error::IsAFolder(place.shown.clone())),
            Some(stat) if stat.write_protected => Err(Error::WriteProtected(place.shown.clone())),
            _ => self.reserve(place, size),
        }?;
        let dir = place.make_folders().at(&place.shown)?;
        let temporary = name::temporary(format_args!("{:x}-{}", time::now(), std::process::id()));
        let written = dir
            .open_any(&temporary, Open::Create)
            .and_then(|mut file| io::copy(&mut content.take(size), &mut file))
            .and_then(|_| dir.rename(&temporary, &dir, place.name(), true));
        if written.is_err() {
            let _ = dir.remove(&temporary, Kind::File);
        }
        written.at(&place.shown)?;
        self.written.insert(place.path.clone());
        Ok(())
    }

    /// Counts `bytes` at `place` instead of what is there. What shrinks is always allowed.
    fn reserve(&mut self, place: &Place, bytes: u64) -> Result<(), Error> {
        let mut then = *self.usage;
        place.stat.inspect(|replaced| then.release(replaced));
        then.add(bytes, place.missing.max(1));
        if then.bytes > QUOTA.bytes.max(self.usage.bytes)
            || then.entries > QUOTA.entries.max(self.usage.entries)
        {
            let full = format!(
                "The workspace is full: its quota is {} GiB and {} files and folders. Remove some with fs.rm.",
                QUOTA.bytes >> 30,
                QUOTA.entries
            );
            return Err(JsError::Failed(full).into());
        }
        *self.usage = then;
        Ok(())
    }

    /// The place itself, under the empty path, and all that it holds.
    fn whole(&self, place: &Place) -> Result<Vec<(String, Stat)>, Error> {
        let tree = self.folder.tree(place, true, self.job)?;
        if tree.has_hidden {
            return Err(Error::Protected(place.shown.clone(), Protection::HoldsHidden));
        }
        Ok([vec![(String::new(), place.existing()?)], tree.entries].concat())
    }

    /// What the rules forbid for a file is not done by way of its folder either.
    fn check_each(
        &self,
        top: &Place,
        entries: &[(String, Stat)],
        intent: Intent,
    ) -> Result<(), Error> {
        entries.iter().skip(1).try_for_each(|(path, _)| {
            let shown = name::join(&top.shown, path);
            self.folder.locate(&name::join(&top.path, path), &shown, intent).map(drop)
        })
    }
}

fn check_not_inside(source: &Place, target: &Place) -> Result<(), Error> {
    let is_inside = name::beneath(&target.key, &source.key)
        .is_some_and(|rest| !rest.is_empty() || source.stat == target.stat);
    if is_inside {
        return Err(Error::unsuitable(&target.shown, "is the source itself, or lies in it"));
    }
    Ok(())
}

fn check_replaceable(kind: Kind, target: &Place, overwrite: bool) -> Result<(), Error> {
    match target.kind() {
        None => Ok(()),
        Some(Kind::File) if overwrite && kind != Kind::Directory => Ok(()),
        Some(_) => Err(Error::Exists(target.shown.clone(), OVERWRITE)),
    }
}

fn size_of_file(stat: &Stat) -> u64 {
    if stat.kind == Kind::File { stat.size } else { 0 }
}
