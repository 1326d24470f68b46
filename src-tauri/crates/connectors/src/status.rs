//! What is true of a running connector, as the owner sees it.

use std::path::PathBuf;
use std::{fmt, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct ShareActivity {
    pub roots: Vec<RootStatus>,
    /// `None` while no index is being built.
    pub indexing: Option<IndexProgress>,
    /// When a request last touched the share, to the minute.
    #[ts(type = "string | null")]
    pub last_used: Option<Timestamp>,
    /// Commands and jobs that the owner can stop.
    pub running: Vec<RunningCommand>,
    /// The names of the forms that can be used.
    pub forms: Vec<String>,
    pub broken_forms: Vec<BrokenForm>,
    /// Why the connector refuses to work as it is set up. It becomes the share's cause.
    #[serde(skip)]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RunningCommand {
    /// Unique within its share.
    pub id: String,
    /// Its start, with invisible characters spelled out.
    pub command: String,
    #[ts(type = "string")]
    pub since: Timestamp,
    pub in_background: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BrokenForm {
    /// Relative to the forms folder.
    pub file: String,
    pub line: Option<u32>,
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RootStatus {
    /// `None` for the primary folder.
    pub volume: Option<String>,
    /// As the owner spelled it.
    pub path: PathBuf,
    pub state: RootState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RootState {
    #[default]
    Ready,
    /// Missing, or on a drive that is not connected.
    Offline,
    /// The drive takes requests but does not answer them.
    Stalled,
    /// The user's account may not open it.
    Denied,
    /// macOS privacy control keeps Hubport out.
    BlockedByMacos,
    /// It lies outside the folders that the organisation allows.
    Forbidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct IndexProgress {
    pub files_done: u32,
    pub files_total: u32,
}

impl fmt::Display for BrokenForm {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(out, "{}{line}: {}", self.file, self.cause)
    }
}

/// What a failure to open a root means.
impl From<&io::Error> for RootState {
    fn from(error: &io::Error) -> RootState {
        state_on(error, cfg!(target_os = "macos"))
    }
}

fn state_on(error: &io::Error, macos: bool) -> RootState {
    // Privacy control answers EPERM, where a file's own permissions give EACCES.
    const EPERM: i32 = 1;
    match error.kind() {
        io::ErrorKind::PermissionDenied if macos && error.raw_os_error() == Some(EPERM) => {
            RootState::BlockedByMacos
        }
        io::ErrorKind::PermissionDenied => RootState::Denied,
        _ => RootState::Offline,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn macos_privacy_control_is_told_from_file_permissions() {
        let state = |code, on_macos| state_on(&io::Error::from_raw_os_error(code), on_macos);
        assert_eq!(
            [state(1, true), state(13, true), state(1, false), state(2, true)],
            [RootState::BlockedByMacos, RootState::Denied, RootState::Denied, RootState::Offline]
        );
    }
}
