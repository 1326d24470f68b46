//! Recovery copies. They are Hubport's own, since network drives have no recycle bin.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use super::activity::DAY;
use super::step::{Content, pump, pump_into};
use super::{Journal, JournalError, durably};
use crate::confine::Dir;
use crate::error::Error;
use crate::job::Job;
use crate::storage::open_private;
use crate::time;

pub const MAX_KEPT_BYTES: u64 = 10 << 30;
/// Copies up to this size go into the database, where one commit flushes many.
pub const SMALL_BYTES: u64 = 1 << 20;
const MAX_UNSAVED_BYTES: usize = 8 << 20;
const KEPT_DAYS: i64 = 30;
/// Younger copies never make way, so that a flood of changes cannot wipe out the means to undo it.
const GUARANTEED_DAYS: i64 = 7;

/// The copies of one change.
pub struct Copies<'a> {
    journal: &'a Journal,
    change: i64,
    unsaved: Vec<(String, Vec<u8>)>,
    unsaved_bytes: usize,
    uncounted_bytes: u64,
}

impl<'a> Copies<'a> {
    pub fn new(journal: &'a Journal, change: i64) -> Copies<'a> {
        Copies { journal, change, unsaved: Vec::new(), unsaved_bytes: 0, uncounted_bytes: 0 }
    }

    /// Makes room for `bytes`, or refuses before anything is copied.
    pub fn reserve(&self, bytes: u64) -> Result<(), JournalError> {
        let room = MAX_KEPT_BYTES
            .checked_sub(bytes.saturating_add(self.uncounted_bytes))
            .ok_or(JournalError::Full)?;
        self.journal.with_database(|database| {
            while database
                .prepare_cached("SELECT kept_bytes FROM totals")?
                .query_row([], |row| row.get::<_, i64>(0))?
                > room as i64
            {
                if !self.journal.drop_oldest(database, time::now() - GUARANTEED_DAYS * DAY)? {
                    return Err(JournalError::Full);
                }
            }
            Ok(())
        })
    }

    /// Copies what `source`, the file at `shown`, holds. `size` is what it is expected to be.
    pub fn keep(
        &mut self,
        source: &mut dyn Read,
        size: u64,
        shown: &str,
        job: &Job,
    ) -> Result<Content, Error> {
        // One byte more shows a file that has grown.
        let source = &mut source.take(size + 1);
        let content = if size <= SMALL_BYTES {
            self.keep_small(source, shown, job)?
        } else {
            self.keep_large(source, shown, job)?
        };
        self.uncounted_bytes += content.size;
        if content.size == size { Ok(content) } else { Err(Error::Changed(shown.to_owned())) }
    }

    /// Flushes the copies to disk, in one commit with `also`.
    pub fn save(
        &mut self,
        also: impl FnOnce(&Connection) -> Result<(), JournalError>,
    ) -> Result<(), JournalError> {
        let (unsaved, bytes) =
            (std::mem::take(&mut self.unsaved), std::mem::take(&mut self.uncounted_bytes));
        self.unsaved_bytes = 0;
        self.journal.with_database(|database| {
            durably(database, |database| {
                for (hash, bytes) in &unsaved {
                    database
                        .prepare_cached("INSERT OR IGNORE INTO copies VALUES (?, ?, ?)")?
                        .execute(params![self.change, hash, bytes])?;
                }
                let mut count = database.prepare_cached(
                    "UPDATE changes SET kept_bytes = kept_bytes + ? WHERE id = ?",
                )?;
                count.execute([bytes as i64, self.change])?;
                also(database)
            })
        })
    }

    /// `None` if no such copy was kept.
    pub fn open(&self, content: &Content) -> Result<Option<Box<dyn Read>>, JournalError> {
        if content.size > SMALL_BYTES {
            return match File::open(self.folder().join(&content.sha256)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                file => Ok(Some(Box::new(file?))),
            };
        }
        let bytes: Option<Vec<u8>> = self.journal.with_database(|database| {
            let mut select = database
                .prepare_cached("SELECT bytes FROM copies WHERE change = ? AND hash = ?")?;
            Ok(select
                .query_row(params![self.change, content.sha256], |row| row.get(0))
                .optional()?)
        })?;
        Ok(bytes.map(|bytes| Box::new(io::Cursor::new(bytes)) as Box<dyn Read>))
    }

    fn keep_small(
        &mut self,
        source: &mut dyn Read,
        shown: &str,
        job: &Job,
    ) -> Result<Content, Error> {
        let mut bytes = Vec::new();
        let content = pump(source, shown, job, |chunk| {
            bytes.extend_from_slice(chunk);
            Ok(())
        })?;
        self.unsaved_bytes += bytes.len();
        self.unsaved.push((content.sha256.clone(), bytes));
        if self.unsaved_bytes > MAX_UNSAVED_BYTES {
            self.save(|_| Ok(()))?;
        }
        Ok(content)
    }

    fn keep_large(&self, source: &mut dyn Read, shown: &str, job: &Job) -> Result<Content, Error> {
        let ours = |error: io::Error| Error::NoUndoCopy(error.into());
        let (folder, incoming) = (self.folder(), self.folder().join("incoming"));
        let copy = open_private(&incoming)
            .and_then(|copy| copy.set_len(0).map(|()| copy))
            .map_err(ours)?;
        let content = pump_into(source, shown, job, &copy, ours)?;
        copy.sync_data().map_err(ours)?;
        drop(copy);
        std::fs::rename(&incoming, folder.join(&content.sha256)).map_err(ours)?;
        Dir::open_ambient(&folder).map_err(ours)?.flush();
        Ok(content)
    }

    fn folder(&self) -> PathBuf {
        self.journal.copies_folder(self.change)
    }
}

impl Journal {
    /// After this the change can no longer be undone.
    pub(super) fn forget_change(
        &self,
        database: &Connection,
        change: i64,
    ) -> Result<(), JournalError> {
        // The files go first, which frees the room that the commit may need.
        match std::fs::remove_dir_all(self.copies_folder(change)) {
            Err(error)
                if !matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Err(error.into());
            }
            _ => database.prepare_cached("DELETE FROM changes WHERE id = ?")?.execute([change])?,
        };
        Ok(())
    }

    pub(super) fn drop_expired_copies(
        &self,
        database: &Connection,
        now: i64,
    ) -> Result<(), JournalError> {
        while self.drop_oldest(database, now - KEPT_DAYS * DAY)? {}
        Ok(crate::storage::shrink(database)?)
    }

    /// Forgets the oldest change if it was made before `before`, and says if it did.
    fn drop_oldest(&self, database: &Connection, before: i64) -> Result<bool, JournalError> {
        let sql = "SELECT id, time FROM changes CROSS JOIN activity USING (id)
                   WHERE id NOT IN (SELECT change FROM claims) ORDER BY changes.id LIMIT 1";
        let oldest: Option<(i64, i64)> =
            database.prepare_cached(sql)?.query_row([], |row| row.try_into()).optional()?;
        let expired = oldest.filter(|&(_, made)| made < before);
        expired.map_or(Ok(false), |(change, _)| self.forget_change(database, change).map(|()| true))
    }

    fn copies_folder(&self, change: i64) -> PathBuf {
        self.0.folder.join("undo").join(change.to_string())
    }
}
