use std::fs;

use serde_json::json;

use super::rig::{Desktop, app, has_web_process};
use crate::support::{program, wait_for, wait_until};

#[test]
fn closing_the_window_ends_the_web_process_and_sharing_goes_on() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &[]);
    let mut first = desktop.log_in();
    let tray = desktop.tray();
    let pid = tray.pid();
    let mut client = desktop.scratch.client(&["connect", "Ablage"]);
    assert_eq!(desktop.log_in().wait(), Some(0));
    assert!(desktop.window_named("Hubport").is_none() && !has_web_process(pid));

    let close = || {
        wait_until("the window", || {
            desktop.window_named("Hubport").is_some() && has_web_process(pid)
        });
        wait_until("the window to close", || {
            desktop.press("Hubport", &["ctrl+w"]);
            desktop.window_named("Hubport").is_none()
        });
        wait_until("the web process to end", || !has_web_process(pid));
    };
    tray.click("Open Hubport");
    close();
    wait_until("the hint", || !desktop.bus.notifications().is_empty());
    client.call("list_directory", json!({}));

    assert_eq!(desktop.start(&mut desktop.scratch.command(app())).wait(), Some(0));
    close();
    assert_eq!(desktop.bus.trays().len(), 1);
    // The icon's file goes when the icon is removed, and not with the process.
    let icons = || fs::read_dir(desktop.scratch.path().join("run/tray-icon")).unwrap().count();
    assert_eq!(icons(), 1);
    tray.click("Quit Hubport");
    assert_eq!(first.wait(), Some(0));
    assert_eq!(icons(), 0);
    assert_eq!(desktop.bus.notifications(), ["Hubport keeps running"]);
}

#[test]
fn starts_in_quick_succession_open_one_window() {
    let desktop = Desktop::new();
    let _app = desktop.log_in();
    desktop.tray();
    let starts = [(); 4].map(|()| desktop.start(&mut desktop.scratch.command(app())));
    for mut start in starts {
        assert_eq!(start.wait(), Some(0));
    }
    wait_until("the window", || desktop.window_named("Hubport").is_some());
    // Hidden ones count too, as a second window may still be loading.
    let windows = desktop.xdotool(&["search", "--name", "^Hubport$"]);
    assert_eq!(windows.lines().count(), 1, "{windows}");
}

#[test]
fn the_autostart_entry_follows_the_program_unless_the_system_has_it_switched_off() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    window.click("Settings");
    window.click("Start with the computer");
    window.wait_for_check("Start with the computer", true);
    desktop.quit("Quit Hubport");
    drop(window);
    let entry = fs::read_dir(scratch.folder("user/.config/autostart")).unwrap().next();
    let entry = entry.unwrap().unwrap().path();

    let moved = scratch.folder("CLYE AI $Hub").join("hubport-tray");
    fs::copy(app(), &moved).unwrap();
    std::os::unix::fs::symlink(program(), moved.with_file_name("hubport")).unwrap();
    // Until its `exec`, a child of another test holds the new copy open for writing.
    wait_for("the copy to be free", || scratch.command(&moved).env("DISPLAY", "").output().ok());
    let run_until_ready = |command: &mut _| {
        let _app = desktop.start(command);
        desktop.tray().wait_for(&["Ready on this computer only", "[x] Ablage"]);
        assert_eq!(desktop.window_named("Hubport"), None);
        desktop.quit("Quit Hubport");
    };
    run_until_ready(scratch.command(&moved).arg("--autostart"));
    assert!(fs::read_to_string(&entry).unwrap().contains("CLYE AI"));

    // GLib reads the entry as a desktop does at login.
    let mut launch = scratch.command("gio");
    run_until_ready(launch.arg("launch").arg(&entry).env_remove("HUBPORT_HOME"));

    let switched_off = fs::read_to_string(&entry).unwrap() + "\nHidden=true\n";
    fs::write(&entry, &switched_off).unwrap();
    let window = desktop.open();
    window.click("Settings");
    window.wait_for_check("Start with the computer", false);
    assert_eq!(fs::read_to_string(&entry).unwrap(), switched_off);
}

#[test]
fn the_window_can_reach_nothing_but_its_own_requests() {
    let desktop = Desktop::new();
    let window = desktop.open();
    let invoke = "return __TAURI_INTERNALS__.invoke(arguments[0], {}).then(() => 'done', String)";
    for command in ["plugin:dialog|open", "plugin:notification|notify", "plugin:window|set_title"] {
        let answer = window.run(invoke, json!([command]));
        assert!(answer.as_str().unwrap().contains("not allowed"), "{answer}");
    }
    let fetch = "return fetch(arguments[0], {mode: 'no-cors'}).then(() => 'done', () => 'blocked')";
    assert_eq!(window.run(fetch, json!([desktop.hub.url()])), "blocked");
    assert!(!desktop.hub.has_waiting_link());
    let inline = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}));
                  return 'ran' in window";
    assert_eq!(window.run(inline, json!([])), false);
}
