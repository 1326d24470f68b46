use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::{Dir, Kind, Listed, Open, Stat, flavour};

const DIRECTORY: OFlags = OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);

/// All that is needed to make a link again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link(Vec<u8>);

impl Link {
    pub fn target(&self) -> Option<PathBuf> {
        Some(OsStr::from_bytes(&self.0).into())
    }
}

impl Dir {
    /// The one way in by path. It follows links.
    pub fn open_ambient(path: &Path) -> io::Result<Dir> {
        Ok(Dir(fs::open(path, DIRECTORY, Mode::empty())?.into()))
    }

    pub fn open_dir(&self, name: &str) -> io::Result<Dir> {
        Ok(Dir(fs::openat(&self.0, name, DIRECTORY | OFlags::NOFOLLOW, Mode::empty())?.into()))
    }

    /// Does not wait if the name is a pipe; the caller checks the kind.
    pub fn open_any(&self, name: &str, how: Open) -> io::Result<File> {
        let create = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL;
        let (access, mode) = match how {
            Open::Read => (OFlags::RDONLY, 0),
            Open::Write => (OFlags::RDWR, 0),
            Open::Append => (OFlags::WRONLY | OFlags::APPEND, 0),
            Open::Create => (create, 0o666),
            Open::CreatePrivate => (create, 0o600),
        };
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        Ok(fs::openat(&self.0, name, flags, Mode::from_raw_mode(mode))?.into())
    }

    pub fn stat(&self, name: &str) -> io::Result<Stat> {
        Ok(convert(&fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }

    /// Reads through the handle's own position, so a `Dir` is listed once.
    pub fn list(&self, mut each: impl FnMut(Listed) -> io::Result<()>) -> io::Result<()> {
        flavour::read_dir(&self.0, |name: &CStr, file_type| {
            let name = name.to_str().ok();
            let stat = match (name, file_type) {
                (Some("." | ".."), _) => return Ok(()),
                (Some(name), FileType::Unknown) => match self.stat(name) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                    stat => Some(stat?),
                },
                _ => None,
            };
            each(Listed { name, kind: stat.map_or(kind_of(file_type), |stat| stat.kind), stat })
        })
    }

    /// A second handle with a position of its own.
    pub fn reopen(&self) -> io::Result<Dir> {
        self.open_dir(".")
    }

    pub fn read_link(&self, name: &str) -> io::Result<Link> {
        Ok(Link(fs::readlinkat(&self.0, name, Vec::new())?.into_bytes()))
    }

    pub fn create_link(&self, name: &str, link: &Link) -> io::Result<()> {
        Ok(fs::symlinkat(OsStr::from_bytes(&link.0), &self.0, name)?)
    }

    pub fn create_dir(&self, name: &str) -> io::Result<()> {
        Ok(fs::mkdirat(&self.0, name, Mode::from_raw_mode(0o777))?)
    }

    /// Removes a file, a link or an empty folder.
    pub fn remove(&self, name: &str, kind: Kind) -> io::Result<()> {
        let flags = if kind == Kind::Directory { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(fs::unlinkat(&self.0, name, flags)?)
    }

    pub fn rename(&self, name: &str, to: &Dir, to_name: &str, replace: bool) -> io::Result<()> {
        if !replace {
            match fs::renameat_with(&self.0, name, &to.0, to_name, RenameFlags::NOREPLACE) {
                // Some network drives cannot refuse by themselves.
                Err(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS) => {}
                done => return Ok(done?),
            }
            if to.stat(to_name).is_ok() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
        }
        Ok(fs::renameat(&self.0, name, &to.0, to_name)?)
    }

    /// Makes renames and removals outlast a power cut, where the drive can.
    pub fn flush(&self) {
        let _ = fs::fsync(&self.0);
    }

    /// Whether other machines can change it without this one being told.
    pub fn is_remote(&self) -> bool {
        fs::fstatfs(&self.0).map_or(true, |drive| flavour::is_remote(&drive))
    }
}

impl Stat {
    pub fn of(file: &File) -> io::Result<Stat> {
        Ok(convert(&fs::fstat(file)?))
    }
}

pub fn is_in_use(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::BUSY | Errno::TXTBSY | Errno::AGAIN))
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
fn convert(stat: &fs::Stat) -> Stat {
    let nanoseconds =
        |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
    Stat {
        kind: kind_of(FileType::from_raw_mode(stat.st_mode)),
        size: stat.st_size as u64,
        modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        device: stat.st_dev as u64,
        inode: stat.st_ino as u64,
        hard_links: stat.st_nlink as u64,
        online_only: flavour::is_online_only(stat),
        hidden: false,
        write_protected: stat.st_mode & 0o222 == 0,
    }
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Directory,
        FileType::Symlink => Kind::Symlink,
        _ => Kind::Special,
    }
}
