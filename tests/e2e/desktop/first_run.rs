use std::fs;

use serde_json::json;

use super::rig::{Desktop, KEY};
use crate::support::{finish, wait_until};

#[test]
fn from_signing_in_to_finding_everything_as_it_was_left() {
    let desktop = Desktop::new();
    let Desktop { scratch, hub, .. } = &desktop;
    desktop.install_wrapper();
    scratch.write("Angebote/Köln.txt", "Grüße aus Köln");

    let window = desktop.open();
    window.fill("AI Hub address", &format!("  {}/chat/42 ", hub.url()));
    window.fill("API key", &format!(" {KEY} "));
    window.click("Sign in");
    window.click("Choose a folder…");
    desktop.choose("Choose a folder", &scratch.folder("Angebote"));
    window.click("Share");
    window.see("Found: Köln.txt");
    window.see("Hubport is waiting for AI Hub’s first request");

    let mut link = hub.register();
    assert_eq!(link.started["env"]["AI_HUB_URL"], hub.url());
    assert_eq!(link.started["env"]["AI_HUB_API_KEY"], KEY);
    let read = link.call("read_file", json!({"path": "Köln.txt"}));
    assert_eq!(read["content"][0]["text"], "Grüße aus Köln");
    assert_eq!(link.call("write_file", json!({"path": "a", "content": ""}))["isError"], true);
    window.see("Connected to AI Hub");
    window.wait_for_check("Start with the computer", true);
    window.click("Done");
    window.see("Angebote Connected");

    let view =
        "return __TAURI_INTERNALS__.invoke('request', {request: {name: 'view', arguments: {}}})";
    let view = window.run(view, json!([])).to_string();
    assert!(view.contains(&hub.url()) && !view.contains(KEY), "{view}");
    let files_with_key = finish(scratch.command("grep").args(["-rl", KEY, "hubport"]), "");
    assert_eq!((files_with_key.code, files_with_key.stdout.as_str()), (Some(1), ""));

    let mut local = scratch.client(&["connect", "Angebote"]);
    let tray = desktop.tray();
    tray.wait_for(&["Connected to AI Hub", "[x] Angebote"]);
    tray.click("[x] Angebote");
    link.wait_for_end();
    tray.wait_for(&["All shares are off", "[ ] Angebote"]);
    assert!(local.call_error("read_file", json!({"path": "Köln.txt"})).contains("off"));
    window.wait_for_check("Share Angebote", false);
    desktop.quit("Quit Hubport");
    drop(window);

    let window = desktop.open();
    window.see("Angebote Off");
    window.see(scratch.folder("Angebote").to_str().unwrap());
    assert!(!hub.has_waiting_link());
    desktop.tray().click("[ ] Angebote");
    assert_eq!(hub.register().started["env"]["AI_HUB_API_KEY"], KEY);
    window.click("Activity");
    window.see("The assistant read Köln.txt.");
    assert_eq!(fs::read_dir(scratch.folder("user/.config/autostart")).unwrap().count(), 1);
}

#[test]
fn a_missing_wrapper_is_explained_and_noticed_once_it_is_there() {
    let desktop = Desktop::new();
    let window = desktop.open();
    window.fill("AI Hub address", "https://");
    window.fill("API key", KEY);
    window.click("Sign in");
    window.see("That is not a web address");
    window.audit();

    window.fill("AI Hub address", &desktop.hub.url());
    window.click("Sign in");
    window.see("This small program from CLYE");
    window.audit();
    desktop.install_wrapper();
    window.miss("This small program from CLYE");
}

#[test]
fn signing_in_can_be_skipped_and_the_home_folder_asks_first() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    let window = desktop.open();
    window.click("Continue without signing in");
    window.click("Choose a folder…");
    desktop.choose("Choose a folder", &scratch.folder("user"));
    window.see("all your personal files");
    window.audit();
    window.click("Cancel");
    window.miss("all your personal files");
    assert_eq!(scratch.json(&["status", "--json"])["shares"], json!([]));

    window.click("Choose a folder…");
    desktop.choose("Choose a folder", &scratch.folder("user/Notizen"));
    window.fill("Name", "a/b");
    window.click("Share");
    window.see("A name starts with a letter");
    window.fill("Name", "Meine Notizen");
    window.click("Share");
    window.see("It is still empty");
    window.audit();
    window.click("Start with the computer");
    wait_until("the entry to go", || {
        fs::read_dir(scratch.folder("user/.config/autostart")).unwrap().count() == 0
    });
    window.click("Done");
    window.see("Meine Notizen On this computer only");
    desktop.tray().wait_for(&["Ready on this computer only", "[x] Meine Notizen"]);
}
