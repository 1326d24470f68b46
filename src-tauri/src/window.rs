//! The main window. Closing destroys it, which ends the web process.

use std::sync::atomic::{AtomicBool, Ordering};

use hubport_engine::{SignIn, Snapshot};
use tauri::async_runtime::{spawn, spawn_blocking};
use tauri::webview::PageLoadEvent;
use tauri::{
    AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry,
};
use tokio::sync::Mutex;

use crate::shell::Shell;
use crate::{notifications, view};

const LABEL: &str = "main";

/// Tauri takes a label only once its window is made, so a double click would make two.
static OPENING: Mutex<()> = Mutex::const_new(());
/// Tauri's `is_focused` is false on Windows while the web view has the keyboard; its events hold.
static HAS_FOCUS: AtomicBool = AtomicBool::new(false);

pub fn get(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn has_focus() -> bool {
    HAS_FOCUS.load(Ordering::Relaxed)
}

pub fn open(app: &AppHandle) {
    let Some(shell) = app.try_state::<Shell>().map(|state| Shell::clone(&state)) else { return };
    let Ok(opening) = OPENING.try_lock() else { return };
    // On Windows, making a window inside an event handler deadlocks.
    spawn_blocking(move || {
        if let Err(error) = bring_up(shell) {
            tracing::error!(%error, "cannot open the window");
        }
        drop(opening);
    });
}

/// What each of Hubport's windows has. It is hidden until its page is there and `reveal` runs.
pub fn builder<'a>(
    shell: &'a Shell,
    label: &str,
    page: &str,
    reveal: fn(&WebviewWindow) -> tauri::Result<()>,
) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(&shell.app, label, WebviewUrl::App(page.into()))
        .center()
        .prevent_overflow()
        .data_directory(shell.home.data().join("window"))
        .general_autofill_enabled(false)
        .zoom_hotkeys_enabled(cfg!(windows))
        .on_navigation(is_own_page)
        // An empty web view is white, even on a dark desktop.
        .visible(false)
        .on_page_load(move |window, page| {
            if page.event() == PageLoadEvent::Finished {
                let _ = reveal(&window);
            }
        })
}

fn bring_up(shell: Shell) -> tauri::Result<()> {
    #[cfg(target_os = "macos")]
    shell.app.set_activation_policy(tauri::ActivationPolicy::Regular)?;
    if let Some(window) = get(&shell.app) {
        return raise(&window);
    }
    let window = builder(&shell, LABEL, "index.html", raise)
        .title("Hubport")
        .inner_size(960.0, 680.0)
        .min_inner_size(760.0, 520.0)
        .build()?;
    window.on_window_event(move |event| match event {
        WindowEvent::Focused(true) => {
            HAS_FOCUS.store(true, Ordering::Relaxed);
            spawn(on_focus(shell.clone()));
        }
        WindowEvent::Focused(false) | WindowEvent::Destroyed => {
            HAS_FOCUS.store(false, Ordering::Relaxed);
        }
        WindowEvent::CloseRequested { .. } => drop(spawn(on_closed(shell.clone()))),
        _ => {}
    });
    Ok(())
}

fn raise(window: &WebviewWindow) -> tauri::Result<()> {
    window.show()?;
    window.unminimize()?;
    window.set_focus()
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}

/// The owner may be back from installing `ai-hub-cli` or from the system's autostart list.
async fn on_focus(shell: Shell) {
    view::mark_changed(&shell);
    // Trying a locked keyring would prompt, and the prompt hands the focus back when dismissed.
    let Snapshot { wrapper, sign_in, .. } = shell.snapshot();
    if wrapper.found.is_none()
        && !matches!(sign_in, SignIn::KeyringUnavailable { .. } | SignIn::Loading)
    {
        let _ = shell.engine.retry().await;
    }
}

async fn on_closed(shell: Shell) {
    #[cfg(target_os = "macos")]
    let _ = shell.app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    let snapshot = shell.snapshot();
    if snapshot.preferences.close_hint_shown || !snapshot.shares.iter().any(|share| share.enabled) {
        return;
    }
    let language = shell.language();
    let body = language.text("notify.still-running-body");
    notifications::show(&shell, &language.text("notify.still-running"), &body);
    let _ = shell.prefer(|preferences| preferences.close_hint_shown = true).await;
}
