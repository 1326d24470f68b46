//! The database of automations, and their definitions in it.

use std::path::PathBuf;
use std::sync::Arc;

use hubport_connectors::{from_json, open_database};
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior, params};
use serde_json::json;

use super::definition::MAX_AUTOMATIONS;
use super::{Automation, AutomationError, queue};
use crate::Home;
use crate::share_name::same_name;

const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

pub type Stored<T> = Result<T, AutomationError>;

#[derive(Clone)]
pub struct Ledger {
    file: PathBuf,
    /// Keeps work in its order, also where its caller no longer waits for it.
    turn: Arc<tokio::sync::Mutex<()>>,
    connection: Arc<Mutex<Option<Connection>>>,
}

#[derive(Clone)]
pub struct Saved {
    pub id: u32,
    pub revision: i64,
    pub automation: Arc<Automation>,
}

impl Ledger {
    pub fn new(home: &Home) -> Ledger {
        let (turn, connection) = Default::default();
        Ledger { file: home.data().join("automations.sqlite"), turn, connection }
    }

    /// Whoever has never had an automation gets no database.
    pub fn read<T: Default>(&self, read: impl FnOnce(&Connection) -> Stored<T>) -> Stored<T> {
        if !self.file.exists() {
            return Ok(T::default());
        }
        self.transact(TransactionBehavior::Deferred, read)
    }

    pub fn write<T>(&self, write: impl FnOnce(&Connection) -> Stored<T>) -> Stored<T> {
        self.transact(TransactionBehavior::Immediate, write)
    }

    /// Runs `work` where it may block.
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Stored<T> + Send + 'static,
    ) -> Stored<T> {
        let (turn, ledger) = (self.turn.clone().lock_owned().await, self.clone());
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&ledger)
        });
        done.await.map_err(AutomationError::storage)?
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> Stored<T>,
    ) -> Stored<T> {
        let mut slot = self.connection.lock();
        let connection = match slot.take() {
            Some(open) => open,
            None => open_database(&self.file, &MIGRATIONS).map_err(AutomationError::storage)?,
        };
        let transaction = slot.insert(connection).transaction_with_behavior(behavior)?;
        let outcome = work(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }
}

pub fn all(connection: &Connection) -> Stored<Vec<Saved>> {
    let select = "SELECT id, revision, definition FROM automations ORDER BY id";
    let mut statement = connection.prepare_cached(select)?;
    let rows = statement.query_map([], |row| {
        let (id, revision, definition): (_, _, String) = row.try_into()?;
        Ok(Saved { id, revision, automation: Arc::new(from_json(&definition)?) })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// `position` says where its trigger starts; without it, the trigger goes on where it was.
pub fn save(
    connection: &Connection,
    id: Option<u32>,
    automation: &Automation,
    position: Option<i64>,
) -> Stored<u32> {
    let saved = all(connection)?;
    let is_namesake = |it: &Saved| same_name(&it.automation.name, &automation.name);
    if saved.iter().any(|it| Some(it.id) != id && is_namesake(it)) {
        return Err(AutomationError::Exists { name: automation.name.clone() });
    }
    let definition = json!(automation).to_string();
    let Some(id) = id else {
        if saved.len() >= MAX_AUTOMATIONS as usize {
            return Err(AutomationError::TooMany { limit: MAX_AUTOMATIONS });
        }
        let insert = "INSERT INTO automations (revision, position, definition) VALUES (1, ?, ?) RETURNING id";
        return Ok(connection.query_row(insert, params![position, definition], |row| row.get(0))?);
    };
    let changed = connection.execute(
        "UPDATE automations SET revision = revision + 1, position = coalesce(?, position),
         failures_in_a_row = 0, definition = ? WHERE id = ?",
        params![position, definition, id],
    )?;
    queue::after_edit(connection, id, &automation.trigger)?;
    if changed == 0 { Err(AutomationError::NotFound) } else { Ok(id) }
}

pub fn remove(connection: &Connection, id: u32) -> Stored<()> {
    for rows in ["automations WHERE id", "work WHERE automation", "runs WHERE automation"] {
        connection.execute(&format!("DELETE FROM {rows} = ?"), [id])?;
    }
    Ok(())
}

pub fn position(connection: &Connection, id: u32) -> Stored<i64> {
    let select = "SELECT position FROM automations WHERE id = ?";
    Ok(connection.query_row(select, [id], |row| row.get(0))?)
}

/// Says no if the automation has been edited or removed since.
pub fn advance(connection: &Connection, saved: &Saved, position: i64) -> Stored<bool> {
    let update = "UPDATE automations SET position = ? WHERE id = ? AND revision = ?";
    Ok(connection.prepare_cached(update)?.execute(params![position, saved.id, saved.revision])? > 0)
}
