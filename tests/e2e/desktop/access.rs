use std::fs;

use serde_json::{Value, json};

use super::rig::Desktop;
use crate::support::{repository, wait_until};

#[test]
fn every_screen_passes_axe_in_german_and_light() {
    audit_every_screen("de", "Adwaita");
}

#[test]
fn every_screen_passes_axe_in_english_and_dark() {
    audit_every_screen("en", "Adwaita:dark");
}

#[test]
fn the_keyboard_alone_edits_a_share_pauses_and_undoes() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let operate = |label, key| {
        window.tab_to(label);
        window.press(key);
    };
    operate("Edit Ablage", "Return");
    wait_until("the heading to have the focus", || window.focused() == "Ablage");
    operate("Folders", "Right");
    operate("Read only", "Down");
    let mut client = scratch.client(&["connect", "Ablage"]);
    wait_until("the permission", || client.tool_names().contains(&"write_file".into()));
    operate("Delete", "space");
    wait_until("the allowlist", || !client.tool_names().contains(&"delete_file".into()));

    client.call("write_file", json!({"path": "a.txt", "content": "x"}));
    operate("Activity", "Return");
    operate("Undo", "Return");
    wait_until("the undo", || !scratch.path().join("Ablage/a.txt").exists());

    operate("Pause", "Return");
    window.see("Pause all shares");
    window.press("Escape");
    window.miss("Pause all shares");
    assert_eq!(window.focused(), "Pause");
    window.press("Return");
    operate("Pause until I resume", "space");
    scratch.wait_for_state("Ablage", "paused");
}

#[test]
fn a_chosen_language_holds_in_window_and_tray() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    window.click("Settings");
    window.click("Deutsch");
    window.see("Mit dem Computer starten");
    desktop.tray().wait_for(&["Nur auf diesem Computer bereit"]);
    assert_eq!(window.run("return document.documentElement.lang", json!([])), "de");
}

fn audit_every_screen(language: &str, theme: &str) {
    let mut desktop = Desktop::new();
    desktop.scratch.set("LANGUAGE", language);
    desktop.scratch.set("GTK_THEME", theme);
    let strings = repository().join(format!("ui/src/locales/{language}/window.json"));
    let strings: Value = serde_json::from_slice(&fs::read(strings).unwrap()).unwrap();
    let text = |key: &str| strings[key].as_str().unwrap().replace("{share}", "Ablage");

    let long = "Sehr_langer_Name_".repeat(12);
    desktop.scratch.write(&format!("Ablage/{long}.txt"), "alt\n");
    desktop.scratch.folder(&long);
    let volume = format!("{long}={long}");
    desktop.share(
        "Ablage",
        &["--permission", "full", "-v", &volume, "--exclude", &format!("{long}*.pdf")],
    );
    desktop.share(&long[..64], &[]);
    desktop.scratch.run(&["share", "disable", &long[..64]]);
    let window = desktop.open();
    let is_dark =
        window.run("return matchMedia('(prefers-color-scheme: dark)').matches", json!([]));
    assert_eq!(is_dark, theme.ends_with("dark"));
    let mut client = desktop.scratch.client(&["connect", "Ablage"]);
    client.call_error("read_file", json!({"path": "fehlt.txt"}));
    client.call("write_file", json!({"path": format!("{long}.txt"), "content": "neu\n"}));
    window.audit();

    window.shrink();
    let visit = |button: &str, sign: &str| {
        window.click(button);
        window.see(sign);
        window.audit();
    };
    for (button, sign) in [
        ("share.edit-named", "folders.primary"),
        ("remove.button", "remove.text"),
        ("common.cancel", "folders.primary"),
        ("rights.title", "tool.search_files"),
        ("exclusions.title", "exclusions.lead"),
        ("approval.title", "approval.ask-text"),
        ("approval.ask", "approval.none-allowed"),
        ("clients.title", "clients.config"),
        ("settings.title", "settings.autostart"),
        ("fix.sign-in", "sign-in.address"),
        ("common.cancel", "settings.autostart"),
        ("http.edit", "http.hosts"),
        ("common.cancel", "settings.autostart"),
        ("check.title", "check.ok"),
        ("pause.action", "pause.text"),
        ("common.cancel", "check.ok"),
        ("activity.title", "outcome.failed"),
        ("undo.since", "undo.count.one"),
        ("common.cancel", "outcome.failed"),
    ] {
        visit(&text(button), &text(sign));
    }
    visit(text("sentence.assistant-did").split(" {").next().unwrap(), &text("diff.added"));
}
