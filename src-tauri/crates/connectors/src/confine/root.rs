//! An open shared folder, and the walk from it to a place inside.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dir, Kind, Place, Protection, Rules, Stat, absolute, name};
use crate::error::{Context, Error};

/// How many folders deep a path or a walk may go.
pub const MAX_DEPTH: usize = 128;
const MAX_LINKS: usize = 40;

/// Opened anew for each call, so that a drive can come and go and nothing stays locked.
#[derive(Clone, Debug)]
pub struct Root {
    dir: Arc<Dir>,
    pub stat: Stat,
    pub real: PathBuf,
    pub key: String,
    spelled: PathBuf,
    rules: Arc<Rules>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Follows a link at the end, and takes a name that only looks the same.
    Read,
    /// Changes or makes the content that the path leads to.
    Write,
    /// Takes the entry itself away, even if it is a link, with all that it holds.
    Remove,
}

/// The way walked so far.
struct Trail {
    dir: Arc<Dir>,
    path: String,
    key: String,
}

impl Root {
    /// `rules` is given the root's key, which is known only once the folder is open.
    pub fn open(path: &Path, rules: impl FnOnce(&str) -> Arc<Rules>) -> io::Result<Root> {
        let dir = Dir::open_ambient(path)?;
        let real = absolute::real(path);
        let key = absolute::key(&real);
        Ok(Root {
            stat: Stat::of(dir.as_file())?,
            dir: Arc::new(dir),
            rules: rules(&key),
            real,
            key,
            spelled: path.to_owned(),
        })
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn is_remote(&self) -> bool {
        self.dir.is_remote()
    }

    /// Tells this folder from another that has taken its path, such as an empty mount point.
    pub fn identity(&self) -> u64 {
        // Unix gives a freed inode's number to the next folder; Windows does not.
        let created = self.dir.as_file().metadata().and_then(|metadata| metadata.created());
        let created = created.ok().filter(|_| cfg!(unix));
        let created = created
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .unwrap_or_default();
        let parts =
            [self.stat.device, self.stat.inode, created.as_nanos() as u64].map(u64::to_le_bytes);
        xxhash_rust::xxh3::xxh3_64(parts.as_flattened())
    }

    /// Whether this is an empty folder in the place of the one with that identity: its drive is away.
    pub fn is_empty_stand_in(&self, identity: u64) -> bool {
        self.identity() != identity && self.is_empty().unwrap_or(true)
    }

    /// Whether a link has led the root's path away from `former`, where it used to lead.
    pub fn is_redirected_from(&self, former: &Path) -> bool {
        if self.real != former {
            return self.spelled.ancestors().any(Path::is_symlink);
        }
        // The link may have been there only while the folder was opened.
        let found = former
            .parent()
            .zip(former.file_name().and_then(|name| name.to_str()))
            .and_then(|(parent, name)| Some(Dir::open_ambient(parent).ok()?.stat(name)));
        found.is_some_and(|found| {
            !found.is_ok_and(|found| {
                (found.device, found.inode) == (self.stat.device, self.stat.inode)
            })
        })
    }

    pub fn is_empty(&self) -> io::Result<bool> {
        match self.dir.reopen()?.list(|_| Err(io::ErrorKind::DirectoryNotEmpty.into())) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(false),
            listed => listed.map(|()| true),
        }
    }

    pub fn key_of(&self, path: &str) -> String {
        absolute::key_below(&self.key, path)
    }

