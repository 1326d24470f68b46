//! Whatever ends a command ends all that it started.

use serde_json::json;

use super::*;
use crate::support::{Running, finish, program, wait_until};

/// A child that ignores polite signals, one without an environment, and one that has left the
/// group and its parent. Each holds a lock for as long as it lives.
const BROOD: &str = "trap '' TERM; flock stubborn sleep 600 & env -i flock bare sleep 600 & \
    (setsid flock daemon sleep 600 >/dev/null 2>&1 &)";

#[track_caller]
fn wait_for_brood(scratch: &Scratch, alive: bool) {
    for name in ["stubborn", "bare", "daemon"] {
        let is_alive = || {
            is_held(&scratch.path().join(name)) || is_held(&scratch.path().join("user").join(name))
        };
        wait_until(&format!("{name} to be alive: {alive}"), || is_alive() == alive);
    }
}

fn send_brood(scratch: &Scratch, client: &mut Client) -> u64 {
    let arguments = json!({"command": format!("{BROOD}; wait")});
    let id = client
        .send_request("tools/call", json!({"name": "execute_terminal", "arguments": arguments}));
    wait_for_brood(scratch, true);
    id
}

fn share() -> (Scratch, Running, Client) {
    let scratch = Scratch::new();
    scratch.run(&["share", "add", "shell", "terminal", "--approve", "never"]);
    let engine = scratch.start_engine();
    let client = scratch.client(&["connect", "shell"]);
    (scratch, engine, client)
}

#[test]
fn a_time_out_ends_the_tree_and_keeps_the_output() {
    let (scratch, mut client) = terminal();
    let command = format!("{BROOD}; echo so far; wait");
    let result = client.call("execute_terminal", json!({"command": command, "timeout_seconds": 2}));
    assert!(result["timed_out"] == true && result["exit_code"] == -1, "{result}");
    assert_eq!(result["stdout"], "so far\n");
    assert!(scratch.path().join("daemon").exists());
    wait_for_brood(&scratch, false);
}

#[test]
fn a_cancellation_ends_the_tree_and_no_other() {
    let (scratch, mut client) = terminal();
    start(&mut client, "flock other sleep 600");
    let id = send_brood(&scratch, &mut client);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_for_brood(&scratch, false);
    wait_until("the other command", || is_held(&scratch.path().join("other")));
}

#[test]
fn a_background_command_is_listed_read_and_stopped() {
    let (scratch, mut client) = terminal();
    let command = format!("echo up; {BROOD}; wait");
    let process = json!({"process_id": start(&mut client, &command)});
    wait_for_brood(&scratch, true);
    let listed = client.call("list_processes", json!({}));
    assert_eq!(listed, json!({"processes": [{"process_id": "bg_1", "command": command}]}));
    let read = client.call("read_process_output", process.clone());
    assert!(read["running"] == true && read["stdout"] == "up\n" && read["exit_code"].is_null());
    let stopped = client.call("stop_process", process);
    assert!(stopped["running"] == false && stopped["stopped"] == true, "{stopped}");
    assert_eq!(client.call("list_processes", json!({})), json!({"processes": []}));
    wait_for_brood(&scratch, false);
}

#[test]
fn a_call_returns_with_its_shell_and_what_is_left_ends_with_hubport() {
    let (scratch, mut client) = terminal();
    assert_eq!(printed(&mut client, &format!("{BROOD}; echo done")), "done");
    wait_for_brood(&scratch, true);
    client.finish().success();
    wait_for_brood(&scratch, false);
}

#[test]
fn trees_end_when_hubport_is_killed_even_after_its_guard_was() {
    let (scratch, mut client) = terminal();
    send_brood(&scratch, &mut client);
    let guard = |pid: u32| {
        let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
        let children: String = threads
            .filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok())
            .collect();
        children.split_whitespace().map(String::from).find(|child| {
            std::fs::read_to_string(format!("/proc/{child}/cmdline"))
                .is_ok_and(|it| it.contains("\0guard\0"))
        })
    };
    let first = guard(client.pid()).unwrap();
    printed(&mut client, &format!("kill -9 {first}"));
    wait_until("a new guard", || guard(client.pid()).is_some_and(|next| next != first));
    drop(client);
    wait_for_brood(&scratch, false);
}

