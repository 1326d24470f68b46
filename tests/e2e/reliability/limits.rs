//! Input past the limits of `docs/limits.md`, for a connector whose memory is capped.

use serde_json::{Value, json};

use super::processes::usage;
use super::wire::Wire;
use super::{assert_serves, with_share};
use crate::support::{Scratch, program};

const PEAK_MIB: usize = 200;

/// The cap counts thread stacks too, so the resident peak is checked besides.
fn capped(scratch: &Scratch, arguments: &str) -> Wire {
    let mut command = scratch.command("prlimit");
    command.arg(format!("--data={}", 1 << 30)).arg(program()).args(arguments.split(' '));
    Wire::spawn(command)
}

#[track_caller]
fn assert_stayed_small(wire: &Wire) {
    let used = usage(wire.process.as_ref().unwrap());
    assert!(used.peak_mib < PEAK_MIB, "{used:?}");
}

#[test]
fn an_endless_or_bottomless_request_is_dropped_and_the_session_goes_on() {
    let scratch = with_share();
    let mut wire = capped(&scratch, "filesystem-connector --path docs");
    wire.send(br#"{"jsonrpc":"2.0","id":"long","method":"tools/call","params":{"name":""#);
    let block = vec![b'x'; 1 << 20];
    (0..super::amount(20, 4000)).for_each(|_| wire.send(&block));
    wire.send(b"\"}}\n");
    wire.receive("long").assert_refused("");

    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nested = format!("{}1{}", open.repeat(200_000), close.repeat(200_000));
        let params = format!(r#"{{"name":"read_file","arguments":{{"path":{nested}}}}}"#);
        let line = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
        wire.send((line + "\n").as_bytes());
    }
    assert_serves(&mut wire);
    assert_stayed_small(&wire);
}

#[test]
fn each_argument_past_its_limit_is_refused_with_the_limit_named() {
    let scratch = with_share();
    // Files with holes, which cost no disk.
    for (name, head, size) in [
        ("groß.txt", &b"Text ".repeat(4000)[..], 65 << 20),
        ("groß.png", b"\x89PNG", 6 << 20),
        ("groß.pdf", b"%PDF-", 257 << 20),
        ("riesig.bin", b"", 11 << 30),
    ] {
        let file = scratch.write(&format!("docs/{name}"), head);
        std::fs::File::options().write(true).open(file).unwrap().set_len(size).unwrap();
    }
    let mut wire = capped(&scratch, "filesystem-connector --path docs --permission full");
    let edit = json!({"old_text": "a", "new_text": "b"});
    let regex = |content: &str| json!({"content": content, "regex": true});
    let path = |path: String| json!({"path": path, "content": ""});
    let cases: [(&str, Value, &str); 14] = [
        ("read_file", json!({"path": "a/".repeat(4097)}), "8192 bytes"),
        ("write_file", path("a/".repeat(130) + "b"), "128 folders"),
        ("write_file", path("a".repeat(256)), "255"),
        ("glob_files", json!({"pattern": "*a".repeat(513)}), "1024 bytes"),
        ("glob_files", json!({"pattern": "{".repeat(500) + &"}".repeat(500)}), "nested"),
        ("search_files", json!({"content": "a".repeat(2049)}), "2048"),
        ("search_files", regex("((a{1000}){1000}){1000}"), "`content`"),
        ("search_files", regex(&("(".repeat(1000) + &")".repeat(1000))), "`content`"),
        ("edit_file", json!({"path": "gruss.txt", "edits": vec![&edit; 1001]}), "1000"),
        ("edit_file", json!({"path": "groß.txt", "edits": [edit]}), "64 MiB"),
        ("read_file", json!({"path": "groß.png"}), "5 MiB"),
        ("read_file", json!({"path": "groß.pdf"}), "256 MiB"),
        ("delete_file", json!({"path": "riesig.bin"}), "10 GiB"),
        ("read_file", json!({"path": "gruss.txt", "offset": u64::MAX}), "`offset`"),
    ];
    for (tool, arguments, limit) in cases {
        wire.call(tool, arguments).assert_refused(limit);
    }
    let uri = |name: &str| json!({"uri": format!("filesystem://{name}")});
    wire.request("resources/read", uri("groß.png")).assert_refused("too large");
    let spelling = |number: usize| uri(&format!("{number}/../gruss.txt"));
    (0..1000).for_each(|it| drop(wire.request("resources/subscribe", spelling(it)).done()));
    wire.request("resources/subscribe", spelling(1000)).assert_refused("1000");
    assert_serves(&mut wire);
    assert_stayed_small(&wire);
}

#[test]
fn the_other_connectors_refuse_what_is_past_their_limits() {
    let scratch = with_share();
    let form = "name: f\ntype: command\ncommand: [/bin/true]\nfields: [{name: a, type: text}]";
    scratch.write("forms/f.yml", form);
    let past = |bytes: usize| "x".repeat(bytes + 1);
    let nested = (0..70).fold(json!(1), |inner, _| json!({"a": inner}));
    let downloads = vec![json!({"file_ref": "/f/a", "dest_path": "a"}); 101];
    let scripts = vec![
        ("js_execute", json!({"code": past(1 << 20)}), "1 MiB"),
        ("js_execute", json!({"code": "'x'.repeat(2 ** 21)"}), "1 MiB"),
        ("event_dispatch", json!({"type": past(8 << 10)}), "8 KiB"),
        ("event_dispatch", json!({"type": "a", "data": {"a": past(1 << 20)}}), "1 MiB"),
        ("event_dispatch", json!({"type": "a", "data": nested}), "64 levels"),
        ("rag_patch", json!({"chunks": [{"id": "a", "text": past(2 << 20)}]}), "2 MiB"),
        ("rag_search", json!({"query": past(4 << 10)}), "4 KiB"),
    ];
    let commands = vec![
        ("execute_terminal", json!({"command": past(128 << 10)}), "128 KiB"),
        ("execute_terminal", json!({"command": "true", "files": downloads}), "100"),
        ("execute_python", json!({"code": past(256 << 10)}), "256 KiB"),
    ];
    let forms = vec![("launch_job", json!({"form": "f", "values": {"a": past(1 << 20)}}), "1 MiB")];
    for (connector, cases) in
        [("js-executor", scripts), ("combined", commands), ("forms --forms forms", forms)]
    {
        let mut wire = capped(&scratch, connector);
        for (tool, arguments, limit) in cases {
            wire.call(tool, arguments).assert_refused(limit);
        }
        wire.request("tools/list", json!({})).done();
        assert_stayed_small(&wire);
    }
}

#[test]
fn too_many_volumes_exclusions_shares_or_sessions_are_refused() {
    let scratch = with_share();
    for (flag, limit) in [("--volume=v#=docs", 64), ("--exclude=#", 1000)] {
        let flags: Vec<_> = (0..=limit).map(|it| flag.replace('#', &it.to_string())).collect();
        let mut arguments = vec!["filesystem-connector", "--path", "docs"];
        arguments.extend(flags.iter().map(String::as_str));
        assert!(scratch.fail(&arguments).contains(&format!("at most {limit}")));
    }
    let add = |name: &str| scratch.fail(&["share", "add", name, "filesystem", "--path", "docs"]);
    assert!(add(&"a".repeat(65)).contains("64"));

    let file = scratch.home().join("config/settings.json");
    let mut settings: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let connector = settings["shares"][0]["connector"].clone();
    let share =
        |it: usize| json!({"name": it.to_string(), "enabled": false, "connector": connector});
    settings["shares"].as_array_mut().unwrap().extend((1..100).map(share));
    std::fs::write(file, settings.to_string()).unwrap();
    assert!(add("zuviel").contains("100"));

    let _engine = scratch.start_engine();
    let mut sessions: Vec<_> = (0..200).map(|_| Wire::connect(&scratch, "docs")).collect();
    sessions.iter_mut().for_each(assert_serves);
    assert!(scratch.fail(&["connect", "docs"]).contains("200 clients"));
}
