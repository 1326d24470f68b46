//! The rows of the benchmark, by corpus. One corpus is served at a time, so that no index is
//! being built while something else is timed.

mod automations;
mod documents;
mod files;
mod forms;
mod js;
mod knowledge;
mod large;
mod search;
mod terminal;
mod tools;
mod tree;

use std::path::Path;

use anyhow::Result;

use crate::Bench;
use crate::programs::{CONNECT, HUBPORT, Hubport};

type Job = fn(&mut Bench) -> Result<()>;

pub fn run_all(bench: &mut Bench) -> Result<()> {
    let groups: [(&str, Job); _] = [
        ("tree", tree::run),
        ("docs", documents::run),
        ("files", files::run),
        ("forms", forms::run),
        ("tools", tools::run),
        ("large", large::run),
        ("js", js::run),
        ("terminal", terminal::run),
        ("rag", knowledge::run),
        ("automation", automations::run),
    ];
    for (group, run) in groups {
        if bench.wants_any_of(group) {
            run(bench)?;
        }
    }
    Ok(())
}

/// Adds the share of an engine, once it has finished its index, to a standalone connector.
fn with_engine(
    bench: &Bench,
    standalone: Hubport,
    folder: &Path,
    small_folder: &str,
) -> Result<Vec<(&'static str, Hubport)>> {
    let mut hubports = vec![(HUBPORT, standalone)];
    if bench.through_connect {
        let mut share = bench.programs.through_connect(folder)?;
        search::wait_for_index(&mut share.client, small_folder)?;
        hubports.push((CONNECT, share));
    }
    Ok(hubports)
}
