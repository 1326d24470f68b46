//! What is true of a running connector, as the owner sees it.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct ShareActivity {
    pub roots: Vec<RootStatus>,
    /// `None` while no index is being built.
    pub indexing: Option<IndexProgress>,
    /// When a request last touched the share, to the minute.
    #[ts(type = "string | null")]
    pub last_used: Option<Timestamp>,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct IndexProgress {
    pub files_done: u32,
    pub files_total: u32,
}
