//! The work that waits. It leaves the queue only once it has succeeded or the owner discards it.

use hubport_connectors::{Chain, from_json};
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::{Value, json};

use super::ledger::Stored;
use super::{Occasion, Trigger, now};

/// What `due` holds before the first attempt. The owner's "run now" goes first.
const AT_ONCE: i64 = 0;
const FIRST_OF_ALL: i64 = -1;
const FIRST_RETRY_WAIT: i64 = 1000;
const LONGEST_RETRY_WAIT: i64 = 3_600_000;

pub struct NewWork {
    pub occasion: Occasion,
    pub lane: Option<String>,
    pub subject: Option<String>,
    pub chain: Option<Chain>,
    /// An object, whose fields join the `automation` constant.
    pub input: Value,
}

pub struct Work {
    pub id: i64,
    pub occasion: Occasion,
    /// From 1.
    pub attempt: u32,
    pub subject: Option<String>,
    pub chain: Option<Chain>,
    pub input: Value,
}

pub enum Next {
    Now(Work),
    At(i64),
    Nothing,
}

/// What becomes of work after a run.
pub enum Fate {
    Done,
    /// The run does not count.
    Again,
    Retry,
    GivenUp,
    Looped,
}

pub fn add(connection: &Connection, automation: u32, work: NewWork) -> Stored<i64> {
    let NewWork { occasion, lane, subject, chain, input } = work;
    if occasion == Occasion::Schedule {
        // It stands for all earlier times too.
        let delete = "DELETE FROM work WHERE automation = ? AND occasion = ?";
        connection.prepare_cached(delete)?.execute(params![automation, occasion])?;
    }
    let due = if occasion == Occasion::Manual { FIRST_OF_ALL } else { AT_ONCE };
    let chain = chain.map(|chain| json!(chain).to_string());
    Ok(connection
        .prepare_cached(
            "INSERT INTO work (automation, occasion, lane, due, subject, chain, input)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![automation, occasion, lane, due, subject, chain, input.to_string()])?)
}

/// An automation that is off does only what the owner asks for.
pub fn next(connection: &Connection, automation: u32, enabled: bool) -> Stored<Next> {
    let mut statement = connection.prepare_cached(
        "SELECT due, id, occasion, attempts + 1, subject, chain, input FROM work
         WHERE automation = ?1 AND due <= ?2 AND NOT EXISTS (
             SELECT 1 FROM work AS earlier INDEXED BY work_by_lane
             WHERE earlier.automation = ?1 AND earlier.lane = work.lane
             AND earlier.due IS NOT NULL AND earlier.id < work.id)
         ORDER BY due, id LIMIT 1",
    )?;
    let latest = if enabled { i64::MAX } else { FIRST_OF_ALL };
    let found = statement.query_row(params![automation, latest], |row| {
        let (due, id, occasion, attempt, subject, chain, input): (
            i64,
            _,
            _,
            _,
            _,
            Option<String>,
            String,
        ) = row.try_into()?;
        // A wait longer than any that is given means that the clock was set back.
        if (1..=LONGEST_RETRY_WAIT).contains(&(due - now())) {
            return Ok(Next::At(due));
        }
        let (chain, input) = (chain.as_deref().map(from_json).transpose()?, from_json(&input)?);
        Ok(Next::Now(Work { id, occasion, attempt, subject, chain, input }))
    });
    Ok(found.optional()?.unwrap_or(Next::Nothing))
}

pub fn settle(connection: &Connection, automation: u32, work: &Work, fate: &Fate) -> Stored<()> {
    let is_kept = matches!(work.occasion, Occasion::Event | Occasion::Files);
    let due = match fate {
        Fate::Again => return Ok(()),
        Fate::Retry => Some(Some(now() + retry_wait(work.attempt))),
        Fate::GivenUp | Fate::Looped if is_kept => Some(None),
        Fate::Done | Fate::GivenUp | Fate::Looped => None,
    };
    match due {
        Some(due) => connection
            .prepare_cached("UPDATE work SET due = ?, attempts = ?, looped = ? WHERE id = ?")?
            .execute(params![due, work.attempt, matches!(fate, Fate::Looped), work.id])?,
        None => connection.prepare_cached("DELETE FROM work WHERE id = ?")?.execute([work.id])?,
    };
    let count = match fate {
        Fate::Done => {
            "UPDATE automations SET failures_in_a_row = 0 WHERE id = ? AND failures_in_a_row"
        }
        _ if work.occasion == Occasion::Manual => return Ok(()),
        _ => "UPDATE automations SET failures_in_a_row = failures_in_a_row + 1 WHERE id = ?",
    };
    connection.prepare_cached(count)?.execute([automation])?;
    Ok(())
}

/// The edit may be the repair that retries wait for. Work of another kind of trigger no longer fits.
pub fn after_edit(connection: &Connection, automation: u32, trigger: &Trigger) -> Stored<()> {
    let delete = "DELETE FROM work WHERE automation = ? AND occasion != ?";
    connection.execute(delete, params![automation, Occasion::of(trigger)])?;
    let hurry = "UPDATE work SET due = ?1 WHERE automation = ?2 AND due > ?1";
    connection.execute(hurry, params![AT_ONCE, automation])?;
    Ok(())
}

/// Queues what was given up, as if it were new.
pub fn retry_failed(connection: &Connection, automation: u32) -> Stored<()> {
    connection.execute(
        "UPDATE work SET due = ?, attempts = 0, looped = 0, chain = NULL
         WHERE automation = ? AND due IS NULL",
        params![AT_ONCE, automation],
    )?;
    forget_failures(connection, automation)
}

pub fn discard_failed(connection: &Connection, automation: u32) -> Stored<()> {
    connection.execute("DELETE FROM work WHERE automation = ? AND due IS NULL", [automation])?;
    forget_failures(connection, automation)
}

pub fn holds(connection: &Connection, work: i64) -> Stored<bool> {
    Ok(connection.prepare_cached("SELECT 1 FROM work WHERE id = ?")?.exists([work])?)
}

fn forget_failures(connection: &Connection, automation: u32) -> Stored<()> {
    connection
        .execute("UPDATE automations SET failures_in_a_row = 0 WHERE id = ?", [automation])?;
    Ok(())
}

fn retry_wait(attempt: u32) -> i64 {
    FIRST_RETRY_WAIT.saturating_mul(3_i64.saturating_pow(attempt - 1)).min(LONGEST_RETRY_WAIT)
}
