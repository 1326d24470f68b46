use std::io;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Cell;

pub const PATH: &[&str] = &[];

pub fn confiner() -> Result<PathBuf, String> {
    Err("Hubport has a sandbox on Linux and macOS only. On Windows, a terminal share asks before each command, and a JavaScript share is confined".into())
}

pub fn inside(workspace: &Path, temporary: &Path) -> [PathBuf; 2] {
    [workspace.into(), temporary.into()]
}

pub fn confine(_: &mut Command, _: &Cell, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
