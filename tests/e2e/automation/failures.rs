//! Runs that fail, and automations that start each other.

use serde_json::json;

use super::{Office, assert_has, dispatch};
use crate::support::wait_until;

/// A script that dispatches `count` events of a type.
fn dispatching(kind: &str, count: u32) -> String {
    format!("for (let i = 0; i < {count}; i++) await tools.event_dispatch({{type: '{kind}'}})")
}

#[test]
fn a_retry_holds_up_only_the_events_of_its_own_object() {
    let office = Office::new();
    let code = "const {id, objectId} = automation.event;
        if (id == 'first' && !await lastEvent({type: 'go'})) throw new Error('not yet');
        id";
    office.add("a --on-event mail", code);
    let _engine = office.start_engine();
    let mut js = office.js();
    for (id, object) in [("first", "x"), ("second", "x"), ("other", "y")] {
        js.call("event_dispatch", json!({"type": "mail", "id": id, "objectId": object}));
    }
    assert_eq!(office.results("a", 1), ["other"]);
    let status = office.until_state("a", "retrying");
    assert!(status["next_run"].is_string() && status["waiting"] == 2, "{status}");
    dispatch(&mut js, "go", "");
    assert_eq!(office.results("a", 3), ["other", "first", "second"]);
    office.until_state("a", "idle");
}

#[test]
fn what_is_given_up_is_kept_until_it_is_retried_or_discarded() {
    let office = Office::new();
    let failing = "console.log('x'.repeat(20000)); throw new Error('kaputt')";
    office.add("a --on-event mail --attempts 2", failing);
    let engine = office.start_engine();
    dispatch(&mut office.js(), "mail", "dropped");
    assert_eq!(office.until_state("a", "attention")["cause"]["code"], "failed");
    let runs = office.runs("a");
    assert_eq!(runs.iter().map(|run| &run["attempt"]).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(runs[1]["subject"], "mail dropped");
    assert_has(&runs[1]["output"]["error"], "kaputt");
    assert!(runs[1]["output"]["logs"][0].as_str().unwrap().ends_with("x…"));
    office.line("automation discard a");
    assert_eq!(office.status("a")["state"], "idle");

    dispatch(&mut office.js(), "mail", "kept");
    office.until_state("a", "attention");
    drop(engine);
    office.add("a --on-event mail --replace", "automation.event.objectId");
    office.line("automation retry a");
    let _engine = office.start_engine();
    office.until_state("a", "idle");
    assert_eq!(office.results("a", 1), ["kept"]);
}

#[test]
fn a_loop_of_events_is_stopped_and_named_and_other_events_go_on() {
    let office = Office::new();
    office.add(
        "Ping --on-event ping",
        &format!("if (!automation.event.objectId) {}", dispatching("pong", 1)),
    );
    let pong = r#"--tool event_dispatch --arguments {"type":"ping"}"#;
    office.line(&format!("automation add Pong --share js --on-event pong {pong}"));
    let _engine = office.start_engine();
    dispatch(&mut office.js(), "ping", "");
    assert_eq!(office.until_state("Ping", "attention")["cause"]["code"], "loop");
    assert_has(office.line("status"), "Automation Ping: A loop");
    let runs = office.runs("Ping");
    assert_eq!((runs.len(), &runs[16]["outcome"]), (17, &json!("loop")));
    assert_has(&runs[16]["output"]["error"], "Ping → Pong → Ping");
    dispatch(&mut office.js(), "ping", "harmless");
    office.results("Ping", 17);
}

#[test]
fn a_loop_that_branches_comes_to_an_end() {
    let office = Office::new();
    office.add("a --on-event split", &dispatching("split", 2));
    let _engine = office.start_engine();
    dispatch(&mut office.js(), "split", "");
    // Seven runs are free and a thousand counted; each leaves one more event than it took.
    wait_until("the end", || office.status("a")["failed"] == 1008);
    assert_eq!(office.status("a")["waiting"], 0);
}