    /// Follows `path`, a caller's path relative to this root, and applies the rules on the way.
    pub fn locate(&self, path: &str, shown: &str, intent: Intent) -> Result<Place, Error> {
        if self.rules.hides_path(&self.key) {
            return Err(Error::Hidden(shown.to_owned()));
        }
        let changes = intent != Intent::Read;
        let mut ahead: Vec<String> = path.split_terminator('/').rev().map(String::from).collect();
        let mut trail =
            vec![Trail { dir: self.dir.clone(), path: String::new(), key: self.key.clone() }];
        let mut links = 0;
        let mut place = loop {
            if trail.len() + ahead.len() > MAX_DEPTH + 1 {
                return Err(Error::TooDeep);
            }
            let Some(here) = trail.last() else { return Err(Error::Outside) };
            let Some(asked) = ahead.pop() else {
                // The root, or the folder that a link to `..` led to.
                break self.exact(&here.path)?;
            };
            if asked == ".." {
                trail.pop();
                continue;
            }
            let mut place = self.step(here, &asked, shown, changes)?;
            match place.kind() {
                None => {
                    self.extend(&mut place, ahead.iter().rev())?;
                    break place;
                }
                Some(Kind::Symlink) if !ahead.is_empty() || intent != Intent::Remove => {
                    links += 1;
                    if links > MAX_LINKS {
                        return Err(Error::LinkLoop(shown.to_owned()));
                    }
                    if changes {
                        self.check_unprotected(&place)?;
                    }
                    let target = place
                        .parent
                        .read_link(place.name())
                        .at(shown)?
                        .target()
                        .ok_or(Error::Outside)?;
                    let (from_root, names) = self.names_in_target(&target)?;
                    trail.truncate(if from_root { 1 } else { trail.len() });
                    ahead.extend(names.into_iter().rev());
                }
                Some(_) if ahead.is_empty() => break place,
                Some(_) => trail.push(Trail {
                    dir: Arc::new(place.open_dir()?),
                    path: place.path,
                    key: place.key,
                }),
            }
        };
        place.shown = shown.to_owned();
        if changes {
            self.check_change(&place, intent)?;
        }
        Ok(place)
    }

    /// The entry at a path that `locate` or a walk gave earlier: no link is followed, no other
    /// spelling is tried and no rule is asked.
    pub fn exact(&self, path: &str) -> Result<Place, Error> {
        let place = |parent, missing, stat| Place {
            parent,
            path: path.to_owned(),
            key: self.key_of(path),
            shown: path.to_owned(),
            missing,
            stat,
        };
        if path.is_empty() {
            return Ok(place(self.dir.clone(), 0, Some(self.stat)));
        }
        let names: Vec<_> = path.split('/').collect();
        if names.iter().any(|part| matches!(*part, "" | "." | "..") || !name::is_addressable(part))
        {
            return Err(Error::Outside);
        }
        let mut parent = self.dir.clone();
        for (index, part) in names[..names.len() - 1].iter().enumerate() {
            match parent.open_dir(part) {
                Ok(dir) => parent = Arc::new(dir),
                Err(error)
                    if lookup(&parent, part)
                        .at(path)?
                        .is_some_and(|stat| stat.kind == Kind::Directory) =>
                {
                    return Err(error).at(path);
                }
                Err(_) => return Ok(place(parent, names.len() - index, None)),
            }
        }
        let stat = lookup(&parent, name::split(path).1).at(path)?;
        Ok(place(parent, usize::from(stat.is_none()), stat))
    }

    /// `path` with each name in the letter case and composition that its folder lists.
    pub fn spelled_as_on_disk(&self, path: &str) -> Result<String, Error> {
        let mut spelled = String::new();
        for part in path.split_terminator('/') {
            let (place, folded) = (self.exact(&name::join(&spelled, part))?, name::folded(part));
            let alike =
                names_in(&place.parent, |listed| name::folded(listed) == folded).at(path)?;
            let on_disk = alike.iter().find(|listed| *listed == part).or(alike.first());
            spelled = name::join(&spelled, on_disk.map_or(part, String::as_str));
        }
        Ok(spelled)
    }

    /// As much of a path from a change event as is spelled as on disk. Drives that ignore letter case
    /// still find a file under its former name, and Windows may report a short one.
    pub fn surely_spelled(&self, path: &str) -> String {
        let is_sure = |folder: &&str| {
            folder.is_empty()
                || self.exact(folder).is_ok_and(|place| {
                    place.stat.is_none() || place.parent.lists(place.name()).unwrap_or(false)
                })
        };
        if cfg!(target_os = "linux") {
            path
        } else {
            name::lineage(path).take_while(is_sure).last().unwrap_or("")
        }
        .to_owned()
    }

