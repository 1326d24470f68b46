//! The expressions of forms: plain JavaScript that can reach nothing, with values passed as data.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use crate::pool::Worker;
use crate::wire::{FromWorker, ToWorker};
use crate::{Failure, FailureKind, Workers};

const TIME_LIMIT: Duration = Duration::from_secs(2);
/// A busy machine's slow start is not the expression's fault.
const START_LIMIT: Duration = Duration::from_secs(30);

/// One context for many evaluations. Once one has passed a limit, the rest fail at once.
pub struct Expressions {
    workers: Workers,
    prelude: &'static str,
    turn: Option<OwnedSemaphorePermit>,
    /// Taken out for each exchange, so that dropping that future kills it.
    worker: Option<Worker>,
    passed_limit: Option<ExpressionError>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExpressionError {
    /// It does not compile, or has a hole where no value can stand.
    #[error("{0}")]
    Invalid(String),
    /// The message may quote values.
    #[error("{0}")]
    Threw(String),
    #[error("it passed the time limit of {} seconds", TIME_LIMIT.as_secs())]
    TimedOut,
    #[error("it passed the memory limit")]
    OutOfMemory,
    #[error("{0}")]
    Unavailable(String),
}

impl Workers {
    /// What `prelude` declares is all that expressions see besides the language. A worker is taken
    /// at the first use.
    pub fn expressions(&self, prelude: &'static str) -> Expressions {
        Expressions { workers: self.clone(), prelude, turn: None, worker: None, passed_limit: None }
    }
}

impl Expressions {
    /// Compiles the expression, and runs nothing.
    pub async fn check(&mut self, pieces: &[String]) -> Result<(), ExpressionError> {
        self.ask(pieces, "").await.map(drop)
    }

    /// `pieces` is the source, cut at its holes. Each hole has a value. Values and the result are
    /// JSON text, which keeps the order of keys; `None` is `undefined`.
    pub async fn evaluate(
        &mut self,
        pieces: &[String],
        values: &[Option<impl AsRef<str>>],
    ) -> Result<Option<String>, ExpressionError> {
        let given = values.iter().enumerate();
        let fields: Vec<_> = given
            .filter_map(|(hole, value)| Some(format!("\"{hole}\":{}", value.as_ref()?.as_ref())))
            .collect();
        self.ask(pieces, &format!("{{{}}}", fields.join(","))).await
    }

    /// Whether a JavaScript regular expression without flags matches anywhere in `text`.
    pub async fn matches(&mut self, pattern: &str, text: &str) -> Result<bool, ExpressionError> {
        let pieces = ["new RegExp(", ").test(", ")"].map(String::from);
        let values = [pattern, text].map(|text| Some(Value::from(text).to_string()));
        match self.evaluate(&pieces, &values).await {
            Err(ExpressionError::Threw(cause)) => Err(ExpressionError::Invalid(cause)),
            outcome => Ok(outcome?.is_some_and(|json| json == "true")),
        }
    }

    async fn ask(
        &mut self,
        pieces: &[String],
        values: &str,
    ) -> Result<Option<String>, ExpressionError> {
        if let Some(passed) = &self.passed_limit {
            return Err(passed.clone());
        }
        let outcome = async {
            if self.worker.is_none() {
                self.start().await?;
            }
            self.exchange(&ToWorker::Evaluate { pieces: pieces.into() }, values, TIME_LIMIT).await
        };
        outcome.await.map_err(|Failure { kind, message, .. }| match kind {
            FailureKind::Syntax => ExpressionError::Invalid(message),
            FailureKind::Threw | FailureKind::TooMuchOutput => ExpressionError::Threw(message),
            FailureKind::TimedOut => self.passed_limit.insert(ExpressionError::TimedOut).clone(),
            FailureKind::OutOfMemory => {
                self.passed_limit.insert(ExpressionError::OutOfMemory).clone()
            }
            FailureKind::Cancelled | FailureKind::Unavailable => {
                ExpressionError::Unavailable(message)
            }
        })
    }

    async fn start(&mut self) -> Result<(), Failure> {
        if self.turn.is_none() {
            self.turn = self.workers.0.expression_sessions.clone().acquire_owned().await.ok();
        }
        self.worker = Some(self.workers.take()?);
        let started = self.exchange(&ToWorker::Prelude, self.prelude, START_LIMIT).await;
        started.map(drop).inspect_err(|_| self.worker = None)
    }

    async fn exchange(
        &mut self,
        header: &ToWorker<'_>,
        body: &str,
        limit: Duration,
    ) -> Result<Option<String>, Failure> {
        let mut worker = self.worker.take().ok_or_else(|| Failure::unavailable("it is gone"))?;
        worker.send(header, body);
        match timeout(limit, worker.receive()).await.map_err(|_| Failure::timed_out(limit))? {
            Ok((FromWorker::Done { failure, is_bloated }, json)) => {
                self.worker = Some(worker).filter(|_| !is_bloated);
                failure.map_or(Ok(Some(json).filter(|json| !json.is_empty())), Err)
            }
            Ok(_) => Err(Failure::unavailable("it made a call")),
            Err(error) => Err(worker.cause_of_death(error).await),
        }
    }
}

impl Drop for Expressions {
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            self.workers.keep(worker);
        }
    }
}
