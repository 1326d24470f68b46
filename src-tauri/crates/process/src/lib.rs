//! The one way in which Hubport starts a program.

#[cfg(unix)]
mod guard;
mod key;
pub mod limits;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod search_path;

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;
use std::time::Duration;

pub use key::{KEY_VARIABLE, hide_key, inherited_key};
#[cfg(windows)]
pub use platform::check;
pub use platform::{Family, Tree, exit_code, run_in_foreground, spawn_detached};
use tokio::process::Command;

/// Tells the engine through which link a session has come.
pub const LINK_VARIABLE: &str = "HUBPORT_LINK";

/// Every process of a dropped [`Tree`] is gone after this long.
pub const END_WAIT: Duration = Duration::from_millis(if cfg!(unix) { 400 } else { 50 });

/// A command on three pipes that does not inherit the key.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove(KEY_VARIABLE).env_remove(LINK_VARIABLE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Tree> {
        Family::default().spawn(command)
    }
}
