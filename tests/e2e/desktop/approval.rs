use serde_json::{Value, json};

use super::rig::{Desktop, MAIN, QUESTION};
use crate::support::{Client, wait_until};

const ONCE: &str = "Allow once";

#[test]
fn a_command_runs_only_when_the_owner_allows_it() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    scratch.run(&["share", "add", "Terminal", "terminal-executor"]);
    let window = desktop.open();
    let mut client = scratch.client(&["connect", "Terminal"]);
    let folder = scratch.folder("Ablage");
    let runs = || std::fs::read_to_string(folder.join("runs")).unwrap_or_default().len();
    let count = json!({"command": "printf x >> runs #\u{202e}\r", "working_directory": folder});

    let call = send(&mut client, "execute_terminal", &count);
    window.turn_to(QUESTION);
    window.see("printf x >> runs #⟨U+202E⟩⟨U+000D⟩");
    window.see(&format!("In the folder {}", folder.display()));
    window.see("This can reach all your files");
    window.see("Denied automatically in 1:");
    wait_until("the notification", || {
        desktop.bus.notifications() == ["Your assistant needs your approval"]
    });
    window.answer("Deny");
    assert_denied(&mut client, call);
    assert_eq!(runs(), 0);

    for (button, runs_after) in [(ONCE, 1), ("Always allow", 2)] {
        let call = send(&mut client, "execute_terminal", &count);
        window.turn_to(QUESTION);
        window.answer(button);
        assert_eq!(client.response(call).unwrap()["structuredContent"]["exit_code"], 0);
        assert_eq!(runs(), runs_after);
    }
    client.call("execute_terminal", count.clone());
    assert_eq!(runs(), 3);

    window.click("Activity");
    window.see("The assistant ran printf x >> runs #⟨U+202E⟩");
    window.see("The assistant tried to run printf");
    window.click("Shares");
    window.click("Edit Terminal");
    window.click("Approval");
    window.see("printf x >> runs");
    window.click("Revoke");
    window.see("Nothing yet.");
    let call = send(&mut client, "execute_terminal", &count);
    window.turn_to(QUESTION);
    desktop.press(QUESTION, &["Escape"]);
    assert_denied(&mut client, call);
    assert_eq!(runs(), 3);
}

#[test]
fn nothing_is_allowed_by_a_stray_key_a_double_click_or_unread() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    desktop.share("Ablage", &["--permission", "full", "--approve", "ask"]);
    let window = desktop.open();
    let mut client = scratch.client(&["connect", "Ablage"]);
    let exists = |name: &str| scratch.path().join("Ablage").join(name).exists();
    let mut write = |path: &str, content: &str| {
        send(&mut client, "write_file", &json!({"path": path, "content": content}))
    };

    let first = write("a.txt", "a");
    window.turn_to(QUESTION);
    let second = write("b.txt", "b");
    window.see("One more is waiting");
    let long = write("c.txt", &format!("harmless{}the end", " ".repeat(4000)));
    window.see("2 more are waiting");
    let unseen = write("d.txt", "d");
    window.see("3 more are waiting");

    window.wait_for_control(ONCE, true);
    for key in ["Return", "space", "Return"] {
        window.press(key);
    }
    assert!(!exists("a.txt"));

    // Clicks as fast as a page can, until the next question is there, and once more.
    let clicks = "const click = () => document.querySelector('.primary').click();
        return (async () => {
            while (!document.body.innerText.includes('b.txt')) {
                click();
                await new Promise((next) => setTimeout(next));
            }
            click();
        })()";
    window.run(clicks, json!([]));
    window.wait_for_control(ONCE, true);
    window.click("Deny");
    window.see("c.txt");
    assert_ne!(client.response(first).unwrap()["isError"], true);
    assert_denied(&mut client, second);

    window.wait_for_control("Always allow", false);
    window.see("Read to the end");
    wait_until("Deny to be usable", || {
        window.run("return document.querySelector('.answers button').disabled", json!([])) == false
    });
    window.wait_for_control(ONCE, false);
    while window.text().contains("Read to the end") {
        window.run("document.querySelector('.more')?.click()", json!([]));
    }
    window.wait_for_control(ONCE, true);

    desktop.press(QUESTION, &["ctrl+w"]);
    assert_denied(&mut client, long);
    assert_denied(&mut client, unseen);
    assert_eq!(["a.txt", "b.txt", "c.txt", "d.txt"].map(exists), [true, false, false, false]);
    assert_eq!(desktop.bus.notifications().len(), 1);
}

#[test]
fn a_folder_can_ask_before_deletes_alone() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    let file = scratch.write("Ablage/Alt.txt", "alt");
    desktop.share("Ablage", &["--permission", "full"]);
    let window = desktop.open();
    window.click("Edit Ablage");
    window.click("Approval");
    window.click("Ask me first");
    for tool in ["Write files", "Edit text", "Create folders", "Copy", "Move and rename"] {
        window.click(tool);
        window.wait_for_check(tool, false);
    }

    let mut client = scratch.client(&["connect", "Ablage"]);
    client.call("write_file", json!({"path": "Neu.txt", "content": "neu"}));
    let call = send(&mut client, "delete_file", &json!({"path": "Alt.txt"}));
    window.turn_to(QUESTION);
    window.see("May your assistant delete this?");
    window.see("File or folder Alt.txt");
    assert!(file.exists());
    window.answer(ONCE);
    assert_ne!(client.response(call).unwrap()["isError"], true);
    assert!(!file.exists());
}

#[test]
fn a_question_needs_no_open_window_and_goes_with_its_call() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &["--permission", "full", "--approve", "ask"]);
    let _app = desktop.log_in();
    let tray = desktop.tray();
    let mut client = desktop.scratch.client(&["connect", "Ablage"]);
    let arguments = json!({"path": "Neu"});
    let wait_for_question = |is_shown| {
        wait_until("the question to come or go", || {
            desktop.window_named(QUESTION).is_some() == is_shown
        });
    };

    let call = send(&mut client, "create_directory", &arguments);
    wait_for_question(true);
    assert_eq!(desktop.window_named(MAIN), None);
    client.notify("notifications/cancelled", json!({"requestId": call}));
    wait_for_question(false);

    let call = send(&mut client, "create_directory", &arguments);
    wait_for_question(true);
    tray.click("Pause for an hour");
    wait_for_question(false);
    assert_eq!(client.response(call).unwrap()["isError"], true);
    assert!(!desktop.scratch.path().join("Ablage/Neu").exists());
}

/// Calls a tool without waiting for its result.
pub fn send(client: &mut Client, tool: &str, arguments: &Value) -> u64 {
    client.send_request("tools/call", json!({"name": tool, "arguments": arguments}))
}

#[track_caller]
fn assert_denied(client: &mut Client, call: u64) {
    let result = client.response(call).unwrap();
    assert!(result["isError"] == true && result.to_string().contains("denied"), "{result}");
}