    /// Looks up one name in a folder.
    fn step(&self, here: &Trail, asked: &str, shown: &str, changes: bool) -> Result<Place, Error> {
        let key = self.visible_key(&here.key, asked, shown)?;
        let mut stat = lookup(&here.dir, asked).at(shown)?;
        let mut on_disk = asked.to_owned();
        if stat.is_some() && name::may_be_alias(asked) {
            let folded = name::folded(asked);
            if names_in(&here.dir, |listed| name::folded(listed) == folded).at(shown)?.is_empty() {
                return Err(Error::ShortName(shown.to_owned()));
            }
        } else if stat.is_none() && (!asked.is_ascii() || asked.contains(' ')) {
            // These all fold to the same key, so the rules have been asked about them too.
            let alike = names_in(&here.dir, |listed| {
                !(listed.is_ascii() && asked.is_ascii()) && name::looks_alike(listed, asked)
            })
            .at(shown)?;
            let same: Vec<_> = alike
                .iter()
                .filter(|listed| name::composed(listed) == name::composed(asked))
                .collect();
            match (&same[..], &alike[..]) {
                (_, []) => {}
                ([only], _) => on_disk.clone_from(only),
                (_, [only]) if !changes => on_disk.clone_from(only),
                _ => return Err(Error::DidYouMean { path: shown.to_owned(), names: alike }),
            }
            stat = lookup(&here.dir, &on_disk).at(shown)?;
        }
        let path = name::join(&here.path, &on_disk);
        Ok(Place {
            parent: here.dir.clone(),
            path,
            key,
            shown: shown.to_owned(),
            missing: usize::from(stat.is_none()),
            stat,
        })
    }

    /// Adds the names that lie beyond a missing one.
    fn extend<'a>(
        &self,
        place: &mut Place,
        names: impl Iterator<Item = &'a String>,
    ) -> Result<(), Error> {
        for part in names {
            if part == ".." {
                return Err(Error::Outside);
            }
            place.key = self.visible_key(&place.key, part, &place.shown)?;
            place.path = name::join(&place.path, part);
            place.missing += 1;
        }
        Ok(())
    }

    fn visible_key(&self, folder: &str, part: &str, shown: &str) -> Result<String, Error> {
        if !name::is_addressable(part) {
            check_new_name(part)?;
        }
        let mut key = folder.to_owned();
        absolute::push_key(&mut key, part);
        if self.rules.hides(&key) { Err(Error::Hidden(shown.to_owned())) } else { Ok(key) }
    }

    /// The names in a link's target, and whether they count from the root.
    fn names_in_target(&self, target: &Path) -> Result<(bool, Vec<String>), Error> {
        let text = target.to_str().ok_or(Error::Outside)?;
        let Some(names) = absolute::names_of(text, cfg!(windows)) else {
            return Ok((
                false,
                text.split(std::path::is_separator)
                    .filter(|part| !matches!(*part, "" | "."))
                    .map(String::from)
                    .collect(),
            ));
        };
        let inside = [&self.real, &self.spelled]
            .into_iter()
            .find_map(|root| absolute::beneath(&names, &absolute::names(root)));
        Ok((true, inside.ok_or(Error::Outside)?.to_vec()))
    }

    fn check_change(&self, place: &Place, intent: Intent) -> Result<(), Error> {
        if intent == Intent::Remove && self.rules.holds_a_root(&place.key) {
            return Err(Error::Protected(place.shown.clone(), Protection::Root));
        }
        self.check_unprotected(place)?;
        match intent {
            Intent::Remove => place.existing().map(drop),
            _ => place.path.rsplit('/').take(place.missing).try_for_each(check_new_name),
        }
    }

    fn check_unprotected(&self, place: &Place) -> Result<(), Error> {
        self.rules
            .protection(&place.key)
            .map_or(Ok(()), |why| Err(Error::Protected(place.shown.clone(), why)))
    }
}

fn check_new_name(part: &str) -> Result<(), Error> {
    name::objection(part).map_or(Ok(()), |(reason, suggestion)| {
        Err(Error::BadName { name: part.to_owned(), reason, suggestion })
    })
}

fn lookup(dir: &Dir, name: &str) -> io::Result<Option<Stat>> {
    match dir.stat(name) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename) =>
        {
            Ok(None)
        }
        found => found.map(Some),
    }
}

impl Dir {
    /// Whether the folder lists this very spelling, which a lookup cannot tell on most drives.
    pub fn lists(&self, name: &str) -> io::Result<bool> {
        Ok(!names_in(self, |listed| listed == name)?.is_empty())
    }
}

fn names_in(dir: &Dir, wanted: impl Fn(&str) -> bool) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    dir.reopen()?.list(|listed| {
        names.extend(listed.name.filter(|name| wanted(name)).map(String::from));
        Ok(())
    })?;
    Ok(names)
}
