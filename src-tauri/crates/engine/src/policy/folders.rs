//! Whether a folder lies within the allowed ones: by its real path, and by whole names.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf, Prefix};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use hubport_connectors::ConnectorConfig;

use super::{Policy, source};
use crate::Error;
use crate::share_name::same_name;

const DRIVE_WAIT: Duration = Duration::from_secs(2);

impl Policy {
    /// For a folder that is there. One whose real path cannot be learnt is not allowed.
    pub(crate) fn allows_folder(&self, folder: &Path) -> bool {
        let Some(allowed) = &self.allowed_folders else { return true };
        folder.canonicalize().is_ok_and(|real| is_within(&real, allowed))
    }

    /// Refuses early, with the reason. A drive that does not answer gets the benefit of the doubt,
    /// since `allows_folder` is asked before each use.
    pub(crate) fn check_folders(&self, folders: Vec<PathBuf>) -> Result<(), Error> {
        let Some(allowed) = self.allowed_folders.clone() else { return Ok(()) };
        let (found, outside) = mpsc::channel();
        thread::spawn(move || {
            let mut real = folders.iter().map(|folder| real_so_far(folder));
            if let Some(path) = real.find(|real| !is_within(real, &allowed)) {
                let _ = found.send(Error::FolderForbidden { path: plain(&path), allowed });
            }
        });
        outside.recv_timeout(DRIVE_WAIT).map_or(Ok(()), Err)
    }
}

pub(crate) fn folders_of(config: &ConnectorConfig) -> Vec<PathBuf> {
    config.folders().into_iter().map(PathBuf::from).collect()
}

/// An allowed folder is not simply resolved too: whoever could swap it for a link could allow any.
fn is_within(real: &Path, allowed: &[PathBuf]) -> bool {
    // As spelled first, which needs no drive.
    allowed.iter().any(|folder| starts_with(real, folder))
        || allowed.iter().any(|folder| starts_with(real, &source::past_system_links(folder)))
}

fn starts_with(path: &Path, folder: &Path) -> bool {
    let (path, folder) = (plain(path), plain(folder));
    let mut names = path.iter();
    let same = |one: &std::ffi::OsStr, other: &std::ffi::OsStr| {
        let texts = one.to_str().zip(other.to_str()).filter(|_| !cfg!(target_os = "linux"));
        one == other || texts.is_some_and(|(one, other)| same_name(one, other))
    };
    folder.iter().all(|wanted| names.next().is_some_and(|name| same(name, wanted)))
        && names.all(|name| name != "..")
}

/// With the links resolved in as much of it as exists.
fn real_so_far(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut real = ancestor.canonicalize().ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

/// One spelling for a drive or server: Windows gives real paths as `\\?\C:\` and `\\?\UNC\`.
fn plain(path: &Path) -> PathBuf {
    let spell = |component: Component| -> OsString {
        let Component::Prefix(prefix) = component else { return component.as_os_str().into() };
        match prefix.kind() {
            Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
                format!(r"{}:\", char::from(letter)).into()
            }
            Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                format!(r"\\{}\{}\", server.display(), share.display()).into()
            }
            _ => prefix.as_os_str().into(),
        }
    };
    path.components().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_compare_by_whole_names() {
        let unix = [
            ("/srv/ablage", "/srv/ablage/", true),
            ("/srv/ablage/a", "/", true),
            ("/srv/ablage2", "/srv/ablage", false),
            ("/srv", "/srv/ablage", false),
            ("/srv/ablage/fehlt/../../x", "/srv/ablage", false),
        ];
        let windows = [
            (r"\\?\C:\Verträge\a", "c:/VERTRÄGE/", true),
            (r"\\?\UNC\srv\Ablage\a", r"\\SRV\ablage", true),
            (r"\\?\UNC\srv\Ablage2\a", r"\\srv\Ablage", false),
            (r"\\?\D:\Ablage", r"C:\", false),
            (r"\\?\C:\Ablage2", r"C:\Ablage", false),
        ];
        for (path, folder, within) in if cfg!(windows) { windows } else { unix } {
            assert_eq!(starts_with(path.as_ref(), folder.as_ref()), within, "{path} in {folder}");
        }
    }
}
