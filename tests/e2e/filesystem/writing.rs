//! Changes do what was asked and destroy nothing else.

use std::fs;

use serde_json::json;

use super::office::{Office, everything, refuses, write};

#[test]
fn a_write_makes_missing_folders_and_says_what_it_replaced() {
    let office = Office::new();
    let mut client = office.full();
    let written = write(&mut client, "neu/tief/a.log", &"Zeile\n".repeat(500));
    assert_eq!((&written["path"], &written["size"]), (&json!("neu/tief/a.log"), &json!(3000)));
    assert_eq!(
        written["version"],
        client.call("get_file_info", json!({"path": "neu/tief/a.log"}))["version"]
    );
    let replaced = write(&mut client, "neu/tief/a.log", "");
    assert!(replaced["note"].as_str().unwrap().contains("replaced 500 lines"));
    assert_eq!(office.text("neu/tief/a.log"), "");
    refuses(&mut client, "write_file", json!({"path": "neu", "content": ""}), "is a folder");
    refuses(
        &mut client,
        "write_file",
        json!({"path": "neu/tief/a.log/b", "content": ""}),
        "not a folder",
    );
}

#[test]
fn base64_is_checked_and_answered_with_size_and_hash() {
    let office = Office::new();
    let mut client = office.full();
    let written =
        client.call("write_file", json!({"path": "a.bin", "content": "YW\nJj", "base64": true}));
    assert_eq!(
        (&written["size"], &written["sha256"]),
        (&json!(3), &json!("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"))
    );
    refuses(
        &mut client,
        "write_file",
        json!({"path": "b.bin", "content": "YWJjZ", "base64": true}),
        "base64",
    );
    // The start of a zip archive, without its end.
    refuses(
        &mut client,
        "write_file",
        json!({"path": "Liste.xlsx", "content": "UEsDBBQAAAAIAAAAIQ==", "base64": true}),
        "not a whole file",
    );
    assert_eq!(everything(&mut client), ["a.bin"]);
}

#[test]
fn text_is_never_written_onto_a_document() {
    let office = Office::with(&["Angebot.DOCX"]);
    let (mut client, before) = (office.full(), office.tree());
    for path in ["Angebot.DOCX", "neu.pdf", "neu.xlsx", "neu.rtf", "neu.eml"] {
        for append in [false, true] {
            refuses(
                &mut client,
                "write_file",
                json!({"path": path, "content": "Text", "append": append}),
                ".md, .txt or .csv",
            );
        }
    }
    refuses(
        &mut client,
        "edit_file",
        json!({"path": "Angebot.DOCX", "edits": [{"old_text": "Angebot", "new_text": ""}]}),
        "document",
    );
    assert_eq!(office.tree(), before);
}

#[test]
fn edits_apply_all_or_none() {
    let office = Office::new();
    office.put("a.txt", "eins zwei zwei");
    let mut client = office.full();
    let edits = |second: &str| json!([{"old_text": "eins", "new_text": "$1"}, {"old_text": second, "new_text": ""}]);
    for (second, problem) in [
        ("zwei", "edit 2 occurs more than once"),
        ("drei", "edit 2 was not found"),
        ("", "edit 2 is empty"),
    ] {
        refuses(
            &mut client,
            "edit_file",
            json!({"path": "a.txt", "edits": edits(second)}),
            problem,
        );
    }
    let tried = client
        .call("edit_file", json!({"path": "a.txt", "edits": edits(" zwei zwei"), "dry_run": true}));
    assert!(tried["change_id"].is_null() && office.text("a.txt") == "eins zwei zwei");
    let done = client.call("edit_file", json!({"path": "a.txt", "edits": edits(" zwei zwei")}));
    assert_eq!((&done["diff"], office.text("a.txt")), (&tried["diff"], "$1".into()));
}

