use std::net::TcpListener;

use serde_json::{Value, json};

use super::rig::{Desktop, ENTER};
use crate::support::{Client, wait_for, wait_until};

#[test]
fn each_edit_holds_at_once_for_a_connected_client() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    for file in ["Ablage/[2026] {Lohn/a.txt", "Ablage/Plan.xlsx", "Ablage/b.txt", "Preise/c.txt"] {
        scratch.write(file, "x");
    }
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let mut client = scratch.client(&["connect", "Ablage"]);
    window.click("Edit Ablage");

    window.click("Add another folder");
    desktop.choose("Choose a folder", &scratch.folder("Preise"));
    window.fill("Name", "a:b");
    window.click("Share");
    window.see("A folder cannot have that name");
    window.fill("Name", &format!("Listen{ENTER}"));
    wait_for_listing(&mut client, &["Listen", "Plan.xlsx", "[2026] {Lohn", "b.txt"]);
    window.click("Listen");
    window.see("c.txt");

    window.click("Exclusions");
    window.click("Hide [2026] {Lohn");
    window.fill("Folder, file or pattern", &format!("[a{ENTER}"));
    window.see("is not a valid pattern");
    window.fill("Folder, file or pattern", &format!("*.xlsx{ENTER}"));
    wait_for_listing(&mut client, &["Listen", "b.txt"]);
    window.miss("Plan.xlsx");
    window.click("Remove *.xlsx");
    window.see("Plan.xlsx");

    window.click("Permissions");
    window.click("Read and change");
    window.wait_for_check("Follow changes", true);
    for tool in ["Search files", "Delete"] {
        window.click(tool);
        window.wait_for_check(tool, false);
    }
    wait_until("the tools to change", || !client.tool_names().contains(&"delete_file".into()));
    let tools = client.tool_names();
    let has = |tool: &str| tools.iter().any(|name| name == tool);
    assert!(has("write_file") && !has("search_files"), "{tools:?}");
    client.call("list_changes", json!({}));

    let write = json!({"path": "Listen/neu.txt", "content": "x"});
    assert!(client.call_error("write_file", write.clone()).contains("read-only"));
    window.click("Folders");
    window.click("Changes allowed in Listen");
    window.wait_for_check("Changes allowed in Listen", true);
    client.call("write_file", write);

    window.click("Remove…");
    window.click("Remove share");
    window.see("Drag a folder into this window");
    assert_eq!(scratch.json(&["status", "--json"])["shares"], json!([]));
    assert!(scratch.path().join("Ablage/b.txt").exists());
}

#[test]
fn the_copied_configuration_and_token_work_in_other_clients() {
    let desktop = Desktop::new();
    desktop.scratch.write("Ablage/a.txt", "x");
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    // Held, so that the port is handed to nobody else while Hubport uses it on another address.
    let reservation = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("127.0.0.3:{}", reservation.local_addr().unwrap().port());
    window.click("Settings");
    window.click("Change access…");
    window.fill("IP address and port", &format!("here{ENTER}"));
    window.see("Give an IP address and a port");
    window.fill("IP address and port", &format!("{address}{ENTER}"));
    window.miss("IP address and port");

    window.click("Shares");
    window.click("Edit Ablage");
    window.click("Other assistants");
    let copy = |button| {
        let before = desktop.selection("clipboard");
        window.click(button);
        wait_for("the clipboard", || {
            Some(desktop.selection("clipboard")).filter(|now| !now.is_empty() && *now != before)
        })
    };
    let config: Value = serde_json::from_str(&copy("Copy configuration")).unwrap();
    let server = &config["mcpServers"]["Ablage"];
    let mut command = desktop.scratch.command(server["command"].as_str().unwrap());
    command.args(server["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    wait_for_listing(&mut Client::start(&mut command), &["a.txt"]);

    window.click("Serve over HTTP");
    let (url, token) = (copy("Copy address"), copy("Copy token"));
    assert!(url.starts_with(&format!("http://{address}/")), "{url}");
    assert_eq!(status_of_initialize(&url, &token), 200);
    window.click("Renew…");
    window.click("Renew");
    window.see("The access token has been renewed");
    assert_eq!(status_of_initialize(&url, &token), 401);
    assert_eq!(status_of_initialize(&url, &copy("Copy token")), 200);
}

#[test]
fn a_pause_is_told_to_the_assistant_and_outlasts_a_restart() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let mut client = scratch.client(&["connect", "Ablage"]);
    window.click("Pause");
    window.click("Pause for an hour");
    window.see("Ablage Paused");
    desktop.tray().wait_for(&["Paused until ", "[x] Ablage", "Resume"]);
    assert!(client.call_error("list_directory", json!({})).contains("owner has paused"));
    window.click("Resume");
    window.see("Ablage On this computer only");
    client.call("list_directory", json!({}));

    desktop.tray().click("Pause until I resume");
    window.see("Ablage Paused");
    desktop.quit("Quit Hubport");
    let _app = desktop.log_in();
    desktop.tray().wait_for(&["Paused", "[x] Ablage", "Resume"]);
    let mut client = scratch.client(&["connect", "Ablage"]);
    assert!(client.call_error("list_directory", json!({})).contains("owner has paused"));
    desktop.tray().click("Resume");
    scratch.wait_for_state("Ablage", "local");
    client.call("list_directory", json!({}));
}

#[track_caller]
fn wait_for_listing(client: &mut Client, expected: &[&str]) {
    wait_until(&format!("the listing {expected:?}"), || {
        // An edit cancels the calls that are under way.
        let listing = client.call_raw("list_directory", json!({}));
        let Some(entries) = listing["structuredContent"]["entries"].as_array() else {
            return false;
        };
        let listed = |path| entries.iter().any(|entry| entry["path"] == path);
        entries.len() == expected.len() && expected.iter().copied().all(listed)
    });
}

fn status_of_initialize(url: &str, token: &str) -> u16 {
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"},
    }});
    let request = ureq::post(url).config().proxy(None).http_status_as_error(false).build();
    let response = request
        .header("Authorization", format!("Bearer {token}"))
        .header("Accept", "application/json, text/event-stream")
        .content_type("application/json")
        .send(hello.to_string());
    response.unwrap().status().as_u16()
}
