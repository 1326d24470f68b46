//! Works off one automation's queue, one run at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hubport_connectors::{Chain, Errand, ErrandError, Gate, Host, Via};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, Semaphore};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::ledger::{Ledger, Saved, Stored};
use super::queue::{self, Fate, Next, Work};
use super::schedule::sleep_towards;
use super::{Action, Occasion, RunOutcome, RunOutput, placeholders, runs};
use crate::Home;
use crate::backoff::Backoff;

pub(super) const SCRIPT_TOOL: &str = "js_execute";
/// How many runs may follow from each other.
const MAX_CHAIN: usize = 32;
/// A loop that branches would take for ever to get that deep. So from an automation's fourth
/// time in a chain, the runs that go back to one first run are counted.
const FREE_ROUNDS: usize = 3;
const MAX_COUNTED_RUNS: u32 = 1000;
const MAX_COUNTED_ROOTS: usize = 10_000;
/// The gate may close a moment before the runner is stopped.
const INTERRUPTION_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Runner {
    pub saved: Saved,
    pub home: Home,
    pub host: Host,
    pub ledger: Ledger,
    /// Of the action's share.
    pub gate: Gate,
    /// Of the trigger's share.
    pub source: Option<Gate>,
    /// For all automations together.
    pub places: Arc<Semaphore>,
    /// Told when the status may have changed.
    pub progressed: Arc<Notify>,
    /// Told when there may be new work.
    pub wake: Notify,
    pub stop: CancellationToken,
    /// What keeps the intake, and the work, from going on.
    pub problems: Mutex<[Option<String>; 2]>,
}

impl Runner {
    pub const INTAKE: usize = 0;
    const WORK: usize = 1;

    /// Returns once it is stopped and its run has ended.
    pub async fn run(&self) {
        let intake = async {
            if !self.saved.automation.enabled {
                return;
            }
            let mut backoff = Backoff::default();
            loop {
                let Err(problem) = self.take_in().await;
                self.report(Self::INTAKE, Some(problem.to_string()));
                sleep(backoff.next_wait()).await;
            }
        };
        let work = async {
            let (mut backoff, mut counted) = (Backoff::default(), HashMap::new());
            while !self.stop.is_cancelled() {
                if let Err(problem) = self.work_once(&mut counted).await {
                    self.report(Self::WORK, Some(problem.to_string()));
                    self.stop.run_until_cancelled(sleep(backoff.next_wait())).await;
                }
            }
        };
        tokio::join!(self.stop.run_until_cancelled(intake), work);
    }

    pub fn report(&self, part: usize, problem: Option<String>) {
        if std::mem::replace(&mut self.problems.lock()[part], problem.clone()) != problem {
            tracing::info!(automation = self.saved.automation.name, problem, "automation's health");
            self.progressed.notify_one();
        }
    }

    /// Runs the next work, or waits until there may be some.
    async fn work_once(&self, counted: &mut HashMap<i64, u32>) -> Stored<()> {
        let (id, enabled) = (self.saved.id, self.saved.automation.enabled);
        let Some(Ok(place)) = self.stop.run_until_cancelled(self.places.acquire()).await else {
            return Ok(());
        };
        let next = self.write(move |connection| {
            runs::close_abandoned(connection, id)?;
            queue::next(connection, id, enabled)
        });
        let next = next.await?;
        self.report(Self::WORK, None);
        let retry_at = match next {
            Next::Now(work) => {
                return match self.loop_behind(&work, counted) {
                    Some(message) => self.set_aside(work, message).await,
                    None => self.attempt(work).await,
                };
            }
            Next::At(time) => Some(time),
            Next::Nothing => None,
        };
        drop(place);
        tokio::select! {
            () = self.stop.cancelled() => {}
            () = self.wake.notified() => {}
            () = sleep_towards(retry_at.unwrap_or_default()), if retry_at.is_some() => {}
        }
        Ok(())
    }

    async fn attempt(&self, work: Work) -> Stored<()> {
        let (id, work) = (self.saved.id, Arc::new(work));
        let begun = work.clone();
        let run = self.write(move |connection| runs::begin(connection, id, &begun)).await?;
        let may_retry =
            work.occasion != Occasion::Manual && work.attempt < self.saved.automation.attempts;
        let called = self.call(&work, run).await;
        let (outcome, fate) = match &called {
            Ok(_) => (RunOutcome::Ok, Fate::Done),
            Err(ErrandError::Interrupted(_)) => (RunOutcome::Interrupted, Fate::Again),
            Err(ErrandError::Failed { .. }) if may_retry => (RunOutcome::Failed, Fate::Retry),
            Err(_) => (RunOutcome::Failed, Fate::GivenUp),
        };
        let output = output_of(self.saved.automation.action.tool(), called);
        self.write(move |connection| {
            runs::end(connection, run, outcome, output)?;
            queue::settle(connection, id, &work, &fate)
        })
        .await?;
        if outcome == RunOutcome::Interrupted {
            self.stop.run_until_cancelled(sleep(INTERRUPTION_PAUSE)).await;
        }
        Ok(())
    }

