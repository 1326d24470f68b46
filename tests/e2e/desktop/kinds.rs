use std::path::Path;

use serde_json::json;

use super::approval::send;
use super::rig::{Desktop, ENTER, QUESTION, WEBDRIVER};
use crate::support::{Policy, wait_until};

pub const FORM: &str = "name: Begrüßung
type: command
command: [echo, \"Hallo $(wer)\"]
fields:
  - { name: wer, type: text, required: true }
";
pub const BROKEN_FORM: &str = "name: Kaputt\ntype: command\n  command: [echo]\n";

#[test]
fn a_terminal_is_shared_only_after_a_warning_and_its_commands_can_be_stopped() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    window.click("Share something else…");
    window.click("Terminal Any command");
    window.see("Not limited to shared folders");
    assert_eq!(scratch.status_of("Terminal"), json!(null));
    window.fill("Name", "Werkzeug");
    window.wait_for_control("Share it anyway", false);
    window.click("I understand");
    window.click("Share it anyway");
    window.see("Overview");
    desktop.tray().wait_for(&["Ready", "[x] Ablage", "[x] Werkzeug (Terminal)"]);

    window.click("Approval");
    window.wait_for_check("Run commands", true);
    window.click("Ask me first");
    window.see("could trick it");
    window.click("Stop asking");
    window.click("Back to shares");
    window.see("Does not ask");

    let mut client = scratch.client(&["connect", "Werkzeug"]);
    client.call("execute_terminal", json!({"command": "sleep 600", "is_background": true}));
    window.see("sleep 600 Running in the background");
    window.click("Stop");
    window.miss("sleep 600");
    assert_eq!(client.call("list_processes", json!({}))["processes"], json!([]));

    window.click("Activity");
    let call = send(&mut client, "execute_terminal", &json!({"command": "sleep 601"}));
    window.see("sleep 601 Werkzeug · Running since");
    window.see("Started");
    window.click("Stop");
    assert_ne!(client.response(call).unwrap()["structuredContent"]["exit_code"], 0);
    window.miss("Started");

    desktop.tray().click("[x] Werkzeug (Terminal)");
    scratch.wait_for_state("Werkzeug", "off");
}

#[test]
fn forms_are_listed_with_their_faults_and_ask_before_they_start() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    scratch.write("Formulare/gruss.yaml", FORM);
    scratch.write("Formulare/kaputt.yaml", BROKEN_FORM);
    desktop.share("Ablage", &["--permission", "full"]);
    let window = desktop.open();
    window.click("Share something else…");
    window.click("Forms");
    for (folder, sign) in
        [("Ablage", "it could write its own"), ("Formulare", "kaputt.yaml, line 3")]
    {
        window.click("Choose…");
        desktop.choose("Choose a folder", &scratch.folder(folder));
        window.see(&format!("/{folder} Choose…"));
        window.click("Share");
        window.see(sign);
    }
    window.see("can use Begrüßung");
    scratch.write("Formulare/kaputt.yaml", FORM.replace("Begrüßung", "Heil"));
    window.see("Heil");
    window.miss("kaputt.yaml");

    let mut client = scratch.client(&["connect", "Forms"]);
    let launch = json!({"form": "Begrüßung", "values": {"wer": "Welt"}});
    let call = send(&mut client, "launch_job", &launch);
    window.turn_to(QUESTION);
    window.see("Hallo Welt");
    window.answer("Allow once");
    assert_ne!(client.response(call).unwrap()["isError"], true);
    window.click("Activity");
    window.see("The assistant started the task");
}

#[test]
fn scripts_reach_only_what_the_owner_grants() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    scratch.write("Ablage/a.txt", "Inhalt");
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    window.click("Share something else…");
    window.click("Scripts");
    window.click("Share");
    window.wait_for_check("May use Ablage", false);

    let mut client = scratch.client(&["connect", "Scripts"]);
    let read = json!({"code": "return await mcp.call('Ablage/read_file', {path: 'a.txt'})"});
    client.call_error("js_execute", read.clone());
    window.click("May use Ablage");
    window.wait_for_check("May use Ablage", true);
    assert!(client.call("js_execute", read).to_string().contains("Inhalt"));

    window.select("Mode", "Automation");
    window.fill("Server name", &format!("intranet.example{ENTER}"));
    let is_saved = || scratch.run(&["share", "list", "--json"]).contains("intranet.example");
    wait_until("the host to be saved", is_saved);
    window.click("Remove intranet.example");
    wait_until("the host to go", || !is_saved());
    assert_eq!(client.call("js_execute", json!({"code": "typeof fs"}))["result"], "undefined");
}

#[test]
fn kinds_that_the_policy_forbids_cannot_be_chosen() {
    let desktop = Desktop::new();
    let Some(policy) = Policy::new(&desktop.scratch) else { return };
    Policy::wrap(&desktop.scratch, Path::new(WEBDRIVER));
    desktop.share("Ablage", &[]);
    policy.set(json!({"ForbiddenConnectors": ["terminal"]}));
    let window = desktop.open();
    window.click("Share something else…");
    window.see("Terminal Your organisation does not allow this kind of share");
    window.wait_for_control("Python", true);
    window.wait_for_control("Terminal", false);
    window.audit();
}
