use serde_json::json;

use super::rig::Desktop;
use crate::support::wait_until;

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
