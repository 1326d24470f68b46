//! Writes a home with every store in it. Add one whenever a stored format changes:
//!
//!     HOME_NAME=next npm test -- stored::writing -- --ignored

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::super::with_own_mounts;
use super::{PLACE, RECORD, SHARED, ask, contents, empty_place, homes, now, settings};
use crate::support::{Scratch, finish, program, repository};

#[test]
#[ignore = "it adds a file to the repository"]
fn write_a_home() {
    let archive = homes().join(env::var("HOME_NAME").expect("HOME_NAME is needed") + ".tar.gz");
    assert!(!archive.exists(), "a stored home is never replaced");
    with_own_mounts(|| {
        let scratch = empty_place();
        let mut record = json!({});
        let engine = scratch.start_engine();
        change_files(&scratch, &mut record);
        let questions = [json!("share list --json"), json!("activity --json")];

        run(&scratch, "http listen 127.0.0.1:0");
        let shown = |question| json!({"answer": ask(&scratch, &question), "question": question});
        record["shown"] = questions.into_iter().map(shown).collect();
        drop(engine);
        run(&scratch, "set proxy proxy.invalid:8080");
        (record["settings"], record["written"]) = (settings(), now().into());
        fs::write(RECORD, format!("{record:#}")).unwrap();
        pack(&scratch, &archive);
    });
}

fn change_files(scratch: &Scratch, record: &mut Value) {
    for (name, text) in [
        ("ablage/Größe.txt", "alt\n".to_owned()),
        ("ablage/Protokoll.txt", "eins\n".into()),
        ("ablage/groß.csv", "Köln;3,50\n".repeat(120_000)),
        ("ablage/Projekt/Plan.txt", "Plan\n".into()),
        ("archiv/2026.txt", "Archiv\n".into()),
    ] {
        put(&format!("{SHARED}/{name}"), &text);
    }
    symlink("Plan.txt", format!("{SHARED}/ablage/Projekt/Verweis")).unwrap();
    record["before_changes"] = json!(contents());
    let folders = format!("--path {SHARED}/ablage -v Archiv={SHARED}/archiv");
    run(
        scratch,
        &format!("share add Ablage filesystem {folders} --permission full --exclude *.bak"),
    );
    run(scratch, &format!("share add Büro filesystem -v Alt={SHARED}/archiv:ro --tools read_file"));
    run(scratch, "share disable Büro");

    let mut client = scratch.client(&["connect", "Ablage"]);
    let since = client.call("list_changes", json!({}))["timestamp"].take();
    let taken_back = client.call("write_file", json!({"path": "zurück.txt", "content": "x"}));
    run(scratch, &format!("undo {}", taken_back["change_id"]));
    let edit = json!({"old_text": "neu", "new_text": "neuer"});
    for (tool, arguments) in [
        ("search_files", json!({"content": "plan"})),
        ("write_file", json!({"path": "Größe.txt", "content": "neu\n"})),
        ("edit_file", json!({"path": "Größe.txt", "edits": [edit]})),
        ("write_file", json!({"path": "Protokoll.txt", "content": "zwei\n", "append": true})),
        ("create_directory", json!({"path": "Neu"})),
        ("copy_file", json!({"source": "Protokoll.txt", "destination": "Neu/Kopie.txt"})),
        ("move_file", json!({"source": "Archiv/2026.txt", "destination": "Archiv/alt/2026.txt"})),
        ("delete_file", json!({"path": "groß.csv"})),
        ("delete_file", json!({"path": "Projekt", "recursive": true})),
    ] {
        client.call(tool, arguments);
    }
    client.call_error("read_file", json!({"path": "../draußen.txt"}));
    let changes = client.call("list_changes", json!({"last_modified": since}));
    record["changes"] = json!({"created": changes["created"], "deleted": changes["deleted"]});
    record["tracked_since"] = since;
    // This is answered only after all that came before it is in the log.
    client.call("create_directory", json!({"path": "Zuletzt"}));
}

fn pack(scratch: &Scratch, archive: &Path) {
    fs::remove_dir_all("/srv/hubport/logs").unwrap();
    for private in [scratch.path(), repository(), program().parent().unwrap()] {
        let found = finish(scratch.command("grep").arg("-rlF").arg(private).arg(PLACE), "");
        assert_eq!(found.stdout, "", "they name {private:?}");
    }
    let mut tar = scratch.command("tar");
    tar.args(["-C", PLACE, "--format=posix", "--numeric-owner", "--exclude=*.sock", "-czf"]);
    finish(tar.arg(archive).arg("."), "").success();
}

fn put(path: &str, text: &str) {
    fs::create_dir_all(Path::new(path).parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn run(scratch: &Scratch, line: &str) {
    scratch.run(&line.split(' ').collect::<Vec<_>>());
}