    async fn call(&self, work: &Work, run: i64) -> Result<Value, ErrandError> {
        let Saved { id, automation, .. } = &self.saved;
        let mut constant = constant(&id.to_string(), &automation.name, automation.action.share());
        constant["runId"] = run.to_string().into();
        constant["attempt"] = work.attempt.into();
        constant["trigger"] = json!(work.occasion);
        for (name, value) in work.input.as_object().into_iter().flatten() {
            constant[name] = value.clone();
        }
        let arguments = match &automation.action {
            Action::Script { code, timeout_seconds, .. } => {
                script_arguments(code, *timeout_seconds)
            }
            Action::Tool { arguments, .. } => placeholders::fill(arguments, &constant)
                .map_err(|message| ErrandError::Failed { message, details: Value::Null })?,
        };
        let mut chain = work.chain.clone().unwrap_or(Chain { root: work.id, automations: vec![] });
        chain.automations.push(automation.name.clone());
        let errand = Errand {
            via: Via::Automation,
            client: automation.name.clone(),
            automation: Some(constant),
            chain: Some(chain),
            cancelled: self.stop.child_token(),
        };
        self.gate.run_errand(errand, automation.action.tool(), arguments).await
    }

    /// The message for work that must not run.
    fn loop_behind(&self, work: &Work, counted: &mut HashMap<i64, u32>) -> Option<String> {
        let (Chain { root, automations }, own) =
            (work.chain.as_ref()?, &self.saved.automation.name);
        let mut is_endless = automations.len() >= MAX_CHAIN;
        if automations.iter().filter(|name| *name == own).count() >= FREE_ROUNDS {
            if counted.len() >= MAX_COUNTED_ROOTS {
                counted.clear();
            }
            let runs = counted.entry(*root).or_default();
            *runs += 1;
            is_endless |= *runs > MAX_COUNTED_RUNS;
        }
        is_endless.then(|| {
            let round = &automations[automations.iter().rposition(|it| it == own).unwrap_or(0)..];
            format!(
                "Stopped a loop: {} → {own} kept starting each other. Change one of them so that \
                 the events or files it makes do not start it again.",
                round.join(" → ")
            )
        })
    }

    async fn set_aside(&self, work: Work, message: String) -> Stored<()> {
        let id = self.saved.id;
        self.write(move |connection| {
            // One entry stands for many, so that the runs which show the loop are not pushed out.
            if runs::last(connection, id)?.is_none_or(|last| last.outcome != RunOutcome::Loop) {
                let run = runs::begin(connection, id, &work)?;
                runs::end(connection, run, RunOutcome::Loop, RunOutput::failure(message))?;
            }
            queue::settle(connection, id, &work, &Fate::Looped)
        })
        .await
    }

    async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&rusqlite::Connection) -> Stored<T> + Send + 'static,
    ) -> Stored<T> {
        let written = self.ledger.with(|ledger| ledger.write(write)).await;
        self.progressed.notify_one();
        written
    }
}

impl Action {
    fn tool(&self) -> &str {
        match self {
            Action::Script { .. } => SCRIPT_TOOL,
            Action::Tool { tool, .. } => tool,
        }
    }
}

/// The `automation` constant of a run that the owner asked for.
pub(super) fn constant(id: &str, name: &str, share: &str) -> Value {
    json!({"id": id, "name": name, "spaceId": share, "userId": null, "actorId": null,
        "attempt": 1, "trigger": Occasion::Manual})
}

pub(super) fn script_arguments(code: &str, timeout_seconds: Option<u32>) -> Map<String, Value> {
    Map::from_iter([
        ("code".into(), code.into()),
        ("timeout_seconds".into(), timeout_seconds.into()),
    ])
}

pub(super) fn output_of(tool: &str, called: Result<Value, ErrandError>) -> RunOutput {
    let logs = |told: &mut Value| {
        let logs = told.get_mut("logs").map(Value::take).unwrap_or_default();
        serde_json::from_value(logs).unwrap_or_default()
    };
    match called {
        Ok(mut told) if tool == SCRIPT_TOOL => {
            let result = told.get("result").filter(|it| !it.is_null()).map(Value::to_string);
            RunOutput { result, logs: logs(&mut told), error: None }
        }
        Ok(told) => RunOutput { result: Some(told.to_string()), ..RunOutput::default() },
        Err(ErrandError::Failed { message, mut details }) => {
            RunOutput { logs: logs(&mut details), ..RunOutput::failure(message) }
        }
        Err(ErrandError::Interrupted(message) | ErrandError::Denied(message)) => {
            RunOutput::failure(message)
        }
    }
}
