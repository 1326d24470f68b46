//! `execute_python` and `python-run`.

use serde_json::{Value, json};

use super::*;
use crate::support::{finish, wait_until};

fn python() -> (Scratch, Client) {
    let scratch = Scratch::new();
    let client = scratch.client(&["python-executor"]);
    (scratch, client)
}

#[track_caller]
pub fn execute(client: &mut Client, code: &str) -> Value {
    client.call("execute_python", json!({"code": code}))
}

#[test]
fn state_is_kept_through_errors_and_exits() {
    let (scratch, mut client) = python();
    scratch.write("traceback.py", "raise SystemExit('not the real one')");
    let expected =
        json!({"exit_code": 0, "stdout": "", "stderr": "", "truncated": false, "timed_out": false});
    assert_eq!(execute(&mut client, "import os, sys\nsumme = 41"), expected);
    let failed = execute(&mut client, "summe += 1\nsumme / 0");
    assert_eq!(failed["exit_code"], 1);
    let trace = failed["stderr"].as_str().unwrap();
    assert!(trace.contains("summe / 0") && trace.contains("ZeroDivisionError"), "{trace}");
    assert_eq!(trace.matches("File ").count(), 1, "{trace}");
    assert_has(&execute(&mut client, "if")["stderr"], "SyntaxError");
    assert_has(&execute(&mut client, "input()")["stderr"], "EOFError");
    assert_eq!(execute(&mut client, "sys.exit(3)")["exit_code"], 3);
    assert_eq!(execute(&mut client, "exit()")["exit_code"], 0);
    assert_eq!(
        stdout_of(&execute(&mut client, "print('Größe 😀', end=' ')\nsumme")),
        "Größe 😀 42"
    );
}

#[test]
fn a_call_that_replaces_or_closes_its_streams_leaves_the_next_its_output() {
    let (_scratch, mut client) = python();
    execute(&mut client, "import io, os, sys");
    for code in [
        "sys.stdout = io.StringIO()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach(), encoding='utf-8')",
        "sys.stdout = open(sys.stdout.fileno(), 'w')",
        "sys.stdout.close()",
    ] {
        let both = format!("{code}\n{}", code.replace("stdout", "stderr"));
        assert_eq!(execute(&mut client, &both)["exit_code"], 0, "{code}");
        let next = execute(&mut client, "print('Größe', end=''); _ = sys.stderr.write('zwei')");
        assert_eq!([&next["stdout"], &next["stderr"]], ["Größe", "zwei"], "{code}");
    }
}

#[test]
fn output_of_children_belongs_to_the_call_and_is_bounded() {
    let (_scratch, mut client) = python();
    let code =
        "import os\nprint('a')\nos.system('echo b; cat')\nif os.fork(): os.wait(); print('c')";
    assert_eq!(stdout_of(&execute(&mut client, code)), "a\nb\nc");
    let flood = execute(&mut client, "for _ in range(50): print('x' * 10**6)\nprint('end')");
    assert!(flood["truncated"] == true && stdout_of(&flood).ends_with("x\nend"));
    assert_eq!(stdout_of(&execute(&mut client, "print('next')")), "next");
}

#[test]
fn python_starts_afresh_after_a_crash_a_time_out_or_a_cancellation_and_says_so() {
    let (scratch, mut client) = python();
    let has_state = |client: &mut Client| {
        stdout_of(&execute(client, "known = 'x' in dir(); x = 1; import os, time; known")) == "True"
    };
    assert!(!has_state(&mut client) && has_state(&mut client));
    let crashed = execute(&mut client, "print('last words'); os.kill(os.getpid(), 9)");
    assert!(crashed["exit_code"] == 137 && crashed["stdout"] == "last words\n", "{crashed}");
    assert_has(&crashed["note"], "variables are gone");
    assert!(!has_state(&mut client));

    let late =
        client.call("execute_python", json!({"code": "while True: pass", "timeout_seconds": 1}));
    assert_eq!(late["timed_out"], true);
    assert!(!has_state(&mut client));

    let code =
        "import fcntl; f = open('held', 'w'); fcntl.flock(f, fcntl.LOCK_EX); time.sleep(600)";
    let id = client
        .send_request("tools/call", json!({"name": "execute_python", "arguments": {"code": code}}));
    wait_until("the code to run", || is_held(&scratch.path().join("held")));
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until("Python to end", || !is_held(&scratch.path().join("held")));
    assert_has(&execute(&mut client, "1")["note"], "started afresh");
}

#[test]
fn calls_take_turns_each_in_its_folder_with_its_files() {
    let (scratch, _hub) = file_server::FileServer::as_hub();
    let mut client = scratch.client(&["combined-executor"]);
    execute(&mut client, "import os, time; os.chdir('/')");
    let ids = ["/f/a", "/f/b"].map(|file_ref| {
        let arguments = json!({
            "code": "time.sleep(0.1); f = open('out.txt', 'w'); f.write(text := open('in').read()); print(text)",
            "files": [{"file_ref": file_ref, "dest_path": "in"}],
        });
        client.send_request("tools/call", json!({"name": "execute_python", "arguments": arguments}))
    });
    let texts = ids.map(|id| stdout_of(&client.response(id).unwrap()["structuredContent"]));
    assert_eq!(texts, ["bytes of /f/a", "bytes of /f/b"]);
    let result =
        client.call_raw("execute_python", json!({"code": "1", "output_file_paths": ["out.txt"]}));
    assert_has(&read_link(&mut client, &result, 1)["text"], "bytes of");
}

#[test]
fn a_package_that_is_installed_for_the_user_meanwhile_can_be_imported() {
    let (_scratch, mut client) = python();
    assert_has(&execute(&mut client, "import neu")["stderr"], "ModuleNotFoundError");
    let install = "import os, site; os.makedirs(site.USER_SITE); open(site.USER_SITE + '/neu.py', 'w').write('wert = 5'); site.ENABLE_USER_SITE = True";
    stdout_of(&execute(&mut client, install));
    assert_eq!(stdout_of(&execute(&mut client, "import neu; neu.wert")), "5");
}

#[test]
fn a_stub_that_only_looks_like_python_is_passed_over() {
    let scratch = Scratch::new();
    scratch.write_program("bin/python3", "#!/bin/sh\necho 'See the Store' >&2; exit 49");
    assert_eq!(scratch.run(&["python-run", "6 * 7"]), "42\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_python_is_named() {
    let mut scratch = Scratch::new();
    scratch.set("PATH", scratch.folder("bin"));
    // In a view of the system in which no usual folder has a program.
    let mut without = scratch.command("/usr/bin/bwrap");
    without.args(["--dev-bind", "/", "/", "--tmpfs", "/usr/local", "--tmpfs", "/usr/bin"]);
    without.arg(crate::support::program()).args(["python-run", "1"]);
    assert_has(finish(&mut without, "").failure(), "Python 3 is not installed on this computer");
}

#[test]
fn python_run_passes_on_all_output_and_the_exit_code() {
    let scratch = Scratch::new();
    let code = "import atexit, sys; atexit.register(print, 'bye'); print('x' * 10**6); sys.exit(9)";
    let ran = finish(&mut scratch.hubport(&["python-run", code]), "");
    assert!(
        ran.code == Some(9) && ran.stdout == "x".repeat(1_000_000) + "\nbye\n",
        "{}",
        ran.stderr
    );
    assert_has(scratch.fail(&["python-run", "1 / 0"]), "ZeroDivisionError");
}
