//! The terminal, Python and sandbox connectors.

mod approval;
mod commands;
#[cfg(unix)]
mod examples;
mod file_server;
mod files;
#[cfg(unix)]
mod python;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod trees;
#[cfg(windows)]
mod windows;

use serde_json::{Value, json};

use crate::support::{Client, Scratch, assert_has, wait_for};

const KEY: &str = "sk-7Hd2Kq9Wm4Xp1Zt6Bv3R";

fn terminal() -> (Scratch, Client) {
    let scratch = Scratch::new();
    let client = scratch.client(&["terminal-executor"]);
    (scratch, client)
}

#[track_caller]
fn run(client: &mut Client, command: &str) -> Value {
    client.call("execute_terminal", json!({"command": command}))
}

/// What a command that must succeed prints, trimmed.
#[track_caller]
fn printed(client: &mut Client, command: &str) -> String {
    stdout_of(&run(client, command))
}

#[track_caller]
fn stdout_of(result: &Value) -> String {
    assert_eq!(result["exit_code"], 0, "{result}");
    result["stdout"].as_str().unwrap().trim().to_owned()
}

/// Gives the process id.
#[track_caller]
fn start(client: &mut Client, command: &str) -> Value {
    let arguments = json!({"command": command, "is_background": true});
    client.call("execute_terminal", arguments)["process_id"].take()
}

#[track_caller]
fn wait_for_end(client: &mut Client, id: &Value) -> Value {
    wait_for("a background command to end", || {
        let result = client.call_raw("read_process_output", json!({"process_id": id}));
        (result["structuredContent"]["running"] == false).then_some(result)
    })
}

/// The one content of the resource that the result's link of that number names.
#[track_caller]
fn read_link(client: &mut Client, result: &Value, number: usize) -> Value {
    let link = &result["content"][number];
    assert_eq!(link["type"], "resource_link", "{result}");
    client.request("resources/read", json!({"uri": link["uri"]}))["contents"][0].take()
}

/// Whether a `flock NAME sleep 600` runs, in whatever namespace.
#[cfg(unix)]
fn is_held(file: &std::path::Path) -> bool {
    std::fs::File::open(file).is_ok_and(|file| file.try_lock().is_err())
}
