//! `execute_terminal`, its process tools and `terminal-run`.

use serde_json::json;

use super::*;
use crate::support::finish;

const PRINT_FOLDER: &str = if cfg!(windows) { "cd" } else { "pwd" };

#[test]
fn each_connector_has_its_own_tools_marked_as_what_they_are() {
    let (scratch, mut client) = terminal();
    let processes = ["list_processes", "read_process_output", "stop_process"];
    assert_eq!(client.tool_names(), [&["execute_terminal"][..], &processes].concat());
    let marks = &client.request("tools/list", json!({}))["tools"][0]["annotations"];
    assert!(marks["destructiveHint"] == true && marks["openWorldHint"] == true);
    assert_has(client.call_error("execute_python", json!({"code": "1"})), "not allowed");
    assert_eq!(scratch.client(&["python-executor"]).tool_names(), ["execute_python"]);
    assert_eq!(scratch.client(&["combined-executor"]).tool_names().len(), 5);
}

#[test]
fn a_failing_command_is_a_result_and_is_logged() {
    let (scratch, mut client) = terminal();
    let (command, end) = match cfg!(windows) {
        true => ("echo out&echo err>&2&exit 3", "\r\n"),
        false => ("echo out; echo err >&2; exit 3", "\n"),
    };
    let expected = json!({
        "exit_code": 3, "stdout": format!("out{end}"), "stderr": format!("err{end}"),
        "truncated": false, "timed_out": false,
    });
    assert_eq!(run(&mut client, command), expected);
    client.finish().success();
    let entry = &scratch.json(&["activity", "--json"])[0];
    assert_eq!([&entry["command"], &entry["outcome"]], [command, "ok"]);
}

#[test]
fn a_command_runs_in_its_folder_or_not_at_all() {
    let (scratch, mut client) = terminal();
    let folder = scratch.folder("Meine Ablage");
    assert!(
        printed(&mut client, PRINT_FOLDER)
            .ends_with(scratch.path().file_name().unwrap().to_str().unwrap())
    );
    for given in [json!(folder), json!("Meine Ablage")] {
        let arguments = json!({"command": PRINT_FOLDER, "working_directory": given});
        assert!(stdout_of(&client.call("execute_terminal", arguments)).ends_with("Meine Ablage"));
    }
    scratch.write("datei", "");
    for given in ["fehlt", "datei"] {
        let arguments = json!({"command": "echo > ran", "working_directory": given});
        assert_has(client.call_error("execute_terminal", arguments), given);
    }
    assert!(!scratch.path().join("ran").exists());
}

#[test]
fn what_cannot_be_run_is_refused_with_the_reason() {
    let (_scratch, mut client) = terminal();
    for (arguments, reason) in [
        (json!({"command": " "}), "is empty"),
        (json!({"command": "echo \0"}), "NUL"),
        (json!({"command": format!("echo {}", "x".repeat(128 << 10))}), "script file"),
        (json!({"command": "echo", "timeout_seconds": 1e30}), "at most 86400"),
    ] {
        assert_has(client.call_error("execute_terminal", arguments), reason);
    }
    assert_has(client.call_error("stop_process", json!({"process_id": "bg_9"})), "list_processes");
}

#[test]
fn a_background_command_leaves_the_list_when_it_ends_and_can_still_be_read() {
    let (_scratch, mut client) = terminal();
    let started =
        client.call("execute_terminal", json!({"command": "echo a", "is_background": true}));
    assert_eq!(started, json!({"process_id": "bg_1", "command": "echo a"}));
    let ended = wait_for_end(&mut client, &started["process_id"]);
    assert_eq!(stdout_of(&ended["structuredContent"]), "a");
    assert_eq!(client.call("list_processes", json!({})), json!({"processes": []}));
    assert_eq!(start(&mut client, "echo b"), "bg_2");
}

