//! Every tool on a small input, on each interface.

use std::fs;

use anyhow::{Context, Result};

use crate::Bench;
use crate::ways::{Step, Ways, step};

const FILES: [Step; 12] = [
    step("list_directory", r#"{"path": "Belege"}"#, "Beleg-99"),
    step("glob_files", r#"{"pattern": "Beleg-7*"}"#, "Beleg-77"),
    step("search_files", r#"{"content": "auftrag 42 "}"#, "Beleg-42"),
    step("read_file", r#"{"path": "Belege/Beleg-7.txt"}"#, "Auftrag 7 "),
    step("get_file_info", r#"{"path": "Belege/Beleg-7.txt"}"#, "text/plain"),
    step("list_changes", r#"{"last_modified": "2020-01-01"}"#, "Beleg-99"),
    step("create_directory", r##"{"path": "#"}"##, "change_id"),
    step("write_file", r##"{"path": "#/a.txt", "content": "Größe 1"}"##, "change_id"),
    step(
        "edit_file",
        r##"{"path": "#/a.txt", "edits": [{"old_text": "1", "new_text": "2"}]}"##,
        "+Größe 2",
    ),
    step("copy_file", r##"{"source": "#/a.txt", "destination": "#/b.txt"}"##, "#/b.txt"),
    step("move_file", r##"{"source": "#/b.txt", "destination": "#/c.txt"}"##, "#/c.txt"),
    step("delete_file", r##"{"path": "#/c.txt"}"##, "#/c.txt"),
];
const BACKGROUND: Step =
    step("execute_terminal", r#"{"command": "sleep 0.05", "is_background": true}"#, "bg_");
const STARTED: Option<(&Step, &str)> = Some((&BACKGROUND, "process_id"));
const COMMANDS: [Step; 6] = [
    step("execute_terminal", r#"{"command": "echo $((6 * 7))"}"#, "42"),
    step("execute_python", r#"{"code": "6 * 7"}"#, "42"),
    Step { remark: "in the background", ..BACKGROUND },
    Step { after: STARTED, ..step("list_processes", "{}", "%") },
    Step { after: STARTED, ..step("read_process_output", r#"{"process_id": %}"#, "running") },
    Step { after: STARTED, ..step("stop_process", r#"{"process_id": %}"#, "exit_code") },
];
const SCRIPTS: [Step; 4] = [
    step("js_execute", r#"{"code": "const n: number = 6; n * 7"}"#, "42"),
    step("event_dispatch", r##"{"type": "geprüft", "objectId": "#"}"##, "sequence"),
    step("rag_patch", r##"{"chunks": [{"id": "#", "text": "Vertrag #"}]}"##, "chunkIds"),
    step("rag_search", r##"{"query": "#"}"##, "Vertrag #"),
];
const FORM: &str = "name: greet
type: command
command: [echo, $(site)]
fields: [{ name: site, type: enum, values: [shop, blog], required: true }]";
const FILLED: &str = r#"{"form": "greet", "values": {"site": "shop"}}"#;
const LAUNCH: Step = step("launch_job", FILLED, "payloadHash");
const FORMS: [Step; 5] = [
    step("list_forms", "{}", "greet"),
    step("get_form", r#"{"name": "greet"}"#, "blog"),
    step("resolve_field", FILLED, r#""complete":true"#),
    LAUNCH,
    Step { after: Some((&LAUNCH, "id")), ..step("get_job", r#"{"id": %}"#, "greet") },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.programs.scratch()?;
    let folder = scratch.path().to_str().context("the cache's path is not UTF-8")?;
    if bench.wants("tools-files") {
        let (root, tracking) = (format!("{folder}/files"), format!("{folder}/tracking"));
        fs::create_dir_all(format!("{root}/Belege"))?;
        for number in 0..100 {
            let text = format!("Auftrag {number} ist geprüft.\n").repeat(40);
            fs::write(format!("{root}/Belege/Beleg-{number}.txt"), text)?;
        }
        let connector = ["filesystem-connector", "--permission", "full", "--path", &root];
        let connector = [&connector[..], &["--change-tracking-file", &tracking]].concat();
        Ways::start(bench, &connector)?.time(bench, "tools-files", &FILES);
    }
    let forms = format!("{folder}/forms");
    fs::create_dir(&forms)?;
    fs::write(format!("{forms}/greet.yml"), FORM)?;
    let others: [(&str, &[&str], &[Step]); 4] = [
        ("tools-commands", &["combined-executor"], &COMMANDS),
        ("tools-sandbox", &["sandbox"], &COMMANDS[..2]),
        ("tools-js", &["js-executor"], &SCRIPTS),
        ("tools-forms", &["forms-connector", "--forms", &forms], &FORMS),
    ];
    for (row, connector, steps) in others {
        if bench.wants(row) {
            Ways::start(bench, connector)?.time(bench, row, steps);
        }
    }
    Ok(())
}
