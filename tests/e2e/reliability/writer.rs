//! A client that makes random changes in a folder of its own, and knows what must be on the disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use super::wire::{Answer, Wire};
use crate::support::{Scratch, wait_until};

const NAMES: [&str; 5] = ["a.txt", "b.txt", "Größe.txt", "unter/d.txt", "unter/e.txt"];

type Files = BTreeMap<String, String>;

pub struct Writer {
    random: Rng,
    /// In the share `docs`.
    folder: String,
    on_disk: PathBuf,
    original: Files,
    confirmed: Files,
    /// The tool and the outcome of a change that got no answer.
    unanswered: Option<(&'static str, Files)>,
    pub acknowledged: Vec<i64>,
}

impl Writer {
    pub fn new(scratch: &Scratch, folder: String, mut random: Rng) -> Self {
        let original: Files = NAMES.map(|name| (name.into(), text(&mut random, 20))).into();
        for (name, text) in &original {
            scratch.write(&format!("docs/{folder}/{name}"), text);
        }
        Self {
            random,
            on_disk: scratch.path().join("docs").join(&folder),
            folder,
            confirmed: original.clone(),
            original,
            unanswered: None,
            acknowledged: Vec::new(),
        }
    }

    pub fn change(&mut self, wire: &mut Wire) -> Answer {
        let mut outcome = self.confirmed.clone();
        let (tool, arguments) = self.choose(&mut outcome);
        let answer = wire.call(tool, arguments);
        match &answer {
            Answer::Done(result) => {
                self.acknowledged.push(result["structuredContent"]["change_id"].as_i64().unwrap());
                self.confirmed = outcome;
            }
            Answer::Refused(_) => {}
            Answer::Lost => self.unanswered = Some((tool, outcome)),
        }
        answer
    }

    /// Every acknowledged change is there, no refused one, and an unanswered one wholly or not at all.
    #[track_caller]
    pub fn wait_until_whole(&self) {
        let pending = self.unanswered.as_ref().map(|(tool, _)| tool);
        wait_until(&format!("{} to be whole after {pending:?}", self.folder), || {
            let found = files(&self.on_disk);
            self.possible().any(|state| *state == found)
        });
    }

    /// Holds before any recovery, except for an append.
    #[track_caller]
    pub fn assert_no_file_is_torn(&self) {
        let is_appending = matches!(self.unanswered, Some(("write_file", _)));
        for (name, found) in files(&self.on_disk).iter().filter(|it| NAMES.contains(&&**it.0)) {
            let mut versions = self.possible().filter_map(|state| state.get(name));
            let has_grown = self.confirmed.get(name).is_some_and(|old| found.starts_with(old));
            assert!(
                versions
                    .any(|it| it == found || is_appending && has_grown && it.starts_with(found)),
                "{}/{name} is torn",
                self.folder
            );
        }
    }

    fn possible(&self) -> impl Iterator<Item = &Files> {
        self.unanswered.iter().map(|(_, files)| files).chain([&self.confirmed])
    }

    fn choose(&mut self, files: &mut Files) -> (&'static str, Value) {
        let path = |name: &str| format!("{}/{name}", self.folder);
        let [name, other] = [(); 2].map(|()| self.random.choice(NAMES).unwrap().to_owned());
        // Past 1 MiB, a recovery copy is a file of its own.
        let lines = if self.random.u8(..30) == 0 { 70_000 } else { self.random.usize(1..3000) };
        let new = text(&mut self.random, lines);
        match (self.random.u8(..8), files.get(&name).cloned()) {
            (0, Some(old)) => {
                files.insert(name.clone(), old + &new);
                ("write_file", json!({"path": path(&name), "content": new, "append": true}))
            }
            (1, Some(old)) => {
                let edit = json!({"old_text": old.lines().next(), "new_text": new.lines().next()});
                let heading = new.lines().next().unwrap();
                files.insert(
                    name.clone(),
                    format!("{heading}\n{}", old.split_once('\n').unwrap().1),
                );
                ("edit_file", json!({"path": path(&name), "edits": [edit]}))
            }
            (kind @ (2 | 3), Some(old)) if name != other => {
                files.insert(other.clone(), old);
                files.retain(|kept, _| kind == 2 || *kept != name);
                let tool = if kind == 2 { "copy_file" } else { "move_file" };
                (
                    tool,
                    json!({"source": path(&name), "destination": path(&other), "overwrite": true}),
                )
            }
            (4, Some(_)) => {
                let top = name.split('/').next().unwrap();
                files.retain(|kept, _| !kept.starts_with(top));
                ("delete_file", json!({"path": path(top), "recursive": true}))
            }
            _ => {
                files.insert(name.clone(), new.clone());
                ("write_file", json!({"path": path(&name), "content": new}))
            }
        }
    }
}

/// Undoes all changes to `docs`, which must take back each acknowledged one and restore every file.
/// Gives the number of acknowledged changes, and removes the writers' folders.
#[track_caller]
pub fn undo_all(scratch: &Scratch, writers: impl IntoIterator<Item = Writer>) -> usize {
    let undone = scratch.run(&["undo", "--share", "docs", "--since", "2001-01-01"]);
    let mut count = 0;
    for writer in writers {
        for id in &writer.acknowledged {
            assert!(undone.contains(&format!("change {id}.")), "{id} was not undone");
        }
        assert!(files(&writer.on_disk) == writer.original, "{} is not restored", writer.folder);
        fs::remove_dir_all(&writer.on_disk).unwrap();
        count += writer.acknowledged.len();
    }
    count
}

/// Its first line occurs nowhere else.
fn text(random: &mut Rng, lines: usize) -> String {
    let mark = random.u64(..);
    format!("# {mark:016x}\n{}", format!("{:015x}\n", mark >> 4).repeat(lines))
}

fn files(folder: &Path) -> Files {
    let mut found = Files::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap();
        match fs::read(entry.path()) {
            Ok(bytes) => drop(found.insert(name, String::from_utf8_lossy(&bytes).into_owned())),
            Err(_) => found.extend(
                files(&entry.path()).into_iter().map(|it| (format!("{name}/{}", it.0), it.1)),
            ),
        }
    }
    found
}
