//! What the sandbox allows and refuses. Every target is one that the test has set up, and that
//! the same command reaches from an ordinary terminal connector.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use serde_json::json;

use super::file_server::FileServer;
use super::python::execute;
use super::*;
use crate::support::{Keyring, wait_until};

const SANDBOX: [&str; 3] = ["sandbox", "--workspace", "work"];
const WITH_NETWORK: [&str; 4] = ["sandbox", "--workspace", "work", "--allow-network"];

#[track_caller]
fn assert_only_outside(scratch: &Scratch, server: &[&str], commands: &[String]) {
    let (mut inside, mut outside) =
        (scratch.client(server), scratch.client(&["terminal-executor"]));
    printed(&mut inside, &with_socket("s = socket(AF_INET)"));
    for command in commands {
        assert_ne!(run(&mut inside, command)["exit_code"], 0, "{command}");
        printed(&mut outside, command);
    }
}

fn with_socket(code: &str) -> String {
    format!("/usr/bin/python3 -c \"from socket import *; {code}\"")
}

#[test]
fn the_workspace_persists_for_both_tools() {
    let scratch = Scratch::new();
    for server in [&["sandbox"][..], &SANDBOX] {
        let mut client = scratch.client(server);
        printed(&mut client, "mkdir neu && echo 1 > neu/a && chmod +x neu/a");
        stdout_of(&execute(&mut client, "open('neu/a', 'a').write('2'); kept = 3"));
        assert_eq!(stdout_of(&execute(&mut client, "kept")), "3");
        client.finish().success();
        let arguments = json!({"command": "cat a", "working_directory": "neu"});
        assert_eq!(stdout_of(&scratch.client(server).call("execute_terminal", arguments)), "1\n2");
    }
    assert_eq!(fs::read_to_string(scratch.path().join("work/neu/a")).unwrap(), "1\n2");
}

#[test]
fn commands_that_have_ended_do_not_count_as_running() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&SANDBOX);
    for _ in 0..70 {
        printed(&mut client, ":");
    }
}

#[test]
fn the_users_files_variables_and_processes_are_out_of_reach() {
    let mut scratch = Scratch::new();
    scratch.set("DATABASE_PASSWORD", "geheim");
    let file = scratch.write("user/Vertrag.txt", "geheim").display().to_string();
    let bystander = scratch.client(&["terminal-executor"]);
    let commands = [
        format!("cat {file}"),
        format!("ls {}", scratch.path().join("user").display()),
        format!("echo x >> {file}"),
        format!("chmod 600 {file}"),
        format!("touch {file}"),
        format!("ln -sf {file} link && cat link"),
        format!("ln {file} hard"),
        format!("ls {}", scratch.home().display()),
        format!("kill -0 {}", bystander.pid()),
        "env | grep DATABASE_PASSWORD".into(),
        "grep -q DATABASE_PASSWORD /proc/$PPID/environ".into(),
    ];
    assert_only_outside(&scratch, &SANDBOX, &commands);
    let mut client = scratch.client(&SANDBOX);
    assert_has(&execute(&mut client, &format!("open('{file}')"))["stderr"], "FileNotFoundError");
    printed(
        &mut client,
        "test ! -w /usr/bin && test ! -w /etc && test ! -w /proc/sys/kernel/hostname",
    );
    assert_has(printed(&mut client, "grep CapEff /proc/self/status"), "0000000000000000");
}

#[test]
fn the_network_is_closed_unless_it_is_allowed() {
    let scratch = Scratch::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = with_socket(&format!("create_connection(('127.0.0.1', {port}))"));
    assert_only_outside(&scratch, &SANDBOX, std::slice::from_ref(&connect));
    printed(&mut scratch.client(&WITH_NETWORK), &connect);
}

#[test]
fn the_session_bus_and_hubports_socket_are_closed_even_with_the_network() {
    let mut scratch = Scratch::new();
    let _keyring = Keyring::start(&mut scratch);
    let _engine = scratch.start_engine();
    let name = scratch.path().display().to_string();
    let address = |kind| SocketAddr::from_abstract_name(format!("{name}-{kind}")).unwrap();
    let _listeners = (
        UnixListener::bind_addr(&address("s")).unwrap(),
        UnixDatagram::bind_addr(&address("d")).unwrap(),
    );
    let bus =
        printed(&mut scratch.client(&["terminal-executor"]), "echo $DBUS_SESSION_BUS_ADDRESS");
    let commands = [
        format!(
            "dbus-send --bus='{bus}' --print-reply --dest=org.freedesktop.secrets / org.freedesktop.DBus.Peer.Ping"
        ),
        with_socket(&format!(
            "socket(AF_UNIX).connect('{}/data/engine.sock')",
            scratch.home().display()
        )),
        with_socket(&format!("socket(AF_UNIX).connect(chr(0) + '{name}-s')")),
        with_socket(&format!(
            "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', chr(0) + '{name}-d')"
        )),
    ];
    assert_only_outside(&scratch, &SANDBOX, &commands);
    assert_only_outside(&scratch, &WITH_NETWORK, &commands);
    printed(
        &mut scratch.client(&WITH_NETWORK),
        "python3 -c 'import asyncio; asyncio.run(asyncio.sleep(0))'",
    );
}

