//! A full disk, a folder that vanishes or stalls, a locked keyring and a clock that jumps.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::wire::{Answer, Wire};
use super::writer::{Writer, undo_all};
use super::{Served, SetOnDrop, add_share, amount, assert_serves, greeting, seeded, with_share};
use super::{faketime_library, mount_empty_disk, with_own_mounts};
use crate::filesystem::drives::Drive;
use crate::filesystem::office::Office;
use crate::support::{Running, Scratch, finish, wait_until};

#[test]
fn a_full_disk_refuses_changes_whole_and_all_goes_on_once_there_is_room() {
    with_own_mounts(|| {
        let (scratch, mut random) = (Scratch::new(), seeded());
        // Hubport's folders and the share lie on one disk, as on a laptop.
        mount_empty_disk(scratch.path(), "48m");
        add_share(&scratch, "docs");
        let _engine = scratch.start_engine();
        let (mut wire, mut refused, mut acknowledged) = (Wire::connect(&scratch, "docs"), 0, 0);
        for round in 0..amount(3, 100) {
            let mut writer = Writer::new(&scratch, round.to_string(), random.fork());
            writer.change(&mut wire).done();
            let mut ballast = File::create(scratch.path().join("ballast")).unwrap();
            while ballast.write_all(&[1; 1 << 16]).is_ok() {}
            let room = if round == 0 { 0 } else { random.u64(..400_000) };
            ballast.set_len(ballast.metadata().unwrap().len() - room).unwrap();

            for _ in 0..12 {
                if let Answer::Refused(why) = writer.change(&mut wire) {
                    assert!(why.contains("space") || why.contains("full"), "{why}");
                    refused += 1;
                }
            }
            assert_serves(&mut wire);
            let is_off =
                finish(&mut scratch.hubport(&["share", "disable", "docs"]), "").code == Some(0);
            assert_eq!(scratch.status_of("docs")["state"], if is_off { "off" } else { "local" });
            assert_eq!(wire.call("read_file", greeting()).unless_refused().is_none(), is_off);

            ballast.set_len(0).unwrap();
            scratch.run(&["share", "enable", "docs"]);
            writer.change(&mut wire).done();
            writer.wait_until_whole();
            acknowledged += undo_all(&scratch, [writer]);
        }
        assert!(refused > 0);
        eprintln!("full disk: {refused} changes refused; {acknowledged} acknowledged, all undone");
        finish(scratch.command("umount").arg("-nl").arg(scratch.path()), "").success();
    });
}

#[test]
fn a_folder_that_vanishes_during_changes_is_shown_as_missing_and_comes_back_whole() {
    let (scratch, mut random) = (with_share(), seeded());
    let _engine = scratch.start_engine();
    let (here, away) = (scratch.path().join("docs"), scratch.path().join("weg"));
    for round in 0..amount(2, 50) {
        let mut writer = Writer::new(&scratch, round.to_string(), random.fork());
        let (mut wire, over) = (Wire::connect(&scratch, "docs"), AtomicBool::new(false));
        writer.change(&mut wire).done();
        thread::scope(|scope| {
            let _ends_the_client = SetOnDrop(&over);
            scope.spawn(|| {
                while !over.load(Relaxed) {
                    if let Answer::Refused(why) = writer.change(&mut wire) {
                        return assert!(why.contains("offline"), "{why}");
                    }
                }
            });
            thread::sleep(Duration::from_micros(random.u64(..50_000)));
            fs::rename(&here, &away).unwrap();
            scratch.wait_for_state("docs", "attention");
        });
        wire.call("read_file", greeting()).assert_refused("offline");
        fs::rename(&away, &here).unwrap();
        scratch.wait_for_state("docs", "local");
        writer.change(&mut wire).done();
        writer.wait_until_whole();
        undo_all(&scratch, [writer]);
    }
}

#[test]
fn a_folder_that_goes_without_an_event_or_a_call_is_shown_as_missing() {
    let scratch = Scratch::new();
    scratch.folder("oben/docs");
    scratch.run(&["share", "add", "docs", "filesystem", "--path", "oben/docs"]);
    let _engine = scratch.start_engine();
    let mut wire = Wire::connect(&scratch, "docs");
    wait_until("its watch", || {
        wire.result("search_files", json!({"content": "x"}))["indexed"] == true
    });
    fs::rename(scratch.path().join("oben"), scratch.path().join("anders")).unwrap();
    scratch.wait_for_state("docs", "attention");
}

