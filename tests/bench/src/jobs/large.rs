//! Inputs of ten times the usual size or more.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::search::{Paths, Search, ask_ripgrep, first_lines, wait_for_index};
use crate::Bench;
use crate::mcp::text_of;
use crate::office_corpus::{self, RARE_WORD};
use crate::programs::{self, HUBPORT};
use crate::race::Race;
use crate::report::{Target, describe_bytes, describe_time};
use crate::ways::{Step, Ways, step};

const MILLION_FILES: [Step; 5] = [
    Step {
        remark: "a rare word",
        ..step("search_files", r#"{"content": "Zeppelinwerft"}"#, "Beleg 777777")
    },
    Step {
        remark: "a word in every file",
        ..step("search_files", r#"{"content": "geprüft"}"#, "next_cursor")
    },
    Step { remark: "by name", ..step("glob_files", r#"{"pattern": "*77777.txt"}"#, "977777") },
    Step {
        remark: "recursive, the first 1,000",
        ..step("list_directory", r#"{"recursive": true, "limit": 1000}"#, "next_cursor")
    },
    step("write_file", r##"{"path": "Ablage 500/#.txt", "content": "neu"}"##, "change_id"),
];
const LONG_DOCUMENTS: [Step; 4] = [
    Step {
        remark: "the end of a 1,000-page PDF",
        ..step("read_file", r#"{"path": "Handbuch.pdf", "offset": 15000, "limit": 50}"#, " ")
    },
    Step {
        remark: "in that PDF",
        ..step("search_files", r#"{"path": "Handbuch.pdf", "content": "Zeppelin"}"#, "page 1000")
    },
    Step {
        remark: "the end of a 500,000-row sheet",
        ..step("read_file", r#"{"path": "Buchungen.xlsx", "offset": 499990}"#, "Zeppelinwerft")
    },
    Step {
        remark: "in that sheet",
        ..step("search_files", r#"{"path": "Buchungen.xlsx", "content": "Zeppelin"}"#, "sheet")
    },
];
/// Doubles the log twenty times.
const GROW_LOG: &str = "import sqlite3, sys
log = sqlite3.connect(sys.argv[1])
columns = 'time, share, via, client, tool, paths, outcome'
for _ in range(20): log.execute(f'INSERT INTO activity ({columns}) SELECT {columns} FROM activity')
log.commit()";

pub fn run(bench: &mut Bench) -> Result<()> {
    let rows: [(&str, super::Job); 4] = [
        ("large-files", million_files),
        ("large-docs", long_documents),
        ("large-shares", hundred_shares),
        ("large-log", million_entries),
    ];
    rows.into_iter().try_for_each(|(row, run)| if bench.wants(row) { run(bench) } else { Ok(()) })
}

fn million_files(bench: &mut Bench) -> Result<()> {
    const SCAN: Search =
        Search::new("large-files", "Rare word in a million files, before any index", RARE_WORD);
    let path = |number: usize| format!("Ablage {:03}/Beleg {number:06}.txt", number / 1000);
    let folder = bench.programs.cache.join("million");
    if !folder.join(path(999_999)).exists() {
        for number in 0..1_000_000 {
            let file = folder.join(path(number));
            if number % 1000 == 0 {
                fs::create_dir_all(file.with_file_name(""))?;
            }
            let customer = if number == 777_777 { RARE_WORD } else { "Müller GmbH" };
            fs::write(file, format!("Auftrag {number} für {customer} ist geprüft.\n"))?;
        }
    }
    let truth = Paths::from([path(777_777)]);
    let mut race = Race::new();
    SCAN.enter_hubport(&mut race, bench, &folder, &mut [], &truth);
    race.add("ripgrep", |_| {
        ask_ripgrep(SCAN.add_to_ripgrep(&mut bench.programs.ripgrep(&folder)), &truth, SCAN.limit)
    });
    let standings = race.run();
    bench.report.add_race(SCAN.row, SCAN.job, SCAN.target, standings);
    time_indexed(bench, SCAN.row, &folder, "Ablage 000", &MILLION_FILES)
}

fn long_documents(bench: &mut Bench) -> Result<()> {
    let folder = bench.programs.cache.join("long");
    if !folder.join("Buchungen.xlsx").exists() {
        let mut rows = String::from("Beleg,Datum,Kunde,Konto,Betrag\n");
        for row in 1..500_000 {
            let (day, customer, account) = (row % 28 + 1, row % 9973, 4000 + row % 97);
            writeln!(rows, "{row},2026-03-{day:02},Kunde {customer},{account},{row}.25")?;
        }
        writeln!(rows, "500000,2026-04-01,{RARE_WORD},4000,1")?;
        let sources = [
            ("Handbuch.fodt", office_corpus::long_text(1000), "pdf"),
            ("Buchungen.csv", rows, "xlsx"),
        ];
        let work = bench.programs.scratch()?;
        for (name, source, extension) in sources {
            fs::write(work.path().join(name), source)?;
            programs::run(
                office_corpus::converter(work.path(), extension, &folder)
                    .arg(work.path().join(name)),
            )?;
        }
    }
    for (name, job) in [
        ("Handbuch.pdf", "First read of a 1,000-page PDF"),
        ("Buchungen.xlsx", "First read of a 500,000-row sheet"),
    ] {
        let mut race = Race::with_rounds(5);
        race.add(HUBPORT, |_| {
            let mut fresh = bench.programs.standalone(&folder)?;
            let (time, result) = fresh.client.call("read_file", &json!({"path": name}))?;
            ensure!(text_of(&result).len() > 1_000_000, "the page is not full");
            Ok(time)
        });
        if name.ends_with(".pdf") {
            race.add("pdftotext", |_| {
                let mut command = Command::new("pdftotext");
                let (time, lines) =
                    first_lines(command.arg(folder.join(name)).arg("-"), usize::MAX)?;
                ensure!(lines.concat().contains(RARE_WORD), "the last page is missing");
                Ok(time)
            });
        }
        let standings = race.run();
        bench.report.add_race("large-docs", job, Target::None, standings);
    }
    time_indexed(bench, "large-docs", &folder, "Handbuch.pdf", &LONG_DOCUMENTS)
}

fn time_indexed(
    bench: &mut Bench,
    row: &str,
    folder: &Path,
    small_part: &str,
    steps: &[Step],
) -> Result<()> {
    let path = folder.to_str().context("the cache's path is not UTF-8")?;
    let started = Instant::now();
    let mut ways =
        Ways::start(bench, &["filesystem-connector", "--permission", "full", "--path", path])?;
    let [alone, shared] = ways.clients();
    let peak = wait_for_index(alone, small_part)?;
    wait_for_index(shared, small_part)?;
    let cost = format!("{}, {}", describe_time(started.elapsed()), describe_bytes(peak));
    bench.report.add_cost(row, "Two indexes built at once; peak memory of one", cost, None);
    ways.time(bench, row, steps);
    Ok(())
}

fn hundred_shares(bench: &mut Bench) -> Result<()> {
    let (home, folders) = (bench.programs.scratch()?, bench.programs.scratch()?);
    for name in (1..100).map(|number| format!("Ablage {number}")).chain(["bench".to_owned()]) {
        let folder = folders.path().join(&name);
        fs::create_dir(&folder)?;
        fs::write(folder.join("Notiz.txt"), RARE_WORD)?;
        let add = ["share", "add", &name, "filesystem", "--path"];
        programs::run(bench.programs.hubport(home.path(), &add).arg(folder))?;
    }
    let mut shared = bench.programs.engine_in(home)?;
    wait_for_index(&mut shared.client, "")?;
    let commands = [
        ("`hubport status`, 100 shares", &[&["status"][..]][..], "Ablage 99"),
        (
            "Turning one off and on",
            &[&["share", "disable", "Ablage 7"], &["share", "enable", "Ablage 7"]],
            "",
        ),
    ];
    for (what, commands, expected) in commands {
        time_commands(bench, ("large-shares", what), shared.home.path(), commands, expected)?;
    }
    let memory = describe_bytes(shared.engine.as_ref().map_or(0, |engine| engine.memory()));
    bench.report.add_cost("large-shares", "Memory of the engine, all indexed", memory, None);
    Ok(())
}

fn million_entries(bench: &mut Bench) -> Result<()> {
    let folder = bench.programs.scratch()?;
    let mut hubport = bench.programs.standalone(folder.path())?;
    let write = |name: &str| json!({"path": name, "content": "neu"});
    hubport.client.call("write_file", &write("Angebot.txt"))?;
    let home = hubport.home.path();
    programs::run(
        Command::new("python3").args(["-c", GROW_LOG]).arg(home.join("data/activity.sqlite")),
    )?;
    let commands = [
        ("The newest 50 of a million activity entries", &["activity", "--limit", "50"][..]),
        ("All of them as JSON", &["activity", "--json"]),
    ];
    for (what, command) in commands {
        time_commands(bench, ("large-log", what), home, &[command], "Angebot.txt")?;
    }
    let mut race = Race::new();
    race.add(HUBPORT, |_| Ok(hubport.client.call("write_file", &write("Angebot.txt"))?.0));
    let time = race.run().remove(0).1?;
    bench.report.add_cost("large-log", "`write_file` beside them", describe_time(time), None);
    Ok(())
}

fn time_commands(
    bench: &mut Bench,
    (row, what): (&str, &str),
    home: &Path,
    commands: &[&[&str]],
    expected: &str,
) -> Result<()> {
    let mut race = Race::with_rounds(20);
    race.add(HUBPORT, |_| {
        let started = Instant::now();
        let outputs = commands.iter().map(|it| bench.programs.hubport(home, it).output());
        let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        let time = started.elapsed();
        for output in outputs {
            let is_right = String::from_utf8(output.stdout)?.contains(expected);
            ensure!(output.status.success() && is_right, "{commands:?} gave a wrong answer");
        }
        Ok(time)
    });
    let time = race.run().remove(0).1?;
    bench.report.add_cost(row, what, describe_time(time), None);
    Ok(())
}
