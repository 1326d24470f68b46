use std::{fs, thread};

use serde_json::json;

use super::{a_txt, add_share, assert_has, assert_reads, with_share};
use crate::support::Scratch;

#[test]
fn a_share_keeps_every_flag_with_folders_made_absolute() {
    let scratch = Scratch::new();
    let flags = "share add Büro filesystem --path docs -v alt=old:ro --permission full \
                 --tools read_file,write_file --exclude *.tmp --share-secrets --allow-autorun";
    scratch.run(&flags.split(' ').collect::<Vec<_>>());

    let saved = &scratch.json(&["share", "list", "--json"])[0];
    assert_eq!((&saved["name"], &saved["enabled"]), (&json!("Büro"), &json!(true)));
    let connector = &saved["connector"];
    for (path, name) in [(&connector["path"], "docs"), (&connector["volumes"][0]["path"], "old")] {
        let folder = fs::canonicalize(scratch.folder(name)).unwrap();
        assert_eq!(fs::canonicalize(path.as_str().unwrap()).unwrap(), folder);
    }
    assert_eq!(connector["volumes"][0]["read_only"], true);
    assert_eq!(connector["permission"], "full");
    assert_eq!(connector["tools"], json!(["read_file", "write_file"]));
    assert_eq!(connector["exclude"], json!(["*.tmp"]));
    assert!(connector["share_secrets"] == true && connector["allow_autorun"] == true);
}

#[test]
fn a_share_does_not_depend_on_the_folder_it_was_added_from() {
    let scratch = Scratch::new();
    scratch.write("docs/a.txt", super::CONTENTS);
    let mut add = scratch.hubport(&["share", "add", "docs", "filesystem", "--path", "../../docs"]);
    crate::support::finish(add.current_dir(scratch.folder("here/below")), "").success();
    fs::remove_dir_all(scratch.folder("here")).unwrap();
    let _engine = scratch.start_engine();
    assert_reads(&mut scratch.client(&["connect", "docs"]));
}

#[test]
fn bad_flags_are_named_and_save_nothing() {
    let scratch = Scratch::new();
    for (flags, named) in [
        ("", "--path"),
        ("--path . --permission write", "--permission"),
        ("--path . --tools read_fiel", "--tools"),
        ("-v nameless", "--volume"),
        ("--path . --exclude a[", "--exclude"),
        ("--path . --colour", "--colour"),
    ] {
        for command in ["filesystem-connector", "share add docs filesystem-connector"] {
            let line = format!("{command} {flags}");
            assert_has(scratch.fail(&line.split_whitespace().collect::<Vec<_>>()), named);
        }
    }
    assert_eq!(scratch.json(&["share", "list", "--json"]), json!([]));
}

#[test]
fn names_are_checked_and_found_in_any_case() {
    let scratch = with_share(&[]);
    assert_has(scratch.fail(&["share", "add", "DOCS", "filesystem", "--path", "."]), "exists");
    assert_has(scratch.fail(&["share", "add", "a/b", "filesystem", "--path", "."]), "cannot name");
    assert_has(scratch.fail(&["share", "enable", "other"]), "no share named");
    scratch.run(&["share", "disable", "Docs"]);
    assert_eq!(scratch.status_of("docs")["enabled"], false);
}

#[test]
fn edits_made_at_the_same_time_are_all_kept() {
    let scratch = Scratch::new();
    thread::scope(|threads| {
        for number in 0..16 {
            let scratch = &scratch;
            threads.spawn(move || add_share(scratch, &format!("share{number}"), &[]));
        }
    });
    assert_eq!(scratch.json(&["share", "list", "--json"]).as_array().unwrap().len(), 16);
}

#[test]
fn status_without_an_engine_says_so() {
    let scratch = with_share(&[]);
    let status = scratch.json(&["status", "--json"]);
    assert_eq!(status["running"], false);
    assert_eq!(status["shares"][0]["state"], "off");
    assert_has(&status["shares"][0]["detail"], "not running");
}

#[test]
fn a_switch_holds_for_an_open_session_as_soon_as_the_command_returns() {
    let scratch = with_share(&[]);
    let _engine = scratch.start_engine();
    assert_has(&scratch.wait_for_state("docs", "local")["detail"], "not signed in");
    let mut client = scratch.client(&["connect", "docs"]);
    assert_reads(&mut client);

    scratch.run(&["share", "disable", "docs"]);
    assert_has(client.call_error("read_file", a_txt()), "off");
    assert_eq!(scratch.status_of("docs")["state"], "off");

    scratch.run(&["share", "enable", "docs"]);
    assert_reads(&mut client);

    scratch.run(&["share", "remove", "docs"]);
    assert_has(client.wait().failure(), "removed");
}

