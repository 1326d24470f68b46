//! Hubport's own folders and databases, which only the user can open.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

const BUSY_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    #[error("{}", crate::error::describe(.0))]
    Io(#[from] io::Error),
    #[error("{0}")]
    Database(#[from] rusqlite::Error),
    #[error("it was written by another version of Hubport (format {0})")]
    OtherFormat(u32),
}

impl StorageError {
    /// Whether the stored data is at fault, rather than the disk or another process.
    pub fn is_damage(&self) -> bool {
        use ErrorCode::*;
        match self {
            StorageError::Io(_) => false,
            StorageError::Database(error) => !matches!(
                error.sqlite_error_code(),
                Some(DiskFull | DatabaseBusy | OutOfMemory | SystemIoFailure)
            ),
            StorageError::OtherFormat(_) => true,
        }
    }
}

/// Gives a database's free pages back to the disk.
pub fn shrink(database: &Connection) -> rusqlite::Result<()> {
    // Each step frees one page.
    database.prepare("PRAGMA incremental_vacuum")?.query_map([], |_| Ok(()))?.collect()
}

/// Reads a column that holds JSON.
pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> rusqlite::Result<T> {
    serde_json::from_str(text).map_err(|error| rusqlite::types::FromSqlError::other(error).into())
}

/// On Windows the user's local application data is private by inheritance.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file for reading and writing, and makes it and its folder if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), create_private_dir)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).open(path)
}

/// Holds a file's lock until dropped or until the process ends; `None` if another holds it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = open_private(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        Err(std::fs::TryLockError::Error(error)) => Err(error),
    }
}

/// Opens a database and brings it up to date. Format `n` is what the first `n` of `migrations`
/// make, so a released one is never edited.
pub fn open_database(path: &Path, migrations: &[&str]) -> Result<Connection, StorageError> {
    open_format(path, migrations.len() as u32, |stored| migrations[stored as usize..].concat())
}

/// For a database that is built anew rather than migrated.
pub fn open_cache(path: &Path, version: u32, schema: &str) -> Result<Connection, StorageError> {
    open_format(path, version, |stored| if stored == 0 { schema.into() } else { String::new() })
}

/// `upgrade` gives the statements that lead from an older format to `version`, if there are any.
fn open_format(
    path: &Path,
    version: u32,
    upgrade: impl Fn(u32) -> String,
) -> Result<Connection, StorageError> {
    // Closing a second handle to the file would drop the locks that SQLite holds on it.
    if !path.exists() {
        open_private(path)?;
    }
    let mut database = Connection::open(path).map_err(without_path)?;
    database.busy_timeout(BUSY_TIMEOUT)?;
    let stored = |database: &Connection| {
        database.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
    };
    if stored(&database)? == 0 {
        switch_to_wal(&database)?;
    }
    database.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = 8388608;")?;
    if stored(&database)? < version {
        let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let older = Some(stored(&transaction)?).filter(|&found| found < version);
        if let Some(statements) = older.map(upgrade).filter(|it| !it.is_empty()) {
            transaction.execute_batch(&statements)?;
            transaction.pragma_update(None, "user_version", version)?;
        }
        transaction.commit()?;
    }
    match stored(&database)? {
        found if found == version => Ok(database),
        found => Err(StorageError::OtherFormat(found)),
    }
}

/// SQLite does not wait for this by itself when two processes start at once.
fn switch_to_wal(database: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        // A new database holds nothing that a power cut could lose.
        match database.execute_batch("PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(2));
            }
            outcome => return outcome,
        }
    }
}

/// The message of a failed open names the file, and may reach the assistant.
fn without_path(error: rusqlite::Error) -> rusqlite::Error {
    match error {
        rusqlite::Error::SqliteFailure(code, _) => rusqlite::Error::SqliteFailure(code, None),
        other => other,
    }
}
