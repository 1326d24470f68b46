//! Hubport's own files are damaged at random.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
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
    let (mut replaced, mut in_the_way) = (0, 0);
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
            let first = log.lines().last().unwrap().split_whitespace().next().unwrap();
            let first: i64 = first.parse().unwrap();
            assert!(writer.acknowledged.iter().all(|&id| id < first), "an id is used again");
            later.acknowledged.retain(|&id| id > first);
            replaced += 1;
        }
        for id in later.acknowledged.iter().rev() {
            let undo = finish(&mut scratch.hubport(&["undo", &id.to_string()]), "");
            if undo.code != Some(0) {
                // Damage that no change has met yet may still be in the way.
                let is_named = ["log", "recovery copy"].iter().any(|it| undo.stderr.contains(it));
                assert!(!kept && is_named, "{undo:?}");
                in_the_way += 1;
                break;
            }
        }
    }
    assert!(replaced > 0);
    eprintln!("damaged log: {replaced} started anew; {in_the_way} times a later undo was refused");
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
