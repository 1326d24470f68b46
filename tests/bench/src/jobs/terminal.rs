//! What a command costs on top of the program that it starts.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::Bench;
use crate::mcp::Client;
use crate::programs::HUBPORT;
use crate::race::Race;
use crate::report::{Target, describe_bytes, describe_time};

const MAX_OVERHEAD: f64 = 1.5;
const FLOOD: &str = "head -c 600000000 /dev/zero | tr '\\0' x";
const MAX_FLOOD_MEMORY: u64 = 50 << 20;

pub fn run(bench: &mut Bench) -> Result<()> {
    let home = bench.programs.scratch()?;
    let start = |bench: &Bench, connector| {
        Client::start(&mut bench.programs.hubport(home.path(), &[connector]))
    };
    let echo = json!({"command": "echo 42"});
    if bench.wants("terminal-trivial") {
        let mut client = start(bench, "terminal-executor")?;
        let mut race = Race::new();
        race.add(HUBPORT, |_| call(&mut client, "execute_terminal", &echo));
        race.add("sh", |_| spawn("/bin/sh", "echo 42"));
        let medians =
            race.run().into_iter().map(|(_, median)| median).collect::<Result<Vec<_>>>()?;
        let ratio = medians[0].div_duration_f64(medians[1]);
        let value =
            format!("{}, {ratio:.2}× {}", describe_time(medians[0]), describe_time(medians[1]));
        let limit = Some(("1.5×", ratio <= MAX_OVERHEAD));
        bench.report.add_cost("terminal-trivial", "`echo`, against spawning `sh -c`", value, limit);
    }
    if bench.wants("terminal-python") {
        let mut client = start(bench, "python-executor")?;
        // The interpreter itself, not a version manager's script in front of it.
        let (_, found) =
            client.call("execute_python", &json!({"code": "import sys; print(sys.executable)"}))?;
        let python = found["structuredContent"]["stdout"].as_str().context("no Python")?.trim();
        let mut race = Race::new();
        race.add(HUBPORT, |_| {
            call(&mut client, "execute_python", &json!({"code": "print(6 * 7)"}))
        });
        race.add("starting Python", |_| spawn(python, "print(6 * 7)"));
        let job = "A warm `execute_python`";
        bench.report.add_race("terminal-python", job, Target::TimesFaster(10), race.run());
    }
    if bench.wants("terminal-flood") {
        let mut client = start(bench, "terminal-executor")?;
        let (time, result) = client.call("execute_terminal", &json!({"command": FLOOD}))?;
        let kept = result["structuredContent"]["stdout"].as_str().unwrap_or_default();
        ensure!(kept.contains("599868928 bytes left out"), "the output was not counted");
        let peak = peak_memory(client.process.child.id())?;
        let value = format!("{}, in {}", describe_bytes(peak), describe_time(time));
        let limit = Some(("50 MiB", peak < MAX_FLOOD_MEMORY));
        bench.report.add_cost("terminal-flood", "Peak memory for 600 MB of output", value, limit);
    }
    if bench.wants("terminal-sandbox") {
        let mut client = start(bench, "sandbox")?;
        let mut race = Race::new();
        race.add(HUBPORT, |_| call(&mut client, "execute_terminal", &echo));
        bench.report.add_race(
            "terminal-sandbox",
            "`echo` in the sandbox",
            Target::None,
            race.run(),
        );
    }
    Ok(())
}

fn call(client: &mut Client, tool: &str, arguments: &Value) -> Result<Duration> {
    let (time, result) = client.call(tool, arguments)?;
    ensure!(result["structuredContent"]["stdout"] == "42\n", "wrong answer: {result}");
    Ok(time)
}

fn spawn(program: &str, text: &str) -> Result<Duration> {
    let started = Instant::now();
    let output = Command::new(program).args(["-c", text]).stdin(Stdio::null()).output()?;
    let time = started.elapsed();
    ensure!(output.stdout == b"42\n", "wrong answer: {output:?}");
    Ok(time)
}

fn peak_memory(process: u32) -> Result<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
}
