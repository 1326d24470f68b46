use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

use rustix::fs::{
    XattrFlags, fgetxattr, fgetxattr_query, flistxattr, flistxattr_query, fremovexattr, fsetxattr,
};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::flavour::Extras;

/// What a file carries besides its content and its modification time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attributes {
    mode: u32,
    /// `None` for a copy, which belongs to whoever made it.
    identity: Option<Identity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Identity {
    user: u32,
    group: u32,
    extended: BTreeMap<String, Vec<u8>>,
    extras: Extras,
}

impl Attributes {
    pub fn read(file: &File) -> io::Result<Attributes> {
        let metadata = file.metadata()?;
        let identity = Identity {
            user: metadata.uid(),
            group: metadata.gid(),
            extended: extended(file)?,
            extras: Extras::read(file)?,
        };
        Ok(Attributes { mode: metadata.mode() & 0o7777, identity: Some(identity) })
    }

    /// What a copy takes over, so that the copy of a private file is private too.
    pub fn for_copy(file: &File) -> io::Result<Option<Attributes>> {
        let metadata = file.metadata()?;
        // A folder stays writable, or its copy could not be undone.
        let own = if metadata.is_dir() { 0o700 } else { 0 };
        Ok(Some(Attributes { mode: metadata.mode() & 0o777 | own, identity: None }))
    }

    /// Whether a new file with these attributes can stand in for `file`.
    pub fn are_all_of(_: &File) -> bool {
        true
    }

    /// Sets all that it can, and fails if anything was left out.
    pub fn apply(&self, file: &File) -> io::Result<()> {
        let identity = self.identity.as_ref().map_or(Ok(()), |identity| identity.apply(file));
        if file.metadata()?.mode() & 0o7777 != self.mode {
            file.set_permissions(Permissions::from_mode(self.mode))?;
        }
        identity
    }
}

impl Identity {
    fn apply(&self, file: &File) -> io::Result<()> {
        let metadata = file.metadata()?;
        let mut outcome = self.extras.apply(file);
        if metadata.gid() != self.group {
            outcome = outcome.and(fchown(file, None, Some(self.group)));
        }
        if metadata.uid() != self.user {
            outcome = outcome.and(fchown(file, Some(self.user), None));
        }
        let present = extended(file)?;
        // A new file inherits its folder's access list, which the original may not have had.
        let inherited =
            |name: &&String| name.starts_with("system.") && !self.extended.contains_key(*name);
        for name in present.keys().filter(inherited) {
            outcome = outcome.and(fremovexattr(file, name).map_err(Into::into));
        }
        for (name, value) in
            self.extended.iter().filter(|(name, value)| present.get(*name) != Some(value))
        {
            outcome =
                outcome.and(fsetxattr(file, name, value, XattrFlags::empty()).map_err(Into::into));
        }
        outcome
    }
}

fn extended(file: &File) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let names = match flistxattr_query(file) {
        Ok(0) | Err(Errno::NOTSUP | Errno::NOSYS) => Vec::new(),
        length => read_sized(length?, |buffer| flistxattr(file, buffer))?,
    };
    let value = |name: &str| {
        read_sized(fgetxattr_query(file, name)?, |buffer| fgetxattr(file, name, buffer))
    };
    String::from_utf8_lossy(&names)
        .split_terminator('\0')
        .map(|name| Ok((name.to_owned(), value(name)?)))
        .collect()
}

fn read_sized(
    length: usize,
    read: impl FnOnce(&mut [u8]) -> Result<usize, Errno>,
) -> Result<Vec<u8>, Errno> {
    let mut buffer = vec![0; length];
    let length = read(&mut buffer)?;
    buffer.truncate(length);
    Ok(buffer)
}
