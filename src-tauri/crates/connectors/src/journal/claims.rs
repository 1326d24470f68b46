//! Keeps two changes from working on the same place, in this process or any other.
//!
//! A claim names its owner, who holds a lock file for as long as it lives. A claim whose owner is
//! gone marks a change that a crash cut off.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rusqlite::{Connection, params};

use super::{Journal, JournalError, in_transaction};
use crate::confine::name;
use crate::error::Error;
use crate::job::Job;
use crate::storage::try_lock;

const MAX_WAIT: Duration = Duration::from_secs(30);

pub struct Owner {
    name: String,
    _lock: File,
}

/// This thread's right to work on a change. Dropped without `release`, it is left to recovery.
pub struct Claim {
    journal: Journal,
    pub id: i64,
    pub undoing: bool,
}

/// A claim as the database has it.
pub struct Held {
    pub id: i64,
    pub owner: String,
    undoing: bool,
    keys: Vec<String>,
}

impl Journal {
    /// Waits until no other change holds any of `keys`. `identify` then says which change this is,
    /// in the same transaction.
    pub(super) fn claim(
        &self,
        keys: &[String],
        undoing: bool,
        job: &Job,
        shown: &str,
        identify: impl Fn(&Connection) -> Result<i64, JournalError>,
    ) -> Result<Claim, Error> {
        let (owner, started) = (self.owner()?, Instant::now());
        let conflicts = |held: &Held| {
            held.keys.iter().any(|theirs| keys.iter().any(|ours| name::overlap(theirs, ours)))
        };
        loop {
            let outcome = self.with_database(|database| {
                let claimed = in_transaction(database, |database| {
                    if let Some(other) = held(database)?.into_iter().find(conflicts) {
                        return Ok(Err(other));
                    }
                    let id = identify(database)?;
                    let mut insert =
                        database.prepare_cached("INSERT INTO claims VALUES (?, ?, ?, ?)")?;
                    insert.execute(params![id, owner, undoing, serde_json::to_string(keys)?])?;
                    Ok(Ok(id))
                })?;
                Ok(claimed.map(|id| self.activate(id, undoing)))
            })?;
            let other = match outcome {
                Ok(claim) => return Ok(claim),
                Err(other) => other,
            };
            match self.adopt(&other)? {
                Some(abandoned) => self.settle(abandoned, job)?,
                None if started.elapsed() > MAX_WAIT => return Err(Error::Busy(shown.to_owned())),
                None => std::thread::sleep(
                    (started.elapsed() / 8)
                        .clamp(Duration::from_micros(300), Duration::from_millis(20)),
                ),
            }
            job.tick()?;
        }
    }

    /// Takes over a claim if nobody works on it any more.
    pub(super) fn adopt(&self, other: &Held) -> Result<Option<Claim>, JournalError> {
        let owner = self.owner()?;
        if other.owner != owner && try_lock(&self.owners().join(&other.owner))?.is_none() {
            return Ok(None);
        }
        self.with_database(|database| {
            let sql = "UPDATE claims SET owner = ? WHERE change = ? AND owner = ? AND undoing = ?";
            let taken = !self.0.active.lock().contains(&other.id)
                && database.execute(sql, params![owner, other.id, other.owner, other.undoing])?
                    == 1;
            Ok(taken.then(|| self.activate(other.id, other.undoing)))
        })
    }

    pub(super) fn owners(&self) -> PathBuf {
        self.0.folder.join("owners")
    }

    /// Leaves the lock file if there is work for the next start.
    pub(super) fn retire_owner(&self) {
        let Some(name) = self.0.owner.lock().as_ref().map(|owner| owner.name.clone()) else {
            return;
        };
        let _ = self.with_database(|database| {
            if held(database)?.iter().all(|claim| claim.owner != name) {
                std::fs::remove_file(self.owners().join(name))?;
            }
            Ok(())
        });
    }

    fn owner(&self) -> Result<String, JournalError> {
        let mut owner = self.0.owner.lock();
        loop {
            if let Some(owner) = &*owner {
                return Ok(owner.name.clone());
            }
            let name = format!("{}-{:x}", std::process::id(), crate::time::now());
            let path = self.owners().join(&name);
            // Another process may sweep the file away before it is locked.
            *owner =
                try_lock(&path)?.filter(|_| path.exists()).map(|lock| Owner { name, _lock: lock });
        }
    }

    /// To be called while the database is held, so that no thread finds the claim without its worker.
    fn activate(&self, id: i64, undoing: bool) -> Claim {
        self.0.active.lock().insert(id);
        Claim { journal: self.clone(), id, undoing }
    }
}

impl Claim {
    /// Gives the places free, in one transaction with `conclude`.
    pub fn release(
        self,
        conclude: impl FnOnce(&Connection) -> Result<(), JournalError>,
    ) -> Result<(), JournalError> {
        self.journal.with_database(|database| {
            in_transaction(database, |database| {
                database
                    .prepare_cached("DELETE FROM claims WHERE change = ?")?
                    .execute([self.id])?;
                conclude(database)
            })
        })?;
        self.journal.0.updates.send_replace(());
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.journal.0.active.lock().remove(&self.id);
    }
}

pub fn held(database: &Connection) -> Result<Vec<Held>, JournalError> {
    let mut select = database.prepare_cached("SELECT change, owner, undoing, keys FROM claims")?;
    select
        .query_and_then([], |row| {
            let keys = serde_json::from_str(&row.get::<_, String>(3)?)?;
            Ok(Held { id: row.get(0)?, owner: row.get(1)?, undoing: row.get(2)?, keys })
        })?
        .collect()
}
