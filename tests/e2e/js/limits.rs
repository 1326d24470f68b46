//! Scripts that would never end, or take all there is.

use super::*;
use crate::support::wait_until;

#[test]
fn whatever_never_ends_is_stopped_and_the_connector_goes_on() {
    let (_scratch, mut client) = js(&[]);
    let endless = [
        "for (;;) try { for (;;); } catch {}",
        "for (;;) await null",
        "await new Promise(() => setInterval(() => {}, 10))",
        // QuickJS polls for no interrupt inside these.
        "new Array(4e9).join('')",
        "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
        "/^(a+)+$/.test('a'.repeat(64) + '!')",
    ];
    let send = |code| {
        let arguments = json!({"code": code, "timeout_seconds": 1});
        client.send_request("tools/call", json!({"name": "js_execute", "arguments": arguments}))
    };
    let requests = endless.map(send);
    assert_eq!(run(&mut client, "'meanwhile'"), "meanwhile");
    for (code, id) in endless.iter().zip(requests) {
        let result = client.response(id).unwrap();
        assert_eq!(result["isError"], true);
        assert_eq!(result["structuredContent"]["kind"], "timed-out", "{code}: {result}");
    }
    assert_eq!(run(&mut client, "1 + 1"), 2);
}

#[test]
fn memory_stack_and_output_are_capped() {
    let (_scratch, mut client) = js(&[]);
    let nested = format!("{}1{}", "(".repeat(400_000), ")".repeat(400_000));
    let mut cases = vec![
        (
            "const all = []; for (;;) try { all.push(new ArrayBuffer(1e8)) } catch {}",
            "out-of-memory",
        ),
        ("'x'.repeat(1e9)", "out-of-memory"),
        ("const f = (n) => f(n + 1) + 1; f(0)", "threw"),
        ("JSON.parse('['.repeat(1e6))", "threw"),
        ("for (;;) console.log('x'.repeat(100000))", "too-much-output"),
        ("'x'.repeat(2 << 20)", "too-much-output"),
        ("let a = []; for (let n = 0; n < 200; n++) a = [a]; a", "too-much-output"),
    ];
    // Wine ends a process whose stack is full without a word.
    cases.extend(cfg!(unix).then_some((&*nested, "syntax")));
    for (code, kind) in cases {
        assert_eq!(fail(&mut client, code)["kind"], kind, "{:.60}", code);
        assert_eq!(run(&mut client, "1 + 1"), 2);
    }
    assert_eq!(run(&mut client, "const f = (n) => n && f(n - 1) + 1; f(1000)"), 1000);
    assert_eq!(fail(&mut client, "console.log('kept'); 'x'.repeat(1e9)")["logs"], json!(["kept"]));
    assert_fails(&mut client, &" ".repeat(2 << 20), "longer than 1 MiB");
    let patient = json!({"code": "1", "timeout_seconds": 3601});
    assert!(client.call_error("js_execute", patient).contains("at most 3600"));
}

#[test]
fn a_cancelled_script_ends_and_is_logged() {
    let (scratch, mut client) = js(&["--workspace", "chat"]);
    let id = start_endless_script(&scratch, &mut client);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until("the log", || scratch.json(&["activity", "--json"])[0]["outcome"] == "failed");
    assert_eq!(run(&mut client, "1 + 1"), 2);
}

#[test]
fn the_log_shows_the_script_but_not_what_it_threw() {
    let (scratch, mut client) = js(&[]);
    fail(&mut client, "throw new Error('ver' + 'traulich')");
    client.finish();
    let log = scratch.run(&["activity", "--json"]);
    assert!(log.contains("'ver' + 'traulich'") && !log.contains("vertraulich"), "{log}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_worker_is_walled_in_and_dies_with_its_parent() {
    use std::fs::{read_dir, read_to_string};

    let mut scratch = Scratch::new();
    scratch.set("AI_HUB_API_KEY", "sk-not-for-workers");
    let mut client = scratch.client(&["js-executor", "--workspace", "chat"]);
    start_endless_script(&scratch, &mut client);
    let about = |pid: &str, what| read_to_string(format!("/proc/{pid}/{what}")).unwrap_or_default();
    let threads = read_dir(format!("/proc/{}/task", client.pid())).unwrap().flatten();
    let children: String =
        threads.filter_map(|thread| read_to_string(thread.path().join("children")).ok()).collect();
    let is_worker = |pid: &&str| about(pid, "cmdline").contains("script-worker");
    let worker = children.split_whitespace().find(is_worker).unwrap();

    let environment = about(worker, "environ");
    assert!(!environment.contains("sk-not") && !environment.contains("HOME"), "{environment}");
    let filters = |pid: &str| {
        let status = about(pid, "status");
        status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:\t")?.parse::<u32>().ok())
    };
    assert_eq!(filters(worker), filters("self").map(|inherited| inherited + 1));
    drop(client);
    wait_until("the worker to end", || !is_worker(&worker));
}

fn start_endless_script(scratch: &Scratch, client: &mut Client) -> u64 {
    let code = "await fs.writeText('started', ''); for (;;);";
    let arguments = json!({"code": code, "timeout_seconds": 600});
    let id =
        client.send_request("tools/call", json!({"name": "js_execute", "arguments": arguments}));
    wait_until("the script", || scratch.path().join("chat/workspace/started").exists());
    id
}
