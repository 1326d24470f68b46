//! Hubport's own files are damaged at random.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rusqlite::Connection;
use serde_json::json;

use super::wire::{Answer, Wire};
use super::writer::{Writer, undo_all};
use super::{amount, assert_serves, mutate, seeded, with_share};
use crate::filesystem::office::paths;
use crate::support::{Scratch, finish, wait_until};

const PAGE: usize = 4096;

#[test]
fn damaged_settings_are_kept_and_named_and_serve_nothing_until_they_are_mended() {
    let (scratch, mut random) = (with_share(), seeded());
    let file = scratch.home().join("config/settings.json");
    let (sound, engine) = (fs::read(&file).unwrap(), scratch.start_engine());
    let mut unreadable = 0;
    for _ in 0..amount(15, 1000) {
        let damaged = mutate(&mut random, &sound);
        fs::write(&file, &damaged).unwrap();
        let edit = finish(&mut scratch.hubport(&["resume"]), "");
        if edit.code != Some(0) {
            assert!(edit.stderr.contains("settings.json cannot be read"), "{edit:?}");
            assert_eq!(fs::read(&file).unwrap(), damaged);
            unreadable += 1;
        }
    }
    assert!(unreadable > 0);
    drop(engine);

    fs::write(&file, &sound[..sound.len() / 2]).unwrap();
    let _engine = scratch.start_engine();
    assert!(scratch.fail(&["connect", "docs"]).contains("cannot be read"));
    fs::write(&file, sound).unwrap();
    scratch.wait_for_state("docs", "local");
    assert_serves(&mut Wire::connect(&scratch, "docs"));
}

#[test]
fn after_damage_to_the_log_changes_work_again_and_can_be_undone() {
    let mut random = seeded();
    let (mut replaced, mut repeated) = (0, 0);
    for round in 0..amount(4, 200) {
        let scratch = with_share();
        let (mut wire, mut writer) =
            (alone(&scratch), Writer::new(&scratch, "a".into(), random.fork()));
        (0..10).for_each(|_| drop(writer.change(&mut wire).done()));
        drop(wire);
        // The last to close the database folds its write-ahead log into it.
        scratch.run(&["activity"]);
        let file = scratch.home().join("data/activity.sqlite");
        damage(&mut random, &file, round);

        let _engine = scratch.start_engine();
        let mut wire = Wire::connect(&scratch, "docs");
        assert_serves(&mut wire);
        let mut later = Writer::new(&scratch, "b".into(), random.fork());
        let refused = (0..6).filter(|_| matches!(later.change(&mut wire), Answer::Refused(_)));
        assert!(refused.count() <= 1, "round {round}");
        writer.wait_until_whole();
        later.wait_until_whole();

        let log = finish(&mut scratch.hubport(&["activity"]), "").stdout;
        let kept = files_in(&scratch.home().join("data"), "sqlite").len() > 1;
        assert_eq!(log.contains("was damaged"), kept, "{log}");
        if kept {
            let newest = writer.acknowledged.iter().max();
            assert!(later.acknowledged.last() > newest, "an id is used again");
            replaced += 1;
        }
        for id in later.acknowledged.iter().rev().map(i64::to_string) {
            // The undo that is the first to meet the damage is refused.
            if finish(&mut scratch.hubport(&["undo", &id]), "").code != Some(0) {
                assert!(!kept, "round {round}");
                scratch.run(&["undo", &id]);
                repeated += 1;
            }
        }
    }
    assert!(replaced > 0);
    eprintln!("damaged log: {replaced} started anew; {repeated} times an undo had to be repeated");
}

#[test]
fn changes_that_a_damaged_log_still_holds_can_be_undone() {
    let scratch = with_share();
    let versions = ["klein".to_owned(), "groß ".repeat(300_000), "zuletzt".to_owned()];
    let file = scratch.write("docs/a.txt", &versions[0]);
    let mut wire = alone(&scratch);
    let mut write =
        |content| wire.result("write_file", json!({"path": "a.txt", "content": content}));
    let ids = [&versions[1], &versions[2]].map(|it| write(it)["change_id"].to_string());
    drop(wire);
    scratch.run(&["activity"]);

    // The one page that holds the total of all copies, which every change reads.
    let log = scratch.home().join("data/activity.sqlite");
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'totals'";
    let page: u32 = Connection::open(&log).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    let mut bytes = fs::read(&log).unwrap();
    bytes.chunks_mut(PAGE).nth(page as usize - 1).unwrap().fill(0);
    fs::write(&log, bytes).unwrap();
    alone(&scratch).call("delete_file", json!({"path": "a.txt"})).assert_refused("log");

    assert!(scratch.run(&["activity"]).contains("was damaged"));
    for (id, before) in ids.iter().zip(&versions).rev() {
        scratch.run(&["undo", id]);
        assert!(fs::read_to_string(&file).unwrap() == *before);
    }
}

#[test]
fn a_damaged_index_gives_no_wrong_answer_and_touches_no_undo() {
    let (scratch, mut random) = (with_share(), seeded());
    let name = |number: usize| format!("archiv/{number:03}.txt");
    for number in 0..200 {
        scratch.write(&format!("docs/{}", name(number)), format!("Thema{}x", number % 10));
    }
    for round in 0..amount(4, 100) {
        let engine = scratch.start_engine();
        let mut wire = Wire::connect(&scratch, "docs");
        let mut writer = Writer::new(&scratch, round.to_string(), random.fork());
        writer.change(&mut wire).done();
        wait_until("a complete index", || {
            let topic = random.usize(..10);
            let found = wire.result("search_files", json!({"content": format!("thema{topic}x")}));
            assert_eq!(paths(&found), (topic..200).step_by(10).map(name).collect::<Vec<_>>());
            found["indexed"] == true
        });
        drop(engine);
        undo_all(&scratch, [writer]);
        let cache = scratch.home().join("cache");
        for file in [files_in(&cache, "sqlite"), files_in(&cache, "sqlite-wal")].concat() {
            damage(&mut random, &file, round);
        }
    }
}

fn alone(scratch: &Scratch) -> Wire {
    Wire::spawn(scratch.hubport(&[
        "filesystem-connector",
        "--path",
        "docs",
        "--permission",
        "full",
    ]))
}

/// As disks and sync tools do it: the header, the end, or whole pages.
fn damage(random: &mut Rng, file: &Path, round: usize) {
    let mut bytes = fs::read(file).unwrap();
    let length = bytes.len();
    match round % 4 {
        0 => random.fill(&mut bytes[..length.min(100)]),
        1 => bytes.truncate(random.usize(length.min(PAGE)..=length)),
        kind => bytes.chunks_mut(PAGE).skip(1).for_each(|page| match random.u8(..8) {
            0 if kind == 2 => page.fill(0),
            0 => random.fill(page),
            _ => {}
        }),
    }
    fs::write(file, bytes).unwrap();
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let found = entries.flat_map(|path| [files_in(&path, extension), vec![path]].concat());
    found.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}