#[test]
fn a_stalled_drive_shows_in_the_status_and_holds_up_neither_a_toggle_nor_the_end() {
    let office = Office::new();
    let (drive, scratch) = (Drive::mount(&office), &office.scratch);
    add_share(scratch, "netz");
    add_share(scratch, "docs");
    let mut engine = scratch.start_engine();
    let mut wire = Wire::connect(scratch, "netz");
    assert_serves(&mut wire);

    drive.switch("stalled", Some("/"));
    wire.call("read_file", greeting()).assert_refused("not responding");
    let shown = scratch.wait_for_state("netz", "attention");
    assert!(shown["detail"].as_str().unwrap().contains("does not answer"), "{shown}");
    for (command, state) in [("disable", "off"), ("enable", "local")] {
        scratch.run(&["share", command, "netz"]);
        scratch.run(&["share", command, "docs"]);
        assert_eq!(scratch.status_of("docs")["state"], state);
    }
    assert_serves(&mut Wire::connect(scratch, "docs"));

    kill_process(Pid::from_child(&engine.0), Signal::TERM).unwrap();
    let stops = || !scratch.home().join("data/engine.sock").exists();
    wait_until("the engine to stop serving", stops);
    // The kernel keeps a process for as long as one of its threads waits for the drive.
    drive.switch("stalled", None);
    assert_eq!(engine.wait(), Some(0));
}

#[test]
fn a_keyring_that_locks_later_stops_no_client_and_no_token_from_being_revoked() {
    let mut served = Served::start(with_share());
    served.keyring.restart(&served.scratch, false);
    served.scratch.run(&["share", "disable", "docs"]);
    served.scratch.run(&["share", "enable", "docs"]);
    assert_serves(&mut Wire::connect(&served.scratch, "docs"));
    let mut wire = Wire::http_stateless(&served.access);
    assert_serves(&mut wire);

    served.scratch.run(&["http", "disable", "docs"]);
    assert!(!matches!(wire.call("read_file", greeting()), Answer::Done(_)));
    assert!(served.scratch.status_of("docs")["http_url"].is_null());
}

#[test]
fn a_clock_that_is_wrong_for_a_while_costs_no_undo_no_entry_and_no_tracked_change() {
    let (scratch, mut random) = (with_share(), seeded());
    let offset = scratch.write("offset", "+0");
    let start_engine = || {
        let mut run = scratch.hubport(&["run"]);
        run.env("LD_PRELOAD", faketime_library()).env("FAKETIME_TIMESTAMP_FILE", &offset);
        run.envs(["FAKETIME_NO_CACHE", "DONT_FAKE_MONOTONIC", "NO_FAKE_STAT"].map(|it| (it, "1")));
        let engine = Running::piped(&mut run);
        wait_until("the engine", || scratch.engine_runs());
        (engine, Wire::connect(&scratch, "docs"))
    };
    let (mut engine, mut wire) = start_engine();
    let mut writer = Writer::new(&scratch, "eigen".into(), random.fork());
    writer.change(&mut wire).done();
    let mut since = wire.result("list_changes", json!({}))["timestamp"].take();

    for (number, jump) in ["+2y", "+0", "-1h", "+40d", "+0"].into_iter().enumerate() {
        fs::rename(scratch.write("next-offset", jump), &offset).unwrap();
        // Old entries and copies are removed at the start.
        if jump.ends_with(['y', 'd']) {
            drop(engine);
            (engine, wire) = start_engine();
        }
        writer.change(&mut wire).done();
        let new = format!("neu{number}.txt");
        scratch.write(&format!("docs/{new}"), jump);
        let mut changes = wire.result("list_changes", json!({"last_modified": since}));
        assert!(changes["created"].as_array().unwrap().contains(&json!(new)), "{jump}: {changes}");
        since = changes["timestamp"].take();
    }
    undo_all(&scratch, [writer]);
}
