//! The one way in which Hubport starts a program.

pub mod limits;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::ffi::OsStr;
use std::process::Stdio;
use std::time::Duration;

#[cfg(windows)]
pub use platform::check;
pub use platform::{Tree, run_in_foreground};
use tokio::process::Command;

pub const KEY_VARIABLE: &str = "AI_HUB_API_KEY";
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
