//! What else goes on while processes are killed. A call may fail then, but gives no wrong answer.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;

use super::wire::{Answer, Wire};
use crate::support::{Scratch, repository, wait_until};

const ANSWER_EACH_EVENT: &str = r#"import { dispatchEvent } from "clye.ai";
const { objectId } = automation.event;
await dispatchEvent({ type: "antwort", id: `antwort ${objectId}`, objectId });"#;
const LIST_EVENTS: &str = r#"const all = [];
for (let cursor; cursor !== null; ) {
  const page = await getEvents({ type: "TYPE", limit: 500, direction: "asc", cursor });
  all.push(...page.events.map((event) => event.objectId));
  cursor = page.nextCursor;
}
return all.sort();"#;

pub fn add_shares(scratch: &Scratch) {
    scratch.run(&["share", "add", "befehle", "terminal-executor", "--approve", "never"]);
    scratch.run(&["share", "add", "skripte", "js-executor", "--approve", "never"]);
    let trigger = ["--share", "skripte", "--on-event", "frage"];
    scratch.run(
        &[&["automation", "add", "Antworten", "--code", ANSWER_EACH_EVENT], &trigger[..]].concat(),
    );
}

/// Each file is new, so that no stored text spares the worker.
pub fn read_documents(scratch: &Scratch, over: &AtomicBool) {
    let bytes = fs::read(repository().join("tests/e2e/documents/fixtures/vertrag.odt")).unwrap();
    let mut wire = Wire::connect(scratch, "docs");
    while !over.load(Relaxed) {
        scratch.write("docs/vertrag.odt", &bytes);
        match wire.call("read_file", json!({"path": "vertrag.odt"})) {
            Answer::Lost => return,
            answer => assert!(answer.done().to_string().contains("Rahmenvertrag")),
        }
    }
}

/// Leaves a command and its orphan running, which must end with the engine.
pub fn run_commands(scratch: &Scratch, over: &AtomicBool) {
    let mut wire = Wire::connect(scratch, "befehle");
    let lasting = json!({"command": "(sleep 600 &); sleep 600", "is_background": true});
    if let Answer::Refused(why) = wire.call("execute_terminal", lasting) {
        assert!(!why.contains("argument"), "{why}");
    }
    while !over.load(Relaxed) {
        match wire.call("execute_terminal", json!({"command": "sleep 0.05 && echo fertig"})) {
            Answer::Lost => return,
            Answer::Refused(_) => {}
            Answer::Done(result) => {
                let ran = &result["structuredContent"];
                assert!(ran["exit_code"] != 0 || ran["stdout"] == "fertig\n", "{ran}");
            }
        }
    }
}

/// Gives the events that were acknowledged.
pub fn dispatch_events(scratch: &Scratch, round: usize, over: &AtomicBool) -> Vec<String> {
    let (mut wire, mut acknowledged) = (Wire::connect(scratch, "skripte"), Vec::new());
    for number in (0..20).take_while(|_| !over.load(Relaxed)) {
        let name = format!("{round}-{number}");
        let code = format!(
            r#"import {{ dispatchEvent }} from "clye.ai";
            return (await dispatchEvent({{ type: "frage", objectId: "{name}" }})).objectId;"#
        );
        match wire.call("js_execute", json!({"code": code})) {
            Answer::Lost => break,
            Answer::Refused(why) => assert!(why.contains("unavailable"), "{why}"),
            Answer::Done(result) => {
                assert_eq!(result["structuredContent"]["result"], name);
                acknowledged.push(name);
            }
        }
    }
    acknowledged
}

/// Each acknowledged event is stored once, and the automation has handled every stored one.
pub fn wait_until_events_are_handled(scratch: &Scratch, acknowledged: &[String]) {
    let mut wire = Wire::connect(scratch, "skripte");
    let mut list = |kind| -> Vec<String> {
        let mut ran = wire.result("js_execute", json!({"code": LIST_EVENTS.replace("TYPE", kind)}));
        serde_json::from_value(ran["result"].take()).unwrap()
    };
    let stored = list("frage");
    assert!(stored.windows(2).all(|pair| pair[0] != pair[1]), "an event is stored twice");
    assert!(acknowledged.iter().all(|name| stored.binary_search(name).is_ok()), "an event is lost");
    wait_until("every event to be handled", || list("antwort") == stored);
}
