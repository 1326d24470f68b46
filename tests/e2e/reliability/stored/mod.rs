//! Home folders as earlier versions left them, in `homes`. Every later version must open them whole,
//! so none is ever changed or removed.
//!
//! Settings and undo records hold absolute paths. So a home is written and opened at `/srv`, on a
//! disk that only the test sees.

mod writing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::{mount_empty_disk, with_own_mounts};
use crate::support::{Scratch, finish, repository};

const PLACE: &str = "/srv";
/// What the version that wrote the home showed of it.
const RECORD: &str = "/srv/record.json";
const SETTINGS: &str = "/srv/hubport/config/settings.json";
const SHARED: &str = "/srv/ordner";

#[test]
fn every_stored_home_opens_whole() {
    with_own_mounts(|| {
        let archives: Vec<_> = fs::read_dir(homes()).unwrap().flatten().collect();
        assert!(!archives.is_empty());
        for archive in archives {
            eprintln!("opening {:?}", archive.file_name());
            open(&archive.path());
        }
    });
}

fn open(archive: &Path) {
    let mut scratch = empty_place();
    finish(scratch.command("tar").args(["-C", PLACE, "-xpzf"]).arg(archive), "").success();
    let record: Value = serde_json::from_slice(&fs::read(RECORD).unwrap()).unwrap();
    // On the day that it was written, so that nothing in it has expired.
    let age = now().saturating_sub(record["written"].as_u64().unwrap() + 60);
    scratch.set("LD_PRELOAD", super::faketime_library());
    scratch.set("FAKETIME", format!("-{age}"));
    ["DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"].iter().for_each(|name| scratch.set(name, "1"));

    let _engine = scratch.start_engine();
    for shown in record["shown"].as_array().unwrap() {
        let question = &shown["question"];
        assert_holds(&ask(&scratch, question), &shown["answer"], &question.to_string());
    }
    // Unpacked files count as modified, so only this much is as it was.
    let mut client = scratch.client(&["connect", "Ablage"]);
    let changes = client.call("list_changes", json!({"last_modified": record["tracked_since"]}));
    assert_holds(&changes, &record["changes"], "list_changes");

    // Saving keeps all that the settings held.
    scratch.run(&["resume"]);
    assert_holds(&settings(), &record["settings"], "settings");
    client.call("write_file", json!({"path": "heute.txt", "content": "neu"}));
    scratch.run(&["undo", "--share", "Ablage", "--since", "2001-01-01"]);
    assert_eq!(json!(contents()), record["before_changes"]);
}

/// A command line, or `{share, tool, arguments}`.
fn ask(scratch: &Scratch, question: &Value) -> Value {
    let text = |name| question[name].as_str().unwrap();
    match question.as_str() {
        Some(line) => scratch.json(&line.split(' ').collect::<Vec<_>>()),
        None => scratch
            .client(&["connect", text("share")])
            .call(text("tool"), question["arguments"].clone()),
    }
}

/// A later version may add fields.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, then)| assert_holds(&now[name], then, &format!("{place}.{name}"))),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn empty_place() -> Scratch {
    mount_empty_disk(Path::new(PLACE), "64m");
    let mut scratch = Scratch::new();
    scratch.set("HUBPORT_HOME", "/srv/hubport");
    scratch.set("HOME", "/srv/benutzer");
    scratch.set("USER", "erika");
    scratch.set("PATH", "/usr/bin:/bin");
    scratch
}

fn settings() -> Value {
    let file = fs::read(SETTINGS).unwrap();
    let mut settings: Value = serde_json::from_slice(&file).unwrap();
    settings.as_object_mut().unwrap().remove("version");
    settings
}

/// Each entry's type and permissions, and a file's time and checksum.
fn contents() -> Vec<String> {
    let list = r"find . -type f -printf '%p %m %T@ ' -exec cksum {} \; -o -printf '%p %y %m %l\n'";
    let listed = finish(Command::new("sh").args(["-c", list]).current_dir(SHARED), "").success();
    let mut lines: Vec<_> = listed.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

fn homes() -> PathBuf {
    repository().join("tests/e2e/reliability/stored/homes")
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}
