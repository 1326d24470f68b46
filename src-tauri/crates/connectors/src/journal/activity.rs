//! Who asked for what, and how it ended.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::JournalError;
use crate::time;

pub const DAY: i64 = 86_400 * 1_000_000_000;
const KEPT_DAYS: i64 = 365;
const MAX_ENTRIES: i64 = 2_000_000;
const MAX_FIELD_BYTES: usize = 2048;
const MAX_COMMAND_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Hub,
    Local,
    Http,
    /// The owner, in the window or on the command line.
    Owner,
    /// A script of another share, whose name stands as the client.
    Script,
    /// An automation, whose name stands as the client.
    Automation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Refused,
    Failed,
    /// A program was started, and its end has not been seen.
    Started,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ActivityEntry {
    #[ts(type = "number")]
    pub id: i64,
    #[ts(type = "string")]
    pub time: Timestamp,
    pub share: String,
    pub via: Via,
    /// As the client names itself.
    pub client: String,
    /// A tool's name, an MCP method such as `resources/read`, or `undo`.
    pub tool: String,
    pub paths: Vec<String>,
    /// The command or code that was to run.
    pub command: Option<String>,
    pub outcome: Outcome,
    /// Why it was refused or failed.
    pub detail: Option<String>,
    pub undoable: bool,
    pub undone: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct ActivityQuery {
    pub share: Option<String>,
    /// Words that must each occur in a path, the command, the share, the tool or the client, in any letter case.
    pub text: Option<String>,
    /// Only changes that can be or have been undone.
    pub changes_only: bool,
    /// Only entries with a lower id.
    #[ts(type = "number | null")]
    pub before: Option<i64>,
    pub limit: u32,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub time: i64,
    pub share: String,
    pub via: Via,
    pub client: String,
    pub tool: String,
    pub paths: Vec<String>,
    pub command: Option<String>,
}

impl Request {
    /// A client chooses these texts, so their length is capped.
    pub(super) fn clipped(self) -> Request {
        Request {
            client: clip(self.client),
            tool: clip(self.tool),
            paths: self.paths.into_iter().map(clip).collect(),
            command: self.command.map(|command| clip_to(command, MAX_COMMAND_BYTES)),
            ..self
        }
    }
}

pub fn insert(
    database: &Connection,
    request: &Request,
    outcome: Outcome,
    detail: Option<&str>,
) -> Result<i64, JournalError> {
    let Request { time, share, via, client, tool, paths, command } = request;
    let sql = "INSERT INTO activity (time, share, via, client, tool, paths, outcome, detail, command) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let values = params![
        time,
        share,
        word(via)?,
        client,
        tool,
        serde_json::to_string(paths)?,
        word(outcome)?,
        detail,
        command
    ];
    Ok(database.prepare_cached(sql)?.insert(values)?)
}

pub fn set_outcome(
    database: &Connection,
    id: i64,
    outcome: Outcome,
    detail: Option<String>,
) -> Result<(), JournalError> {
    let mut update =
        database.prepare_cached("UPDATE activity SET outcome = ?, detail = ? WHERE id = ?")?;
    update.execute(params![word(outcome)?, detail.map(clip), id])?;
    Ok(())
}

/// The time that ages are counted up to: the last use before today. So a clock that is far ahead
/// for less than a day makes nothing expire.
pub fn confirmed_time(database: &Connection) -> Result<i64, JournalError> {
    let (now, oldest) = (time::now(), "SELECT time FROM activity ORDER BY id LIMIT 1");
    let oldest: Option<i64> = database.query_row(oldest, [], |row| row.get(0)).optional()?;
    // A young log may hold a million entries of today, and nothing that could expire.
    if oldest.is_none_or(|oldest| oldest > now - DAY) {
        return Ok(now);
    }
    let sql = "SELECT time FROM activity WHERE time <= ? ORDER BY id DESC LIMIT 1";
    Ok(database.query_row(sql, [now - DAY], |row| row.get(0))?)
}

pub fn drop_old_entries(database: &Connection, now: i64) -> Result<(), JournalError> {
    let first_kept: Option<i64> = database.query_row(
        "SELECT max((SELECT max(id) FROM activity) - ?1,
                    coalesce((SELECT id FROM activity WHERE time > ?2 ORDER BY id LIMIT 1), 0))",
        [MAX_ENTRIES, now - KEPT_DAYS * DAY],
        |row| row.get(0),
    )?;
    let dropped = database.execute(
        "DELETE FROM activity WHERE id < ? AND id NOT IN (SELECT id FROM changes)",
        [first_kept],
    )?;
    if dropped > 0 {
        let sql = "DELETE FROM stretches WHERE first + 255 < (SELECT min(id) FROM activity)";
        database.execute(sql, [])?;
    }
    Ok(())
}

pub(super) fn read_entry(database: &Connection, id: i64) -> Result<ActivityEntry, JournalError> {
    let mut select = database.prepare_cached(
        "SELECT id, time, share, via, client, tool, paths, outcome, detail, undone,
                id IN (SELECT id FROM changes) AND id NOT IN (SELECT change FROM claims), command
         FROM activity WHERE id = ?",
    )?;
    select.query_row([id], |row| Ok(entry(row)))?
}

fn entry(row: &Row) -> Result<ActivityEntry, JournalError> {
    Ok(ActivityEntry {
        id: row.get(0)?,
        time: time::from_nanoseconds(row.get::<_, i64>(1)? / 1_000_000 * 1_000_000),
        share: row.get(2)?,
        via: from_word(row.get(3)?)?,
        client: row.get(4)?,
        tool: row.get(5)?,
        paths: serde_json::from_str(&row.get::<_, String>(6)?)?,
        command: row.get(11)?,
        outcome: from_word(row.get(7)?)?,
        detail: row.get(8)?,
        undone: row.get(9)?,
        undoable: row.get(10)?,
    })
}

fn word(variant: impl Serialize) -> serde_json::Result<String> {
    serde_json::from_value(serde_json::to_value(variant)?)
}

fn from_word<T: DeserializeOwned>(word: String) -> serde_json::Result<T> {
    serde_json::from_value(word.into())
}

pub(super) fn clip(text: String) -> String {
    clip_to(text, MAX_FIELD_BYTES)
}

fn clip_to(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.push('…');
        text.shrink_to_fit();
    }
    text
}
