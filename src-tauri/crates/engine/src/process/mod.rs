//! The one way in which the engine starts a program.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::ffi::OsStr;
use std::process::Stdio;
use std::time::Duration;

#[cfg(windows)]
pub(crate) use platform::check;
pub(crate) use platform::{Tree, run_in_foreground};
use tokio::process::Command;

use crate::credentials::KEY_VARIABLE;
use crate::link::LINK_VARIABLE;

/// Every process of a dropped [`Tree`] is gone after this long.
pub(crate) const END_WAIT: Duration = Duration::from_millis(if cfg!(unix) { 400 } else { 50 });

/// A command on three pipes that does not inherit the key.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove(KEY_VARIABLE).env_remove(LINK_VARIABLE);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}
