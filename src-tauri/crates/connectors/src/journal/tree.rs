//! Takes a change's steps in the user's folder, tells how far they got, and takes them back.

use std::collections::HashSet;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};

use super::copies::Copies;
use super::put::{patiently, set_modified};
use super::step::{Content, Likeness, Node, Source, Step};
use crate::confine::{Kind, Open, Place, Root, name};
use crate::error::{Context, Error};
use crate::job::Job;

/// What Finder and Explorer leave in a folder that was only looked at.
pub const LITTER: [&str; 2] = [".DS_Store", "Thumbs.db"];

pub struct Tree<'a> {
    pub root: &'a Root,
    pub prefix: &'a str,
    pub change: i64,
    pub copies: Copies<'a>,
    pub job: &'a Job,
    /// Whether a step may have been cut off. Otherwise a half-changed file is someone's edit.
    pub interrupted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before,
    After,
    /// Cut off in the middle.
    Torn,
    /// Someone else has changed the place.
    Altered,
}

impl Tree<'_> {
    pub fn place(&self, path: &str) -> Result<Place, Error> {
        self.job.tick()?;
        Ok(Place { shown: name::join(self.prefix, path), ..self.root.exact(path)? })
    }

    /// Takes a step, unless its first path no longer has what `seen` describes.
    pub fn take(
        &mut self,
        step: &Step,
        source: &Source,
        seen: Option<Likeness>,
    ) -> Result<(), Error> {
        match step {
            Step::Set { path, after, .. } => self.set(path, seen, after.as_ref(), source),
            Step::Append { path, added, .. } => {
                let place = self.place(path)?;
                let mut bytes = Vec::new();
                self.open_source(source, added, &place.shown)?
                    .read_to_end(&mut bytes)
                    .at(&place.shown)?;
                let (mut file, _) = self.open_for_writing(&place, Open::Append)?;
                file.write_all(&bytes).and_then(|()| file.sync_data()).at(&place.shown)
            }
            Step::Move { from, to, replaced, .. } => {
                self.rename(from, to, replaced.as_ref().and(seen))
            }
        }
    }

    pub fn position(&self, step: &Step) -> Result<Position, Error> {
        Ok(match step {
            Step::Set { path, before, after } => {
                let place = self.place(path)?;
                match (before, after) {
                    _ if self.holds(&place, after.as_ref())? => Position::After,
                    _ if self.holds(&place, before.as_ref())? => Position::Before,
                    (Some(Node::File(old, _)), Some(Node::File(new, _)))
                        if self.interrupted
                            && (self.is_torn(&place, old, new)?
                                || self.is_torn(&place, new, old)?) =>
                    {
                        Position::Torn
                    }
                    _ => Position::Altered,
                }
            }
            Step::Append { path, size, added, .. } => {
                self.append_position(&self.place(path)?, *size, added)?
            }
            Step::Move { from, to, moved, replaced } => {
                let (from, to) = (self.as_spelled(from, to)?, self.as_spelled(to, from)?);
                let has_moved_entry =
                    |place: &Place| place.stat.as_ref().map(Likeness::of) == Some(*moved);
                match from.stat {
                    None if has_moved_entry(&to) => Position::After,
                    Some(_) if self.holds(&to, replaced.as_ref())? => Position::Before,
                    Some(_) if has_moved_entry(&from) && to.stat.is_none() => Position::Torn,
                    _ => Position::Altered,
                }
            }
        })
    }

    /// The first path at which taking the steps back would destroy someone's later work.
    pub fn obstacle(&self, steps: &[Step]) -> Result<Option<String>, Error> {
        let ours: HashSet<&str> = steps.iter().flat_map(Step::paths).collect();
        for step in steps.iter().rev() {
            let position = self.position(step)?;
            for path in step.paths().filter(|_| position != Position::Before) {
                let place = self.place(path)?;
                if position == Position::Altered
                    || (place.missing > 1 && !ours.contains(name::split(path).0))
                {
                    return Ok(Some(place.shown));
                }
                if let Step::Set { after: Some(Node::Folder(_)), .. } = step {
                    let mut foreign = None;
                    let listed = place.open_dir()?.list(|listed| {
                        let child = listed.name.unwrap_or("?");
                        if !LITTER.contains(&child)
                            && !ours.contains(name::join(path, child).as_str())
                        {
                            foreign = Some(name::join(&place.shown, child));
                        }
                        Ok(())
                    });
                    listed.at(&place.shown)?;
                    if foreign.is_some() {
                        return Ok(foreign);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Takes back the steps that were taken. It passes over what others have changed or locked,
    /// and returns the first such reason. An error means that it must be run again.
    pub fn take_back(&mut self, steps: &[Step]) -> Result<Option<Error>, Error> {
        let mut left = None;
        for step in steps.iter().rev() {
            match self.take_back_one(step) {
                Ok(()) => {}
                Err(error) if self.may_leave_it_torn(&error) => return Err(error),
                Err(reason) => left = left.or(Some(reason)),
            }
        }
        self.finish(steps.iter().rev().map(|step| match step {
            Step::Set { before, .. } => (step, before.as_ref()),
            _ => (step, None),
        }))?;
        Ok(left)
    }

    /// Gives new folders their traits, now that nothing more goes into them, and flushes the rest.
    pub fn finish<'s>(
        &self,
        made: impl DoubleEndedIterator<Item = (&'s Step, Option<&'s Node>)>,
    ) -> Result<(), Error> {
        let mut flushed = HashSet::new();
        for (step, node) in made.rev() {
            for path in step.paths().filter(|_| !matches!(step, Step::Append { .. })) {
                if let Some(Node::Folder(traits)) = node
                    && let Ok(folder) = self.place(path)?.open_dir()
                {
                    traits.give_to(folder.as_file());
                }
                if flushed.insert(name::split(path).0) {
                    self.place(path)?.parent.flush();
                }
            }
        }
        Ok(())
    }

    pub fn remove_temporaries(&self, steps: &[Step]) -> Result<(), Error> {
        let folders: HashSet<_> =
            steps.iter().flat_map(Step::paths).map(|path| name::split(path).0).collect();
        for folder in folders {
            let place = self.place(&name::join(folder, &name::temporary(self.change)))?;
            if let Some(kind) = place.kind() {
                patiently(|| place.parent.remove(place.name(), kind))
                    .at(&name::join(self.prefix, folder))?;
            }
        }
        Ok(())
    }

    fn may_leave_it_torn(&self, error: &Error) -> bool {
        match error {
            Error::Io { source, .. } => source.kind() != std::io::ErrorKind::PermissionDenied,
            Error::InUse(_) => self.interrupted,
            Error::Cancelled | Error::NoUndoCopy(_) => true,
            _ => false,
        }
    }

    fn take_back_one(&mut self, step: &Step) -> Result<(), Error> {
        let first = self.place(step.paths().next().unwrap_or_default())?;
        match (self.position(step)?, step) {
            (Position::Before, _) => Ok(()),
            (Position::Altered, _) => Err(Error::Changed(first.shown)),
            (_, Step::Set { path, before, .. }) => self.set(
                path,
                first.stat.as_ref().map(Likeness::of),
                before.as_ref(),
                &Source::Kept,
            ),
            (_, Step::Append { size, modified, .. }) => {
                let (file, _) = self.open_for_writing(&first, Open::Write)?;
                file.set_len(*size).at(&first.shown)?;
                set_modified(&file, *modified);
                file.sync_all().at(&first.shown)
            }
            (position, Step::Move { from, to, replaced, .. }) => {
                if position == Position::After {
                    self.rename(to, from, None)?;
                }
                replaced
                    .as_ref()
                    .map_or(Ok(()), |node| self.set(to, None, Some(node), &Source::Kept))
            }
        }
    }

    /// `replaced` describes what may be replaced at `to`.
    fn rename(&self, from: &str, to: &str, replaced: Option<Likeness>) -> Result<(), Error> {
        let source = self.place(from)?;
        source.existing()?;
        let target = Self::expect(self.as_spelled(to, from)?, replaced)?;
        // In a change of letter case, the drive finds the file itself at its new name.
        let replace = replaced.is_some()
            || (cfg!(unix)
                && self.place(to)?.stat.is_some()
                && name::folded(from) == name::folded(to));
        let renamed = patiently(|| {
            source.parent.rename(source.name(), &target.parent, target.name(), replace)
        });
        let taken =
            renamed.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::AlreadyExists);
        renamed.at(if taken { &target.shown } else { &source.shown })?;
        let ignored = || {
            Error::unsuitable(
                &source.shown,
                "lies on a drive that ignores a change of letter case. Rename it in two steps",
            )
        };
        let respelled = name::folded(from) == name::folded(to);
        if respelled && !target.parent.lists(target.name()).at(&target.shown)? {
            Err(ignored())
        } else {
            Ok(())
        }
    }

    pub fn expect(place: Place, seen: Option<Likeness>) -> Result<Place, Error> {
        let unchanged = place.stat.as_ref().map(Likeness::of) == seen && place.missing <= 1;
        if unchanged { Ok(place) } else { Err(Error::Changed(place.shown)) }
    }

    /// The entry at `path`, counted as missing if the drive only finds its namesake `other` there.
    fn as_spelled(&self, path: &str, other: &str) -> Result<Place, Error> {
        let place = self.place(path)?;
        let namesake = place.stat.is_some()
            && name::folded(path) == name::folded(other)
            && !place.parent.lists(place.name()).at(&place.shown)?;
        Ok(if namesake { Place { stat: None, missing: 1, ..place } } else { place })
    }

    fn holds(&self, place: &Place, node: Option<&Node>) -> Result<bool, Error> {
        Ok(match (place.stat, node) {
            (None, None) => true,
            (Some(stat), Some(Node::Folder(_))) => stat.kind == Kind::Directory,
            (Some(stat), Some(Node::Link(link))) => {
                stat.kind == Kind::Symlink
                    && place.parent.read_link(place.name()).at(&place.shown)? == *link
            }
            (Some(stat), Some(Node::File(content, _))) => {
                stat.kind == Kind::File
                    && stat.size == content.size
                    && Content::read(&mut place.open_file(Open::Read)?.0, &place.shown, self.job)?
                        == *content
            }
            _ => false,
        })
    }

    /// Whether the file starts as `written` does and goes on as `former` does, which is what an
    /// interrupted write in place leaves.
    fn is_torn(&self, place: &Place, former: &Content, written: &Content) -> Result<bool, Error> {
        let Some(stat) = place.stat.filter(|stat| stat.kind == Kind::File) else {
            return Ok(false);
        };
        let (Some(former_bytes), Some(written_bytes)) =
            (self.copies.open(former)?, self.copies.open(written)?)
        else {
            return Ok(false);
        };
        let bytes = |source: Box<dyn Read>| {
            BufReader::new(source)
                .bytes()
                .map_while(Result::ok)
                .map(Some)
                .chain(std::iter::repeat(None))
        };
        let found = bytes(Box::new(place.open_file(Open::Read)?.0)).take(stat.size as usize);
        let rest = found
            .zip(bytes(written_bytes))
            .zip(bytes(former_bytes))
            .inspect(|_| drop(self.job.tick()));
        Ok(stat.size >= former.size
            && rest
                .skip_while(|((found, written), _)| found == written)
                .all(|((found, _), former)| found == former))
    }

    fn append_position(
        &self,
        place: &Place,
        size: u64,
        added: &Content,
    ) -> Result<Position, Error> {
        let grown = place
            .stat
            .filter(|stat| stat.kind == Kind::File)
            .and_then(|stat| stat.size.checked_sub(size));
        let Some(grown) = grown.filter(|&grown| grown <= added.size) else {
            return Ok(Position::Altered);
        };
        let (mut file, _) = place.open_file(Open::Read)?;
        file.seek(SeekFrom::Start(size)).at(&place.shown)?;
        let mut ours = self.open_source(&Source::Kept, added, &place.shown)?.take(grown);
        Ok(match grown {
            _ if Content::read(&mut file, &place.shown, self.job)?
                != Content::read(&mut ours, &place.shown, self.job)? =>
            {
                Position::Altered
            }
            _ if grown == added.size => Position::After,
            0 => Position::Before,
            _ if self.interrupted => Position::Torn,
            _ => Position::Altered,
        })
    }
}
