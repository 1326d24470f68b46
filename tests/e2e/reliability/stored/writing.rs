//! Writes a home with every store in it. Add one whenever a stored format changes:
//!
//!     HOME_NAME=next cargo test -p hubport-tests stored::writing -- --ignored

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::super::with_own_mounts;
use super::{PLACE, RECORD, SETTINGS, SHARED, ask, contents, empty_place, homes, now, settings};
use crate::support::{Scratch, finish, program, repository, wait_until};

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
        let asked = [fill_space(&scratch), launch_job(&scratch), add_other_shares(&scratch)];
        add_what_needs_a_window_or_keyring();
        run(&scratch, "http listen 127.0.0.1:0");
        let shown = |question| json!({"answer": ask(&scratch, &question), "question": question});
        let mut answers: Vec<_> = asked.concat().into_iter().map(shown).collect();
        // Calls add to the log, so it is read after them here, and before them when it is opened.
        ask(&scratch, &call("Ablage", "create_directory", json!({"path": "Zuletzt"})));
        answers.insert(0, shown(json!("activity --json")));
        record["shown"] = answers.into();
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
}

/// Events, chunks, a script's file, and automations with runs and with work that was given up.
fn fill_space(scratch: &Scratch) -> Vec<Value> {
    run(scratch, "share add Wissen js --use Ablage --approve never");
    let add = |name: &str, flags: &[&str]| {
        scratch.run(&[&["automation", "add", name, "--share", "Wissen"], flags].concat());
    };
    let store = "await addChunks([{ id: automation.event.objectId, text: 'Rechnung für Müller' }])";
    add("Merken", &["--on-event", "rechnung", "--code", store, "--timeout", "2m"]);
    add("Scheitern", &["--on-event", "rechnung", "--code", "throw Error('Nö')", "--attempts", "1"]);
    add("Dateien", &["--on-files", "Ablage", "--pattern", "*.txt", "--existing", "--code", "1"]);
    let event = r#"{"type": "morgen"}"#;
    add("Morgens", &["--cron", "30 7 29 2 *", "--tool", "event_dispatch", "--arguments", event]);
    add("Jährlich", &["--every", "300d", "--code", "2"]);

    let script = |code: &str| call("Wissen", "js_execute", json!({"code": code}));
    let chunk =
        json!({"id": "datei", "url": "data:text/plain,Mietvertrag", "metadata": {"jahr": 2026}});
    let event = json!({"type": "rechnung", "id": "r1", "objectId": "R-1", "data": {"summe": 3.5}});
    ask(scratch, &call("Wissen", "rag_patch", json!({"chunks": [chunk]})));
    ask(scratch, &call("Wissen", "event_dispatch", event.clone()));
    ask(scratch, &script("await fs.writeText('notiz.txt', 'Grüße')"));
    let runs = |name| json!(format!("automation runs {name} --json"));
    for name in ["Merken", "Scheitern", "Dateien"] {
        wait_until("a run", || !ask(scratch, &runs(name))[0]["ended"].is_null());
    }
    // Unpacked files would count as changed.
    run(scratch, "automation disable Dateien");

    let names = ["Merken", "Scheitern", "Dateien", "Morgens", "Jährlich"];
    let mut questions = Vec::from(names.map(|name| json!(format!("automation show {name}"))));
    questions.extend(names.map(runs));
    questions.extend([
        script("return (await getEvents()).events"),
        script("return await fs.readText('notiz.txt')"),
        script("return (await tools.rag_search({ query: 'Verträge Mueller' })).chunks.map(({ score, ...chunk }) => chunk)"),
        call("Wissen", "event_dispatch", event),
    ]);
    questions
}

fn launch_job(scratch: &Scratch) -> Vec<Value> {
    let fields = "fields: [{ name: wer, type: text }]";
    let form = format!("name: gruss\ntype: command\ncommand: [echo, --, $(wer)]\n{fields}\n");
    put("/srv/formulare/gruss.yml", &form);
    run(scratch, "share add Aufgaben forms --forms /srv/formulare --approve never");
    let launch = json!({"form": "gruss", "values": {"wer": "Müller"}});
    let id = ask(scratch, &call("Aufgaben", "launch_job", launch))["id"].take();
    let job = call("Aufgaben", "get_job", json!({"id": id, "wait_seconds": 30}));
    assert_eq!(ask(scratch, &job)["status"], "success");
    vec![job]
}

fn add_other_shares(scratch: &Scratch) -> Vec<Value> {
    for flags in [
        "Terminal terminal-executor",
        "Python python-executor --approve ask",
        "Beides combined-executor --approve-only execute_terminal",
        "Sandkasten sandbox --workspace /srv/sandkasten --allow-network",
        "Nachts js --profile automation --workspace /srv/nachts --allow-host *.example.invalid",
    ] {
        run(scratch, &format!("share add {flags}"));
        run(scratch, &format!("share disable {}", flags.split(' ').next().unwrap()));
    }
    vec![json!("share list --json")]
}

/// The program reads these and saves them again with the next change.
fn add_what_needs_a_window_or_keyring() {
    let mut saved: Value = serde_json::from_slice(&fs::read(SETTINGS).unwrap()).unwrap();
    let mut shares = saved["shares"].as_array_mut().unwrap().iter_mut();
    let python = shares.find(|share| share["name"] == "Python").unwrap();
    python["approval"]["always_allowed"] =
        json!([{"digest": "0".repeat(64), "tool": "execute_python", "summary": "print(1)"}]);
    python["http_token_hash"] = "1".repeat(64).into();
    saved["presets"] = json!({"Handbuch": {"off": true}});
    saved["signed_in_at"] = "2027-01-01T08:00:00Z".into();
    fs::write(SETTINGS, saved.to_string()).unwrap();
}

fn call(share: &str, tool: &str, arguments: Value) -> Value {
    json!({"share": share, "tool": tool, "arguments": arguments})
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
