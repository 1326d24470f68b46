//! What is launched, and what is refused.

use serde_json::json;

use super::{CONNECTOR, Desk, assert_has, broken_rules, form_text};
use crate::support::wait_for;

#[test]
fn the_payload_hash_covers_values_and_definition_and_is_keyed_per_run() {
    let fields = "- { name: t, type: text }\n- { name: p, type: password }";
    let mut desk = Desk::with_fields(fields);
    let values = json!({"t": "a", "p": "one"});
    let hash = desk.resolve(values.clone())["payloadHash"].clone();
    let launch = |values| json!({"form": "f", "values": values, "expectedPayloadHash": hash});
    assert_eq!(desk.client.call("launch_job", launch(values.clone()))["payloadHash"], hash);
    let mismatch =
        desk.failure("launch_job", launch(json!({"t": "a", "p": "two"})), "payload_mismatch");
    assert_eq!(mismatch["expectedPayloadHash"], hash);
    assert_has(&mismatch["payloadHash"], "sha256:");
    assert_ne!(Desk::with_fields(fields).resolve(values.clone())["payloadHash"], hash);
    desk.scratch.write("forms/f.yml", form_text(fields) + "timeout: 5");
    desk.failure("launch_job", launch(values), "payload_mismatch");
}

#[test]
fn a_callers_value_cannot_become_an_option() {
    let mut desk = Desk::with_file(
        r#"
name: f
type: command
command: [x, $(mode), $(flag), $(a)$(b), --name=$(inside), $(derived), --, $(after)]
fields:
  - { name: mode, type: enum, values: [--fast], default: --fast }
  - { name: flag, type: local, expression: "$(mode) ? '-v' : '-q'" }
  - { name: a, type: text }
  - { name: b, type: text }
  - { name: inside, type: text, default: "" }
  - { name: derived, type: local, expression: "$(inside).slice(1)" }
  - { name: after, type: text }"#,
    );
    assert_eq!(
        desk.resolve(json!({"a": "x", "b": "-y", "inside": "-z", "after": "-rf"}))["complete"],
        true
    );
    for (values, name) in [
        (json!({"a": "-rf"}), "a"),
        (json!({"a": "", "b": "--force"}), "b"),
        (json!({"inside": "x-z"}), "derived"),
        (json!({"after": "a\0b"}), "after"),
        (json!({"after": "x".repeat(30_001)}), "after"),
    ] {
        assert_eq!(broken_rules(&desk.resolve(values.clone()), name), ["argument"], "{values}");
        desk.refusal(values, "form_incomplete");
    }
    desk.refusal(json!({"__playbook__": "other.yml"}), "invalid_request");
    desk.refusal(json!({"ansible_connection": "local"}), "invalid_request");
}

#[test]
fn every_request_is_logged_without_values() {
    let mut desk = Desk::with_fields(
        "- { name: t, type: text, maxLength: 12 }\n- { name: e, type: local, expression: \"if ($(t).length > 12) throw $(t)\" }",
    );
    for method in ["tools/list", "ping", "prompts/list", "resources/list"] {
        desk.client.request(method, json!({}));
    }
    desk.names();
    desk.client.call("get_form", json!({"name": "f"}));
    desk.resolve(json!({"t": "Vertraulich"}));
    desk.refusal(json!({"t": "Vertraulich und zu lang"}), "form_incomplete");
    let id = desk.launch(json!({"t": "Vertraulich"}));
    desk.client.call("get_job", json!({"id": id}));
    desk.client.finish();
    let log = desk.scratch.json(&["activity", "--json"]);
    let entries: Vec<_> =
        log.as_array().unwrap().iter().rev().map(|it| json!([it["tool"], it["outcome"]])).collect();
    let expected = json!([
        ["initialize", "ok"],
        ["tools/list", "ok"],
        ["prompts/list", "ok"],
        ["resources/list", "ok"],
        ["list_forms", "ok"],
        ["get_form", "ok"],
        ["resolve_field", "ok"],
        ["launch_job", "failed"],
        ["launch_job", "ok"],
        ["get_job", "ok"]
    ]);
    assert_eq!(json!(entries), expected);
    assert_has(&log[2], "form_incomplete: The form is not complete: t (invalid), e (invalid)");
    assert_eq!(log[entries.len() - 1]["client"], log[0]["client"]);
    assert!(!log.to_string().contains("Vertraulich"), "{log:#}");
}

#[test]
fn a_share_asks_for_approval_unless_told_otherwise() {
    let mut desk = Desk::with_fields("");
    desk.scratch.run(&[&["share", "add", "asking"], &CONNECTOR[..]].concat());
    desk.scratch
        .run(&[&["share", "add", "trusting"], &CONNECTOR[..], &["--approve", "never"]].concat());
    let _engine = desk.scratch.start_engine();
    desk.client = desk.scratch.client(&["connect", "asking"]);
    assert_eq!(desk.resolve(json!({}))["complete"], true);
    assert_has(&desk.refusal(json!({}), "access_denied")["message"], "approval");

    let asking = std::mem::replace(&mut desk.client, desk.scratch.client(&["connect", "trusting"]));
    assert_has(desk.run(json!({})), "hubport");
    desk.client = asking;
    desk.failure("get_job", json!({"id": 1}), "not_found");

    desk.scratch.write("forms/f.yml", form_text("- { name: a }"));
    let broken = wait_for("the edit to be shown", || {
        desk.scratch.status_of("asking")["broken_forms"].get(0).cloned()
    });
    assert_eq!(broken, json!({"file": "f.yml", "line": 5, "cause": "`a`: `type` is missing"}));
    assert_has(desk.scratch.run(&["status"]), "f.yml:5: `a`: `type` is missing");
}

#[cfg(windows)]
#[test]
fn a_name_that_turns_out_to_be_a_batch_file_gets_no_value() {
    let mut desk = Desk::with_file(
        "{ name: f, type: command, command: [./tool, $(t)], fields: [{ name: t, type: text }] }",
    );
    desk.scratch.write("forms/tool.cmd", "@echo %1");
    assert_has(&desk.refusal(json!({"t": "a&b"}), "unsupported")["message"], "as code");
}

#[cfg(unix)]
#[test]
fn the_official_client_fills_in_and_launches_a_form() {
    use crate::support::{finish, program, repository};

    let form = "{ name: f, type: command, command: [./run, $(t)], fields: [{ name: t, type: text, required: true }] }";
    let desk = Desk::with_script(form, "echo \"$1\"");
    let server = json!({"command": program(), "args": CONNECTOR}).to_string();
    let mut node = desk.scratch.command("node");
    node.arg(repository().join("tests/clients/forms.js")).args([
        &server,
        "f",
        r#"{"t": "Grüße; $HOME"}"#,
    ]);
    let seen: serde_json::Value = finish(&mut node, "").success().parse().unwrap();
    let expected = json!({
        "tools": ["list_forms", "get_form", "resolve_field", "launch_job", "get_job"],
        "forms": ["f"],
        "fields": ["t"],
        "refusal": "form_incomplete",
        "output": "Grüße; $HOME\n",
    });
    assert_eq!(seen, expected);
}
