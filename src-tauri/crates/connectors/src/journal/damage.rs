//! Starts a damaged log anew, since without one every change would be refused for good.

use std::fs;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use super::activity::{self, Outcome, Request, Via};
use super::{DATABASE, Journal, JournalError, salvage};
use crate::storage::{StorageError, create_private_dir, open_private};
use crate::time;

impl JournalError {
    /// Unlike a full disk or a newer format, this never passes.
    pub(super) fn is_corruption(&self) -> bool {
        use ErrorCode::{DatabaseCorrupt, NotADatabase};
        matches!(self, Self::Storage(StorageError::Database(error))
            if matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)))
    }
}

impl Journal {
    /// Carries over the changes that can still be read, and keeps the rest in a folder of its own.
    pub(super) fn start_anew(&self) -> Result<(), JournalError> {
        let (folder, now) = (&self.0.folder, time::now());
        let turn = open_private(&folder.join("activity.lock"))?;
        turn.lock()?;
        // Another process may have been first.
        if self.is_sound()? {
            return Ok(());
        }
        let name = time::from_nanoseconds(now).strftime("damaged-%Y%m%d-%H%M%S%.3f").to_string();
        let aside = folder.join(&name);
        create_private_dir(&aside)?;
        let files = [DATABASE.to_owned(), format!("{DATABASE}-wal")];
        for file in files.iter().filter(|file| folder.join(file).exists()) {
            fs::copy(folder.join(file), aside.join(file))
                .inspect_err(|_| drop(fs::remove_dir_all(&aside)))?;
        }
        // Listed now, as other processes may add to them once the log works again.
        let large_copies: Vec<_> =
            fs::read_dir(folder.join("undo")).into_iter().flatten().flatten().collect();

        // Emptied in place rather than replaced, so that other processes go on with the same file.
        let damaged = Connection::open(folder.join(DATABASE))?;
        // Reading the schema first keeps it in WAL mode, if it still can be read.
        let _ = damaged.prepare("SELECT 1 FROM sqlite_schema");
        damaged.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        damaged.execute_batch("VACUUM")?;
        drop(damaged);

        let mut fresh = self.open()?;
        // An id that a client still holds must not come to mean another change.
        fresh.execute("INSERT INTO sqlite_sequence VALUES ('activity', ?)", [now / 1_000_000])?;
        let saved = salvage::changes(&aside.join(DATABASE), &mut fresh)?;
        for copies in large_copies {
            let change = copies.file_name().to_string_lossy().parse();
            if !change.is_ok_and(|change| saved.contains(&change)) {
                create_private_dir(&aside.join("undo"))?;
                let _ = fs::rename(copies.path(), aside.join("undo").join(copies.file_name()));
            }
        }
        let request = Request {
            time: now,
            share: String::new(),
            via: Via::Owner,
            client: String::new(),
            tool: "repair".into(),
            paths: Vec::new(),
            command: None,
        };
        let detail = format!(
            "The activity log was damaged, and is kept as `{name}` in Hubport's data folder. \
             Earlier changes that are still listed can be undone."
        );
        tracing::error!(detail);
        activity::insert(&fresh, &request, Outcome::Failed, Some(&detail)).map(drop)
    }

    fn is_sound(&self) -> Result<bool, JournalError> {
        let verdict = self.open().and_then(|database| {
            Ok(database
                .query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))?)
        });
        match verdict {
            Err(error) if error.is_corruption() => Ok(false),
            verdict => Ok(verdict? == "ok"),
        }
    }
}
