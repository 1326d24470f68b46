use std::process::Command;

use serde_json::{Value, json};

use super::{CONTENTS, a_txt, add_share, assert_has, assert_reads, with_share};
use crate::support::{Client, Scratch};

#[test]
fn connect_says_what_is_missing() {
    let scratch = with_share(&[]);
    assert_has(scratch.fail(&["connect", "docs"]), "not running");
    let _engine = scratch.start_engine();
    assert_has(scratch.fail(&["connect", "other"]), "no share named");
}

#[test]
fn a_client_that_closes_its_input_still_gets_every_answer() {
    let scratch = with_share(&[]);
    let _engine = scratch.start_engine();
    for server in [&["connect", "docs"][..], &["filesystem-connector", "--path", "docs"]] {
        let mut client = scratch.client(server);
        let read = json!({"name": "read_file", "arguments": a_txt()});
        let ids: Vec<u64> =
            (0..200).map(|_| client.send_request("tools/call", read.clone())).collect();
        client.close_input();
        for id in ids {
            assert_eq!(client.response(id).unwrap()["content"][0]["text"], CONTENTS);
        }
        client.wait().success();
    }
}

#[test]
fn large_messages_pass_unchanged_both_ways() {
    let scratch = with_share(&["--permission", "full"]);
    let _engine = scratch.start_engine();
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..700_000).filter_map(|_| random.choice(['a', 'ü', '"', '\n'])).collect();
    let mut client = scratch.client(&["connect", "docs"]);
    client.call("write_file", json!({"path": "large.txt", "content": text}));
    assert!(client.call_text("read_file", json!({"path": "large.txt"})) == text);
}

#[test]
fn a_call_without_a_handshake_is_served() {
    let scratch = with_share(&[]);
    let _engine = scratch.start_engine();
    assert_reads(&mut Client::spawn(&mut scratch.hubport(&["connect", "docs"])));
}

#[test]
fn a_home_too_long_for_a_socket_address_works() {
    let mut scratch = Scratch::new();
    scratch.set("HUBPORT_HOME", scratch.path().join("Größe und Länge ".repeat(7) + "x"));
    add_share(&scratch, "docs", &[]);
    let _engine = scratch.start_engine();
    assert_reads(&mut scratch.client(&["connect", "docs"]));
}

#[test]
fn the_printed_client_configuration_works_as_it_is() {
    let scratch = Scratch::new();
    add_share(&scratch, "Büro 1", &[]);
    let _engine = scratch.start_engine();
    let printed = scratch.json(&["share", "client-config", "büro 1"]);
    let server = &printed["mcpServers"]["Büro 1"];
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut command = Command::new(text(&server["command"]));
    command.args(server["args"].as_array().unwrap().iter().map(text)).env_clear();
    command
        .envs(server["env"].as_object().unwrap().iter().map(|(name, value)| (name, text(value))));
    assert_reads(&mut Client::start(&mut command));
}

#[test]
fn the_test_call_lists_the_share_or_says_why_not() {
    let scratch = with_share(&[]);
    let refusal = scratch.fail(&["share", "test", "docs"]);
    assert!(refusal.starts_with("hubport: Hubport is not running"), "{refusal}");
    let _engine = scratch.start_engine();
    assert_has(scratch.run(&["share", "test", "docs"]), "a.txt");
    scratch.run(&["pause"]);
    assert_has(scratch.fail(&["share", "test", "docs"]), "paused");
}