#[test]
fn a_share_tracks_changes_without_being_given_a_file() {
    let scratch = with_share(&[]);
    let engine = scratch.start_engine();
    let since =
        scratch.client(&["connect", "docs"]).call("list_changes", json!({}))["timestamp"].take();
    drop(engine);
    scratch.write("docs/new.txt", "new");
    let _engine = scratch.start_engine();
    let changes =
        scratch.client(&["connect", "docs"]).call("list_changes", json!({"last_modified": since}));
    assert_eq!(changes["created"], json!(["new.txt"]));
}

#[test]
fn a_missing_folder_needs_attention_until_it_is_back_and_disturbs_no_other_share() {
    let scratch = with_share(&[]);
    add_share(&scratch, "other", &[]);
    let (folder, away) = (scratch.path().join("docs"), scratch.path().join("away"));
    fs::rename(&folder, &away).unwrap();
    let _engine = scratch.start_engine();
    assert_has(&scratch.wait_for_state("docs", "attention")["detail"], "missing");
    assert_reads(&mut scratch.client(&["connect", "other"]));

    fs::rename(&away, &folder).unwrap();
    scratch.wait_for_state("docs", "local");
    assert_reads(&mut scratch.client(&["connect", "docs"]));
}

#[test]
fn unreadable_settings_start_nothing_and_are_kept() {
    let scratch = with_share(&[]);
    let file = scratch.home().join("config/settings.json");
    let whole = fs::read(&file).unwrap();
    let cut = &whole[..whole.len() / 2];
    fs::write(&file, cut).unwrap();

    let _engine = scratch.start_engine();
    for command in
        [&["status"][..], &["connect", "docs"], &["share", "disable", "docs"], &["pause"]]
    {
        assert_has(scratch.fail(command), "settings.json cannot be read");
    }
    assert_eq!(fs::read(&file).unwrap(), cut);

    fs::write(&file, whole).unwrap();
    scratch.wait_for_state("docs", "local");
}

#[test]
fn a_pause_is_told_to_the_assistant_and_survives_a_restart() {
    let scratch = with_share(&[]);
    let engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "docs"]);
    scratch.run(&["pause"]);
    assert_has(client.call_error("read_file", a_txt()), "paused");

    drop(engine);
    let _engine = scratch.start_engine();
    assert_eq!(scratch.status_of("docs")["state"], "paused");
    let mut client = scratch.client(&["connect", "docs"]);
    assert!(client.tool_names().contains(&"read_file".to_owned()));
    assert_has(client.call_error("read_file", a_txt()), "paused");
    scratch.run(&["resume"]);
    assert_reads(&mut client);
}

#[test]
fn a_timed_pause_ends_by_itself() {
    let scratch = with_share(&[]);
    let _engine = scratch.start_engine();
    scratch.run(&["pause", "--for", "1h"]);
    assert_eq!(scratch.status_of("docs")["state"], "paused");
    scratch.run(&["pause", "--for", "1s"]);
    scratch.wait_for_state("docs", "local");
    assert_reads(&mut scratch.client(&["connect", "docs"]));
    assert_has(scratch.fail(&["pause", "--for", "soon"]), "--for");
}

#[test]
fn hubports_own_folders_are_out_of_reach() {
    let scratch = Scratch::new();
    scratch.run(&["share", "add", "all", "filesystem", "--path", ".", "--permission", "full"]);
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "all"]);
    client.call_error("read_file", json!({"path": "hubport/config/settings.json"}));
    // `bin` is on the engine's PATH.
    let wrapper = format!("bin/ai-hub-cli{}", std::env::consts::EXE_SUFFIX);
    client.call_error("write_file", json!({"path": wrapper, "content": "x"}));
    client.call("write_file", json!({"path": "note.txt", "content": "x"}));
}

#[cfg(unix)]
#[test]
fn hubports_folders_and_socket_are_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = with_share(&[]);
    let _engine = scratch.start_engine();
    for name in ["config", "data", "cache", "logs", "data/engine.sock"] {
        let mode = fs::metadata(scratch.home().join(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}
