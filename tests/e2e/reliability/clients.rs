//! Clients that send garbage, stop reading, or vanish.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::processes::{Process, usage};
use super::wire::Wire;
use super::{Served, amount, assert_serves, greeting, mutate, seeded, with_share};
use crate::support::{Running, wait_for, wait_until};

fn messages() -> Vec<String> {
    let client = json!({"name": "t", "version": "1"});
    let uri = json!({"uri": "filesystem://gruss.txt"});
    let template = json!({"type": "ref/resource", "uri": "filesystem://{+path}"});
    let search = json!({"content": "gr", "regex": true, "limit": 1});
    let requests = [
        (
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        ),
        ("tools/list", json!({"cursor": "x"})),
        (
            "tools/call",
            json!({"name": "read_file", "arguments": {"path": "gruss.txt", "offset": 1}}),
        ),
        (
            "tools/call",
            json!({"name": "search_files", "arguments": search, "_meta": {"progressToken": 1}}),
        ),
        ("resources/read", uri.clone()),
        ("resources/subscribe", uri),
        (
            "completion/complete",
            json!({"ref": template, "argument": {"name": "path", "value": "g"}}),
        ),
    ];
    let request =
        |(method, params)| json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params});
    let others = [
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 7, "result": {}}),
        json!([request(("ping", json!({})))]),
    ];
    requests.map(request).iter().chain(&others).map(Value::to_string).collect()
}

#[test]
fn a_session_goes_on_after_any_garbled_line() {
    let (scratch, mut random, messages) = (with_share(), seeded(), messages());
    let _engine = scratch.start_engine();
    let alone = Wire::spawn(scratch.hubport(&["filesystem-connector", "--path", "docs"]));
    for mut wire in [alone, Wire::connect(&scratch, "docs")] {
        for _ in 0..amount(30, 10_000) {
            for _ in 0..10 {
                let message = random.choice(&messages).unwrap();
                wire.send(&[mutate(&mut random, message.as_bytes()), vec![b'\n']].concat());
            }
            assert_serves(&mut wire);
        }
    }
}

#[test]
fn garbage_and_half_requests_on_the_socket_and_the_port_leave_nothing_open() {
    let (served, mut random, messages) = (Served::start(with_share()), seeded(), messages());
    let url = served.access["url"].as_str().unwrap().strip_prefix("http://").unwrap();
    let ((address, path), token) =
        (url.split_once('/').unwrap(), served.access["token"].as_str().unwrap());
    let mut bystanders =
        [Wire::connect(&served.scratch, "docs"), Wire::http_session(&served.access)];
    bystanders.iter_mut().for_each(assert_serves);
    let before = usage(&served.engine);

    for round in 0..amount(100, 10_000) {
        let body = random.choice(&messages).unwrap();
        let post = format!(
            "POST /{path} HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n\
             Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let _ =
            TcpStream::connect(address).unwrap().write_all(&mutate(&mut random, post.as_bytes()));
        let hello =
            b"{\"version\":1,\"request\":{\"output\":{\"share\":\"docs\",\"link\":null}}}\n";
        let mut socket =
            UnixStream::connect(served.scratch.home().join("data/engine.sock")).unwrap();
        let _ = socket.write_all(&mutate(&mut random, hello));
        if round % 10 == 0 {
            let mut vanishing = Wire::connect(&served.scratch, "docs");
            assert_serves(&mut vanishing);
            vanishing.send(format!("{body}\n{}", &body[..20]).as_bytes());
            bystanders.iter_mut().for_each(assert_serves);
        }
    }
    wait_until("every socket to close", || usage(&served.engine).sockets <= before.sockets);
}

#[test]
fn abandoned_http_sessions_lock_nobody_out() {
    let served = Served::start(with_share());
    let (mut oldest, mut busy) =
        (Wire::http_session(&served.access), Wire::http_session(&served.access));
    for number in 0..300 {
        Wire::http_session(&served.access);
        if number % 50 == 0 {
            assert_serves(&mut busy);
        }
    }
    assert_serves(&mut busy);
    assert_serves(&mut Wire::http_stateless(&served.access));
    oldest.call("read_file", greeting()).assert_refused("404");
}

#[test]
fn a_client_that_reads_no_answers_is_not_listened_to_for_ever() {
    let scratch = with_share();
    let _engine = scratch.start_engine();
    let (mut deaf, theirs) = UnixStream::pair().unwrap();
    let mut connect = scratch.hubport(&["connect", "docs"]);
    let theirs = OwnedFd::from(theirs);
    let _client =
        Running(connect.stdin(theirs.try_clone().unwrap()).stdout(theirs).spawn().unwrap());
    deaf.set_write_timeout(Some(Duration::from_secs(1))).unwrap();

    let (padding, params) =
        (" ".repeat(1000), json!({"name": "read_file", "arguments": greeting()}));
    let is_stopped = (0..30_000).any(|id| {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        deaf.write_all(format!("{request}{padding}\n").as_bytes()).is_err()
    });
    assert!(is_stopped);
    assert_serves(&mut Wire::connect(&scratch, "docs"));
}

#[test]
fn large_answers_that_pile_up_unread_become_errors() {
    const CALLS: usize = 75;
    let scratch = with_share();
    scratch.write("docs/gross.bin", vec![0; 3 << 20]);
    let _engine = scratch.start_engine();
    let mut slow = Wire::connect(&scratch, "docs");
    let params = json!({"name": "read_file", "arguments": {"path": "gross.bin", "base64": true}});
    for id in 0..CALLS {
        let request = json!({"jsonrpc": "2.0", "id": id.to_string(), "method": "tools/call", "params": params});
        slow.send(format!("{request}\n").as_bytes());
    }
    wait_until("all reads", || {
        scratch.run(&["activity", "--limit", "100"]).matches("gross.bin").count() == CALLS
    });
    let answers: Vec<String> = (0..CALLS).map(|_| slow.next_line()).collect();
    let dropped = answers.iter().filter(|answer| answer.contains("have not been read")).count();
    let whole = answers.iter().filter(|answer| answer.len() > 4 << 20).count();
    assert!(dropped > 0 && whole >= 60 && dropped + whole == CALLS, "{dropped}, {whole}");
    slow.request("tools/call", params).done();
}

#[test]
fn a_command_ends_when_its_client_vanishes() {
    let scratch = with_share();
    scratch.run(&["share", "add", "befehle", "terminal-executor", "--approve", "never"]);
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "befehle"]);
    let file = scratch.path().join("pid");
    let command = format!("echo $$ >{file:?}; sleep 600");
    client.send_request(
        "tools/call",
        json!({"name": "execute_terminal", "arguments": {"command": command}}),
    );
    let shell = wait_for("the command", || {
        Process::find(fs::read_to_string(&file).ok()?.trim().parse().ok()?)
    });
    drop(client);
    wait_until("the command to end", || !shell.lives());
}
