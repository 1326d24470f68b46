use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use tokio::net::UnixListener;

use crate::Home;

const NAME: &str = "engine.sock";
/// A socket address holds 104 bytes on macOS and 108 on Linux.
const MAX_PATH_BYTES: usize = 100;

pub type Connection = std::os::unix::net::UnixStream;
pub type Stream = tokio::net::UnixStream;

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
}

pub fn connect(home: &Home) -> io::Result<Connection> {
    by_short_path(home, |path| Connection::connect(path))
}

impl Listener {
    /// The caller holds the engine's lock, so a socket that exists is a dead engine's.
    pub fn bind(home: &Home) -> io::Result<Self> {
        let path = home.data().join(NAME);
        let _ = fs::remove_file(&path);
        let socket = by_short_path(home, |path| UnixListener::bind(path))?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        Ok(Self { socket, path })
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        let (stream, _) = self.socket.accept().await?;
        if stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::Error::other("it came from another user"));
        }
        Ok(stream)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Reaches a socket whose path is too long for an address through a short-lived link.
fn by_short_path<T>(home: &Home, open: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = home.data().join(NAME);
    if path.as_os_str().len() <= MAX_PATH_BYTES {
        return open(&path);
    }
    let private = fs::Permissions::from_mode(0o700);
    let scratch = tempfile::Builder::new().permissions(private).tempdir_in("/tmp")?;
    let link = scratch.path().join("data");
    symlink(home.data(), &link)?;
    open(&link.join(NAME))
}
