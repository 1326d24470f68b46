//! Times Hubport beside its peers, checks every answer, and prints Markdown tables.

mod http;
mod jobs;
mod mcp;
mod office_corpus;
mod programs;
mod race;
mod report;
mod ways;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::programs::{Programs, run};
use crate::report::Report;

const USAGE: &str = "\
Usage: cargo run --release -p hubport-bench -- [OPTION]... [ROW]...

  ROW             runs only the rows whose name starts like this, such as tree or files-read
  --hubport FILE  times this program instead of building the release one
  --no-connect    leaves out the calls through `hubport connect`
  --prepare       only fetches the peers and makes the corpora

HUBPORT_BENCH_CACHE names the folder for peers and corpora (default: ~/.cache/hubport-bench).";

pub struct Bench {
    programs: Programs,
    report: Report,
    rows: Vec<String>,
    through_connect: bool,
}

impl Bench {
    fn wants(&self, row: &str) -> bool {
        self.rows.is_empty() || self.rows.iter().any(|wanted| row.starts_with(wanted))
    }

    fn wants_any_of(&self, group: &str) -> bool {
        self.wants(group) || self.rows.iter().any(|wanted| wanted.starts_with(group))
    }
}

fn main() -> Result<()> {
    let (mut rows, mut hubport, mut through_connect, mut only_prepare) =
        (vec![], None, true, false);
    let mut arguments = env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--hubport" => hubport = Some(fs::canonicalize(arguments.next().context(USAGE)?)?),
            "--no-connect" => through_connect = false,
            "--prepare" => only_prepare = true,
            option if option.starts_with('-') => bail!(USAGE),
            _ => rows.push(argument),
        }
    }
    let cache = match env::var_os("HUBPORT_BENCH_CACHE") {
        Some(folder) => std::path::absolute(folder)?,
        None => env::home_dir().context("no home folder")?.join(".cache/hubport-bench"),
    };
    if only_prepare {
        fetch(&cache, "linux")?;
        office_corpus::make(&cache)?;
        return fetch(&cache, "peers");
    }
    fetch(&cache, "peers")?;
    let programs = Programs { hubport: hubport.map_or_else(build_hubport, Ok)?, cache };
    let mut bench = Bench { programs, report: Report::default(), rows, through_connect };
    let outcome = jobs::run_all(&mut bench);
    // What was measured before a failure is still worth seeing.
    write!(io::stdout(), "{}", bench.report)?;
    outcome?;
    bench.report.check()
}

fn bench_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn fetch(cache: &Path, what: &str) -> Result<()> {
    run(Command::new(bench_folder().join("fetch.sh")).arg(cache).arg(what)).map(drop)
}

fn build_hubport() -> Result<PathBuf> {
    let messages = run(Command::new(env!("CARGO"))
        .args(["build", "--release", "--bin=hubport", "--message-format=json-render-diagnostics"])
        .current_dir(bench_folder().join("../..")))?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    };
    messages.lines().find_map(executable).context("cargo built no hubport program")
}