#[test]
fn switching_off_and_pausing_end_a_shares_trees() {
    let (scratch, _engine, mut client) = share();
    let id = send_brood(&scratch, &mut client);
    scratch.run(&["share", "disable", "shell"]);
    assert_has(client.response(id).unwrap(), "turned this share off");
    wait_for_brood(&scratch, false);

    scratch.run(&["share", "enable", "shell"]);
    // The daemon is all that is left of a command that has ended.
    printed(&mut client, "(setsid flock daemon sleep 600 >/dev/null 2>&1 &)");
    start(&mut client, "flock stubborn sleep 600 & flock bare sleep 600");
    wait_for_brood(&scratch, true);
    scratch.run(&["pause"]);
    wait_for_brood(&scratch, false);
    scratch.run(&["resume"]);
    assert_eq!(printed(&mut client, "sleep 0.6; echo again"), "again");
}

#[test]
fn a_running_command_shows_in_the_status_but_not_in_the_support_file() {
    let (scratch, _engine, mut client) = share();
    let id = start(&mut client, "sleep 600 # Kennwort");
    let running = || scratch.status_of("shell")["commands"].take();
    wait_until("the command to be listed", || running()[0]["command"] == "sleep 600 # Kennwort");
    finish(&mut scratch.hubport(&["doctor", "--support-file", "report.json"]), "");
    let report = std::fs::read_to_string(scratch.path().join("report.json")).unwrap();
    assert!(report.contains("shell") && !report.contains("Kennwort"));
    client.call("stop_process", json!({"process_id": id}));
    wait_until("the command to be unlisted", || running() == json!([]));
}

#[test]
fn a_command_ends_also_in_a_container_where_no_one_reaps_orphans() {
    let scratch = Scratch::new();
    let mut contained = scratch.command("bwrap");
    contained.args(["--dev-bind", "/", "/", "--unshare-pid", "--as-pid-1", "--proc", "/proc"]);
    let mut client = Client::start(contained.arg(program()).arg("terminal-executor"));
    let id = start(&mut client, "sleep 0.1 &");
    wait_for_end(&mut client, &id);
    client.finish().success();
}

#[test]
fn one_command_too_many_is_refused_until_one_ends() {
    let (_scratch, mut client) = terminal();
    let ids: Vec<_> = (0..64).map(|_| start(&mut client, "exec sleep 600")).collect();
    assert_has(client.call_error("execute_terminal", json!({"command": ":"})), "64 commands");
    client.call("stop_process", json!({"process_id": ids[0]}));
    printed(&mut client, ":");
}

#[test]
fn terminal_run_takes_its_tree_along_unless_it_is_in_the_background() {
    let scratch = Scratch::new();
    let waits = "for _ in $(seq 600); do test -e go && exec touch outlived; sleep 0.1; done";
    let id = scratch.run(&["terminal-run", "--background", waits]);
    assert!(std::path::Path::new("/proc").join(id.trim()).exists());

    let running =
        Running::piped(&mut scratch.hubport(&["terminal-run", &format!("{BROOD}; wait")]));
    wait_for_brood(&scratch, true);
    drop(running);
    wait_for_brood(&scratch, false);
    scratch.write("go", "");
    wait_until("the background command", || scratch.path().join("outlived").exists());
}

#[test]
fn a_command_cannot_wait_for_a_password_on_hubports_terminal() {
    let scratch = Scratch::new();
    let line =
        format!("'{}' terminal-run 'read word < /dev/tty || echo refused'", program().display());
    let ran = finish(scratch.command("script").args(["-qec", &line, "/dev/null"]), "");
    assert_has(ran.stdout, "refused");
}
