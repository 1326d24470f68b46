//! Keeps a runner going for each automation whose share is served.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hubport_connectors::{Closed, Host};
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::definition::ALONE;
use super::ledger::{self, Ledger, Saved};
use super::runner::Runner;
use super::status::Progress;
use super::{AutomationCause, AutomationState, AutomationStatus, Trigger};
use crate::job::Job;
use crate::supervisor::Served;
use crate::{ConnectorKind, Home, Policy};

const MAX_RUNS_AT_ONCE: usize = 8;
/// Hundreds of runs a second must not make as many snapshots.
const REPORT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) struct Automations {
    home: Home,
    host: Host,
    ledger: Ledger,
    saved: Vec<Saved>,
    problem: Option<String>,
    progress: Arc<Mutex<HashMap<u32, Progress>>>,
    progressed: Arc<Notify>,
    _reports: Job<()>,
    places: Arc<Semaphore>,
    started: HashMap<u32, Started>,
}

/// Kept after it is stopped, so that the next runner can wait for its end.
struct Started {
    runner: Arc<Runner>,
    task: Option<JoinHandle<()>>,
    /// Cancelled when a share whose gate it holds is removed.
    shares: Vec<CancellationToken>,
}

impl Automations {
    pub fn new(home: &Home, host: &Host, changed: &Arc<Notify>) -> Self {
        let ledger = Ledger::new(home);
        let (progress, progressed) = <(Arc<Mutex<_>>, Arc<Notify>)>::default();
        let (reader, shared, told) = (ledger.clone(), progress.clone(), progressed.clone());
        let reports = Job::start((), changed, |report| async move {
            loop {
                told.notified().await;
                let shared = shared.clone();
                let _ = reader.with(move |it| it.read(|it| read_progress(it, &shared))).await;
                report.set(());
                tokio::time::sleep(REPORT_PAUSE).await;
            }
        });
        Self {
            home: home.clone(),
            host: host.clone(),
            ledger,
            saved: Vec::new(),
            problem: None,
            progress,
            progressed,
            _reports: reports,
            places: Arc::new(Semaphore::new(MAX_RUNS_AT_ONCE)),
            started: HashMap::new(),
        }
    }

    /// Reads what the owner has saved or queued. What cannot be read does not run.
    pub async fn reload(&mut self) {
        let progress = self.progress.clone();
        let read = self.ledger.with(move |ledger| {
            ledger.read(|it| read_progress(it, &progress).and_then(|()| ledger::all(it)))
        });
        let read = read.await;
        self.problem = read.as_ref().err().map(ToString::to_string);
        self.saved = read.unwrap_or_default();
        self.started.retain(|id, _| self.saved.iter().any(|saved| saved.id == *id));
        self.started.values().for_each(|started| started.runner.wake.notify_one());
    }

    /// Starts and stops runners as the gates now stand.
    pub fn reconcile(&mut self, shares: &[Served], policy: &Policy) -> Vec<AutomationStatus> {
        let forbidden = (policy.check_kind(ConnectorKind::Js).is_err())
            .then_some((AutomationState::Blocked, Some(AutomationCause::Forbidden)));
        let find = |name: &str| shares.iter().find(|share| share.name == name);
        let mut statuses = Vec::new();
        for saved in self.saved.clone() {
            let automation = &saved.automation;
            let (own, source) = (automation.action.share(), automation.trigger.share());
            let open =
                find(own).filter(|share| forbidden.is_none() && share.gate.closed().is_none());
            self.keep_running(&saved, open, source.and_then(find));

            // Events are stored, so their share need not be on.
            let source_holds = match &automation.trigger {
                Trigger::Event { share, .. } if share == ALONE || find(share).is_some() => None,
                _ => source.and_then(|name| held_by(name, find(name))),
            };
            let held = ((!automation.enabled).then_some((AutomationState::Off, None)))
                .or_else(|| forbidden.clone())
                .or_else(|| held_by(own, find(own)))
                .or(source_holds)
                .or_else(|| self.own_problem(saved.id));
            let progress = self.progress.lock().get(&saved.id).cloned().unwrap_or_default();
            statuses.push(progress.status(&saved, held));
        }
        statuses
    }

    pub fn problem(&self) -> Option<String> {
        self.problem.clone()
    }

    fn keep_running(&mut self, saved: &Saved, open: Option<&Served>, source: Option<&Served>) {
        let mut former = None;
        if let Some(started) = self.started.get_mut(&saved.id) {
            let runner = &started.runner;
            let is_current = open.is_some()
                && runner.saved.revision == saved.revision
                && runner.source.is_some() == source.is_some()
                && !started.shares.iter().chain([&runner.stop]).any(|it| it.is_cancelled());
            if is_current {
                return;
            }
            runner.stop.cancel();
            former = started.task.take_if(|_| open.is_some());
        }
        let Some(share) = open else { return };
        let runner = Arc::new(Runner {
            saved: saved.clone(),
            home: self.home.clone(),
            host: self.host.clone(),
            ledger: self.ledger.clone(),
            gate: share.gate.clone(),
            source: source.map(|source| source.gate.clone()),
            places: self.places.clone(),
            progressed: self.progressed.clone(),
            wake: Notify::new(),
            stop: CancellationToken::new(),
            problems: Mutex::default(),
        });
        let running = runner.clone();
        let task = tokio::spawn(async move {
            if let Some(former) = former {
                let _ = former.await;
            }
            running.run().await;
        });
        let shares = source.into_iter().chain([share]).map(|it| it.removed.clone()).collect();
        self.started.insert(saved.id, Started { runner, task: Some(task), shares });
    }

    fn own_problem(&self, id: u32) -> Option<(AutomationState, Option<AutomationCause>)> {
        let message =
            self.started.get(&id)?.runner.problems.lock().iter().flatten().next()?.clone();
        Some((AutomationState::Attention, Some(AutomationCause::Trigger { message })))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.runner.stop.cancel();
    }
}

/// It is stored while the database is held, so an older reading never replaces a newer.
fn read_progress(
    connection: &rusqlite::Connection,
    progress: &Mutex<HashMap<u32, Progress>>,
) -> ledger::Stored<()> {
    Progress::of_all(connection).map(|read| *progress.lock() = read)
}

fn held_by(
    name: &str,
    served: Option<&Served>,
) -> Option<(AutomationState, Option<AutomationCause>)> {
    let share = name.to_owned();
    let cause = match served.map(|served| served.gate.closed()) {
        Some(None) => return None,
        Some(Some(Closed::Paused)) => return Some((AutomationState::Paused, None)),
        Some(Some(_)) => AutomationCause::ShareClosed { share },
        None => AutomationCause::ShareMissing { share },
    };
    Some((AutomationState::Blocked, Some(cause)))
}
