//! A value under the user's `Run` key.

use std::io;

use auto_launch::{AutoLaunch, WindowsEnableMode};
use windows_registry::CURRENT_USER;

const RUN: &str = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Run";
const APPROVED: &str = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run";

pub fn read(name: &str) -> Option<String> {
    CURRENT_USER.open(RUN).and_then(|key| key.get_string(name)).ok()
}

pub fn write(name: &str, command: &[String]) -> io::Result<()> {
    let entry = AutoLaunch::new(name, &command[0], WindowsEnableMode::CurrentUser, &command[1..]);
    entry.enable().map_err(io::Error::other)
}

/// auto-launch would also remove an entry that IT has made for the machine.
pub fn remove(name: &str) -> io::Result<()> {
    Ok(CURRENT_USER.create(RUN)?.remove_value(name)?)
}

/// Task Manager marks a disabled entry with an odd first byte.
pub fn is_switched_off(name: &str) -> bool {
    let approval = CURRENT_USER.open(APPROVED).and_then(|key| key.get_value(name));
    approval.is_ok_and(|bytes| bytes.first().is_some_and(|flags| flags % 2 == 1))
}

pub fn quote(path: &str) -> String {
    format!("\"{path}\"")
}
