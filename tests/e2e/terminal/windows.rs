//! cmd's ways. The program that runs for long is Hubport's own engine, which tells if it is alive.

use serde_json::json;

use super::*;
use crate::support::{program, wait_until};

fn long_command() -> String {
    format!("\"{}\" run", program().display())
}

#[test]
fn quotes_reach_cmd_as_they_were_written() {
    let (scratch, mut client) = terminal();
    scratch.write("Meine Ablage/Plan.txt", "");
    assert_eq!(printed(&mut client, r#"dir "Meine Ablage" /b"#), "Plan.txt");
    assert_eq!(printed(&mut client, r#"echo "a & b" c!"#), r#""a & b" c!"#);
    assert_has(
        printed(&mut client, &format!("\"{}\" \"--version\"", program().display())),
        "hubport",
    );
    assert_has(
        client.call_error("execute_terminal", json!({"command": "echo a\necho b"})),
        "several lines",
    );
}

#[test]
fn output_in_the_consoles_code_page_and_in_utf_8_both_read_well() {
    let (_scratch, mut client) = terminal();
    assert_eq!(printed(&mut client, "echo Größe"), "Größe");
    let both = format!("echo Größe&& \"{}\" share enable Maß€ 2>&1", program().display());
    let shown = run(&mut client, &both);
    assert_has(&shown["stdout"], "Größe");
    assert_has(&shown["stdout"], "Maß€");
}

#[test]
fn a_verbatim_folder_is_entered_and_nothing_waits_for_a_key() {
    let (scratch, mut client) = terminal();
    let folder = scratch.folder("dort").canonicalize().unwrap();
    let arguments = json!({"command": "pause >nul & cd", "working_directory": folder});
    assert!(stdout_of(&client.call("execute_terminal", arguments)).ends_with("dort"));
}

/// Wine serves `\\server\share` from a folder of its prefix.
#[test]
fn a_command_runs_in_a_network_folder_or_not_at_all() {
    let Some(prefix) = std::env::var_os("WINEPREFIX") else { return };
    let share = format!("Z:{}/dosdevices/unc/hubport-test/Ablage", prefix.display());
    std::fs::create_dir_all(&share).unwrap();
    std::fs::write(format!("{share}/Plan.txt"), "auf dem Server").unwrap();
    let (_scratch, mut client) = terminal();
    let call = |folder| json!({"command": r#"type "Plan.txt"&& echo !&& exit 5"#, "working_directory": folder});
    let result = client.call("execute_terminal", call(r"\\hubport-test\Ablage"));
    assert!(result["stdout"] == "auf dem Server!\r\n" && result["exit_code"] == 5, "{result}");
    assert_has(
        client.call_error("execute_terminal", call(r"\\hubport-test\Fehlt")),
        "Nothing was run",
    );
}

#[test]
fn a_broken_pathext_is_repaired() {
    let mut scratch = Scratch::new();
    scratch.write("bin/hallo.cmd", "@echo gefunden");
    scratch.set("PATHEXT", ".CPL");
    assert_eq!(printed(&mut scratch.client(&["terminal-executor"]), "hallo"), "gefunden");
}

#[test]
fn a_tree_ends_when_it_is_stopped_and_when_hubport_is_killed() {
    let (scratch, mut client) = terminal();
    let id = start(&mut client, &long_command());
    wait_until("the grandchild", || scratch.engine_runs());
    client.call("stop_process", json!({"process_id": id}));
    wait_until("the grandchild to end", || !scratch.engine_runs());

    let late =
        client.call("execute_terminal", json!({"command": long_command(), "timeout_seconds": 1}));
    assert_eq!(late["timed_out"], true);
    wait_until("the grandchild to end", || !scratch.engine_runs());

    printed(&mut client, &format!("start \"\" /b {}", long_command()));
    wait_until("the grandchild", || scratch.engine_runs());
    drop(client);
    wait_until("the grandchild to end", || !scratch.engine_runs());
}

#[test]
fn a_background_terminal_run_outlives_the_command() {
    let scratch = Scratch::new();
    scratch.run(&["terminal-run", "--background", "echo > ran"]).trim().parse::<u32>().unwrap();
    wait_until("the command", || scratch.path().join("ran").exists());
}

#[test]
fn the_sandbox_refuses_to_start_and_says_why() {
    assert_has(Scratch::new().fail(&["sandbox"]), "Linux and macOS only");
}