#[test]
fn a_colleagues_newer_change_is_not_overwritten() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.full();
    let version = client.call_raw("read_file", json!({"path": "a.txt"}))["_meta"]["version"].take();
    let written = client.call(
        "write_file",
        json!({"path": "a.txt", "content": "meins", "expected_version": version}),
    );
    office.put("a.txt", "Kollegin");
    refuses(
        &mut client,
        "write_file",
        json!({"path": "a.txt", "content": "x", "expected_version": written["version"]}),
        "has changed",
    );
    let edits = json!([{"old_text": "Kollegin", "new_text": "x"}]);
    refuses(
        &mut client,
        "edit_file",
        json!({"path": "a.txt", "edits": edits, "expected_version": written["version"]}),
        "has changed",
    );
    assert_eq!(office.text("a.txt"), "Kollegin");
}

#[test]
fn writes_to_one_file_take_turns_even_across_processes() {
    let office = Office::new();
    office.put("a.txt", (0..40).map(|number| format!("<{number}>")).collect::<String>());
    let mut clients = [office.full(), office.full()];
    let mut sent = Vec::new();
    for number in 0..40 {
        let edit = json!({"path": "a.txt", "edits": [{"old_text": format!("<{number}>"), "new_text": "."}]});
        for (tool, arguments) in [
            ("edit_file", edit),
            ("write_file", json!({"path": "neu/b.txt", "content": "+", "append": true})),
        ] {
            sent.push((
                number % 2,
                clients[number % 2]
                    .send_request("tools/call", json!({"name": tool, "arguments": arguments})),
            ));
        }
    }
    for (client, id) in sent {
        let result = clients[client].response(id).unwrap();
        assert_ne!(result["isError"], true, "{result}");
    }
    assert_eq!((office.text("a.txt"), office.text("neu/b.txt")), (".".repeat(40), "+".repeat(40)));
}

#[test]
fn move_and_copy_replace_nothing_unless_told_to() {
    for tool in ["move_file", "copy_file"] {
        let office = Office::with(&["neu.txt", "alt.txt", "Ordner/a.txt"]);
        let (mut client, before) = (office.full(), office.tree());
        refuses(
            &mut client,
            tool,
            json!({"source": "neu.txt", "destination": "alt.txt"}),
            "overwrite: true",
        );
        refuses(
            &mut client,
            tool,
            json!({"source": "neu.txt", "destination": "Ordner", "overwrite": true}),
            "is a folder",
        );
        refuses(
            &mut client,
            tool,
            json!({"source": "neu.txt", "destination": "./neu.txt", "overwrite": true}),
            "source itself",
        );
        refuses(
            &mut client,
            tool,
            json!({"source": "fehlt.txt", "destination": "x/y.txt"}),
            "not found",
        );
        assert_eq!(office.tree(), before);
        client
            .call(tool, json!({"source": "neu.txt", "destination": "alt.txt", "overwrite": true}));
        assert_eq!(
            (office.text("alt.txt"), office.at("neu.txt").exists()),
            ("neu.txt".into(), tool == "copy_file")
        );
        assert_eq!(
            client.call(tool, json!({"source": "alt.txt", "destination": "Ordner/"}))["destination"],
            "Ordner/alt.txt"
        );
    }
}

#[test]
fn a_rename_may_change_only_the_letter_case() {
    let office = Office::with(&["bericht.txt"]);
    let mut client = office.full();
    let renamed = client
        .call_raw("move_file", json!({"source": "bericht.txt", "destination": "Bericht.txt"}));
    // Wine reports success and keeps the old name, which must not be passed on as success.
    if !(cfg!(windows) && renamed.to_string().contains("ignores a change of letter case")) {
        assert_eq!(everything(&mut client), ["Bericht.txt"]);
        office.undo(&renamed["structuredContent"]);
    }
    assert_eq!(everything(&mut client), ["bericht.txt"]);
}

