//! Schedules and events, through pauses and restarts.

use std::fs;

use serde_json::{Value, json};

use super::{Office, assert_has, dispatch, script};
use crate::support::wait_until;

const OBJECT: &str = "automation.event.objectId";
/// Keeps a run going until the event `go` is there.
const HOLD: &str =
    "while (!await lastEvent({type: 'go'})) await new Promise(go => setTimeout(go, 30));";

#[test]
fn schedules_run_and_a_slow_run_is_not_overlapped_or_made_up_for() {
    let office = Office::new();
    office.add("slow --every 1s", &format!("{HOLD} automation.trigger"));
    office.run(&[
        "automation",
        "add",
        "cron",
        "--share",
        "js",
        "--code",
        "1",
        "--cron",
        "* * * * * *",
    ]);
    let _engine = office.start_engine();
    office.until_outcome("slow", "running");
    office.results("cron", office.runs("cron").len() + 3);
    assert_eq!((office.runs("slow").len(), &office.status("slow")["waiting"]), (1, &json!(1)));
    dispatch(&mut office.js(), "go", "");
    assert_eq!(office.results("slow", 2)[..2], ["schedule", "schedule"]);
}

#[test]
fn events_are_handled_in_order_whoever_dispatched_them_and_whenever() {
    let office = Office::new();
    let mut alone = office.client(&["js-executor"]);
    dispatch(&mut alone, "mail", "before it was saved");
    office.add("a --on-event mail --from js-executor", OBJECT);
    dispatch(&mut alone, "mail", "no engine");
    dispatch(&mut alone, "post", "another type");
    let engine = office.start_engine();
    office.until_outcome("a", "ok");
    dispatch(&mut office.js(), "mail", "another share");
    dispatch(&mut alone, "mail", "running");
    office.results("a", 2);

    let switches = [
        ("pause", "paused", "resume"),
        ("share disable js", "blocked", "share enable js"),
        ("automation disable a", "off", "automation enable a"),
    ];
    for (done, (off, state, on)) in (2..).zip(switches) {
        office.line(off);
        dispatch(&mut alone, "mail", state);
        assert_eq!(office.status("a")["state"], state);
        assert_eq!(office.runs("a").len(), done);
        office.line(on);
        office.results("a", done + 1);
    }
    drop(engine);
    dispatch(&mut alone, "mail", "killed");
    let _engine = office.start_engine();
    assert_eq!(
        office.results("a", 6),
        ["no engine", "running", "paused", "blocked", "off", "killed"]
    );
    assert_eq!(office.line("automation run a").trim(), "\"killed\"");
}

#[test]
fn events_go_on_being_handled_after_their_store_was_deleted() {
    let office = Office::new();
    let mut alone = office.client(&["js-executor"]);
    (0..3).for_each(|_| drop(dispatch(&mut alone, "mail", "old")));
    alone.finish();
    office.add("a --on-event mail --from js-executor", OBJECT);
    fs::remove_dir_all(office.home().join("data/spaces")).unwrap();
    dispatch(&mut office.client(&["js-executor"]), "mail", "new");
    let _engine = office.start_engine();
    assert_eq!(office.results("a", 1), ["new"]);
}

#[test]
fn a_run_that_a_pause_or_a_crash_cuts_off_is_done_again() {
    let office = Office::new();
    office.add("a --on-event mail --attempts 1", &format!("{HOLD} {OBJECT}"));
    let engine = office.start_engine();
    dispatch(&mut office.js(), "mail", "x");
    office.until_outcome("a", "running");
    office.line("pause");
    office.until_outcome("a", "interrupted");
    assert_has(office.fail(&["automation", "run", "a"]), "paused");
    office.line("resume");
    office.until_outcome("a", "running");
    drop(engine);

    let _engine = office.start_engine();
    dispatch(&mut office.js(), "go", "");
    assert_eq!(office.results("a", 1), ["x"]);
    let outcomes: Vec<_> = office.runs("a").iter().map(|run| run["outcome"].clone()).collect();
    assert_eq!(outcomes, ["interrupted", "interrupted", "ok"]);
}

#[test]
fn no_event_is_lost_however_the_engine_is_killed_or_switched() {
    let office = Office::new();
    let copy = "import { dispatchEvent } from 'clye.ai';
        await dispatchEvent({type: 'done', id: 'done ' + automation.event.id})";
    office.add("a --on-event mail --from js-executor", copy);
    let (mut alone, mut engine) = (office.client(&["js-executor"]), office.start_engine());
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..10 {
        (0..12).for_each(|_| drop(dispatch(&mut alone, "mail", &random.u8(..5).to_string())));
        match random.u8(..4) {
            0 => drop(["pause", "resume"].map(|line| office.line(line))),
            1 => office.add("a --on-event mail --from js-executor --replace", copy),
            _ => {
                drop(engine);
                engine = office.start_engine();
            }
        }
    }
    let (mut js, count) = (office.js(), "(await getEvents({limit: 500})).events.length");
    wait_until("every event", || script(&mut js, count) == 120);
    assert_eq!(office.until_state("a", "idle")["failed"], 0);
}

#[test]
fn a_tool_gets_the_events_values_whole_and_passes_the_shares_gate() {
    let office = Office::new();
    let arguments = json!({"path": "{{event.objectId}}", "content": "{{event.data.text}}"});
    office.line(&format!(
        "automation add a --share docs --tool write_file --on-event note --from js --attempts 1 --arguments {arguments}"
    ));
    let _engine = office.start_engine();
    let note = |path: &str, data: Value| {
        office.js().call("event_dispatch", json!({"type": "note", "objectId": path, "data": data}))
    };
    note("a.txt", json!({"text": "\"{{event.id}}\""}));
    let change = office.results("a", 1)[0]["change_id"].to_string();
    let file = office.path().join("docs/a.txt");
    assert_eq!(fs::read_to_string(&file).unwrap(), "\"{{event.id}}\"");
    office.run(&["undo", change.trim_matches('"')]);
    assert!(!file.exists());

    note("../out.txt", json!({"text": ""}));
    note("b.txt", json!({}));
    wait_until("two failures", || office.status("a")["failed"] == 2);
    assert_has(&office.runs("a")[1]["output"]["error"], "outside");
    assert_has(&office.runs("a")[2]["output"]["error"], "event.data.text");
}

#[test]
fn what_needs_approval_does_not_run_unasked() {
    let office = Office::new();
    office.line("share add --approve ask careful filesystem --path docs --permission full");
    let write = r#"--tool write_file --arguments {"path":"a.txt","content":"x"}"#;
    office.line(&format!("automation add a --share careful --every 1d {write}"));
    let _engine = office.start_engine();
    assert_has(office.fail(&["automation", "run", "a"]), "approval");
    assert!(!office.path().join("docs/a.txt").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_policy_that_forbids_scripts_holds_every_automation_until_it_is_lifted() {
    use crate::support::{Policy, Running, finish, program};

    let office = Office::new();
    Policy::wrap(&office, program());
    let Some(policy) = Policy::new(&office) else { return };
    let add = "automation add a --share docs --tool list_directory --every 1s --replace";
    office.line(add);
    policy.set(json!({"ForbiddenConnectors": ["js"]}));
    let managed = || office.command(office.path().join("bin/hubport"));
    assert_has(finish(managed().args(add.split(' ')), "").failure(), "organisation");
    let _engine = Running::piped(managed().arg("run"));
    assert_eq!(office.until_state("a", "blocked")["cause"]["code"], "forbidden");
    assert!(office.runs("a").is_empty());
    policy.lift();
    office.line("status");
    office.results("a", 1);
}
