//! The tables that the benchmark prints.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::programs::{CONNECT, HUBPORT};
use crate::race::Standing;

/// "Level with the peer" allows for this much noise between runs.
const LEVEL: f64 = 0.9;

#[derive(Clone, Copy)]
pub enum Target {
    None,
    Level,
    /// With this peer, though another is faster.
    LevelWith(&'static str),
    TimesFaster(u32),
}

#[derive(Default)]
pub struct Report {
    times: Vec<String>,
    ways: Vec<String>,
    costs: Vec<String>,
    /// Peers' failures are reported but are not the benchmark's.
    failures: Vec<String>,
    hubport_failed: bool,
}

impl Report {
    pub fn add_race(&mut self, row: &str, job: &str, target: Target, standings: Vec<Standing>) {
        let (mut hubport, mut connect, mut peers) = (None, None, Vec::new());
        for (name, median) in standings {
            match (name, median) {
                (HUBPORT, Ok(time)) => hubport = Some(time),
                (CONNECT, Ok(time)) => connect = Some(time),
                (_, Ok(time)) => peers.push((time, name)),
                (_, Err(error)) => {
                    self.hubport_failed |= name == HUBPORT || name == CONNECT;
                    self.failures.push(format!("{row}, {name}: {error:#}"));
                }
            }
        }
        peers.sort();
        let rival = peers.iter().find(|(_, peer)| match target {
            Target::LevelWith(rival) => *peer == rival,
            _ => true,
        });
        let ratio = hubport.zip(rival).map(|(own, (peer, _))| peer.div_duration_f64(own));
        let (wanted, least) = match target {
            Target::None => (String::new(), None),
            Target::Level => ("level".to_owned(), Some(LEVEL)),
            Target::LevelWith(rival) => (format!("level with the {rival}"), Some(LEVEL)),
            Target::TimesFaster(times) => (format!("{times}×"), Some(f64::from(times))),
        };
        let peers: Vec<_> =
            peers.iter().map(|(time, name)| format!("{name} {}", describe_time(*time))).collect();
        let cells = [
            job.to_owned(),
            hubport.map_or("failed".to_owned(), describe_time),
            connect.map(describe_time).unwrap_or_default(),
            peers.join("; "),
            ratio.map(|ratio| format!("{}×", three_digits(ratio))).unwrap_or_default(),
            wanted,
            verdict(least.map(|least| ratio.is_some_and(|ratio| ratio >= least))),
        ];
        self.times.push(table_row(row, &cells));
    }

    /// For Hubport alone, through `connect` and over HTTP, in that order.
    pub fn add_ways(&mut self, row: &str, call: &str, standings: Vec<Standing>) {
        let mut cells = vec![call.to_owned()];
        for (name, median) in standings {
            cells.push(median.map(describe_time).unwrap_or_else(|error| {
                self.hubport_failed = true;
                self.failures.push(format!("{row}, {name}: {error:#}"));
                "failed".to_owned()
            }));
        }
        self.ways.push(table_row(row, &cells));
    }

    /// `limit` is the target in words and whether it holds.
    pub fn add_cost(&mut self, row: &str, what: &str, value: String, limit: Option<(&str, bool)>) {
        let target = limit.map_or("", |(target, _)| target).to_owned();
        let cells = [what.to_owned(), value, target, verdict(limit.map(|(_, holds)| holds))];
        self.costs.push(table_row(row, &cells));
    }

    pub fn check(&self) -> Result<()> {
        let rows = self.times.len() + self.ways.len() + self.costs.len();
        ensure!(rows > 0, "no row has such a name");
        ensure!(!self.hubport_failed, "Hubport gave a wrong answer");
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (header, rows) in [
            (
                "Row | Job | Hubport | Through `connect` | Peers | Ratio | Target | Holds",
                &self.times,
            ),
            ("Row | Call | Alone | Through `connect` | Over HTTP", &self.ways),
            ("Row | Cost | Measured | Target | Holds", &self.costs),
        ] {
            if !rows.is_empty() {
                let rule = "---|".repeat(header.split('|').count());
                writeln!(out, "| {header} |\n|{rule}\n{}\n", rows.join("\n"))?;
            }
        }
        self.failures.iter().try_for_each(|failure| writeln!(out, "- No time for {failure}"))
    }
}

pub fn describe_time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", three_digits(seconds)),
        seconds => format!("{} ms", three_digits(seconds * 1000.0)),
    }
}

pub fn describe_bytes(bytes: u64) -> String {
    format!("{} MiB", three_digits(bytes as f64 / f64::from(1 << 20)))
}

fn three_digits(number: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|bound| number < **bound).count();
    format!("{number:.decimals$}")
}

fn verdict(holds: Option<bool>) -> String {
    holds.map_or("", |holds| if holds { "yes" } else { "**no**" }).to_owned()
}

/// Also shows the row at once, as a whole run takes minutes.
fn table_row(row: &str, cells: &[String]) -> String {
    let line = format!("| `{row}` | {} |", cells.join(" | "));
    eprintln!("{line}");
    line
}
