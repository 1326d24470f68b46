//! Saves the changes that a damaged log still holds whole, so that they can be undone.

use std::collections::HashSet;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, OptionalExtension, params_from_iter};

use super::JournalError;

/// Past a damaged page, the ids are tried one by one.
const MAX_FAILED_STEPS: usize = 100_000;

/// Copies them into `fresh`, and gives their ids.
pub fn changes(damaged: &Path, fresh: &mut Connection) -> Result<HashSet<i64>, JournalError> {
    let damaged = Connection::open_with_flags(damaged, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // Otherwise SQLite reads nothing of a file that is shorter than its header says.
    damaged.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
    let (mut transaction, mut saved) = (fresh.transaction()?, HashSet::new());
    let (mut below, mut failed_steps) = (i64::MAX, 0);
    while failed_steps < MAX_FAILED_STEPS {
        below = match previous(&damaged, below) {
            Ok(None) => break,
            Ok(Some(id)) if id < below => id,
            _ => {
                failed_steps += 1;
                below.saturating_sub(1)
            }
        };
        let whole_or_nothing = transaction.savepoint()?;
        if copy_change(&damaged, &whole_or_nothing, below).unwrap_or(false) {
            whole_or_nothing.commit()?;
            saved.insert(below);
        }
    }
    transaction.commit()?;
    Ok(saved)
}

fn previous(damaged: &Connection, below: i64) -> rusqlite::Result<Option<i64>> {
    let sql = "SELECT id FROM changes WHERE id < ? ORDER BY id DESC LIMIT 1";
    damaged.prepare_cached(sql)?.query_row([below], |row| row.get(0)).optional()
}

/// False for a change that had not ended well.
fn copy_change(damaged: &Connection, fresh: &Connection, id: i64) -> rusqlite::Result<bool> {
    let copy = |table: &str, condition: &str| {
        let mut select =
            damaged.prepare_cached(&format!("SELECT * FROM {table} WHERE {condition}"))?;
        let columns = select.column_count();
        let slots = vec!["?"; columns].join(", ");
        let mut insert = fresh.prepare_cached(&format!("INSERT INTO {table} VALUES ({slots})"))?;
        let inserted = select.query_and_then([id], |row| {
            let values: Result<Vec<Value>, _> = (0..columns).map(|at| row.get(at)).collect();
            insert.execute(params_from_iter(values?))
        })?;
        inserted.sum::<rusqlite::Result<usize>>()
    };
    if copy("activity", "id = ? AND outcome = 'ok'")? == 0 || copy("changes", "id = ?")? == 0 {
        return Ok(false);
    }
    copy("copies", "change = ?")?;
    let count =
        "UPDATE totals SET kept_bytes = kept_bytes + (SELECT kept_bytes FROM changes WHERE id = ?)";
    fresh.prepare_cached(count)?.execute([id]).map(|_| true)
}
