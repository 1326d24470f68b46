//! Approval where no window is there to ask. The answers are tested in the engine.

use serde_json::json;

use super::*;

#[test]
fn a_share_that_runs_programs_asks_by_default_and_no_one_to_ask_means_no() {
    let scratch = Scratch::new();
    scratch.run(&["share", "add", "both", "combined"]);
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "both"]);
    let (ran, folder) = (scratch.path().join("ran"), scratch.path());
    let command = json!({"command": "echo > ran", "working_directory": folder});
    let code = json!({"code": "open('ran', 'w')", "working_directory": folder});
    assert_has(client.call_error("execute_terminal", command.clone()), "no one to ask");
    assert_has(client.call_error("execute_python", code), "no one to ask");
    assert!(!ran.exists());
    client.call("list_processes", json!({}));
    wait_for("the refusal to be logged", || {
        let entries = scratch.json(&["activity", "--json"]);
        let is_it = |it: &Value| it["command"] == "echo > ran" && it["outcome"] == "refused";
        entries.as_array().unwrap().iter().any(is_it).then_some(())
    });

    scratch.client(&["combined-executor"]).call("execute_terminal", command);
    assert!(ran.exists());
}

#[test]
fn a_share_of_files_can_ask_about_deletes_only() {
    let scratch = Scratch::new();
    let file = scratch.write("docs/a.txt", "old");
    let add = ["share", "add", "docs", "filesystem", "--path", "docs", "--permission", "full"];
    assert_has(scratch.fail(&[&add[..], &["--approve-only", "delete"]].concat()), "delete");
    scratch.run(&[&add[..], &["--approve-only", "delete_file"]].concat());
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "docs"]);
    client.call("write_file", json!({"path": "a.txt", "content": "new"}));
    assert_has(client.call_error("delete_file", json!({"path": "a.txt"})), "approval");
    assert_eq!(std::fs::read_to_string(file).unwrap(), "new");
}
