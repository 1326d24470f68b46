use std::env;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::RunError;
use crate::text::Layout;

pub fn shell(line: &str, folder: &Path) -> Result<Command, RunError> {
    let mut command = hubport_process::command("/bin/sh");
    command.args(["-c", "--", line]).current_dir(folder).env("PWD", folder);
    Ok(command)
}

/// `cat` passes on a file in whatever encoding it has.
pub fn decode(bytes: &[u8]) -> String {
    Layout::of(b"").unwrap_or(Layout::UTF_8).decode(bytes).into_owned()
}

/// On macOS it depends on Python's version.
pub fn usual_python_base() -> Option<PathBuf> {
    env::home_dir().filter(|_| cfg!(not(target_os = "macos"))).map(|home| home.join(".local"))
}

pub fn user_binaries(python_base: &Path) -> Vec<PathBuf> {
    let in_home = env::home_dir().map(|home| home.join(".local/bin"));
    let shared = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
    let shared = shared.into_iter().filter(|folder| folder.is_dir());
    [python_base.join("bin")].into_iter().chain(in_home).chain(shared).collect()
}

pub fn may_write(folder: &Path) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}
