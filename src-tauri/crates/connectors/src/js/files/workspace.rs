//! The folder behind `/chats/<id>`, and the paths that lead into it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use super::change::Usage;
use crate::confine::{Intent, Kind, Place, Root, Rules, Stat, absolute, name};
use crate::error::{Context, Error};
use crate::host::Host;
use crate::job::Job;
use crate::status::RootState;
use crate::storage::create_private_dir;
use crate::web::Locate;

const ASSETS: &str = "assets";
pub const WORKSPACE: &str = "workspace";
const TOOL_RESULTS: &str = ".tool-results";
pub const OUT: &str = "workspace/out";
pub const WRITABLE: [&str; 2] = [WORKSPACE, TOOL_RESULTS];
/// Whatever else the owner's folder holds is out of reach.
const AREAS: [&str; 3] = [ASSETS, WORKSPACE, TOOL_RESULTS];
const MAX_WALKED_ENTRIES: usize = 200_000;

pub struct Workspace {
    host: Host,
    /// `/chats/<id>`.
    top: String,
    path: PathBuf,
    /// It lies among Hubport's own folders, which are hidden from every other workspace.
    is_own: bool,
    first_real_path: OnceLock<PathBuf>,
    pub(super) usage: Arc<tokio::sync::Mutex<Usage>>,
}

/// The workspace, opened.
pub struct Folder(Root);

/// What a folder holds, each folder before its content.
#[derive(Default)]
pub struct Tree {
    /// By their paths from that folder.
    pub entries: Vec<(String, Stat)>,
    pub has_hidden: bool,
}

impl Workspace {
    pub fn new(host: &Host, share: &str, chosen: Option<PathBuf>) -> Workspace {
        Workspace {
            host: host.clone(),
            top: format!("/chats/{share}"),
            is_own: chosen.is_none(),
            path: chosen.unwrap_or_else(|| own_path(host, share)),
            first_real_path: OnceLock::new(),
            usage: Arc::default(),
        }
    }

    pub fn first_directory(&self) -> String {
        self.absolute(WORKSPACE)
    }

    /// For `files`: each `dest_path` is in `assets`, whether or not it says so.
    pub fn uploads(self: &Arc<Self>) -> Locate {
        let workspace = self.clone();
        Arc::new(move |given, intent| {
            let path = workspace.resolve(&workspace.absolute(ASSETS), given)?;
            let is_upload = |path: &str| name::beneath(path, ASSETS).is_some();
            let path = match name::beneath(&path, "assets/assets") {
                Some(rest) => name::join(ASSETS, rest),
                None => path,
            };
            let place = is_upload(&path).then(|| workspace.open()?.0.locate(&path, given, intent));
            let outside = || Error::unsuitable(given, "is not in assets, as a dest_path must be");
            place.transpose()?.filter(|place| is_upload(&place.path)).ok_or_else(outside)
        })
    }

    /// For the files in `out`.
    pub fn results(self: &Arc<Self>) -> Locate {
        let workspace = self.clone();
        Arc::new(move |given, intent| {
            workspace.open()?.locate(&name::join(WORKSPACE, given), given, intent)
        })
    }

    pub(super) fn host(&self) -> &Host {
        &self.host
    }

    pub(super) fn absolute(&self, path: &str) -> String {
        name::join(&self.top, path)
    }

    /// From the top to what `given` means in the working `directory`. It only spells the path.
    pub(super) fn resolve(&self, directory: &str, given: &str) -> Result<String, Error> {
        let given = given.replace('\\', "/");
        let first = given.split('/').find(|part| *part != ".").unwrap_or_default();
        let start = match name::beneath(directory, &self.top) {
            _ if given.starts_with('/') => "",
            Some(WORKSPACE) if AREAS.contains(&first) => &self.top,
            _ => directory,
        };
        let mut names = Vec::new();
        for part in start.split('/').chain(given.split('/')) {
            match part {
                "" | "." => {}
                ".." => drop(names.pop()),
                part => names.push(part),
            }
        }
        let path = format!("/{}", names.join("/"));
        name::beneath(&path, &self.top).map(String::from).ok_or(Error::Outside)
    }

