//! Seatbelt, through `sandbox-exec`. Paths reach the profile as parameters, never as its text.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Cell;

pub const PATH: &[&str] =
    &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];

const PROFILE: &str = include_str!("macos.sb");
const NETWORK: &str = include_str!("macos_network.sb");
/// Comes last, since the last rule that matches decides.
const OWN_FOLDERS: &str = r#"
(allow file-read* file-write* file-map-executable
  (subpath (param "WORKSPACE")) (subpath (param "TEMPORARY")))
(deny file-write-unlink (literal (param "WORKSPACE")) (literal (param "TEMPORARY")))
(allow file-read-metadata
  (path-ancestors (param "WORKSPACE")) (path-ancestors (param "TEMPORARY")))"#;

pub fn confiner() -> Result<PathBuf, String> {
    let program = Some(PathBuf::from("/usr/bin/sandbox-exec")).filter(|it| it.is_file());
    program.ok_or_else(|| "this version of macOS has no sandbox-exec".into())
}

/// Where a command finds the workspace and its temporary folder.
pub fn inside(workspace: &Path, temporary: &Path) -> [PathBuf; 2] {
    [workspace.into(), temporary.into()]
}

pub fn confine(command: &mut Command, cell: &Cell, folder: &Path) -> io::Result<()> {
    let mut define = |name: &str, path: &Path| {
        command.arg("-D").arg(OsString::from_iter([name.as_ref(), "=".as_ref(), path.as_os_str()]));
    };
    let mut profile = [PROFILE, if cell.allow_network { NETWORK } else { "" }].concat();
    for (number, private) in cell.private.iter().enumerate() {
        define(&format!("PRIVATE{number}"), private);
        profile += &format!("(deny file-read* (subpath (param \"PRIVATE{number}\")))\n");
    }
    define("WORKSPACE", &cell.workspace);
    define("TEMPORARY", &cell.temporary);
    command.args(["-p", &(profile + OWN_FOLDERS), "--"]).current_dir(folder);
    Ok(())
}
