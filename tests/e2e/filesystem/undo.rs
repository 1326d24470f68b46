//! The activity log, and taking changes back.

use std::fs;

use serde_json::{Value, json};

use super::office::{Office, pick, read, refuses, write};

#[test]
fn every_request_is_logged_with_its_outcome_and_never_with_contents() {
    let office = Office::new();
    office.put("a.txt", "VERTRAULICH");
    let mut client =
        office.serve(&["--permission", "full", "--tools", "read_file,edit_file,search_files"]);
    read(&mut client, office.at("a.txt").to_str().unwrap());
    client.call_error("read_file", json!({"path": ".env"}));
    client.call_error("delete_file", json!({"path": "a.txt"}));
    client.call_error(
        "edit_file",
        json!({"path": "a.txt", "edits": [{"old_text": "VERTRAULICHES", "new_text": ""}]}),
    );
    client.call("search_files", json!({"content": "VERTRAULICH"}));
    client.request("resources/read", json!({"uri": "filesystem://a.txt"}));
    let edited = client.call(
        "edit_file",
        json!({"path": "a.txt", "edits": [{"old_text": "VERTRAULICH", "new_text": ""}]}),
    );
    client.finish();
    let activity = office.activity();
    let summary: Vec<_> = activity
        .iter()
        .rev()
        .map(|entry| json!([entry["tool"], entry["paths"], entry["outcome"], entry["undoable"]]))
        .collect();
    let expected = json!([
        ["read_file", ["a.txt"], "ok", false],
        ["read_file", [".env"], "refused", false],
        ["delete_file", ["a.txt"], "refused", false],
        ["edit_file", ["a.txt"], "failed", false],
        ["search_files", [], "ok", false],
        ["resources/read", ["a.txt"], "ok", false],
        ["edit_file", ["a.txt"], "ok", true],
    ]);
    assert_eq!(json!(summary), expected);
    assert_eq!(
        (&activity[0]["id"], &activity[0]["client"]),
        (&edited["change_id"], &json!("hubport-tests"))
    );
    assert!(!json!(activity).to_string().contains("VERTRAULICH"));
}

#[test]
fn any_sequence_of_changes_undone_restores_the_tree_exactly() {
    for seed in 0..6 {
        let (office, mut random) = (
            Office::with(&["a/x.txt", "a/b/ü.csv", "a/b/c/x.txt", "b/x.txt", "x.txt"]),
            fastrand::Rng::with_seed(seed),
        );
        office.put("b/groß.bin", vec![7; 1_200_000]);
        fs::create_dir(office.at("a/leer")).unwrap();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{PermissionsExt, symlink};
            symlink("x.txt", office.at("a/verweis")).unwrap();
            fs::set_permissions(office.at("a/b"), fs::Permissions::from_mode(0o710)).unwrap();
            fs::set_permissions(office.at("x.txt"), fs::Permissions::from_mode(0o604)).unwrap();
        }
        let (mut client, mut history) = (office.full(), Vec::new());
        while history.len() < 30 {
            let before = office.tree();
            let (tool, arguments) =
                random_change(&mut random, &before.keys().map(String::as_str).collect::<Vec<_>>());
            let mut result = client.call_raw(tool, arguments.clone());
            match result["isError"] == true {
                true => {
                    assert_eq!(office.tree(), before, "seed {seed}: {tool} {arguments}: {result}")
                }
                false => history.push((
                    before,
                    result["structuredContent"].take(),
                    format!("seed {seed}: {tool} {arguments}"),
                )),
            }
        }
        for (before, change, description) in history.split_off(15).into_iter().rev() {
            office.undo(&change);
            assert_eq!(office.tree(), before, "{description}");
        }
        let share = office.activity()[0]["share"].take();
        office.scratch.run(&["undo", "--share", share.as_str().unwrap(), "--since", "2000-01-01"]);
        assert_eq!(office.tree(), history[0].0, "seed {seed}");
    }
}

pub fn random_change(random: &mut fastrand::Rng, existing: &[&str]) -> (&'static str, Value) {
    let mut path = |fresh: u8| match existing.is_empty() || random.u8(..10) < fresh {
        true => (0..random.usize(1..4))
            .map(|_| pick(random, &["a", "b", "c", "x.txt"]))
            .collect::<Vec<_>>()
            .join("/"),
        false => pick(random, existing).to_owned(),
    };
    let (old, any, text) = (path(0), path(6), format!("Text ä{}\n", random.u16(..)));
    match random.u8(..10) {
        0 | 1 => ("write_file", json!({"path": any, "content": text})),
        2 => ("write_file", json!({"path": old, "content": text, "append": true})),
        3 => ("edit_file", json!({"path": old, "edits": [{"old_text": "Text", "new_text": text}]})),
        4 => ("create_directory", json!({"path": any, "parents": true})),
        5 | 6 => {
            ("move_file", json!({"source": old, "destination": any, "overwrite": random.bool()}))
        }
        7 | 8 => (
            "copy_file",
            json!({"source": old, "destination": any, "recursive": true, "overwrite": random.bool()}),
        ),
        _ => ("delete_file", json!({"path": old, "recursive": true})),
    }
}

