//! Automations that follow a share's files.

use std::fs;

use serde_json::{Value, json};

use super::{Office, assert_has, found, script};
use crate::support::wait_until;

const ANNOUNCE: &str = "import { dispatchEvent } from 'clye.ai';
    const { created, modified, deleted } = automation.changes;
    for (const path of deleted) await dispatchEvent({ type: 'file', objectId: path, data: { gone: true } });
    for (const path of [...created, ...modified]) {
        const { version } = await tools.get_file_info({ path });
        await dispatchEvent({ type: 'file', objectId: path, id: `${path} ${version}` });
    }";
const INDEX: &str = "const { objectId: path, data } = automation.event;
    if (data?.gone) await deleteChunk(path);
    else await addChunks([{ id: path, text: await tools.read_file({ path }) }]);";

/// Everything that the runs of `a` were told, as `what path`.
fn told(office: &Office) -> Vec<String> {
    let lines = |changes: Value| {
        ["deleted", "created", "modified"].map(|what| {
            let paths = changes[what].as_array().unwrap().iter();
            paths.map(|path| format!("{what} {}", path.as_str().unwrap())).collect::<Vec<_>>()
        })
    };
    office.results("a", 0).into_iter().flat_map(lines).flatten().collect()
}

#[test]
fn changed_files_are_announced_indexed_and_found_once() {
    let office = Office::new();
    office.write("docs/Verträge/alt.txt", "Mietvertrag Hafenstraße");
    office.add("announce --on-files docs --existing", ANNOUNCE);
    office.add("index --on-event file", INDEX);
    let _engine = office.start_engine();
    let mut js = office.js();
    wait_until("the first file", || found(&mut js, "Vertrag") == ["Verträge/alt.txt"]);

    office.write("docs/neu.txt", "Kaufverträge");
    office.write("docs/Verträge/alt.txt", "Kündigung");
    wait_until("the changes", || {
        found(&mut js, "Vertrag") == ["neu.txt"] && found(&mut js, "kuendigen").len() == 1
    });

    // It starts over, and so is told of both files again.
    let count = "(await getEvents()).events.length";
    let before = script(&mut js, count);
    office.line("automation remove announce");
    office.add("announce --on-files docs --existing", ANNOUNCE);
    office.results("announce", 1);
    office.line("automation run index");
    assert_eq!(script(&mut js, count), before);
    assert_eq!(found(&mut js, "Vertrag Kündigung").len(), 2);

    fs::remove_file(office.path().join("docs/neu.txt")).unwrap();
    wait_until("the deletion", || found(&mut js, "Vertrag").is_empty());
}

#[test]
fn changes_are_told_once_also_those_of_a_time_without_an_engine() {
    let office = Office::new();
    let docs = office.path().join("docs");
    for name in ["old.txt", "gone.txt", "sub/moved.txt"] {
        office.write(&format!("docs/{name}"), "1");
    }
    office.add("first --on-files docs --existing", "1");
    let engine = office.start_engine();
    office.results("first", 1);
    drop(engine);
    office.add("a --on-files docs --pattern *.txt", "automation.changes");
    for name in ["early.txt", "~$early.txt", "other.pdf", ".ssh/key.txt"] {
        office.write(&format!("docs/{name}"), "1");
    }
    let engine = office.start_engine();
    wait_until("the first change", || told(&office) == ["created early.txt"]);
    let mut client = office.client(&["connect", "docs"]);
    client.call("list_changes", json!({}));

    drop(engine);
    office.write("docs/old.txt", "22");
    fs::remove_file(docs.join("gone.txt")).unwrap();
    let _engine = office.start_engine();
    office.results("a", 2);
    fs::rename(docs.join("sub"), docs.join("new")).unwrap();
    office.results("a", 3);
    assert_eq!(
        told(&office)[1..],
        ["deleted gone.txt", "modified old.txt", "deleted sub/moved.txt", "created new/moved.txt"]
    );
    // The assistant's own tracking has not been moved on.
    let changes = office.client(&["connect", "docs"]).call("list_changes", json!({}));
    assert_eq!(changes["modified"], json!(["old.txt"]));
}

#[test]
fn a_folder_that_is_away_deletes_nothing_and_many_files_come_in_batches() {
    let office = Office::new();
    (0..600).for_each(|number| drop(office.write(&format!("docs/{number}.txt"), "")));
    office.add(
        "a --on-files docs --existing",
        "[automation.changes.created.length, automation.changes.deleted.length]",
    );
    let engine = office.start_engine();
    assert_eq!(office.results("a", 2), [json!([500, 0]), json!([100, 0])]);
    drop(engine);

    let (docs, away) = (office.path().join("docs"), office.path().join("away"));
    wait_until("the folder to be free", || fs::rename(&docs, &away).is_ok());
    let _engine = office.start_engine();
    office.wait_for_state("docs", "attention");
    fs::write(away.join("new.txt"), "").unwrap();
    fs::rename(&away, &docs).unwrap();
    office.client(&["connect", "docs"]).call("get_file_info", json!({"path": "new.txt"}));
    assert_eq!(office.results("a", 3)[2..], [json!([1, 0])]);
}

#[test]
fn a_loop_through_files_that_tools_and_commands_write_is_stopped() {
    let office = Office::new();
    office.line("share add --approve never shell terminal");
    office.line("share add both js --use docs --use shell");
    let rename = format!(
        "const [path] = automation.changes.created;
         if (path.length % 2 || {}) await tools.move_file({{ source: path, destination: 'x' + path }});
         else await tools.execute_terminal({{ command: `mv ${{path}} x${{path}}`, working_directory: {} }})",
        cfg!(windows),
        json!(office.folder("docs")),
    );
    office.write("rename.js", rename);
    office.line("automation add a --share both --script rename.js --on-files docs");
    let _engine = office.start_engine();
    office.write("docs/a.txt", "");
    assert_eq!(office.until_state("a", "attention")["cause"]["code"], "loop");
    assert_has(&office.runs("a")[32]["output"]["error"], "a → a");
    assert!(office.path().join(format!("docs/{}a.txt", "x".repeat(32))).exists());
}
