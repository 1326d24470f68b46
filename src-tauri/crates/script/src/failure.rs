//! Why a script has no result.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{MAX_MEMORY_BYTES, MAX_OUTPUT_BYTES};

const MAX_MESSAGE_BYTES: usize = 8 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "ScriptFailure")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// In the caller's source, from 1.
    pub line: Option<u32>,
    pub column: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    Syntax,
    Threw,
    TimedOut,
    OutOfMemory,
    TooMuchOutput,
    Cancelled,
    /// The script is not to blame.
    Unavailable,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Display) -> Failure {
        let mut message = message.to_string();
        if message.len() > MAX_MESSAGE_BYTES {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
            message.push('…');
        }
        Failure { kind, message, line: None, column: None }
    }

    pub(crate) fn at(self, position: Option<(u32, u32)>) -> Failure {
        let (line, column) = position.unzip();
        Failure { line, column, ..self }
    }

    pub(crate) fn syntax(cause: impl Display) -> Failure {
        Failure::new(FailureKind::Syntax, format_args!("SyntaxError: {cause}"))
    }

    pub(crate) fn unavailable(cause: impl Display) -> Failure {
        Failure::new(FailureKind::Unavailable, format_args!("The script worker failed: {cause}."))
    }

    pub(crate) fn timed_out(limit: Duration) -> Failure {
        let message = format!(
            "The script was stopped at its time limit of {} s. Raise timeout_seconds, or do less in one run.",
            limit.as_secs()
        );
        Failure::new(FailureKind::TimedOut, message)
    }

    pub(crate) fn out_of_memory() -> Failure {
        let message = format!(
            "The script was stopped at its memory limit of {} MiB. Work on one part at a time.",
            MAX_MEMORY_BYTES >> 20
        );
        Failure::new(FailureKind::OutOfMemory, message)
    }

    pub(crate) fn too_much_output() -> Failure {
        let message = format!(
            "The script's result and logs passed the output limit of {} MiB. Return a summary, or write a file in out/.",
            MAX_OUTPUT_BYTES >> 20
        );
        Failure::new(FailureKind::TooMuchOutput, message)
    }
}

impl Display for Failure {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&self.message)?;
        match self.line.zip(self.column) {
            Some((line, column)) => write!(to, " (line {line}, column {column})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Failure {}
