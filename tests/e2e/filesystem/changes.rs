//! `list_changes`.

use std::fs;

use serde_json::{Value, json};

use super::office::{Office, refuses};
use crate::support::{Client, wait_until};

const TRACKED: [&str; 2] = ["--change-tracking-file", "changes.json"];

/// Created, modified and deleted since `earlier`, which is replaced by the new answer.
#[track_caller]
fn since(client: &mut Client, earlier: &mut Value) -> Value {
    *earlier = client.call("list_changes", json!({"last_modified": earlier["timestamp"]}));
    json!([earlier["created"], earlier["modified"], earlier["deleted"]])
}

#[test]
fn the_tool_needs_a_tracking_file() {
    let office = Office::new();
    refuses(&mut office.serve(&[]), "list_changes", json!({}), "--change-tracking-file");
}

#[test]
fn changes_are_reported_once_even_those_made_while_nothing_ran() {
    let office = Office::with(&["bleibt.txt", "anders.txt", "weg.txt", "Ordner/a.txt"]);
    let mut answer = office.serve(&TRACKED).call("list_changes", json!({}));
    assert_eq!(answer["created"], json!([]));
    office.put("neu.pdf", "");
    office.put("anders.txt", "geändert");
    fs::remove_file(office.at("weg.txt")).unwrap();
    fs::rename(office.at("Ordner"), office.at("Umbenannt")).unwrap();
    let (mut client, first) = (office.serve(&TRACKED), answer["timestamp"].clone());
    assert_eq!(
        since(&mut client, &mut answer),
        json!([["Umbenannt/a.txt", "neu.pdf"], ["anders.txt"], ["Ordner/a.txt", "weg.txt"]])
    );
    assert_eq!(since(&mut client, &mut answer), json!([[], [], []]));
    // Another reader, with its own timestamp, misses nothing either.
    assert_eq!(
        client.call("list_changes", json!({"last_modified": first, "pattern": "*.PDF"}))["created"],
        json!(["neu.pdf"])
    );
}

#[test]
fn tracking_begins_at_the_start_and_not_at_the_first_call() {
    let office = Office::with(&["weg.txt"]);
    let client = office.serve(&TRACKED);
    wait_until("the first record", || office.scratch.path().join("changes.json").exists());
    drop(client);
    fs::remove_file(office.at("weg.txt")).unwrap();
    assert_eq!(
        office.serve(&TRACKED).call("list_changes", json!({}))["deleted"],
        json!(["weg.txt"])
    );
}

#[test]
fn pages_of_changes_share_one_timestamp_and_a_change_between_them_comes_later() {
    let office = Office::with(&["a", "b", "c"]);
    let mut client = office.serve(&TRACKED);
    let first = client.call("list_changes", json!({"last_modified": "2000-01-01", "limit": 2}));
    office.put("0", "");
    let mut second =
        client.call("list_changes", json!({"cursor": first["next_cursor"], "limit": 2}));
    assert_eq!(
        json!([first["created"], second["created"], second["truncated"]]),
        json!([["a", "b"], ["c"], false])
    );
    assert_eq!(first["timestamp"], second["timestamp"]);
    assert_eq!(since(&mut client, &mut second), json!([["0"], [], []]));
}

#[test]
fn a_drive_that_is_away_is_unavailable_and_not_deleted() {
    let office = Office::new();
    (0..200).for_each(|number| drop(office.put(&format!("{number}.txt"), "")));
    let volume = office.volume("v", "extra");
    let mut client = office.serve(&[&TRACKED[..], &["-v", &volume]].concat());
    let mut answer = client.call("list_changes", json!({}));
    let (parked, extra) =
        (office.scratch.path().join("geparkt"), office.scratch.write("extra/a.txt", ""));
    fs::rename(&office.root, &parked).unwrap();
    assert_eq!(
        (since(&mut client, &mut answer), &answer["unavailable"]),
        (json!([["v/a.txt"], [], []]), &json!(["."]))
    );
    fs::create_dir(&office.root).and_then(|()| fs::remove_file(extra)).unwrap();
    assert_eq!(
        (since(&mut client, &mut answer), &answer["unavailable"]),
        (json!([[], [], ["v/a.txt"]]), &json!(["."]))
    );
    fs::remove_file(parked.join("7.txt")).unwrap();
    // On Windows a watched folder keeps its name for a while after it is removed.
    fs::rename(&office.root, office.scratch.path().join("leer")).unwrap();
    fs::rename(&parked, &office.root).unwrap();
    assert_eq!(
        (since(&mut client, &mut answer), &answer["unavailable"]),
        (json!([[], [], ["7.txt"]]), &Value::Null)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_cannot_be_read_reports_no_deletions() {
    use std::os::unix::fs::PermissionsExt;
    let office = Office::with(&["zu/a.txt"]);
    let mut client = office.unprivileged(&TRACKED);
    let mut answer = client.call("list_changes", json!({}));
    fs::set_permissions(office.at("zu"), fs::Permissions::from_mode(0o000)).unwrap();
    assert_eq!(
        (since(&mut client, &mut answer), &answer["unavailable"]),
        (json!([[], [], []]), &json!(["zu"]))
    );
    fs::set_permissions(office.at("zu"), fs::Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_file_that_is_not_a_tracking_file_is_left_alone() {
    let office = Office::new();
    for (content, problem) in [
        (r#"{"name": "paket"}"#, "not Hubport's"),
        ("{", "damaged"),
        (r#"{"version": 99, "x": 1}"#, "newer version"),
    ] {
        let file = office.scratch.write("changes.json", content);
        refuses(&mut office.serve(&TRACKED), "list_changes", json!({}), problem);
        assert_eq!(fs::read_to_string(file).unwrap(), content);
    }
}
