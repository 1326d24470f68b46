//! What the searches in both corpora share.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::Bench;
use crate::mcp::{Client, paths_of};
use crate::programs::{HUBPORT, Hubport, Process, folder_bytes};
use crate::race::Race;
use crate::report::{Target, describe_bytes, describe_time};

/// Above the number of matches of any search that is meant to be whole.
pub const ALL: usize = 1000;
/// What Hubport gives if no limit is named.
pub const FIRST_PAGE: usize = 100;

pub type Paths = BTreeSet<String>;

/// A search that ignores letter case.
#[derive(Clone, Copy)]
pub struct Search {
    pub row: &'static str,
    pub job: &'static str,
    pub target: Target,
    pub query: &'static str,
    pub is_regex: bool,
    pub folder: &'static str,
    pub limit: usize,
}

impl Search {
    pub const fn new(row: &'static str, job: &'static str, query: &'static str) -> Self {
        Self { row, job, target: Target::None, query, is_regex: false, folder: "", limit: ALL }
    }

    /// ripgrep only names the files, which is its cheapest answer; Hubport gives snippets too.
    pub fn add_to_ripgrep<'a>(&self, ripgrep: &'a mut Command) -> &'a mut Command {
        ripgrep.args(["--files-with-matches", "--ignore-case", "--regexp", self.query]);
        ripgrep.args((!self.is_regex).then_some("--fixed-strings"));
        ripgrep.args(Some(self.folder).filter(|folder| !folder.is_empty()))
    }

    pub fn ask_hubport(
        &self,
        client: &mut Client,
        truth: &Paths,
        indexed: bool,
    ) -> Result<Duration> {
        let arguments = json!({
            "content": self.query, "regex": self.is_regex, "path": self.folder, "limit": self.limit,
        });
        let (time, result) = client.call("search_files", &arguments)?;
        ensure!(!indexed || result["structuredContent"]["indexed"] == true, "no index answered");
        check_paths(paths_of(&result, "matches"), truth, self.limit)?;
        Ok(time)
    }

    /// Enters Hubport with its index, or else a new process with an empty home for each round.
    pub fn enter_hubport<'a>(
        &'a self,
        race: &mut Race<'a>,
        bench: &'a Bench,
        folder: &'a Path,
        indexed: &'a mut [(&'static str, Hubport)],
        truth: &'a Paths,
    ) {
        if indexed.is_empty() {
            race.add(HUBPORT, move |_| {
                let mut fresh = bench.programs.standalone(folder)?;
                self.ask_hubport(&mut fresh.client, truth, false)
            });
        }
        for (name, hubport) in indexed {
            race.add(name, move |_| self.ask_hubport(&mut hubport.client, truth, true));
        }
    }
}

/// Times a program until it has printed `limit` lines or has ended.
pub fn first_lines(command: &mut Command, limit: usize) -> Result<(Duration, Vec<String>)> {
    let started = Instant::now();
    let mut process = Process::start(command.stdout(Stdio::piped()))?;
    let output = BufReader::new(process.child.stdout.take().context("no stdout")?);
    let lines = output.lines().take(limit).collect::<Result<_, _>>()?;
    Ok((started.elapsed(), lines))
}

pub fn ask_ripgrep(command: &mut Command, truth: &Paths, limit: usize) -> Result<Duration> {
    // It would otherwise hold back its first lines until a buffer is full.
    command.args((truth.len() > limit).then_some("--line-buffered"));
    let (time, paths) = first_lines(command, limit)?;
    check_paths(paths, truth, limit)?;
    Ok(time)
}

/// An answer must have all the right files, or `limit` of them, and no others.
pub fn check_paths(found: Vec<String>, truth: &Paths, limit: usize) -> Result<()> {
    let found: Paths = found.into_iter().collect();
    ensure!(!truth.is_empty(), "nothing in the corpus matches");
    ensure!(found.is_subset(truth), "{:?} does not match", found.difference(truth).next());
    ensure!(
        found.len() == truth.len().min(limit),
        "{} files instead of {}, without {:?}",
        found.len(),
        truth.len().min(limit),
        truth.difference(&found).next()
    );
    Ok(())
}

/// Returns the most memory that the process and its workers held meanwhile.
pub fn wait_for_index(client: &mut Client, small_folder: &str) -> Result<u64> {
    let deadline = Instant::now() + Duration::from_secs(1800);
    let mut peak = 0;
    // Asking about the whole share would scan it each time, and slow the build.
    for folder in [small_folder, ""] {
        let question = json!({"content": "no file holds this", "path": folder});
        while client.call("search_files", &question)?.1["structuredContent"]["indexed"] != true {
            ensure!(Instant::now() < deadline, "the index is not ready after 30 minutes");
            for _ in 0..10 {
                peak = peak.max(client.process.memory());
                sleep(Duration::from_millis(25));
            }
        }
    }
    Ok(peak)
}

/// Starts a standalone connector, has it build its index, and reports what that cost.
pub fn build_index(
    bench: &mut Bench,
    row: &str,
    folder: &Path,
    small_folder: &str,
    size_limit: Option<(&str, u64)>,
) -> Result<Hubport> {
    const MAX_MEMORY: u64 = 150 << 20;
    let mut hubport = bench.programs.standalone(folder)?;
    let started = Instant::now();
    let peak = wait_for_index(&mut hubport.client, small_folder)?;
    let time = started.elapsed();
    let size = folder_bytes(hubport.home.path())?;
    let sizes = format!("{} for {}", describe_bytes(size), describe_bytes(folder_bytes(folder)?));
    let report = &mut bench.report;
    report.add_cost(row, "Time to build the index", describe_time(time), None);
    report.add_cost(
        row,
        "Size of the index",
        sizes,
        size_limit.map(|(words, most)| (words, size <= most)),
    );
    let memory_limit = Some(("150 MiB", peak <= MAX_MEMORY));
    report.add_cost(row, "Peak memory while it builds", describe_bytes(peak), memory_limit);
    Ok(hubport)
}
