//! What Linux and macOS have in common.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf};
use std::ptr;

const MAX_FILE_BYTES: u64 = 1024 * 1024;
const MAX_LINKS: usize = 40;

/// `None` only if nothing is there: a link to a missing file is a policy that cannot be read.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>, String> {
    let file = match File::options().read(true).custom_flags(libc::O_NOFOLLOW).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => File::open(path),
        opened => opened,
    };
    let mut bytes = Vec::new();
    let read = file.and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_FILE_BYTES {
        return Err("it is larger than 1 MiB".to_owned());
    }
    Ok(Some(bytes))
}

pub fn home_folder() -> Option<PathBuf> {
    account().map(|(_, home)| home)
}

/// The user's name and home folder, from the system's records.
pub fn account() -> Option<(PathBuf, PathBuf)> {
    let (mut entry, mut found) = (MaybeUninit::uninit(), ptr::null_mut());
    let mut texts = vec![0; 64 * 1024];
    let path = |text: &CStr| PathBuf::from(OsStr::from_bytes(text.to_bytes()));
    // SAFETY: the buffer is as long as stated. `found` stays null or points to `entry`, whose
    // texts end in NUL and lie in that buffer.
    unsafe {
        libc::getpwuid_r(
            libc::getuid(),
            entry.as_mut_ptr(),
            texts.as_mut_ptr(),
            texts.len(),
            &mut found,
        );
        let entry = found.as_ref()?;
        Some((path(CStr::from_ptr(entry.pw_name)), path(CStr::from_ptr(entry.pw_dir))))
    }
}

/// Follows only the links that belong to root, such as `/home` on some systems.
pub fn past_system_links(folder: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for _ in 0..MAX_LINKS {
        match past_first_system_link(&path) {
            Some(further) => path = further,
            None => break,
        }
    }
    path
}

fn past_first_system_link(path: &Path) -> Option<PathBuf> {
    let (mut walked, mut ahead) = (PathBuf::new(), path.components());
    while let Some(name) = ahead.next() {
        if name == Component::ParentDir {
            walked.pop();
            return Some(walked.join(ahead));
        }
        let here = walked.join(name);
        let found = here.symlink_metadata().ok()?;
        if found.is_symlink() {
            let target = fs::read_link(here).ok().filter(|_| found.uid() == 0)?;
            return Some(walked.join(target).join(ahead));
        }
        walked = here;
    }
    None
}
