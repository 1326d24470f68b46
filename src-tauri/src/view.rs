//! All that the window draws, and the events that keep it current.

use std::collections::BTreeMap;
use std::time::Duration;

use hubport_engine::Snapshot;
use hubport_engine::menu::{Language, Summary};
use jiff::tz::TimeZone;
use serde::Serialize;
use tauri::Emitter;
use ts_rs::TS;

use crate::kinds::{self, ShareKind};
use crate::shell::Shell;
use crate::{autostart, edits, window};

/// A busy assistant logs thousands of calls a second; the window hears of them at this pace.
const EVENT_GAP: Duration = Duration::from_millis(50);

#[derive(Serialize, TS)]
pub struct View {
    snapshot: Snapshot,
    summary: Summary,
    language: Language,
    /// As the system has it, which the owner may change outside Hubport.
    autostart: bool,
    kinds: Vec<ShareKind>,
    allowed_tools: BTreeMap<String, Vec<String>>,
    #[ts(type = r#""windows" | "macos" | "linux""#)]
    system: &'static str,
    version: &'static str,
}

impl View {
    pub fn of(shell: &Shell) -> Self {
        let snapshot = shell.snapshot();
        let language = Language::of(&snapshot.preferences);
        Self {
            summary: Summary::of(&snapshot, language, &TimeZone::system()),
            allowed_tools: edits::ticked(&snapshot),
            kinds: kinds::all(&snapshot.policy),
            snapshot,
            language,
            autostart: autostart::is_on(&shell.home),
            system: std::env::consts::OS,
            version: env!("CARGO_PKG_VERSION"),
        }
    }
}

pub async fn publish(shell: Shell) {
    let mut snapshots = shell.engine.snapshots();
    let mut activity = shell.engine.activity_updates();
    loop {
        tokio::select! {
            Ok(()) = snapshots.changed() => mark_changed(&shell),
            Ok(()) = activity.changed() => emit(&shell, "activity"),
            else => return,
        }
        tokio::time::sleep(EVENT_GAP).await;
    }
}

pub fn mark_changed(shell: &Shell) {
    emit(shell, "view");
}

/// An event only says that there is news; the window then asks, so it never applies an older view.
fn emit(shell: &Shell, event: &str) {
    if let Some(window) = window::get(&shell.app)
        && let Err(error) = window.emit(event, ())
    {
        tracing::warn!(%error, event, "cannot reach the window");
    }
}
