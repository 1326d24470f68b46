//! What tests of the whole program cannot bring about: the passing of weeks, and cloud stubs.

use super::*;
use crate::confine::{Place, Root, Stat};
use crate::error::Error;
use crate::job::Job;

struct Setting {
    folder: tempfile::TempDir,
    journal: Journal,
    root: Root,
}

impl Setting {
    fn new() -> Setting {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::open(folder.path(), |_| Default::default()).unwrap();
        Setting { journal: Journal::new(&folder.path().join("data")), root, folder }
    }

    fn change(
        &self,
        days_ago: i64,
        plan: impl FnOnce(&mut Change, Place) -> Result<(), Error>,
    ) -> Result<i64, Error> {
        let time = crate::time::now() - days_ago * 86_400_000_000_000;
        let request = Request {
            time,
            share: "Büro".into(),
            via: Via::Local,
            client: String::new(),
            tool: "write_file".into(),
            paths: vec!["Ü.txt".into()],
            command: None,
        };
        let place = self.root.exact("Ü.txt")?;
        let done = self.journal.change(
            &request,
            (&self.root, ""),
            std::slice::from_ref(&place),
            &Job::default(),
            drop,
            |change| plan(change, place.clone()),
        );
        Ok(done?.id)
    }

    fn write(&self, days_ago: i64, text: &str) -> i64 {
        self.change(days_ago, |change, place| change.write(&place, text.into()).map(drop)).unwrap()
    }

    fn undoable(&self) -> Vec<i64> {
        let query = ActivityQuery {
            changes_only: true,
            text: Some("ü.TXT büro".into()),
            limit: 10,
            ..Default::default()
        };
        self.journal.activity(&query).unwrap().iter().map(|entry| entry.id).collect()
    }
}

#[test]
fn copies_expire_after_thirty_days_and_entries_after_a_year() {
    let setting = Setting::new();
    let ids = [400, 32, 29, 1].map(|days_ago| setting.write(days_ago, &"x".repeat(2 << 20)));
    let restarted = Journal::new(&setting.folder.path().join("data"));
    assert_eq!(restarted.undo(ids[0]), Err(UndoError::NotFound { id: ids[0] }));
    assert_eq!(restarted.undo(ids[1]), Err(UndoError::NotUndoable { id: ids[1] }));
    assert_eq!(setting.undoable(), [ids[3], ids[2]]);
    assert_eq!(setting.folder.path().join("data/undo").read_dir().unwrap().count(), 2);
}

#[test]
fn old_copies_make_way_for_new_ones_but_those_of_the_last_week_do_not() {
    let setting = Setting::new();
    let [_, recent] =
        [(8, "1234"), (6, "5678")].map(|(days_ago, text)| setting.write(days_ago, text));
    let reserve = |short_of_all| {
        setting.change(0, |change, _| change.reserve(copies::MAX_KEPT_BYTES - short_of_all))
    };
    let fitting = reserve(8).unwrap();
    assert!(matches!(reserve(7), Err(Error::NoUndoCopy(JournalError::Full))));
    assert_eq!(setting.undoable(), [fitting, recent]);
}

#[test]
fn a_cloud_stub_is_neither_deleted_nor_copied() {
    let setting = Setting::new();
    setting.write(0, "Vertrag");
    let as_stub = |place: Place| Place {
        stat: place.stat.map(|stat| Stat { online_only: true, ..stat }),
        ..place
    };
    let (origin, target) =
        (Arc::new(setting.root.clone()), setting.root.exact("Kopie.txt").unwrap());
    assert!(matches!(
        setting.change(0, |change, place| change.remove(&as_stub(place))),
        Err(Error::OnlineOnly(_))
    ));
    assert!(matches!(
        setting.change(0, |change, place| change.copy((&origin, &as_stub(place)), &target)),
        Err(Error::OnlineOnly(_))
    ));
}

#[test]
fn a_change_to_a_text_file_has_a_diff() {
    let setting = Setting::new();
    setting.write(0, "eins\nzwei\n");
    let diff = setting.journal.diff(setting.write(0, "eins\ndrei\n")).unwrap().unwrap();
    assert!(diff.ends_with(" eins\n-zwei\n+drei\n"), "{diff}");
}