#[test]
fn folders_need_their_flags_and_merge_on_overwrite() {
    let office = Office::with(&["a/x.txt", "a/unter/y.txt", "b/x.txt", "b/z.txt"]);
    let mut client = office.full();
    refuses(&mut client, "delete_file", json!({"path": "a"}), "recursive: true");
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "a", "destination": "c"}),
        "recursive: true",
    );
    refuses(&mut client, "create_directory", json!({"path": "c/d"}), "parents: true");
    refuses(
        &mut client,
        "move_file",
        json!({"source": "a", "destination": "a/unter/a"}),
        "inside the source",
    );
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "a", "destination": "a/a", "recursive": true}),
        "inside the source",
    );
    client.call("create_directory", json!({"path": "b"}));
    client.call("move_file", json!({"source": "a", "destination": "b", "overwrite": true}));
    assert_eq!(everything(&mut client), ["b", "b/unter", "b/unter/y.txt", "b/x.txt", "b/z.txt"]);
    assert_eq!(office.text("b/x.txt"), "a/x.txt");
}

#[test]
fn a_write_protected_file_stays_as_it_is() {
    let office = Office::with(&["a.txt", "b.txt"]);
    let mut permissions = fs::metadata(office.at("a.txt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(office.at("a.txt"), permissions).unwrap();
    let (mut client, before) = (office.full(), office.tree());
    refuses(&mut client, "write_file", json!({"path": "a.txt", "content": "x"}), "write-protected");
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "b.txt", "destination": "a.txt", "overwrite": true}),
        "write-protected",
    );
    assert_eq!(office.tree(), before);
}

#[test]
fn a_hard_link_survives_a_write_and_its_undo() {
    let office = Office::with(&["a.txt"]);
    fs::hard_link(office.at("a.txt"), office.at("zwilling.txt")).unwrap();
    let before = office.tree();
    let written = write(&mut office.full(), "a.txt", "neu");
    assert_eq!(office.text("zwilling.txt"), "neu");
    office.undo(&written);
    assert_eq!(office.tree(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn permissions_access_lists_and_extended_attributes_survive() {
    use std::os::unix::fs::PermissionsExt;
    let office = Office::with(&["a.txt", "zu/b.txt"]);
    let shell = |script: &str| {
        crate::support::finish(
            std::process::Command::new("sh").args(["-ec", script]).current_dir(&office.root),
            "",
        )
        .success()
    };
    shell(
        "chmod 640 a.txt; setfacl -m u:nobody:r a.txt; setfattr -n user.Aktenzeichen -v 4711 a.txt; setfacl -d -m u:daemon:rw .; chmod 555 zu",
    );
    let described = || shell("getfacl a.txt; getfattr -d a.txt");
    let (mut client, before) = (office.unprivileged(&["--permission", "full"]), described());
    write(&mut client, "a.txt", "neu");
    assert_eq!(described(), before);
    office.undo(&client.call("delete_file", json!({"path": "a.txt"})));
    assert_eq!(described(), before);
    client.call("copy_file", json!({"source": "a.txt", "destination": "kopie.txt"}));
    assert_eq!(fs::metadata(office.at("kopie.txt")).unwrap().permissions().mode() & 0o777, 0o640);
    // No temporary file can be made in this folder, but the file itself may be written.
    write(&mut client, "zu/b.txt", "neu");
    assert_eq!(shell("chmod 755 zu; cat zu/b.txt"), "neu");
}

#[test]
#[cfg(target_os = "linux")]
fn a_delete_that_fails_half_way_puts_everything_back() {
    use std::os::unix::fs::PermissionsExt;
    let office = Office::with(&["Projekt/a/fest.txt", "Projekt/b/lose.txt", "Projekt/c.txt"]);
    fs::set_permissions(office.at("Projekt/a"), fs::Permissions::from_mode(0o555)).unwrap();
    let before = office.tree();
    refuses(
        &mut office.unprivileged(&["--permission", "full"]),
        "delete_file",
        json!({"path": "Projekt", "recursive": true}),
        "permission denied",
    );
    assert_eq!(office.tree(), before);
    assert_eq!(
        (&office.activity()[0]["outcome"], &office.activity()[0]["undoable"]),
        (&json!("failed"), &json!(false))
    );
    fs::set_permissions(office.at("Projekt/a"), fs::Permissions::from_mode(0o755)).unwrap();
}
