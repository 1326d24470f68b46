//! The system's own dialogs. Each gives `None` when the owner cancels.

use std::path::PathBuf;

use hubport_engine::Preferences;
use hubport_engine::menu::Language;
use tauri::{AppHandle, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath, MessageDialogKind};
use tokio::sync::oneshot;

use crate::shell::Shell;
use crate::window;

type Answer = Box<dyn FnOnce(Option<FilePath>) + Send>;

pub async fn pick_folder(shell: &Shell) -> Option<PathBuf> {
    ask(shell, "dialog.folder", FileDialogBuilder::pick_folder).await
}

pub async fn pick_file(shell: &Shell) -> Option<PathBuf> {
    ask(shell, "dialog.file", FileDialogBuilder::pick_file).await
}

pub async fn save_file(shell: &Shell, name: &str) -> Option<PathBuf> {
    // With a filter, Windows puts the extension back on a name that was typed without one.
    let extension = name.rsplit('.').next().unwrap_or_default();
    ask(shell, "dialog.save", |dialog, answer| {
        dialog
            .set_file_name(name)
            .add_filter(extension.to_uppercase(), &[extension])
            .save_file(answer);
    })
    .await
}

pub fn report_and_exit(app: &AppHandle, cause: &str) {
    let headline = Language::of(&Preferences::default()).text("dialog.start-failed");
    let handle = app.clone();
    app.dialog()
        .message(format!("{headline}\n\n{cause}"))
        .title("Hubport")
        .kind(MessageDialogKind::Error)
        .show(move |_| handle.exit(1));
}

async fn ask(
    shell: &Shell,
    title: &str,
    show: impl FnOnce(FileDialogBuilder<Wry>, Answer),
) -> Option<PathBuf> {
    let mut dialog = shell.app.dialog().file().set_title(shell.language().text(title));
    if let Some(window) = window::get(&shell.app) {
        dialog = dialog.set_parent(&window);
    }
    let (sender, receiver) = oneshot::channel();
    show(dialog, Box::new(|path| drop(sender.send(path))));
    receiver.await.ok()??.into_path().ok()
}
