//! The activity log, and the record of changes that makes them atomic and undoable.
//!
//! Both live in one SQLite file that the engine and any connectors run alone share.

mod activity;
mod backlog;
mod change;
mod claims;
mod copies;
mod damage;
mod put;
mod query;
mod recovery;
mod salvage;
mod step;
#[cfg(test)]
mod tests;
mod tree;
mod undo;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::watch;

pub(crate) use activity::Request;
pub use activity::{ActivityEntry, ActivityQuery, Outcome, Via};
pub(crate) use backlog::Started;
pub(crate) use change::{Change, Done};
pub use tree::LITTER;
pub use undo::UndoError;

use crate::storage::{StorageError, open_database};

const DATABASE: &str = "activity.sqlite";
const MIGRATIONS: [&str; 3] =
    [include_str!("schema.sql"), include_str!("add_command.sql"), include_str!("add_lookups.sql")];
const TIDY_INTERVAL: Duration = Duration::from_secs(3600);

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("Hubport's activity log cannot be used: {0}")]
    Storage(#[from] StorageError),
    #[error("the copies would pass Hubport's limit of {} GiB", copies::MAX_KEPT_BYTES >> 30)]
    Full,
    #[error("a record in Hubport's activity log is damaged")]
    Damaged(#[from] serde_json::Error),
}

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        StorageError::from(error).into()
    }
}

impl From<std::io::Error> for JournalError {
    fn from(error: std::io::Error) -> Self {
        StorageError::from(error).into()
    }
}

/// Its methods block.
#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    /// Opened at first use, with the time it was last tidied.
    database: Mutex<Option<(Connection, Instant)>>,
    backlog: backlog::Backlog,
    updates: watch::Sender<()>,
    owner: Mutex<Option<claims::Owner>>,
    /// The changes that threads of this process are working on.
    active: Mutex<HashSet<i64>>,
}

impl Journal {
    pub(crate) fn new(folder: &Path) -> Journal {
        Journal(Arc::new(Shared {
            folder: folder.to_owned(),
            database: Mutex::new(None),
            backlog: backlog::Backlog::default(),
            updates: watch::Sender::new(()),
            owner: Mutex::new(None),
            active: Mutex::default(),
        }))
    }

    /// Fires when this process logs or alters an entry.
    pub fn updates(&self) -> watch::Receiver<()> {
        self.0.updates.subscribe()
    }

    pub(crate) fn shutdown(&self) {
        self.flush();
        self.retire_owner();
    }

    fn open(&self) -> Result<Connection, JournalError> {
        Ok(open_database(&self.0.folder.join(DATABASE), &MIGRATIONS)?)
    }

    fn with_database<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, JournalError>,
    ) -> Result<T, JournalError> {
        let mut slot = self.0.database.lock();
        let outcome = self.ready(&mut slot).and_then(work);
        if outcome.as_ref().is_err_and(JournalError::is_corruption) {
            *slot = None;
            self.start_anew()?;
        }
        outcome
    }

    fn ready<'a>(
        &self,
        slot: &'a mut Option<(Connection, Instant)>,
    ) -> Result<&'a mut Connection, JournalError> {
        let (database, tidied) = match slot {
            Some(open) => open,
            closed => {
                let mut database = self.open()?;
                self.tidy(&mut database);
                closed.insert((database, Instant::now()))
            }
        };
        if tidied.elapsed() > TIDY_INTERVAL {
            self.tidy(database);
            *tidied = Instant::now();
        }
        // Entries logged earlier get lower ids than whatever is added next, and can be seen.
        self.write_backlog(database)?;
        Ok(database)
    }

    fn tidy(&self, database: &mut Connection) {
        let tidied = activity::confirmed_time(database).and_then(|now| {
            self.drop_expired_copies(database, now)?;
            activity::drop_old_entries(database, now)
        });
        if let Err(error) = tidied {
            tracing::warn!(%error, "old activity could not be removed");
        }
    }
}

/// A commit that has reached the disk when it returns.
fn durably<T>(
    database: &mut Connection,
    work: impl FnOnce(&Connection) -> Result<T, JournalError>,
) -> Result<T, JournalError> {
    database.execute_batch("PRAGMA synchronous = FULL")?;
    let outcome = in_transaction(database, work);
    database.execute_batch("PRAGMA synchronous = NORMAL")?;
    outcome
}

fn in_transaction<T>(
    database: &mut Connection,
    work: impl FnOnce(&Connection) -> Result<T, JournalError>,
) -> Result<T, JournalError> {
    let transaction =
        database.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let value = work(&transaction)?;
    transaction.commit()?;
    Ok(value)
}
