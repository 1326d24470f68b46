//! What the tray, the window and the notifications share.

use std::io;
use std::time::Duration;

use hubport_engine::menu::Language;
use hubport_engine::{Engine, Error, Home, Preferences, Snapshot};
use tauri::AppHandle;

use crate::autostart;
use crate::questions::Waiting;

pub const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct Shell {
    pub app: AppHandle,
    pub engine: Engine,
    pub home: Home,
    /// Holding this tells the engine that there is someone to ask.
    pub waiting: Waiting,
}

impl Shell {
    pub fn snapshot(&self) -> Snapshot {
        self.engine.snapshots().borrow().clone()
    }

    pub fn language(&self) -> Language {
        Language::of(&self.engine.snapshots().borrow().preferences)
    }

    pub async fn prefer(&self, change: impl FnOnce(&mut Preferences)) -> Result<(), Error> {
        let mut preferences = self.snapshot().preferences;
        change(&mut preferences);
        self.engine.set_preferences(preferences).await
    }

    pub async fn set_autostart(&self, enabled: bool) -> Result<(), Error> {
        autostart::set(&self.home, enabled).map_err(io_error)?;
        self.prefer(|preferences| preferences.autostart = Some(enabled)).await
    }
}

pub fn io_error(error: io::Error) -> Error {
    Error::Io { message: error.to_string() }
}
