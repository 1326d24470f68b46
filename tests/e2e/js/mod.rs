//! `js_execute`.

mod fetch;
mod files;
mod language;
mod limits;
mod locales;
mod server;
mod shares;

use serde_json::{Value, json};

use crate::support::{Client, Scratch};

fn js(flags: &[&str]) -> (Scratch, Client) {
    let scratch = Scratch::new();
    let client = scratch.client(&[&["js-executor"], flags].concat());
    (scratch, client)
}

/// The result of a script that must succeed.
#[track_caller]
fn run(client: &mut Client, code: &str) -> Value {
    client.call("js_execute", json!({"code": code}))["result"].take()
}

/// What is told of a script that must fail.
#[track_caller]
fn fail(client: &mut Client, code: &str) -> Value {
    fail_with(client, json!({"code": code}))
}

#[track_caller]
fn fail_with(client: &mut Client, arguments: Value) -> Value {
    serde_json::from_str(&client.call_error("js_execute", arguments)).unwrap()
}

#[track_caller]
fn assert_fails(client: &mut Client, code: &str, part: &str) {
    let told = fail(client, code);
    assert!(told["error"].as_str().unwrap().contains(part), "{code}: {part:?} is not in {told}");
}

#[track_caller]
fn assert_results(client: &mut Client, cases: &[(&str, Value)]) {
    for (code, expected) in cases {
        assert_eq!(run(client, code), *expected, "{code}");
    }
}
