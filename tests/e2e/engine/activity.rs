use std::fs;

use serde_json::json;

use super::{CONTENTS, a_txt, add_share, assert_has, assert_reads, with_share};
use crate::support::{Scratch, finish};

#[test]
fn a_change_by_a_connector_run_alone_is_listed_and_undone() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json(&["activity", "--json"]), json!([]));
    let file = scratch.write("docs/a.txt", CONTENTS);
    let mut client =
        scratch.client(&["filesystem-connector", "--path", "docs", "--permission", "full"]);
    let id =
        client.call("write_file", json!({"path": "a.txt", "content": "new"}))["change_id"].take();
    client.finish().success();

    let entry = &scratch.json(&["activity", "--json"])[0];
    let shown = ["id", "tool", "paths", "outcome", "undoable"].map(|field| entry[field].clone());
    assert_eq!(json!(shown), json!([id, "write_file", ["a.txt"], "ok", true]));
    scratch.run(&["undo", &id.to_string()]);
    assert_eq!(fs::read_to_string(file).unwrap(), CONTENTS);
    assert_has(scratch.run(&["activity"]), "(undone)");
    scratch.fail(&["undo", &id.to_string()]);
}

#[test]
fn all_changes_to_one_share_since_a_time_are_undone() {
    let scratch = with_share(&["--permission", "full"]);
    add_share(&scratch, "other", &["--permission", "full"]);
    let _engine = scratch.start_engine();
    for share in ["docs", "other"] {
        let mut client = scratch.client(&["connect", share]);
        client.call("write_file", json!({"path": "a.txt", "content": "new"}));
        client.call("delete_file", a_txt());
    }
    scratch.run(&["undo", "--share", "Docs", "--since", "2020-01-01"]);
    assert_reads(&mut scratch.client(&["connect", "docs"]));
    assert!(!scratch.path().join("other/a.txt").exists());
    assert_has(scratch.fail(&["undo", "--share", "docs", "--since", "gestern"]), "--since");
    assert_has(
        scratch.fail(&["undo", "--share", "dcos", "--since", "2020-01-01"]),
        "no share named",
    );
}

#[test]
fn a_long_log_is_listed_whole_and_a_limit_says_that_it_cut() {
    let scratch = with_share(&[]);
    let mut client = scratch.client(&["filesystem-connector", "--path", "docs"]);
    (0..2100).for_each(|_| assert_reads(&mut client));
    client.finish().success();

    let all = scratch.json(&["activity", "--json"]);
    let ids: Vec<i64> =
        all.as_array().unwrap().iter().map(|entry| entry["id"].as_i64().unwrap()).collect();
    assert!(ids.len() == 2100 && ids.is_sorted_by(|a, b| a > b), "{} entries", ids.len());
    let cut = finish(&mut scratch.hubport(&["activity", "--limit", "3"]), "");
    assert_eq!(cut.stdout.lines().count(), 3);
    assert_has(cut.stderr, "older entries");
    assert_eq!(scratch.json(&["activity", "--json", "--share", "docs"]), json!([]));
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_a_terminal() {
    let scratch = Scratch::new();
    add_share(&scratch, "2026", &[]);
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "2026"]);
    for path in ["=1+1", "007", "März; \"alt\"", "\x1b[2J"] {
        client.call_error("read_file", json!({"path": path}));
    }
    crate::support::wait_until("the log", || scratch.run(&["activity"]).lines().count() == 4);
    assert!(!scratch.run(&["activity"]).contains('\x1b'));
    let csv = scratch.run(&["activity", "--csv", ";"]);
    assert!(csv.starts_with("\u{feff}\"Time\";\"Share\";") && csv.ends_with("\"\r\n"));
    for cell in [r#";"/=1+1";"#, r#";"/007";"#, r#";"/März; ""alt""";"#, r#";"'2026";"#] {
        assert_has(&csv, cell);
    }
}
