use std::fs;

use serde_json::json;

use super::rig::{Desktop, KEY};
use crate::support::{Hub, wait_until};

#[test]
fn a_failing_link_shows_the_wrappers_words_without_the_key_and_offers_the_fix() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &[]);
    desktop.sign_in();
    let window = desktop.open();
    window.see("The ai-hub-cli program is missing");
    desktop.tray().wait_for(&["The ai-hub-cli program is missing"]);
    let wrapper = Hub::install_wrapper(&desktop.scratch.folder("Downloads"));
    window.click("Choose the file…");
    desktop.choose("Choose a file", &wrapper);
    window.see("Ablage Connecting…");

    desktop
        .hub
        .accept()
        .order("exit", json!({"code": 3, "words": format!("401: {KEY} has expired")}));
    window.see("has expired");
    assert!(!window.text().contains(KEY));
    desktop.tray().wait_for(&["Connection interrupted"]);
    window.audit();
    let stale = desktop.hub.accept();

    window.click("Sign in again…");
    window.fill("API key", "sk-new");
    window.click("Sign in");
    stale.wait_for_end();
    let link = desktop.hub.register();
    assert_eq!(link.started["env"]["AI_HUB_API_KEY"], "sk-new");
    window.see("Ablage Connected");
    window.miss("has expired");
}

#[test]
fn a_missing_folder_is_named_on_its_card_in_the_check_and_in_the_support_file() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    desktop.share("Netz", &[]);
    fs::remove_dir(scratch.folder("Netz")).unwrap();
    let window = desktop.open();
    window.see("Netz Needs your help");
    window.see("Connect the network drive or the VPN");
    let problem = "A folder cannot be reached";
    desktop.tray().wait_for(&[problem, "[x] Ablage", &format!("[x] Netz – {problem}")]);

    window.click("Check connection");
    window.see("Hubport has found one problem");
    window.audit();
    let file = scratch.path().join("support.json");
    window.click("Save…");
    desktop.choose("Save as", &file);
    window.see("The support file has been saved");
    assert!(fs::read_to_string(file).unwrap().contains("folder-offline"));

    scratch.folder("Netz");
    window.see("Hubport has found no problem");
    desktop.tray().wait_for(&["Ready on this computer only"]);
}

#[test]
fn a_locked_keyring_is_named_and_the_link_comes_up_once_it_is_unlocked() {
    let mut desktop = Desktop::new();
    desktop.install_wrapper();
    desktop.share("Ablage", &[]);
    desktop.sign_in();
    desktop.keyring.restart(&desktop.scratch, false);
    let _app = desktop.log_in();
    desktop.tray().wait_for(&["The keyring is not available", "[x] Ablage"]);

    desktop.keyring.restart(&desktop.scratch, true);
    let _link = desktop.hub.register();
    desktop.tray().wait_for(&["Connected to AI Hub"]);
}

#[test]
fn unreadable_settings_are_announced_and_can_be_replaced() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &[]);
    let settings = desktop.scratch.home().join("config/settings.json");
    assert!(settings.exists());
    fs::write(settings, "{ broken").unwrap();
    let _app = desktop.log_in();
    wait_until("a notification", || desktop.bus.notifications() == ["Settings cannot be read"]);
    desktop.quit("Quit Hubport");

    let window = desktop.open();
    window.see("nothing is shared meanwhile");
    window.audit();
    window.click("Start afresh…");
    window.click("Start afresh");
    window.see("Drag a folder into this window");
}
