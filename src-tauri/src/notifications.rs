//! System notifications.

use std::time::Instant;

use hubport_engine::menu::{Announcer, Language};
use tauri_plugin_notification::NotificationExt;

use crate::shell::Shell;
use crate::window;

pub async fn announce(shell: Shell) {
    let mut snapshots = shell.engine.snapshots();
    let mut announcer = Announcer::default();
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        for alert in announcer.due(&snapshot, Language::of(&snapshot.preferences), Instant::now()) {
            // The window in front already says it.
            if !window::has_focus() {
                show(&shell, &alert.title, &alert.body);
            }
        }
        let changed = match announcer.next_due() {
            Some(due) => tokio::time::timeout_at(due.into(), snapshots.changed()).await.ok(),
            None => Some(snapshots.changed().await),
        };
        if matches!(changed, Some(Err(_))) {
            return;
        }
    }
}

pub fn show(shell: &Shell, title: &str, body: &str) {
    // Linux desktops read a body as markup, and it may hold a folder's name.
    let body = if cfg!(target_os = "linux") { crate::escape_xml(body) } else { body.to_owned() };
    if let Err(error) = shell.app.notification().builder().title(title).body(body).show() {
        tracing::warn!(%error, "cannot show a notification");
    }
}
