//! The engine's local socket or named pipe, which admits this user only.
//!
//! A connection carries one line of JSON each way, a [`Hello`] and its [`Reply`]. An MCP session
//! takes two connections, one for each direction: Windows pipes cannot be half closed, and block
//! a write while a read is pending.

mod client;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod server;

use std::fs::File;

pub use client::{SessionPipes, open_session};
pub(crate) use client::{ask, open_script_session};
pub(crate) use platform::Listener;
use serde::{Deserialize, Serialize};
pub(crate) use server::serve;

use crate::settings::try_lock;
use crate::{Error, Home};

const PROTOCOL_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Hello<R> {
    version: u32,
    request: R,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Request {
    /// The settings file has changed.
    Reload,
    Snapshot,
    Doctor,
    /// Answered with `true` by an engine that is about to stop for the asker.
    HandOver {
        to_tray: bool,
    },
    /// Answered with a session number; the session's output follows.
    Output {
        share: String,
        link: Option<String>,
        /// The client is a script that runs outside the engine.
        #[serde(default)]
        script: bool,
    },
    /// The session's input follows the reply.
    Input {
        session: u64,
    },
}

type Reply<T> = Result<T, String>;

/// The lock that makes an engine the only one of this user.
pub(crate) fn try_engine_lock(home: &Home) -> Result<Option<File>, Error> {
    try_lock(&home.data().join("engine.lock"))
}

pub(crate) fn engine_holds_lock(home: &Home) -> Result<bool, Error> {
    Ok(home.data().exists() && try_engine_lock(home)?.is_none())
}