#[test]
fn files_travel_within_the_sandbox_and_a_planted_link_gains_nothing() {
    let (scratch, _hub) = FileServer::as_hub();
    let secret = scratch.write("user/Vertrag.txt", "geheim");
    let mut client = scratch.client(&SANDBOX);
    let arguments = json!({
        "command": "cat /tmp/a b > /tmp/c.txt; cp /tmp/c.txt d.txt",
        "files": [{"file_ref": "/f/a", "dest_path": "/tmp/a"}, {"file_ref": "/f/b", "dest_path": "b"}],
        "output_file_paths": ["/tmp/c.txt", "/workspace/d.txt"],
    });
    let result = client.call_raw("execute_terminal", arguments);
    for number in [1, 2] {
        assert_eq!(read_link(&mut client, &result, number)["text"], "bytes of /f/abytes of /f/b");
    }

    let (file, folder) = (secret.display(), secret.parent().unwrap().display());
    printed(
        &mut client,
        &format!("ln -sf {file} d.txt; ln -s {folder} tür; ln -s .. hoch; mkfifo rohr"),
    );
    let swapped = client.try_request("resources/read", json!({"uri": result["content"][2]["uri"]}));
    assert_has(swapped.unwrap_err(), "outside the sandbox");
    let ways_out =
        ["d.txt", "tür/Vertrag.txt", "hoch/user/Vertrag.txt", "../user/Vertrag.txt", "/etc/passwd"];
    for path in ways_out {
        let arguments = json!({"command": ":", "files": [{"file_ref": "/f/a", "dest_path": path}]});
        assert_has(client.call_error("execute_terminal", arguments), "outside the sandbox");
    }
    let paths = [&ways_out[..], &["rohr", secret.to_str().unwrap()]].concat();
    let result =
        client.call("execute_terminal", json!({"command": ":", "output_file_paths": paths}));
    assert_eq!(result["missing_files"].as_array().unwrap().len(), paths.len());
    let arguments = json!({"command": "ls", "working_directory": "tür"});
    assert_has(client.call_error("execute_terminal", arguments), "outside the sandbox");
}

#[test]
fn nothing_in_the_sandbox_outlives_hubport() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&SANDBOX);
    printed(&mut client, "(trap '' TERM; env -i setsid flock held sleep 600 >/dev/null 2>&1 &)");
    wait_until("the daemon", || is_held(&scratch.path().join("work/held")));
    drop(client);
    wait_until("the daemon to end", || !is_held(&scratch.path().join("work/held")));
}

#[test]
fn a_workspace_that_would_give_too_much_away_is_refused() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(scratch.folder("user"), scratch.path().join("link")).unwrap();
    for (workspace, reason) in [
        ("user", "home folder"),
        ("link", "home folder"),
        (".", "home folder"),
        ("hubport", "Hubport's own"),
        ("hubport/data/inside", "Hubport's own"),
        ("user/.ssh", "secrets"),
        ("not/connected", "No such file"),
    ] {
        let refusal = scratch.fail(&["sandbox", "--workspace", workspace]);
        assert!(refusal.contains("--workspace") && refusal.contains(reason), "{refusal}");
    }
    let mut client = scratch.client(&SANDBOX);
    fs::remove_dir(scratch.path().join("work")).unwrap();
    std::os::unix::fs::symlink(scratch.folder("user/Akten"), scratch.path().join("work")).unwrap();
    assert_has(client.call_error("execute_terminal", json!({"command": "ls"})), "a link has taken");
}

#[test]
fn without_confinement_it_does_not_start_and_says_why() {
    let mut scratch = Scratch::new();
    scratch.set("PATH", format!("{}:/usr/bin:/bin", scratch.folder("bin").display()));
    let broken =
        scratch.write_program("bin/bwrap", "#!/bin/sh\necho 'no user namespaces' >&2; exit 1");
    assert_has(scratch.fail(&["sandbox"]), "stays off: no user namespaces");
    fs::remove_file(broken).unwrap();
    scratch.set("PATH", scratch.folder("bin"));
    assert_has(scratch.fail(&["sandbox"]), "install the package bubblewrap");
}
