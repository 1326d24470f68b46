//! The record of an automation's latest runs.

use hubport_connectors::from_json;
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::ledger::Stored;
use super::queue::Work;
use super::{Trigger, now, time_of};

const KEPT_RUNS: u32 = 200;
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_LOG_BYTES: usize = 64 << 10;
const MAX_SUBJECT_BYTES: usize = 300;

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Occasion {
    Schedule,
    Event,
    Files,
    Manual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum RunOutcome {
    Running,
    Ok,
    Failed,
    /// By a pause, an edit or the end of the engine. Its work is done again.
    Interrupted,
    /// Not started, because automations kept starting each other.
    Loop,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RunSummary {
    pub id: i64,
    #[ts(type = "string")]
    pub started: Timestamp,
    #[ts(type = "string | null")]
    pub ended: Option<Timestamp>,
    pub outcome: RunOutcome,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Run {
    #[serde(flatten)]
    pub summary: RunSummary,
    pub trigger: Occasion,
    /// The event's type and object, or the first of the files.
    pub subject: Option<String>,
    pub attempt: u32,
    pub output: RunOutput,
    #[serde(skip)]
    pub(super) work: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct RunOutput {
    /// As JSON.
    pub result: Option<String>,
    pub logs: Vec<String>,
    pub error: Option<String>,
}

impl Occasion {
    pub(super) fn of(trigger: &Trigger) -> Occasion {
        match trigger {
            Trigger::Every { .. } | Trigger::Cron { .. } => Occasion::Schedule,
            Trigger::Event { .. } => Occasion::Event,
            Trigger::Files { .. } => Occasion::Files,
        }
    }
}

impl RunOutput {
    pub(super) fn failure(message: String) -> RunOutput {
        RunOutput { error: Some(message), ..RunOutput::default() }
    }

    /// Of the logs the end is kept, which says most about a failure.
    fn shortened(mut self) -> RunOutput {
        let texts = self.result.iter_mut().chain(&mut self.error).chain(&mut self.logs);
        texts.for_each(|text| cut(text, MAX_TEXT_BYTES));
        let mut bytes = 0;
        let too_much = self.logs.iter().rposition(|line| {
            bytes += line.len() + 1;
            bytes > MAX_LOG_BYTES
        });
        if let Some(last) = too_much {
            self.logs.splice(..=last, [format!("… {} earlier lines are left out", last + 1)]);
        }
        self
    }
}

pub(super) fn begin(connection: &Connection, automation: u32, work: &Work) -> Stored<i64> {
    let mut subject = work.subject.clone();
    subject.iter_mut().for_each(|subject| cut(subject, MAX_SUBJECT_BYTES));
    let row = params![
        automation,
        work.id,
        work.occasion,
        work.attempt,
        now(),
        RunOutcome::Running,
        subject
    ];
    let insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, NULL, ?, ?, NULL)";
    let id = connection.prepare_cached(insert)?.insert(row)?;
    connection
        .prepare_cached(
            "DELETE FROM runs WHERE automation = ?1 AND id <=
             (SELECT id FROM runs WHERE automation = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
        )?
        .execute([automation, KEPT_RUNS])?;
    Ok(id)
}

pub(super) fn end(
    connection: &Connection,
    run: i64,
    outcome: RunOutcome,
    output: RunOutput,
) -> Stored<()> {
    connection
        .prepare_cached("UPDATE runs SET ended = ?, outcome = ?, output = ? WHERE id = ?")?
        .execute(params![now(), outcome, json!(output.shortened()).to_string(), run])?;
    Ok(())
}

/// Closes the run that a crash left open, if there is one.
pub(super) fn close_abandoned(connection: &Connection, automation: u32) -> Stored<()> {
    let Some(RunSummary { id, outcome: RunOutcome::Running, .. }) = last(connection, automation)?
    else {
        return Ok(());
    };
    end(connection, id, RunOutcome::Interrupted, RunOutput::failure("Hubport ended.".into()))
}

pub(super) fn last(connection: &Connection, automation: u32) -> Stored<Option<RunSummary>> {
    let select =
        "SELECT id, started, ended, outcome FROM runs WHERE automation = ? ORDER BY id DESC";
    Ok(connection.prepare_cached(select)?.query_row([automation], summary).optional()?)
}

/// Newest first.
pub(super) fn all(connection: &Connection, automation: u32) -> Stored<Vec<Run>> {
    let mut statement = connection.prepare_cached(
        "SELECT id, started, ended, outcome, occasion, subject, attempt, output, work FROM runs
         WHERE automation = ? ORDER BY id DESC",
    )?;
    let runs = statement.query_map([automation], |row| {
        let output = row.get::<_, Option<String>>(7)?.as_deref().map(from_json).transpose()?;
        Ok(Run {
            summary: summary(row)?,
            trigger: row.get(4)?,
            subject: row.get(5)?,
            attempt: row.get(6)?,
            output: output.unwrap_or_default(),
            work: row.get(8)?,
        })
    })?;
    Ok(runs.collect::<Result<_, _>>()?)
}

fn summary(row: &Row) -> rusqlite::Result<RunSummary> {
    let (id, started, ended, outcome): (_, _, Option<i64>, _) = row.try_into()?;
    Ok(RunSummary { id, started: time_of(started), ended: ended.map(time_of), outcome })
}

fn cut(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        text.replace_range(text.floor_char_boundary(bytes).., "…");
    }
}

/// Stores an enum under the names that it has in JSON.
macro_rules! stored_by_name {
    ($($kind:ty),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                json!(self).as_str().unwrap_or_default().to_sql(to)
            }
        }

        impl FromSql for $kind {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
            }
        }
    )*};
}

stored_by_name!(Occasion, RunOutcome);
