//! From a path as a caller wrote it to a root and a path inside it. Nothing here touches the disk.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Filesystem;
use super::mount::Mount;
use crate::confine::{Intent, Place, Root, absolute, name};
use crate::error::Error;

pub const SCHEME: &str = "filesystem://";
const MAX_PATH_BYTES: usize = 8 << 10;
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

#[derive(Clone)]
pub struct Address {
    pub mount: Arc<Mount>,
    /// From the root.
    pub path: String,
}

impl Address {
    /// From the top of the share.
    pub fn shown(&self) -> String {
        name::join(&self.mount.prefix, &self.path)
    }

    pub fn locate(&self, root: &Root, intent: Intent) -> Result<Place, Error> {
        root.locate(&self.path, &self.shown(), intent)
    }
}

pub fn uri(path: &str) -> String {
    format!("{SCHEME}{}", utf8_percent_encode(path, ESCAPED))
}

impl Filesystem {
    /// For a file or folder that must lie in a root.
    pub(super) fn address(&self, given: &str) -> Result<Address, Error> {
        self.resolve(given)?.ok_or_else(|| self.no_primary(given))
    }

    /// Like `address`, but an empty argument is a mistake and never means the top.
    pub(super) fn named_address(
        &self,
        arguments: &crate::tool::Arguments,
        argument: &str,
    ) -> Result<Address, Error> {
        match arguments.text(argument) {
            given if given.trim().is_empty() => Err(Error::argument(argument, "must not be empty")),
            given => self.address(given),
        }
    }

    /// `None` for the top of a share that has only volumes.
    pub(super) fn resolve(&self, given: &str) -> Result<Option<Address>, Error> {
        if given.len() > MAX_PATH_BYTES || given.contains('\0') {
            return Err(Error::argument(
                "path",
                format!("is longer than {MAX_PATH_BYTES} bytes or holds a NUL character"),
            ));
        }
        let Some(escaped) = given
            .get(..SCHEME.len())
            .filter(|scheme| scheme.eq_ignore_ascii_case(SCHEME))
            .map(|_| &given[SCHEME.len()..])
        else {
            return self.resolve_path(given);
        };
        let path =
            percent_decode_str(escaped).decode_utf8().ok().filter(|path| !path.contains('\0'));
        let path = path
            .ok_or_else(|| Error::argument("path", "is a URI whose escapes are not UTF-8 text"))?;
        // `filesystem:///a` is a usual way to write `filesystem://a`.
        self.resolve_path(&path)
            .or_else(|_| self.resolve_path(path.strip_prefix('/').unwrap_or(&path)))
    }

    /// The path from the top of the share, if it lies inside.
    pub fn shown(&self, given: &str) -> Option<String> {
        Some(self.resolve(given).ok()?.map(|address| address.shown()).unwrap_or_default())
    }

    /// Whether the path lies inside and is not hidden, links aside.
    pub fn shows(&self, given: &str) -> bool {
        self.resolve(given)
            .is_ok_and(|address| address.is_none_or(|address| !address.mount.hides(&address.path)))
    }

    pub(super) fn volumes(&self) -> impl Iterator<Item = &Arc<Mount>> {
        self.mounts.iter().filter(|mount| !mount.prefix.is_empty())
    }

    fn resolve_path(&self, path: &str) -> Result<Option<Address>, Error> {
        if let Some(names) = absolute::names_of(path, cfg!(windows)) {
            return self.resolve_absolute(names).map(Some);
        }
        if absolute::has_drive(path) {
            return Err(Error::Outside);
        }
        let mut names = Vec::new();
        for part in path.split(['/', '\\']) {
            // `..` does not lead out of a volume.
            if matches!(names[..], [only] if part == ".." && self.volume(only).is_some()) {
                return Err(Error::Outside);
            }
            push_name(&mut names, part)?;
        }
        let primary = self.mounts.iter().find(|mount| mount.prefix.is_empty());
        match (names.first().and_then(|first| self.volume(first)), primary) {
            (Some(volume), _) => {
                Ok(Some(Address { mount: volume.clone(), path: names[1..].join("/") }))
            }
            (None, Some(primary)) => {
                Ok(Some(Address { mount: primary.clone(), path: names.join("/") }))
            }
            (None, None) if names.is_empty() => Ok(None),
            (None, None) => Err(self.no_primary(&names.join("/"))),
        }
    }

    fn resolve_absolute(&self, given: Vec<String>) -> Result<Address, Error> {
        let mut names = Vec::new();
        given.into_iter().try_for_each(|part| push_name(&mut names, part))?;
        let inside = self.mounts.iter().flat_map(|mount| {
            mount
                .spellings()
                .into_iter()
                .filter_map(|root| absolute::beneath(&names, &root))
                .map(move |rest| (mount, rest))
                .collect::<Vec<_>>()
        });
        let (mount, rest) = inside.min_by_key(|(_, rest)| rest.len()).ok_or(Error::Outside)?;
        // A folder that a volume shadows has no path in the share.
        if mount.prefix.is_empty() && rest.first().is_some_and(|first| self.volume(first).is_some())
        {
            return Err(Error::Outside);
        }
        Ok(Address { mount: mount.clone(), path: rest.join("/") })
    }

    fn volume(&self, first: &str) -> Option<&Arc<Mount>> {
        self.volumes().find(|mount| name::is_same(&mount.prefix, first))
    }

    fn no_primary(&self, path: &str) -> Error {
        let volumes: Vec<_> = self.volumes().map(|mount| mount.prefix.as_str()).collect();
        Error::unsuitable(
            path,
            format!(
                "was not found in any volume. Paths in this share start with one of: {}",
                volumes.join(", ")
            ),
        )
    }
}

fn push_name<T: AsRef<str>>(names: &mut Vec<T>, part: T) -> Result<(), Error> {
    match part.as_ref() {
        "" | "." => {}
        ".." => drop(names.pop().ok_or(Error::Outside)?),
        _ => names.push(part),
    }
    Ok(())
}