#[test]
fn undo_stops_at_what_someone_changed_afterwards_and_changes_nothing() {
    let cases = [
        ("write_file", json!({"path": "a.txt", "content": "neu"}), "a.txt"),
        ("write_file", json!({"path": "a.txt", "content": "neu", "append": true}), "a.txt"),
        ("write_file", json!({"path": "neu/a.txt", "content": "neu"}), "neu/b.txt"),
        ("delete_file", json!({"path": "Ordner", "recursive": true}), "Ordner/b.txt"),
        ("move_file", json!({"source": "a.txt", "destination": "z.txt"}), "a.txt"),
        (
            "move_file",
            json!({"source": "a.txt", "destination": "Ordner/b.txt", "overwrite": true}),
            "Ordner/b.txt",
        ),
        (
            "copy_file",
            json!({"source": "Ordner", "destination": "Kopie", "recursive": true}),
            "Kopie/b.txt",
        ),
    ];
    for (tool, arguments, touched) in cases {
        let office = Office::with(&["a.txt", "Ordner/b.txt", "Ordner/c.txt"]);
        let change = office.full().call(tool, arguments.clone());
        office.put(touched, "Kollegin");
        let before = office.tree();
        assert!(
            office.undo_error(&change).contains("has been changed since"),
            "{tool} {arguments}"
        );
        assert_eq!(office.tree(), before, "{tool} {arguments}");
    }
}

#[test]
fn a_change_is_undone_once_and_a_folder_that_was_only_looked_at_does_not_stand_in_the_way() {
    let office = Office::new();
    let written = write(&mut office.full(), "neu/a.txt", "x");
    office.put("neu/.DS_Store", "Finder");
    office.undo(&written);
    assert!(office.tree().is_empty());
    assert!(office.undo_error(&written).contains("already"));
    assert!(office.undo_error(&json!({"change_id": 999})).contains("no activity entry"));
    let activity = office.activity();
    assert_eq!((&activity[0]["tool"], &activity[1]["undoable"]), (&json!("undo"), &json!(false)));
}

#[test]
fn undo_since_takes_back_only_what_came_after() {
    let office = Office::new();
    let mut client = office.full();
    write(&mut client, "a.txt", "gestern");
    std::thread::sleep(std::time::Duration::from_millis(20));
    write(&mut client, "a.txt", "heute");
    write(&mut client, "b.txt", "heute");
    let second = &office.activity()[1];
    office.scratch.run(&[
        "undo",
        "--share",
        second["share"].as_str().unwrap(),
        "--since",
        second["time"].as_str().unwrap(),
    ]);
    assert_eq!((office.text("a.txt"), office.at("b.txt").exists()), ("gestern".into(), false));
}

#[test]
#[cfg_attr(windows, ignore = "the file would not be sparse")]
fn a_change_is_refused_if_its_copy_would_pass_the_limit() {
    let office = Office::new();
    fs::File::create(office.at("Film.mov")).unwrap().set_len(11 << 30).unwrap();
    refuses(&mut office.full(), "delete_file", json!({"path": "Film.mov"}), "limit of 10 GiB");
    assert!(office.at("Film.mov").exists());
}

#[test]
fn without_a_usable_log_nothing_is_changed_but_files_can_be_read() {
    let office = Office::with(&["a.txt"]);
    office.scratch.folder("hubport/data/activity.sqlite");
    let mut client = office.full();
    refuses(
        &mut client,
        "delete_file",
        json!({"path": "a.txt"}),
        "no copy for undoing it could be kept",
    );
    assert_eq!(read(&mut client, "a.txt"), "a.txt");
}

#[test]
#[cfg(unix)]
fn the_log_the_copies_and_the_index_are_private() {
    let office = Office::new();
    office.put("a.txt", vec![b'x'; 2 << 20]);
    let mut client = office.full();
    client.call("search_files", json!({"content": "xxxx"}));
    client.call("delete_file", json!({"path": "a.txt"}));
    let stored = super::office::tree(&office.scratch.home());
    assert!(
        stored.keys().any(|path| path.starts_with("data/undo/"))
            && stored.keys().any(|path| path.starts_with("cache/index/"))
    );
    for path in stored.keys() {
        let mode = fs::metadata(office.scratch.home().join(path))
            .map_or(0, |metadata| std::os::unix::fs::MetadataExt::mode(&metadata));
        assert_eq!(mode & 0o077, 0, "{path}");
    }
}
