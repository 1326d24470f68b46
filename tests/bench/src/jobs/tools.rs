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
    Ok(())
}
