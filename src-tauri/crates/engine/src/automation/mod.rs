//! Automations: a trigger becomes work in a queue on disk, and one runner each works it off.

mod commands;
mod definition;
mod intake;
mod ledger;
mod placeholders;
mod queue;
mod runner;
mod runs;
mod schedule;
mod status;
mod supervision;

pub use definition::{Action, Automation, AutomationError, DEFAULT_ATTEMPTS, Trigger};
pub use runs::{Occasion, Run, RunOutcome, RunOutput, RunSummary};
pub(crate) use status::at_rest;
pub use status::{AutomationCause, AutomationState, AutomationStatus};
pub(crate) use supervision::Automations;

/// In milliseconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn time_of(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