    /// Makes the folders that are missing.
    pub(super) fn open(&self) -> Result<Folder, Error> {
        let unavailable = |state| Error::Unavailable { root: "The workspace".into(), state };
        let mut rules = Rules::default();
        if self.is_own {
            create_private_dir(&self.path).at(".")?;
        } else if self.host.allows_root(&self.path) {
            for private in self.host.private() {
                rules.keep_private(absolute::key(&absolute::real(&private)));
            }
            // Not the folders above it: their drive may be away.
            let _ = fs::create_dir(&self.path);
        } else {
            return Err(unavailable(RootState::Forbidden));
        }
        let root = Root::open(&self.path, |_| Arc::new(rules))
            .map_err(|error| unavailable(RootState::from(&error)))?;
        if *self.first_real_path.get_or_init(|| root.real.clone()) != root.real {
            return Err(unavailable(RootState::Offline));
        }
        for path in AREAS.into_iter().chain([OUT, "workspace/tmp"]) {
            let place = root.locate(path, path, Intent::Read)?;
            // A workspace that cannot be written can still be read.
            let _ = (place.missing == 1).then(|| place.parent.create_dir(place.name()));
        }
        Ok(Folder(root))
    }
}

impl Folder {
    /// Checks the path as it is spelled, and again where its links have led.
    pub fn locate(&self, path: &str, shown: &str, intent: Intent) -> Result<Place, Error> {
        let check = |path: &str| {
            let area = path.split('/').next().unwrap_or_default();
            match intent {
                _ if !path.is_empty() && !AREAS.contains(&area) => Err(Error::Outside),
                Intent::Read => Ok(()),
                _ if !WRITABLE.contains(&area) => Err(read_only(shown)),
                Intent::Remove if path == area => Err(read_only(shown)),
                _ => Ok(()),
            }
        };
        check(path)?;
        let place = self.0.locate(path, shown, intent)?;
        check(&place.path).map(|()| place)
    }

    /// An entry of a [`Tree`] of `top`. No link is followed.
    pub fn entry(&self, top: &Place, path: &str) -> Result<Place, Error> {
        let place = self.0.exact(&name::join(&top.path, path))?;
        Ok(Place { shown: name::join(&top.shown, path), ..place })
    }

    /// Empty unless `top` is a folder.
    pub fn tree(&self, top: &Place, is_deep: bool, job: &Job) -> Result<Tree, Error> {
        let mut tree = Tree::default();
        let mut folders = Vec::from_iter((top.kind() == Some(Kind::Directory)).then(String::new));
        while let Some(folder) = folders.pop() {
            let place = self.entry(top, &folder)?;
            let (dir, mut names) = (place.open_dir()?, Vec::new());
            let listed = dir.list(|listed| {
                tree.has_hidden |= listed.name.is_none();
                names.extend(listed.name.map(String::from));
                Ok(())
            });
            listed.at(&place.shown)?;
            for entry in names {
                job.tick()?;
                let is_outside = place.path.is_empty() && !AREAS.contains(&entry.as_str());
                if is_outside || self.0.rules().hides(&absolute::key_below(&place.key, &entry)) {
                    tree.has_hidden |= !name::is_temporary(&entry);
                    continue;
                }
                let path = name::join(&folder, &entry);
                let stat = match dir.stat(&entry) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                    stat => stat.at(&path)?,
                };
                if is_deep && stat.kind == Kind::Directory {
                    folders.push(path.clone());
                }
                tree.entries.push((path, stat));
            }
            if tree.entries.len() > MAX_WALKED_ENTRIES {
                let why = format!("holds more than {MAX_WALKED_ENTRIES} entries");
                return Err(Error::unsuitable(&top.shown, why));
            }
        }
        tree.entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(tree)
    }
}

/// A folder that the owner has chosen stays.
pub fn remove_own_workspace(host: &Host, share: &str) {
    let _ = fs::remove_dir_all(own_path(host, share));
}

fn own_path(host: &Host, share: &str) -> PathBuf {
    let id = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(share.as_bytes()));
    host.data().join(Path::new("chats").join(id))
}

fn read_only(shown: &str) -> Error {
    Error::Protected(shown.to_owned(), crate::confine::Protection::NotInWorkspace)
}
