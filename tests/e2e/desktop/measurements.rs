//! The figures in docs/app.md. Another WebKit program would share its libraries and lower them.
#![allow(clippy::print_stdout)]

use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::Connection;
use serde_json::json;

use super::automations::add_automation;
use super::rig::{Desktop, family, has_web_process};
use crate::support::wait_until;

const SETTLE: Duration = Duration::from_secs(10);
const IDLE: Duration = Duration::from_secs(60);
const FILES: usize = 10_000;
const SHARES: u32 = 100;
const ENTRIES: u32 = 1_000_000;
const SCROLLED_ENTRIES: u32 = 100_000;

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
fn every_screen_with_many_shares_and_a_long_log() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    scratch.write("Ablage 0/Nadel.txt", "x");
    for number in 0..SHARES - 1 {
        desktop.share(&format!("Ablage {number}"), &[]);
    }
    scratch.run(&["share", "add", "Skripte", "js-executor"]);
    for number in 0..SHARES {
        add_automation(
            scratch,
            &format!("Bericht {number}"),
            &["--cron", "0 0 1 1 *", "--code", "1"],
        );
    }
    let mut client = scratch.client(&["filesystem-connector", "--path", "Ablage 0"]);
    client.call_text("read_file", json!({"path": "Nadel.txt"}));
    client.finish();
    // Half of the shares have never been used, which is the most work for whoever looks for them.
    let log = Connection::open(scratch.home().join("data/activity.sqlite")).unwrap();
    let fill =
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
        INSERT INTO activity (time, share, via, client, tool, paths, outcome)
        SELECT time + n, 'Ablage ' || (n % 50), via, client, tool,
               json_array('Kunde ' || (n % 977) || '/Angebot Müller ' || n || '.pdf'), outcome
        FROM numbers, (SELECT * FROM activity LIMIT 1)";
    assert_eq!(log.execute(fill, [ENTRIES]), Ok(ENTRIES as usize));
    drop(log);

    let started = Instant::now();
    let window = desktop.open();
    println!("start, until the window shows the shares: {:.1?}", started.elapsed());
    let pid = desktop.tray().pid();
    wait_until("the app to be idle", || {
        let before = ticks_of(pid);
        thread::sleep(Duration::from_secs(1));
        ticks_of(pid) - before < 5
    });
    println!("CPU time until it is idle: {} ms", ticks_of(pid) * 10);
    let script = [include_str!("rig/controls.js"), include_str!("timing.js")].concat();
    let script = script.replace("export ", "") + "return measure(...arguments)";
    println!("{:#}", window.run(&script, json!([SHARES, SCROLLED_ENTRIES])));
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
