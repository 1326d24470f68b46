//! Listing, reading and writing plain files, and what a server costs before it does anything.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::Bench;
use crate::mcp::{Client, text_of};
use crate::programs::{self, CONNECT, HUBPORT, Hubport, Programs, REFERENCE_SERVER, RUST_SERVER};
use crate::race::Race;
use crate::report::{Target, describe_bytes};

const PEERS: [&str; 2] = [RUST_SERVER, REFERENCE_SERVER];
const LISTED_FILES: usize = 5000;

/// One call, which Hubport and its peers know by different names.
struct Call<'a> {
    row: &'a str,
    job: &'a str,
    target: Target,
    tools: (&'a str, &'a str),
    path: &'a str,
    /// Whether it writes, with new content in each round.
    writes: bool,
}

const READ: (&str, &str) = ("read_file", "read_text_file");
const CALLS: [Call<'_>; 4] = [
    Call {
        row: "files-list",
        job: "List 5,000 files with sizes",
        target: Target::TimesFaster(2),
        tools: ("list_directory", "list_directory_with_sizes"),
        path: "many",
        writes: false,
    },
    Call {
        row: "files-read-large",
        job: "Read 850 KB of text",
        target: Target::TimesFaster(2),
        tools: READ,
        path: "texts/large.txt",
        writes: false,
    },
    Call {
        row: "files-read-small",
        job: "Read 4 KB",
        target: Target::Level,
        tools: READ,
        path: "texts/small.txt",
        writes: false,
    },
    Call {
        row: "files-write",
        job: "Overwrite 4 KB (flushed and undoable only in Hubport)",
        target: Target::LevelWith(REFERENCE_SERVER),
        tools: ("write_file", "write_file"),
        path: "written.txt",
        writes: true,
    },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.programs.scratch()?;
    let folder = scratch.path();
    fs::create_dir(folder.join("many"))?;
    fs::create_dir(folder.join("texts"))?;
    for number in 0..LISTED_FILES {
        fs::write(folder.join(format!("many/Beleg-{number:04}.txt")), text(number, 100))?;
    }
    fs::write(folder.join("texts/large.txt"), text(0, 850_000))?;
    fs::write(folder.join("texts/small.txt"), text(0, 4096))?;

    let standalone = bench.programs.standalone(folder)?;
    let mut hubports = super::with_engine(bench, standalone, folder, "texts")?;
    let mut peers = Vec::new();
    for peer in PEERS {
        peers.push((peer, bench.programs.peer(peer, folder)?));
    }
    if bench.wants("files-memory") {
        let installed = start_from_disk(bench, folder)?;
        let own =
            [("Hubport, as just built", &hubports[0].1), ("Hubport, from the disk", &installed)];
        report_idle_memory(bench, own.map(|(name, it)| (name, &it.client)), &peers);
    }
    if bench.wants("files-start") {
        race_start(bench, folder, &hubports);
    }
    for call in &CALLS {
        if !bench.wants(call.row) {
            continue;
        }
        let mut race = Race::new();
        for (name, Hubport { client, .. }) in &mut hubports {
            race.add(name, move |_| attempt(call, client, call.tools.0, json!(call.path), folder));
        }
        for (name, client) in &mut peers {
            let path = json!(folder.join(call.path));
            race.add(name, move |_| attempt(call, client, call.tools.1, path.clone(), folder));
        }
        bench.report.add_race(call.row, call.job, call.target, race.run());
    }
    Ok(())
}

fn attempt(
    call: &Call<'_>,
    client: &mut Client,
    tool: &str,
    path: Value,
    folder: &Path,
) -> Result<Duration> {
    let file = folder.join(call.path);
    let mut arguments = json!({"path": path});
    if call.writes {
        arguments["content"] = text(fastrand::usize(..), 4096).into();
    }
    let (time, result) = client.call(tool, &arguments)?;
    let is_right = if call.writes {
        arguments["content"] == fs::read_to_string(file)?
    } else if file.is_dir() {
        text_of(&result).matches("Beleg-").count() == LISTED_FILES
    } else {
        text_of(&result) == fs::read_to_string(file)?
    };
    ensure!(is_right, "the answer is wrong");
    Ok(time)
}

fn race_start(bench: &mut Bench, folder: &Path, hubports: &[(&'static str, Hubport)]) {
    let programs = &bench.programs;
    let mut race = Race::with_rounds(100);
    for (name, hubport) in hubports {
        let mut command = match *name {
            CONNECT => programs.connect_command(hubport.home.path()),
            _ => programs.standalone_command(hubport.home.path(), folder),
        };
        race.add(name, move |_| Ok(Client::start(&mut command)?.start_up));
    }
    for peer in PEERS {
        race.add(peer, move |_| Ok(programs.peer(peer, folder)?.start_up));
    }
    let standings = race.run();
    bench.report.add_race("files-start", "Start-up", Target::Level, standings);
}

/// Linux keeps a file that has just been written in large blocks, and counts each block that a
/// process touches. This copy is read as after a restart of the computer.
fn start_from_disk(bench: &Bench, folder: &Path) -> Result<Hubport> {
    let cache = bench.programs.cache.clone();
    let programs = Programs { hubport: cache.join("bin/hubport"), cache };
    fs::copy(&bench.programs.hubport, &programs.hubport)?;
    fs::File::open(&programs.hubport)?.sync_all()?;
    let mut evict = Command::new("dd");
    evict.arg(format!("if={}", programs.hubport.display()));
    programs::run(evict.args(["iflag=nocache", "count=0", "status=none"]))?;
    programs.standalone(folder)
}

fn report_idle_memory(bench: &mut Bench, own: [(&str, &Client); 2], peers: &[(&str, Client)]) {
    const MAX_MEMORY: u64 = 12 << 20;
    sleep(Duration::from_secs(1));
    let peers = peers.iter().map(|(name, client)| (*name, client));
    for (name, client) in own.into_iter().chain(peers) {
        let memory = client.process.memory();
        let limit = name.starts_with(HUBPORT).then_some(("12 MiB", memory <= MAX_MEMORY));
        let what = format!("Idle memory, {name}");
        bench.report.add_cost("files-memory", &what, describe_bytes(memory), limit);
    }
}

/// Lines with what JSON must escape or encode in real text: quotes, tabs and umlauts.
fn text(seed: usize, bytes: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let mut text = String::new();
    while text.len() < bytes {
        let (order, amount) = (rng.u32(..1_000_000), rng.u32(..10_000));
        text += &format!(
            "Auftrag {order}\tfür \"Müller GmbH\" geprüft und mit {amount} Euro gebucht.\n"
        );
    }
    text
}
