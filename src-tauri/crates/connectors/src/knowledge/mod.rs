//! A JS share's space: its events and its chunks, in a database of its own.

mod bell;
mod chunks;
mod events;
mod fields;
mod index;
mod postings;
mod search;
mod tools;
mod uploads;
mod words;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use events::StoredEvent;
pub use tools::{HasSpace, event_dispatch, rag_patch, rag_search};
pub use uploads::is_file;

use crate::error::{Error, Fault};
use crate::host::Host;
use crate::job::blocking;
use crate::storage::{self, StorageError};

const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const MAX_SPACE_BYTES: i64 = 4 << 30;

#[derive(Clone)]
pub struct Space {
    host: Host,
    database: Arc<Database>,
}

/// The spaces that this process has used.
#[derive(Default)]
pub(crate) struct Spaces(Mutex<HashMap<String, Arc<Database>>>);

struct Database {
    file: PathBuf,
    /// Keeps calls in their order, and those that wait off the blocking threads.
    turn: Arc<tokio::sync::Mutex<()>>,
    connection: Mutex<Option<Connection>>,
    /// For searches. A connection that has added many chunks keeps a large hash table, which FTS5
    /// goes through for each word.
    searcher: Mutex<Option<Connection>>,
    bell: bell::Bell,
}

#[derive(Debug, thiserror::Error)]
pub enum SpaceError {
    #[error(
        "The store of events and chunks, in the folder `spaces` of Hubport's data, cannot be used: {0}."
    )]
    Storage(#[from] StorageError),
    #[error(
        "The store of events and chunks has reached its limit of {} GiB, so nothing was added. Delete chunks to make room.",
        MAX_SPACE_BYTES >> 30
    )]
    Full,
    #[error(
        "There is no chunk `{0}` to index again. A new chunk needs `text`, or a file as `url`."
    )]
    NoSuchChunk(String),
}

impl Fault for SpaceError {}

impl From<rusqlite::Error> for SpaceError {
    fn from(error: rusqlite::Error) -> SpaceError {
        SpaceError::Storage(error.into())
    }
}

impl Spaces {
    pub fn get(&self, host: &Host, share: &str) -> Space {
        let mut known = self.0.lock();
        let database = known.entry(share.to_owned()).or_insert_with(|| {
            let name = uploads::sha256_hex(share.as_bytes());
            Arc::new(Database::at(&host.data().join("spaces").join(&name[..32])))
        });
        Space { host: host.clone(), database: database.clone() }
    }
}

impl Space {
    /// Deletes all events and chunks. It blocks.
    pub fn clear(&self) -> Result<(), SpaceError> {
        if !self.database.file.exists() {
            return Ok(());
        }
        // The file stays, so that sequence numbers go on: automations count by them.
        self.database.with(|connection| {
            let transaction = begin_write(connection)?;
            transaction
                .execute_batch("DELETE FROM events; DELETE FROM chunks; DELETE FROM files")?;
            index::clear(&transaction)?;
            transaction.commit()?;
            storage::shrink(connection)?;
            Ok(connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
        })
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, SpaceError> + Send + 'static,
    ) -> Result<T, Error> {
        self.in_turn(|database| database.with(work)).await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Result<T, SpaceError> + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, database) =
            (self.database.turn.clone().lock_owned().await, self.database.clone());
        blocking(move || {
            let _turn = turn;
            Ok(work(&database)?)
        })
        .await
    }
}

impl Database {
    fn at(stem: &Path) -> Database {
        Database {
            file: stem.with_extension("sqlite"),
            turn: Arc::default(),
            connection: Mutex::default(),
            searcher: Mutex::default(),
            bell: bell::Bell::new(stem.with_extension("bell")),
        }
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, SpaceError>,
    ) -> Result<T, SpaceError> {
        self.through(&self.connection, work)
    }

    fn through<T>(
        &self,
        slot: &Mutex<Option<Connection>>,
        work: impl FnOnce(&mut Connection) -> Result<T, SpaceError>,
    ) -> Result<T, SpaceError> {
        let mut slot = slot.lock();
        let connection = match slot.take() {
            Some(open) => open,
            None => {
                let opened = storage::open_database(&self.file, &MIGRATIONS)?;
                // An automation counts its work as done once it is stored here.
                opened.pragma_update(None, "synchronous", "FULL")?;
                postings::prepare(&opened)?;
                opened.set_prepared_statement_cache_capacity(48);
                opened
            }
        };
        work(slot.insert(connection))
    }
}

fn begin_write(connection: &mut Connection) -> rusqlite::Result<Transaction<'_>> {
    connection.transaction_with_behavior(TransactionBehavior::Immediate)
}

fn require_room(connection: &Connection) -> Result<(), SpaceError> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let used = (pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?;
    if used < MAX_SPACE_BYTES { Ok(()) } else { Err(SpaceError::Full) }
}
