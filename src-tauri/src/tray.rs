//! Draws the engine's menu in the system tray.

use std::time::Duration;

use hubport_engine::menu::{Action, Icon, Item, Language, Menu};
use hubport_engine::{Error, Snapshot};
use jiff::tz::TimeZone;
use tauri::async_runtime::spawn;
use tauri::image::Image;
use tauri::menu::{CheckMenuItem, MenuBuilder, MenuItem};
use tauri::tray::{MouseButton, MouseButtonState, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, include_image};
use tokio::sync::mpsc;
use tokio::task::block_in_place;

use crate::shell::{HOUR, Shell};
use crate::{notifications, window};

const ID: &str = "main";
/// Clicks that wait while an earlier one is carried out.
const MAX_WAITING_CLICKS: usize = 16;
/// Windows refuses a new icon while there is no taskbar, as just after a login.
const REDRAW_WAIT: Duration = Duration::from_secs(5);

pub fn show(shell: &Shell) -> tauri::Result<()> {
    let (clicks, actions) = mpsc::channel(MAX_WAITING_CLICKS);
    let menu = menu_of(&shell.snapshot());
    TrayIconBuilder::with_id(ID)
        .icon_templated(image(menu.summary.icon))
        .tooltip(tooltip(&menu))
        .menu(&native_menu(shell, &menu.items)?)
        .show_menu_on_left_click(!cfg!(windows))
        .on_tray_icon_event(|tray, event| {
            if cfg!(windows)
                && let TrayIconEvent::Click { button, button_state, .. } = event
                && (button, button_state) == (MouseButton::Left, MouseButtonState::Up)
            {
                window::open(tray.app_handle());
            }
        })
        .on_menu_event(move |_, event| {
            if let Ok(action) = serde_json::from_str(event.id().as_ref()) {
                let _ = clicks.try_send(action);
            }
        })
        .build(&shell.app)?;
    spawn(keep_current(shell.clone(), menu, actions));
    Ok(())
}

/// The icon goes with its last handle, so none is kept. Windows would show it after the exit.
pub fn remove(app: &AppHandle) {
    drop(app.remove_tray_by_id(ID));
}

async fn keep_current(shell: Shell, mut shown: Menu, mut actions: mpsc::Receiver<Action>) {
    let mut snapshots = shell.engine.snapshots();
    snapshots.mark_changed();
    let mut has_failed = false;
    loop {
        tokio::select! {
            Ok(()) = snapshots.changed() => {}
            Some(action) = actions.recv() => {
                // The system flips a check mark by itself, even where the command then fails.
                if matches!(action, Action::SetEnabled { .. }) {
                    shown.items.clear();
                }
                if let Err(error) = perform(&shell, action).await {
                    let title = shell.language().text("notify.failed");
                    notifications::show(&shell, &title, &error.to_string());
                }
            }
            () = tokio::time::sleep(REDRAW_WAIT), if has_failed => {}
            else => return,
        }
        let menu = menu_of(&snapshots.borrow_and_update());
        // Drawing waits for the main thread, which at the exit waits for the engine's tasks.
        let drawn = block_in_place(|| draw(&shell, &mut shown, menu));
        if !has_failed && let Err(error) = &drawn {
            tracing::warn!(%error, "cannot update the tray");
        }
        has_failed = drawn.is_err();
    }
}

async fn perform(shell: &Shell, action: Action) -> Result<(), Error> {
    match action {
        Action::SetEnabled { share, enabled } => shell.engine.set_enabled(&share, enabled).await?,
        Action::PauseForAnHour => shell.engine.pause(Some(HOUR)).await?,
        Action::Pause => shell.engine.pause(None).await?,
        Action::Resume => shell.engine.resume().await?,
        Action::Open => window::open(&shell.app),
        Action::Quit => shell.app.exit(0),
    }
    Ok(())
}

/// Replacing a menu closes it under the user's pointer, so only what differs is drawn.
fn draw(shell: &Shell, shown: &mut Menu, menu: Menu) -> tauri::Result<()> {
    let Some(tray) = shell.app.tray_by_id(ID) else { return Ok(()) };
    if menu.items != shown.items {
        tray.set_menu(Some(native_menu(shell, &menu.items)?))?;
        shown.items.clone_from(&menu.items);
    }
    if menu.summary.icon != shown.summary.icon {
        tray.set_icon_templated(Some(image(menu.summary.icon)))?;
        shown.summary.icon = menu.summary.icon;
    }
    if menu.summary.text != shown.summary.text {
        tray.set_tooltip(Some(tooltip(&menu)))?;
    }
    *shown = menu;
    Ok(())
}

fn native_menu(shell: &Shell, items: &[Item]) -> tauri::Result<tauri::menu::Menu<tauri::Wry>> {
    const NO_SHORTCUT: Option<&str> = None;
    let app = &shell.app;
    let id = serde_json::to_string::<Action>;
    let mut menu = MenuBuilder::new(app);
    for item in items {
        menu = match item {
            Item::Text(text) => menu.item(&MenuItem::new(app, text, false, NO_SHORTCUT)?),
            Item::Separator => menu.separator(),
            Item::Button { label, action } => menu.text(id(action)?, label),
            Item::Check { label, checked, action } => menu.item(&CheckMenuItem::with_id(
                app,
                id(action)?,
                label,
                true,
                *checked,
                NO_SHORTCUT,
            )?),
        };
    }
    menu.build()
}

fn menu_of(snapshot: &Snapshot) -> Menu {
    Menu::of(snapshot, Language::of(&snapshot.preferences), &TimeZone::system())
}

fn tooltip(menu: &Menu) -> String {
    format!("Hubport: {}", menu.summary.text)
}

fn image(icon: Icon) -> Image<'static> {
    match icon {
        Icon::Off => include_image!("../icons/rendered/tray-off.png"),
        Icon::Paused => include_image!("../icons/rendered/tray-paused.png"),
        Icon::Local => include_image!("../icons/rendered/tray-local.png"),
        Icon::Connecting => include_image!("../icons/rendered/tray-connecting.png"),
        Icon::Connected => include_image!("../icons/rendered/tray-connected.png"),
        Icon::Attention => include_image!("../icons/rendered/tray-attention.png"),
    }
}
