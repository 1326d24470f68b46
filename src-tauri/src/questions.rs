//! Puts the calls that wait for approval to the owner, in a small window of their own.

use std::sync::Arc;

use hubport_connectors::Question;
use hubport_engine::Answer;
use serde::Serialize;
use tauri::async_runtime::spawn;
use tauri::{Emitter, UserAttentionType, WebviewWindow, WindowEvent};
use tokio::sync::watch;
use tokio::task::block_in_place;
use ts_rs::TS;

use crate::shell::Shell;
use crate::{notifications, window};

/// Windows and macOS honour `focused(false)` only for a window that is visible when it is made.
/// Showing it later gives it the keyboard.
const STARTS_VISIBLE: bool = !cfg!(target_os = "linux");

pub type Waiting = watch::Receiver<Vec<Arc<Question>>>;

/// The owner is asked one question at a time, the oldest first.
#[derive(Serialize, TS)]
pub struct Asking {
    question: Question,
    /// How many more wait behind it.
    others: usize,
}

pub fn first(shell: &Shell) -> Option<Asking> {
    let waiting = shell.waiting.borrow();
    let (question, others) = waiting.split_first()?;
    Some(Asking { question: Question::clone(question), others: others.len() })
}

/// The window exists for as long as a call waits.
pub async fn attend(shell: Shell) -> Result<(), watch::error::RecvError> {
    let mut waiting = shell.waiting.clone();
    loop {
        let oldest = waiting.wait_for(|all| !all.is_empty()).await?[0].clone();
        let language = shell.language();
        // A notification may show on a locked screen, so it leaves the command out.
        let body = language.fill("notify.question-body", &[("share", &oldest.share)]);
        notifications::show(&shell, &language.text("notify.question"), &body);
        // This waits for the main thread, and must not hold up the engine's tasks meanwhile.
        let window = block_in_place(|| open(&shell, oldest.id))
            .inspect_err(|error| tracing::error!(%error, "cannot ask the owner"))
            .ok();
        while !waiting.borrow_and_update().is_empty() {
            window.as_ref().map(|window| window.emit("question", ()));
            waiting.changed().await?;
        }
        window.map(|window| window.destroy());
    }
}

fn open(shell: &Shell, first_id: u32) -> tauri::Result<WebviewWindow> {
    // The window before it may not be quite gone, and still hold its label.
    let label = format!("question-{first_id}");
    let window = window::builder(shell, &label, "question.html", reveal)
        .title(shell.language().text("dialog.question"))
        .inner_size(600.0, 500.0)
        .min_inner_size(520.0, 420.0)
        .minimizable(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        // The owner may be typing elsewhere, and no key of that must land here.
        .focused(false)
        .visible(STARTS_VISIBLE)
        .build()?;
    let shell = shell.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            // `attend` closes it, unless a further call has come by then.
            api.prevent_close();
            spawn(deny_all(shell.clone()));
        }
    });
    Ok(window)
}

fn reveal(window: &WebviewWindow) -> tauri::Result<()> {
    if !STARTS_VISIBLE {
        window.show()?;
    }
    window.request_user_attention(Some(UserAttentionType::Informational))
}

async fn deny_all(shell: Shell) {
    let waiting = shell.waiting.borrow().clone();
    // The newest first, so that none of them comes to be shown meanwhile.
    for question in waiting.iter().rev() {
        let _ = shell.engine.answer(question.id, Answer::Deny).await;
    }
}
