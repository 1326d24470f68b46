//! `hubport automation`.

use std::fs;

use serde_json::{Value, json};

use super::{Office, assert_has};
use crate::support::finish;

#[test]
fn a_script_is_saved_run_replaced_and_removed() {
    let office = Office::new();
    let code = "console.log('Grüße');\r\nexport default (): unknown => [automation.name, automation.spaceId, automation.trigger, typeof fs, typeof fetch]";
    let utf16 =
        format!("\u{feff}{code}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    office.write("a.ts", utf16);
    office.line("automation add Bericht --share JS --script a.ts --every 1d");
    assert_eq!(office.json(&["automation", "show", "bericht"])["action"]["code"], code);
    assert_has(office.line("automation list"), "every 24h");
    assert_has(office.fail(&["automation", "run", "Bericht"]), "not running");

    let _engine = office.start_engine();
    assert!(office.until_state("Bericht", "idle")["next_run"].is_string());
    office.line("automation disable Bericht");
    assert_eq!(office.status("Bericht")["state"], "off");
    let ran = finish(&mut office.hubport(&["automation", "run", "Bericht"]), "");
    assert_has(&ran.stderr, "Grüße");
    let result: Value = ran.success().parse().unwrap();
    assert_eq!(result, json!(["Bericht", "js", "manual", "undefined", "function"]));
    assert_has(office.line("automation runs Bericht"), "Grüße");
    let logged = &office.json(&["activity", "--json"])[0];
    assert_eq!([&logged["via"], &logged["client"]], ["automation", "Bericht"]);

    office.add("Bericht --every 2d --replace", "console.log('before');\nthrow new Error('kaputt')");
    let said = office.fail(&["automation", "run", "Bericht"]);
    ["before", "kaputt", "line 2"].iter().for_each(|part| assert_has(&said, part));
    assert_eq!(office.runs("Bericht").len(), 2);

    office.line("automation remove Bericht");
    assert_has(office.line("automation list"), "No automations");
    assert_has(office.fail(&["automation", "runs", "Bericht"]), "no such automation");
}

#[test]
fn what_could_not_run_is_refused_with_its_cause() {
    let office = Office::new();
    office.add("taken --every 1h", "1");
    office.write("legacy.js", b"'Gr\xfc\xdfe'");
    for (flags, cause) in [
        ("TAKEN --share js --code 1 --every 1h", "already exists"),
        ("a/b --share js --code 1 --every 1h", "name"),
        ("a --share none --code 1 --every 1h", "no share named"),
        ("a --share docs --code 1 --every 1h", "not a js-executor"),
        ("a --share js --code 1", "--every"),
        ("a --share js --code 1 --every 1h --on-event x", "cannot be used with"),
        ("a --share js --code 1 --every 500ms", "whole seconds"),
        ("a --share js --code 1 --cron daily", "not a schedule"),
        ("a --share js --code 1 --on-files js", "no files"),
        ("a --share js --code 1 --on-files docs --pattern {a", "not a file pattern"),
        ("a --share js --code 1 --every 1h --attempts 0", "attempts"),
        ("a --share js --code 1 --every 1h --timeout 2h", "3600"),
        ("a --share js --script legacy.js --every 1h", "UTF-8"),
        ("a --share docs --tool rm --every 1h", "no tool named"),
        ("a --share docs --tool read_file --every 1h", "`path` is required"),
        (
            r#"a --share docs --tool read_file --every 1h --arguments {"path":"a/{{event.id}}"}"#,
            "whole value",
        ),
    ] {
        let arguments: Vec<_> = ["automation", "add"].into_iter().chain(flags.split(' ')).collect();
        assert_has(office.fail(&arguments), cause);
    }
    let never = ["automation", "add", "a", "--share", "js", "--code", "1", "--cron", "0 0 30 2 *"];
    assert_has(office.fail(&never), "no such day");
    assert_eq!(office.json(&["automation", "list", "--json"]).as_array().unwrap().len(), 1);
}

#[test]
fn without_automations_nothing_is_stored_and_a_newer_format_is_left_alone() {
    let office = Office::new();
    let file = office.home().join("data/automations.sqlite");
    drop(office.start_engine());
    assert_has(office.line("automation list"), "No automations");
    assert!(!file.exists() && !office.home().join("data/spaces").exists());

    office.add("a --every 1s", "1");
    let mut bytes = fs::read(&file).unwrap();
    // The last byte of SQLite's `user_version`.
    bytes[63] = 99;
    fs::write(&file, &bytes).unwrap();
    let _engine = office.start_engine();
    assert_has(office.fail(&["automation", "list"]), "format 99");
    office.wait_for_state("docs", "local");
    assert_eq!(fs::read(&file).unwrap(), bytes);
}
