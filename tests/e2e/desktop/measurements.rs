//! The figures in docs/app.md. Another WebKit program would share its libraries and lower them.
#![allow(clippy::print_stdout)]

use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use super::rig::{Desktop, family, has_web_process};
use crate::support::wait_until;

const SETTLE: Duration = Duration::from_secs(10);
const IDLE: Duration = Duration::from_secs(60);
const FILES: usize = 10_000;
const ENTRIES: usize = 100_000;

#[test]
#[ignore = "a measurement"]
fn memory_and_idle_cpu() {
    let desktop = Desktop::new();
    let app = desktop.log_in();
    desktop.tray();
    report("nothing shared", app.0.id());
    desktop.quit("Quit Hubport");

    for number in 0..FILES {
        let words: String =
            (0..200).map(|word| format!("Wort{} ", (number * 31 + word * word) % 50_000)).collect();
        desktop.scratch.write(&format!("Ablage/{}/{number}.txt", number % 100), words);
    }
    desktop.install_wrapper();
    desktop.sign_in();
    desktop.share("Ablage", &[]);
    let app = desktop.log_in();
    let pid = app.0.id();
    let mut link = desktop.hub.register();
    // A search without the index reads every file, so asking often would slow the indexing.
    let is_indexed = (0..30).any(|_| {
        thread::sleep(SETTLE);
        let found = link.call("search_files", json!({"content": "Wort4711"}));
        found["structuredContent"]["indexed"] == true
    });
    assert!(is_indexed);
    report("one share, indexed and connected", pid);

    desktop.tray().click("Open Hubport");
    wait_until("the window", || has_web_process(pid));
    report("window open", pid);
    desktop.press("Hubport", &["ctrl+w"]);
    wait_until("the web process to end", || !has_web_process(pid));
    report("window closed again", pid);
}

#[test]
#[ignore = "a measurement"]
fn a_long_timeline() {
    let desktop = Desktop::new();
    for number in 0..1000 {
        desktop.scratch.write(&format!("Ablage/Kunde {}/Angebot {number}.txt", number % 50), "x");
    }
    desktop.scratch.write("Ablage/Nadel.txt", "x");
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let mut client = desktop.scratch.client(&["connect", "Ablage"]);
    client.call_text("read_file", json!({"path": "Nadel.txt"}));
    for number in (0..1000).cycle().take(ENTRIES - 1) {
        client.call_text(
            "read_file",
            json!({"path": format!("Kunde {}/Angebot {number}.txt", number % 50)}),
        );
    }
    let script = include_str!("timeline.js").replace("export ", "");
    println!(
        "{:#}",
        window.run(&format!("{script}; return measure(arguments[0])"), json!([ENTRIES]))
    );
}

fn report(state: &str, pid: u32) {
    thread::sleep(SETTLE);
    let (ticks, wakes) = (ticks_of(pid), wakes_of(pid));
    thread::sleep(IDLE);
    let percent = (ticks_of(pid) - ticks) as f64 / IDLE.as_secs_f64();
    let wakes = wakes_of(pid).saturating_sub(wakes);
    println!("{state}: {percent:.2} % CPU, {wakes} wakes in {IDLE:?}");
    for member in family(pid) {
        let (name, memory) = (read(member, "comm"), read(member, "smaps_rollup"));
        let [all, own] = ["Pss:", "Pss_Anon:"].map(|name| field(&memory, name) as f64 / 1024.0);
        println!("  {}: {all:.1} MiB PSS, {own:.1} of it anonymous", name.trim());
    }
}

/// Hundredths of a second of CPU time, of the app and all that it has started.
fn ticks_of(pid: u32) -> u64 {
    let own = |pid| {
        let stat = read(pid, "stat");
        let times = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(4);
        times.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    family(pid).into_iter().map(own).sum()
}

fn wakes_of(pid: u32) -> u64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let statuses =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("status")).ok());
    statuses.map(|status| field(&status, "voluntary_ctxt_switches:")).sum()
}

fn read(pid: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn field(text: &str, name: &str) -> u64 {
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    value.map_or(0, |value| value.parse().unwrap())
}
