//! Hubport's tray icon and window. They draw the engine's snapshot and forward commands to it.

#![windows_subsystem = "windows"]

mod autostart;
#[cfg(test)]
mod bindings;
mod dialogs;
mod edits;
mod folders;
mod kinds;
#[cfg(debug_assertions)]
mod live_assets;
mod notifications;
mod questions;
mod requests;
mod shell;
mod tray;
mod view;
mod window;

use std::error::Error;

use hubport_engine::{Engine, Home, Role, StartError};
use tauri::async_runtime::{block_on, spawn};
use tauri::{AppHandle, Manager, RunEvent};

use crate::shell::Shell;

fn main() -> Result<(), Box<dyn Error>> {
    // SAFETY: no other thread runs yet.
    unsafe { hubport_engine::hide_key() };
    prepare_environment();
    let home = Home::locate()?;
    hubport_engine::start_logging(&home);

    let mut context = tauri::generate_context!();
    if let Some(id) = home.id() {
        context.config_mut().identifier.push_str(&format!(".home{id}"));
    }
    #[cfg(debug_assertions)]
    live_assets::install(&mut context);

    let builder = tauri::Builder::default();
    // A start at login has no window, and must not take the keyboard from another program.
    #[cfg(target_os = "macos")]
    let builder = builder.activate_ignoring_other_apps(false);
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut app = builder
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if !arguments.iter().any(|argument| argument == autostart::FLAG) {
                window::open(app);
            }
        }))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .invoke_handler(tauri::generate_handler![requests::request])
        .setup(|app| {
            if let Err(error) = start(app.handle(), home) {
                tracing::error!(%error, "cannot start");
                dialogs::report_and_exit(app.handle(), &error.to_string());
            }
            Ok(())
        })
        .build(context)?;
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Accessory);
    app.run(on_event);
    Ok(())
}

/// Runs before any thread exists.
fn prepare_environment() {
    if let Some(home) = std::env::args_os().skip_while(|it| it != autostart::HOME_FLAG).nth(1) {
        // SAFETY: the process has one thread.
        unsafe { std::env::set_var("HUBPORT_HOME", home) };
    }
    // GTK would load the OpenGL driver at start, which costs tens of megabytes.
    if cfg!(target_os = "linux") && std::env::var_os("GDK_GL").is_none() {
        // SAFETY: the process has one thread.
        unsafe { std::env::set_var("GDK_GL", "disable") };
    }
}

fn start(app: &AppHandle, home: Home) -> Result<(), Box<dyn Error>> {
    let engine = match block_on(Engine::start(home.clone(), Role::Tray)) {
        // The single-instance check misses the user's other sessions, and on Linux needs a bus.
        Err(StartError::AlreadyRunning) => {
            app.exit(0);
            return Ok(());
        }
        started => started?,
    };
    let shell = Shell { app: app.clone(), waiting: engine.attend_questions(), engine, home };
    app.manage(shell.clone());

    if shell.snapshot().preferences.autostart == Some(true)
        && let Err(error) = autostart::repair(&shell.home)
    {
        tracing::warn!(%error, "cannot repair the autostart entry");
    }
    tray::show(&shell)?;
    spawn(notifications::announce(shell.clone()));
    spawn(questions::attend(shell.clone()));
    spawn(view::publish(shell));
    #[cfg(unix)]
    spawn(exit_on_termination(app.clone()));
    if !std::env::args_os().any(|argument| argument == autostart::FLAG) {
        window::open(app);
    }
    Ok(())
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // Without a code, the last window has closed; Quit gives one.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        RunEvent::Exit => {
            tray::remove(app);
            if let Some(shell) = app.try_state::<Shell>() {
                block_on(shell.engine.shutdown());
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::open(app),
        _ => {}
    }
}

/// A logout ends programs with SIGTERM.
#[cfg(unix)]
async fn exit_on_termination(app: AppHandle) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    app.exit(0);
    Ok(())
}

fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
