//! Puts one file, folder or link in place, so that a crash leaves the old or the new one.

use std::fs::File;
use std::io::{self, Read};
use std::time::Duration;

use super::step::{Content, Likeness, Node, Source, Traits, pump_into};
use super::tree::{LITTER, Tree};
use crate::confine::{Attributes, Kind, Open, Place, Root, Stat, is_in_use, name};
use crate::error::{Context, Error};

/// Virus scanners and indexers hold a file only for a moment.
const IN_USE_PAUSES: [u64; 5] = [10, 40, 100, 300, 600];

/// A file that may be replaced or removed. Its blocks are freed when its last handle closes, which
/// the answer need not wait for.
pub struct Outgoing(Option<File>);

impl Outgoing {
    /// Windows and network drives do not let an open file go.
    pub fn hold(root: &Root, place: &Place) -> Outgoing {
        let is_file = place.stat.is_some_and(|stat| stat.kind == Kind::File && !stat.online_only);
        let may_hold = cfg!(unix) && is_file && !root.is_remote();
        Outgoing(may_hold.then(|| Some(place.open_file(Open::Read).ok()?.0)).flatten())
    }
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        if let (Some(file), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn_blocking(move || drop(file));
        }
    }
}

impl Tree<'_> {
    /// Makes `path` hold `node`, provided that it still holds what `seen` describes.
    pub fn set(
        &mut self,
        path: &str,
        seen: Option<Likeness>,
        node: Option<&Node>,
        source: &Source,
    ) -> Result<(), Error> {
        let place = Self::expect(self.place(path)?, seen)?;
        match node {
            None => remove(&place),
            Some(Node::Folder(_)) => place.parent.create_dir(place.name()).at(&place.shown),
            Some(Node::Link(link)) => self
                .stage(&place, |temporary| {
                    place.parent.create_link(temporary, link).at(&place.shown).map(|()| true)
                })
                .map(drop),
            Some(Node::File(content, traits)) if place.kind() == Some(Kind::File) => {
                self.replace(&place, content, traits, source)
            }
            Some(Node::File(content, traits)) => {
                let how =
                    if traits.attributes.is_some() { Open::CreatePrivate } else { Open::Create };
                let staged = self.stage(&place, |temporary| {
                    let file = place.parent.open_any(temporary, how).at(&place.shown)?;
                    self.fill(&file, content, source, &place.shown)?;
                    traits.give_to(&file);
                    file.sync_all().at(&place.shown).map(|()| true)
                });
                staged.map(drop)
            }
        }
    }

    pub fn open_source(
        &self,
        source: &Source,
        content: &Content,
        shown: &str,
    ) -> Result<Box<dyn Read>, Error> {
        match source {
            Source::Bytes(bytes) => Ok(Box::new(io::Cursor::new(bytes.clone()))),
            Source::File(root, path) => Ok(Box::new(root.exact(path)?.open_file(Open::Read)?.0)),
            Source::Kept => self
                .copies
                .open(content)?
                .ok_or_else(|| Error::unsuitable(shown, "has lost its recovery copy")),
        }
    }

    pub fn open_for_writing(&self, place: &Place, how: Open) -> Result<(File, Stat), Error> {
        if place.existing()?.write_protected {
            return Err(Error::WriteProtected(place.shown.clone()));
        }
        patiently(|| crate::confine::open_regular(&place.parent, place.name(), how))
            .at(&place.shown)
    }

    /// Gives an existing file new content. It keeps its permissions and all else that it carries.
    fn replace(
        &mut self,
        place: &Place,
        content: &Content,
        traits: &Traits,
        source: &Source,
    ) -> Result<(), Error> {
        // A rename would pass over a file that the user may not write or that an editor holds.
        let (original, stat) = self.open_for_writing(place, Open::Write)?;
        let replaceable = stat.hard_links <= 1 && Attributes::are_all_of(&original);
        let attributes = Attributes::read(&original).ok().filter(|_| replaceable);
        drop(original);
        let staged = self.stage(place, |temporary| {
            let Some(attributes) = attributes else { return Ok(false) };
            let file = match place.parent.open_any(temporary, Open::CreatePrivate) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(false),
                file => file.at(&place.shown)?,
            };
            if attributes.apply(&file).is_err() {
                return Ok(false);
            }
            self.fill(&file, content, source, &place.shown)?;
            traits.modified.inspect(|&modified| set_modified(&file, modified));
            file.sync_all().at(&place.shown).map(|()| true)
        })?;
        if staged { Ok(()) } else { self.overwrite(place, content, traits, source) }
    }

    /// Writes in place, for a file that no new one can stand in for. Both versions are kept first,
    /// so that recovery can tell a torn file from one that someone has edited since.
    fn overwrite(
        &mut self,
        place: &Place,
        content: &Content,
        traits: &Traits,
        source: &Source,
    ) -> Result<(), Error> {
        let (shown, size) = (&place.shown, place.existing()?.size);
        self.copies.keep(&mut place.open_file(Open::Read)?.0, size, shown, self.job)?;
        if self.copies.keep(
            &mut self.open_source(source, content, shown)?,
            content.size,
            shown,
            self.job,
        )? != *content
        {
            return Err(Error::Changed(shown.clone()));
        }
        self.copies.save(|_| Ok(()))?;
        let (file, stat) = self.open_for_writing(place, Open::Write)?;
        if place.stat.as_ref().map(Likeness::of) != Some(Likeness::of(&stat)) {
            return Err(Error::Changed(shown.clone()));
        }
        self.fill(&file, content, &Source::Kept, shown)?;
        file.set_len(content.size).at(shown)?;
        traits.modified.inspect(|&modified| set_modified(&file, modified));
        file.sync_all().at(shown)
    }

    /// Has `make` build the entry under a temporary name, then renames it. `make` may decline.
    fn stage(
        &self,
        place: &Place,
        make: impl FnOnce(&str) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let temporary = name::temporary(self.change);
        let staged = make(&temporary).and_then(|made| {
            if made {
                Self::expect(self.place(&place.path)?, place.stat.as_ref().map(Likeness::of))?;
                patiently(|| {
                    place.parent.rename(
                        &temporary,
                        &place.parent,
                        place.name(),
                        place.stat.is_some(),
                    )
                })
                .at(&place.shown)?;
            }
            Ok(made)
        });
        if !matches!(staged, Ok(true)) {
            let _ = place.parent.remove(&temporary, Kind::File);
        }
        staged
    }

    /// Fails unless exactly `content` arrives, which a cloud stub or a file in use may not give.
    fn fill(
        &self,
        file: &File,
        content: &Content,
        source: &Source,
        shown: &str,
    ) -> Result<(), Error> {
        let why = match source {
            Source::Kept => "was not restored, because its recovery copy is damaged",
            _ => "was not written, because its source changed meanwhile",
        };
        let mut source = self.open_source(source, content, shown)?.take(content.size + 1);
        let written =
            pump_into(&mut source, shown, self.job, file, |error| Error::at(shown, error))?;
        if written == *content { Ok(()) } else { Err(Error::unsuitable(shown, why)) }
    }
}

impl Traits {
    /// As far as the drive and the user's rights go: the content matters more.
    pub fn give_to(&self, file: &File) {
        self.modified.inspect(|&modified| set_modified(file, modified));
        if let Some(Err(error)) = self.attributes.as_ref().map(|attributes| attributes.apply(file))
        {
            tracing::info!(%error, "a file did not get all of its attributes");
        }
    }
}

pub fn set_modified(file: &File, modified: i64) {
    let _ = crate::time::from_nanoseconds(modified).try_into().map(|time| file.set_modified(time));
}

/// Tries again for a second while another program holds the file.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in IN_USE_PAUSES {
        match attempt() {
            Err(error) if is_in_use(&error) => std::thread::sleep(Duration::from_millis(pause)),
            outcome => return outcome,
        }
    }
    attempt()
}

fn remove(place: &Place) -> Result<(), Error> {
    let kind = place.existing()?.kind;
    if kind == Kind::Directory {
        let folder = place.open_dir()?;
        LITTER.iter().for_each(|litter| drop(folder.remove(litter, Kind::File)));
    }
    match patiently(|| place.parent.remove(place.name(), kind)) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {
            Err(Error::Changed(place.shown.clone()))
        }
        removed => removed.at(&place.shown),
    }
}
