//! The usual kinds of call, made by the official TypeScript client.

use serde_json::{Value, json};

use super::file_server::FileServer;
use super::*;
use crate::support::{Hub, finish, program, repository, wait_until};

#[test]
fn foreground_background_and_a_conversion_work_in_each_connector() {
    let (scratch, _hub) = FileServer::as_hub();
    let project = scratch.folder("projekt");
    scratch.write("projekt/notiz.txt", "");
    let in_sandbox = ["sandbox", "--workspace", project.to_str().unwrap()];
    for (server, folder, temporary) in [
        (&["terminal-executor"][..], json!(project), scratch.folder("a")),
        (&["combined-executor"], json!(project), scratch.folder("b")),
        (&in_sandbox, json!("."), if cfg!(target_os = "linux") { "/tmp" } else { "." }.into()),
    ] {
        let [from, to] =
            ["scan.png", "scan.pdf"].map(|name| temporary.join(name).display().to_string());
        let calls = json!([
            ["execute_terminal", {"command": "ls -la", "working_directory": folder}],
            ["execute_terminal", {"command": "sleep 600", "is_background": true, "working_directory": folder}],
            ["list_processes", {}],
            ["execute_terminal", {
                "command": format!("tr a-z A-Z < {from} > {to}"),
                "files": [{"file_ref": "/f/9c1e", "dest_path": from}],
                "output_file_paths": [to],
            }],
        ]);
        let mut client = scratch.command("node");
        client.arg(repository().join("tests/clients/calls.js")).arg(program()).args(server);
        let seen: Value =
            serde_json::from_str(&finish(&mut client, calls.to_string()).success()).unwrap();
        assert_has(stdout_of(&seen[0]["result"]), "notiz.txt");
        assert_eq!(seen[1]["result"], json!({"process_id": "bg_1", "command": "sleep 600"}));
        assert_eq!(seen[2]["result"]["processes"], json!([seen[1]["result"]]));
        assert_eq!(seen[3]["files"], json!({"scan.pdf": "BYTES OF /F/9C1E"}));
    }
}

#[test]
fn the_wrapper_registers_a_connector_that_keeps_its_key_from_commands() {
    let (mut scratch, hub) = (Scratch::new(), Hub::start());
    Hub::install_wrapper(&scratch.folder("bin"));
    scratch.set("AI_HUB_URL", hub.url());
    scratch.set("AI_HUB_API_KEY", KEY);
    let server = ["mcp", program().to_str().unwrap(), "combined-executor"];
    let _wrapper = crate::support::Running::piped(&mut scratch.hubport(&server));
    let mut link = hub.register();
    let shown = link.call("execute_python", json!({"code": "import os; print(os.environ)"}));
    assert!(!stdout_of(&shown["structuredContent"]).contains(KEY));
    link.call("execute_terminal", json!({"command": "touch started", "is_background": true}));
    wait_until("the command", || scratch.path().join("started").exists());
}