#[test]
fn terminal_run_passes_on_the_output_and_the_exit_code() {
    let scratch = Scratch::new();
    scratch.folder("dort");
    let command = format!("{PRINT_FOLDER}&& exit 7");
    let ran =
        finish(&mut scratch.hubport(&["terminal-run", "--working-dir", "dort", &command]), "");
    assert!(ran.code == Some(7) && ran.stdout.trim().ends_with("dort"), "{ran:?}");
    assert_eq!(scratch.json(&["activity", "--json"])[0]["command"], command);
    assert_has(scratch.fail(&["terminal-run", "--working-dir", "fehlt", "echo"]), "fehlt");
}

#[cfg(target_os = "linux")]
#[test]
fn a_policy_against_a_connector_holds_for_its_single_command_too() {
    use crate::support::{Policy, program};

    let scratch = Scratch::new();
    let Some(policy) = Policy::new(&scratch) else { return };
    policy.set(json!({"ForbiddenConnectors": ["terminal", "python"]}));
    Policy::wrap(&scratch, program());
    for args in [["terminal-run", "echo"], ["python-run", "1"]] {
        let mut hubport = scratch.command(scratch.path().join("bin/hubport"));
        assert_has(finish(hubport.args(args), "").failure(), "does not allow");
    }
}

#[cfg(unix)]
#[test]
fn there_is_no_input_to_wait_for_and_a_signal_shows_in_the_exit_code() {
    let (_scratch, mut client) = terminal();
    assert_eq!(printed(&mut client, "cat; read line; echo done"), "done");
    assert_eq!(run(&mut client, "kill -9 $$")["exit_code"], 137);
    assert_eq!(run(&mut client, "--version")["exit_code"], 127);
}

#[cfg(unix)]
#[test]
fn output_reads_the_same_in_any_encoding() {
    let (scratch, mut client) = terminal();
    let utf16 = "\u{feff}Größe".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["Größe".into(), "\u{feff}Größe".into(), b"Gr\xf6\xdfe".to_vec(), utf16] {
        scratch.write("text", bytes);
        assert_eq!(printed(&mut client, "cat text"), "Größe");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn of_a_flood_the_head_and_the_tail_are_kept_in_little_memory() {
    let (_scratch, mut client) = terminal();
    let result = run(&mut client, "printf start; head -c 600000000 /dev/zero; printf end");
    let text = stdout_of(&result);
    assert!(result["truncated"] == true && text.starts_with("start") && text.ends_with("end"));
    assert_has(text, &format!("{} bytes left out", 600_000_008 - (128 << 10)));
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.pid())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u32>().unwrap() < 100 << 10, "{peak}");
}

#[cfg(unix)]
#[test]
fn a_command_finds_the_users_programs_and_writable_folders_for_pip() {
    let mut scratch = Scratch::new();
    for (folder, name) in [("elsewhere", "from-profile"), ("user/.local/bin", "from-pip")] {
        scratch.folder(folder);
        scratch.write_program(&format!("{folder}/{name}"), &format!("#!/bin/sh\necho {name}"));
    }
    let profile = format!("echo Welcome; PATH={}/elsewhere:$PATH", scratch.path().display());
    scratch.write("user/.profile", profile);
    scratch.set("SHELL", "/bin/sh");
    scratch.set("PATH", "/usr/bin:/bin");
    scratch.set("PYTHONUSERBASE", scratch.write("not-a-folder", ""));
    let mut client = scratch.client(&["terminal-executor"]);
    assert_eq!(printed(&mut client, "from-profile; from-pip"), "from-profile\nfrom-pip");
    printed(&mut client, r#"test -w "$PYTHONUSERBASE/." && test -w "${PIP_CACHE_DIR:?}/.""#);
}

#[test]
fn the_key_is_in_no_environment_that_a_command_has_or_comes_from() {
    let (scratch, _hub) = file_server::FileServer::as_hub();
    scratch.run(&["share", "add", "shell", "terminal", "--approve", "never"]);
    let _engine = scratch.start_engine();
    let command = match std::env::consts::OS {
        "windows" => "set",
        "linux" => r"env; tr '\0' '\n' < /proc/$PPID/environ",
        _ => "env; ps -Eww -p $PPID",
    };
    for server in [&["terminal-executor"][..], &["connect", "shell"]] {
        let shown = printed(&mut scratch.client(server), command);
        assert!(shown.contains("HUBPORT_HOME=") && !shown.contains(&KEY[3..]));
    }
}
