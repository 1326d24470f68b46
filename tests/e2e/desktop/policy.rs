use std::path::Path;

use serde_json::json;

use super::rig::{Desktop, KEY, WEBDRIVER};
use crate::support::{Policy, wait_until};

const MANAGED: &str = "Managed by your organisation";

#[test]
fn what_the_policy_locks_is_shown_as_managed_and_returns_when_it_is_lifted() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    let Some(policy) = Policy::new(scratch) else { return };
    Policy::wrap(scratch, Path::new(WEBDRIVER));
    desktop.share("Ablage", &["--permission", "full"]);
    desktop.share("Privat", &[]);
    policy.set(json!({
        "HubUrl": desktop.hub.url(),
        "Proxy": "proxy.example:8080",
        "Shares": {"Handbuch": scratch.folder("Handbuch")},
        "AllowedFolders": [scratch.folder("Ablage")],
        "ReadOnly": true,
        "ForbidHttp": true,
    }));
    let window = desktop.open();
    let count = |selector| {
        window.run("return document.querySelectorAll(arguments[0]).length", json!([selector]))
    };
    window.see(MANAGED);
    window.see("Your organisation does not allow a folder");
    window.audit();

    window.click("Edit Handbuch");
    window.see("You can switch it off");
    window.miss("Remove share");
    window.miss("Add another folder");
    window.click("Back to shares");
    window.click("Edit Ablage");
    window.click("Permissions");
    window.see("Your organisation allows reading only");
    assert_eq!(count("[name=permission]:disabled"), 2);
    window.audit();
    // An edit must not save the forced permission along with it.
    window.click("Find by name");
    wait_until("the edit", || scratch.run(&["share", "list", "--json"]).contains("read_file"));
    window.click("Other assistants");
    window.see(MANAGED);
    assert_eq!(count("[role=tabpanel] [role=switch]"), 0);

    window.click("Settings");
    window.see(&format!("http://proxy.example:8080 {MANAGED}"));
    window.miss("Change access…");
    window.click("Sign in…");
    window.see("Your organisation has set this address");
    assert_eq!(
        window.run("return document.querySelector('[readonly]').value", json!([])),
        desktop.hub.url()
    );
    window.click("Cancel");

    policy.set(r#"{"Readonly": true}"#);
    scratch.fail(&["status"]);
    window.click("Shares");
    window.see("Your organisation’s policy cannot be read");
    window.see("Readonly");
    window.miss("Ablage");
    window.audit();

    policy.lift();
    window.click("Try again");
    window.see("Read and change");
    window.miss(MANAGED);
}

#[test]
fn with_a_preset_hub_and_share_the_first_run_asks_only_for_the_key() {
    let desktop = Desktop::new();
    let Some(policy) = Policy::new(&desktop.scratch) else { return };
    Policy::wrap(&desktop.scratch, Path::new(WEBDRIVER));
    let folder = desktop.scratch.folder("Handbuch");
    policy.set(json!({"HubUrl": desktop.hub.url(), "Shares": {"Handbuch": folder}}));
    desktop.install_wrapper();
    let window = desktop.open();
    window.fill("API key", KEY);
    window.click("Sign in");
    window.see("The folder can be read");
    assert_eq!(desktop.hub.accept().started["args"][3], "Handbuch");
}
