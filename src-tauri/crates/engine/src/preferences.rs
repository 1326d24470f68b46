//! The parts of the settings that front ends read and write as they are.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const DEFAULT_HTTP_PORT: u16 = 7414;

/// Kept for the tray app; the engine does not act on them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Preferences {
    pub first_run_done: bool,
    pub close_hint_shown: bool,
    /// `None` until the owner, or the first run, has decided.
    pub autostart: Option<bool>,
    /// `None` follows the system.
    pub language: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    /// `None` lasts until the owner resumes.
    #[ts(type = "string | null")]
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct HttpSettings {
    pub address: SocketAddr,
    /// The names by which clients reach this machine.
    pub hosts: Vec<String>,
    pub certificate: Option<PathBuf>,
    pub private_key: Option<PathBuf>,
}

impl Default for HttpSettings {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, DEFAULT_HTTP_PORT).into(),
            hosts: Vec::new(),
            certificate: None,
            private_key: None,
        }
    }
}
