//! What is true of an automation, as the owner sees it.

use std::collections::HashMap;
use std::fmt;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::Connection;
use serde::Serialize;
use ts_rs::TS;

use super::ledger::{self, Ledger, Saved, Stored};
use super::schedule::Schedule;
use super::{Action, RunOutcome, RunSummary, Trigger, runs, time_of};
use crate::{Error, Home};

/// It holds no code and no arguments, since it also goes into the support file.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AutomationStatus {
    pub id: u32,
    pub name: String,
    pub enabled: bool,
    pub trigger: Trigger,
    /// Where its action runs.
    pub share: String,
    /// `None` for a script.
    pub tool: Option<String>,
    pub state: AutomationState,
    pub cause: Option<AutomationCause>,
    /// State and cause as an English sentence.
    pub detail: String,
    #[ts(type = "string | null")]
    pub next_run: Option<Timestamp>,
    pub last_run: Option<RunSummary>,
    /// Runs that are queued, or under way.
    pub waiting: u32,
    /// Events and changes that were given up, and are kept to be retried or discarded.
    pub failed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AutomationState {
    Off,
    Paused,
    /// A share that it needs is not served.
    Blocked,
    Idle,
    Running,
    Retrying,
    Attention,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum AutomationCause {
    ShareMissing {
        share: String,
    },
    ShareClosed {
        share: String,
    },
    /// Its events or files cannot be followed.
    Trigger {
        message: String,
    },
    /// By the organisation.
    Forbidden,
    Loop,
    Failed,
}

#[derive(Clone, Default)]
pub(super) struct Progress {
    position: i64,
    failures_in_a_row: u32,
    waiting: u32,
    failed: u32,
    has_looped: bool,
    retry_at: Option<i64>,
    last_run: Option<RunSummary>,
}

/// While no engine runs. The second is why they cannot be read.
pub(crate) fn at_rest(home: &Home) -> (Vec<AutomationStatus>, Option<String>) {
    let read = Ledger::new(home).read(|connection| {
        let mut progress = Progress::of_all(connection)?;
        let status = |saved: &Saved| AutomationStatus {
            detail: format!("{}.", Error::Stopped),
            ..(progress.remove(&saved.id).unwrap_or_default())
                .status(saved, Some((AutomationState::Off, None)))
        };
        Ok(ledger::all(connection)?.iter().map(status).collect())
    });
    read.map_or_else(|why| (Vec::new(), Some(why.to_string())), |statuses| (statuses, None))
}

impl Progress {
    pub fn of_all(connection: &Connection) -> Stored<HashMap<u32, Progress>> {
        let mut statement = connection.prepare_cached(
            "SELECT id, position, failures_in_a_row,
                 (SELECT count(*) FROM work WHERE automation = it.id AND due NOT NULL),
                 (SELECT count(*) FROM work WHERE automation = it.id AND due IS NULL),
                 EXISTS (SELECT 1 FROM work INDEXED BY looped_work WHERE automation = it.id AND looped),
                 (SELECT min(due) FROM work WHERE automation = it.id AND due > 0)
             FROM automations AS it",
        )?;
        let rows = statement.query_map([], |row| row.try_into())?;
        rows.map(|row| {
            let (id, position, failures_in_a_row, waiting, failed, has_looped, retry_at) = row?;
            let last_run = runs::last(connection, id)?;
            let progress = Progress {
                position,
                failures_in_a_row,
                waiting,
                failed,
                has_looped,
                retry_at,
                last_run,
            };
            Ok((id, progress))
        })
        .collect()
    }

    /// `held` is what keeps it from running, if anything does.
    pub fn status(
        self,
        Saved { id, automation, .. }: &Saved,
        held: Option<(AutomationState, Option<AutomationCause>)>,
    ) -> AutomationStatus {
        let schedule = Schedule::of(&automation.trigger).ok().flatten();
        let scheduled = schedule.and_then(|it| it.after(self.position, &TimeZone::system()));
        let next_run = scheduled.into_iter().chain(self.retry_at).min().filter(|_| held.is_none());
        let (state, cause) = held.unwrap_or_else(|| self.state(automation.attempts));
        AutomationStatus {
            id: *id,
            name: automation.name.clone(),
            enabled: automation.enabled,
            trigger: automation.trigger.clone(),
            share: automation.action.share().to_owned(),
            tool: match &automation.action {
                Action::Script { .. } => None,
                Action::Tool { tool, .. } => Some(tool.clone()),
            },
            state,
            detail: cause.as_ref().map_or_else(|| state.describe().into(), ToString::to_string),
            cause,
            next_run: next_run.map(time_of),
            last_run: self.last_run,
            waiting: self.waiting,
            failed: self.failed,
        }
    }

    fn state(&self, attempts: u32) -> (AutomationState, Option<AutomationCause>) {
        use AutomationState::*;
        if self.has_looped {
            (Attention, Some(AutomationCause::Loop))
        } else if self.failed > 0 || self.failures_in_a_row >= attempts {
            (Attention, Some(AutomationCause::Failed))
        } else if self.last_run.as_ref().is_some_and(|run| run.outcome == RunOutcome::Running) {
            (Running, None)
        } else if self.retry_at.is_some() {
            (Retrying, None)
        } else {
            (if self.waiting > 0 { Running } else { Idle }, None)
        }
    }
}

impl AutomationState {
    fn describe(self) -> &'static str {
        match self {
            Self::Off => "Switched off.",
            Self::Paused => "Paused by the owner.",
            Self::Idle => "Waiting for its trigger.",
            Self::Running => "Running.",
            Self::Retrying => "A run failed, and will be tried again.",
            Self::Blocked | Self::Attention => "Needs attention.",
        }
    }
}

impl fmt::Display for AutomationCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ShareMissing { share } => write!(f, "There is no share named {share:?}."),
            Self::ShareClosed { share } => {
                write!(f, "The share {share:?} is switched off, or cannot be served.")
            }
            Self::Trigger { message } => write!(f, "Its trigger cannot be followed: {message}"),
            Self::Forbidden => f.write_str("Your organisation does not allow automations."),
            Self::Loop => f.write_str(
                "A loop was stopped: automations kept starting each other. Its runs name them.",
            ),
            Self::Failed => f.write_str("It keeps failing. Its runs say why."),
        }
    }
}
