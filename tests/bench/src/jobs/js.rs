//! Scripts: a small run, and many reads that spare the way to the client.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::Bench;
use crate::mcp::{Client, text_of};
use crate::programs::{self, HUBPORT};
use crate::race::Race;
use crate::report::Target;

const TYPESCRIPT: &str = "interface Row { net: number }
    const rows: Row[] = Array.from({ length: 100 }, (_, n): Row => ({ net: n }));
    rows.reduce((sum: number, row) => sum + row.net, 0)";
/// Node is spared the types.
const JAVASCRIPT: &str = "const rows = Array.from({ length: 100 }, (_, n) => ({ net: n }));
    console.log(rows.reduce((sum, row) => sum + row.net, 0))";
const SUM: usize = 4950;

const FILES: usize = 1000;
const FILE_BYTES: usize = 4096;
const AT_ONCE: &str =
    "const reads = Array.from({ length: 1000 }, (_, n) => tools.read_file({ path: `${n}.txt` }));
    (await Promise.all(reads)).reduce((sum, text) => sum + text.length, 0)";
const IN_TURN: &str = "let sum = 0;
    for (let n = 0; n < 1000; n++) sum += (await tools.read_file({ path: `${n}.txt` })).length;
    sum";

pub fn run(bench: &mut Bench) -> Result<()> {
    let (home, folder) = (bench.programs.scratch()?, bench.programs.scratch()?);
    for number in 0..FILES {
        let line = format!("Beleg {number:09}\n");
        fs::write(
            folder.path().join(format!("{number}.txt")),
            line.repeat(FILE_BYTES / line.len()),
        )?;
    }
    let add = ["share", "add", "bench", "filesystem", "--path"];
    programs::run(bench.programs.hubport(home.path(), &add).arg(folder.path()))?;
    let executor = || bench.programs.hubport(home.path(), &["js-executor", "--use", "bench"]);
    let (mut scripts, mut fresh) = (Client::start(&mut executor())?, executor());

    if bench.wants("js-run") {
        let mut race = Race::new();
        race.add(HUBPORT, |_| execute(&mut scripts, TYPESCRIPT, SUM));
        race.add("node -e", |_| node());
        bench.report.add_race("js-run", "Run a small script", Target::TimesFaster(10), race.run());
    }
    if bench.wants("js-first-run") {
        let mut race = Race::with_rounds(30);
        race.add(HUBPORT, |_| execute(&mut Client::start(&mut fresh)?, TYPESCRIPT, SUM));
        race.add("node -e", |_| node());
        let job = "The same as a connector's first call, which starts a worker";
        bench.report.add_race("js-first-run", job, Target::None, race.run());
    }
    for (row, how, code, target) in [
        ("js-reads", "with Promise.all", AT_ONCE, Target::TimesFaster(2)),
        ("js-reads-in-turn", "one by one", IN_TURN, Target::None),
    ] {
        if bench.wants(row) {
            let mut files = bench.programs.standalone(folder.path())?;
            let mut race = Race::new();
            race.add(HUBPORT, |_| execute(&mut scripts, code, FILES * FILE_BYTES));
            race.add("an MCP client, one by one", |_| read_each(&mut files.client));
            let job = format!("Read 1,000 files of 4 KB in one script, {how}");
            bench.report.add_race(row, &job, target, race.run());
        }
    }
    Ok(())
}

fn execute(client: &mut Client, code: &str, expected: usize) -> Result<Duration> {
    let (time, result) = client.call("js_execute", &json!({"code": code}))?;
    ensure!(result["structuredContent"]["result"] == expected, "the script gave {result}");
    Ok(time)
}

fn node() -> Result<Duration> {
    let started = Instant::now();
    let printed = programs::run(Command::new("node").args(["-e", JAVASCRIPT]))?;
    let time = started.elapsed();
    ensure!(printed.trim() == SUM.to_string(), "node printed {printed}");
    Ok(time)
}

/// Like the script, the client has to decode each answer.
fn read_each(client: &mut Client) -> Result<Duration> {
    let started = Instant::now();
    for number in 0..FILES {
        let (_, result) = client.call("read_file", &json!({"path": format!("{number}.txt")}))?;
        ensure!(text_of(&result).len() == FILE_BYTES, "a file came in part");
    }
    Ok(started.elapsed())
}
