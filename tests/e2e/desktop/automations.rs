use serde_json::json;

use super::rig::{Desktop, ENTER};
use crate::support::{Scratch, wait_until};

/// In the share `Skripte`.
pub fn add_automation(scratch: &Scratch, name: &str, flags: &[&str]) {
    scratch.run(&[&["automation", "add", name, "--share", "Skripte"], flags].concat());
}

#[test]
fn a_script_is_tried_scheduled_run_edited_and_removed() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let saved = || scratch.json(&["automation", "show", "Bericht"]);
    window.click("Automations");
    window.click("Try a script");
    window.click("Add that share");
    window.fill("Script", &format!("{ENTER}nope()"));
    window.click("Run");
    window.see("nope is not defined");
    window.see("line 2");
    window.fill("Script", "console.log('Grüße'); return 6 * 7");
    window.click("Run");
    window.see("Result 42 Log Grüße");

    window.click("Make it an automation…");
    window.fill("Name", "Bericht");
    window.select("Days", "Mon to Fri");
    window.fill("Time", "25:00");
    window.click("Save");
    window.see("Give a time such as");
    window.fill("Time", "7.30");
    // What was typed outlasts a look at another page.
    window.click("Shares");
    window.click("Automations");
    window.click("New automation");
    window.click("Save");
    window.see("Mon to Fri at 7:30");
    assert_eq!(saved()["trigger"], json!({"kind": "cron", "expression": "30 7 * * 1-5"}));

    window.click("Let Bericht run");
    window.wait_for_check("Let Bericht run", false);
    window.click("Run now");
    window.click("Done");
    window.see("Started by you Result 42 Log Grüße");
    window.click("Close");

    window.click("Edit");
    window.select("When", "At intervals");
    window.select("Unit", "hours");
    window.fill("Every", "2");
    window.click("Save");
    window.see("Every 2 hours");
    assert_eq!(saved()["trigger"], json!({"kind": "every", "seconds": 7200}));
    assert_eq!(saved()["enabled"], false);
    assert_eq!(saved()["action"]["code"], "console.log('Grüße'); return 6 * 7");

    window.click("Remove…");
    window.click("Remove automation");
    window.see("No automation yet");
    scratch.fail(&["automation", "show", "Bericht"]);
}

#[test]
fn a_tool_runs_when_files_change() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Eingang", &[]);
    desktop.share("Ablage", &["--permission", "full"]);
    scratch.write("Eingang/Rechnung.pdf", "x");
    let window = desktop.open();
    window.click("Automations");
    window.click("New automation");
    window.fill("Name", "Merken");
    window.select("When", "When files change");
    window.fill("Only these files", "*.pdf");
    window.click("Also for the files");
    window.select("What", "Use a tool");
    window.select("Share", "Ablage");
    window.select("Tool", "Create folders");
    for (arguments, sign) in [
        ("[]", "must be a JSON object"),
        ("{}", "do not fit the tool"),
        (r#"{"path": "Gesehen"}"#, "When files change in “Eingang” (*.pdf)"),
    ] {
        window.fill("Arguments", arguments);
        window.click("Save");
        window.see(sign);
    }
    window.see("Changed files");
    wait_until("the folder", || scratch.path().join("Ablage/Gesehen").is_dir());
    window.click("Activity");
    window.see("An automation created the folder Gesehen.");
}

#[test]
fn a_run_that_is_given_up_shows_in_the_tray_and_can_be_discarded() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    scratch.run(&["share", "add", "Skripte", "js-executor"]);
    let failing = ["--on-event", "neu", "--attempts", "1", "--code", "throw Error('kaputt')"];
    add_automation(scratch, "Einlesen", &failing);
    let window = desktop.open();
    scratch.client(&["connect", "Skripte"]).call("event_dispatch", json!({"type": "neu"}));
    desktop.tray().wait_for(&["An automation needs your help"]);

    window.click("Automations");
    window.see("One run has failed for good");
    window.click("Open Einlesen");
    window.see("Failed: Error: kaputt");
    window.click("Try again");
    wait_until("the second run", || window.text().matches("Error: kaputt").count() == 2);
    window.click("Discard…");
    window.click("Discard");
    window.miss("failed for good");
    desktop.tray().wait_for(&["Ready on this computer only"]);
}
