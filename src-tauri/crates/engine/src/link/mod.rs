//! A link: the supervised wrapper process that registers one share with AI Hub.

mod last_words;
mod run;

use std::ffi::OsStr;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use last_words::Tail;
pub(crate) use run::CurrentRun;
use run::Run;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use crate::backoff::Backoff;
use crate::job::{Job, Report};
use crate::process::Tree;
use crate::wrapper::Registration;
use crate::{Cause, Home};

pub(crate) use crate::process::LINK_VARIABLE;

/// A link that ran this long starts its next failure from the shortest wait.
const STABLE_AFTER: Duration = Duration::from_secs(60);
const LASTING_AFTER: Duration = Duration::from_secs(120);
/// A restarted link shows the last failure for this long, so that the state does not flicker.
const PROBATION: Duration = Duration::from_secs(3);
/// How long a wrapper that has lost its server may take to start it again.
const SERVER_LOST_WAIT: Duration = Duration::from_secs(5);
const OUTPUT_DRAIN: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinkState {
    Connecting,
    Connected,
    Down(Cause),
}

/// Dropping it ends the wrapper and all that it started.
pub(crate) struct Link {
    pub registration: Registration,
    job: Job<LinkState>,
    retry: Arc<Notify>,
}

struct Supervision {
    home: Home,
    share: String,
    registration: Registration,
    current: CurrentRun,
    report: Report<LinkState>,
}

impl Link {
    pub fn start(
        home: &Home,
        share: &str,
        registration: Registration,
        current: CurrentRun,
        changed: &Arc<Notify>,
    ) -> Self {
        let retry = Arc::new(Notify::new());
        let job = Job::start(LinkState::Connecting, changed, |report| {
            let (home, share, registration) =
                (home.clone(), share.to_owned(), registration.clone());
            Supervision { home, share, registration, current, report }.keep_running(retry.clone())
        });
        Self { registration, job, retry }
    }

    pub fn state(&self) -> LinkState {
        self.job.get()
    }

    /// Cuts a wait between attempts short.
    pub fn retry(&self) {
        self.retry.notify_waiters();
    }
}

impl Supervision {
    async fn keep_running(self, retry: Arc<Notify>) {
        let mut backoff = Backoff::default();
        let mut failing_since = None;
        loop {
            let started = Instant::now();
            let outcome = self.run_once().await;
            if started.elapsed() >= STABLE_AFTER {
                (backoff, failing_since) = (Backoff::default(), None);
            }
            let lasting = failing_since.get_or_insert_with(Instant::now).elapsed() >= LASTING_AFTER;
            // The wrapper's words stay out of the log: a talkative one may echo file contents.
            self.report.set(LinkState::Down(match outcome {
                Ok((exit_code, last_words)) => {
                    tracing::warn!(share = self.share, exit_code, "link ended");
                    Cause::LinkEnded { exit_code, last_words, lasting }
                }
                Err(error) => {
                    tracing::warn!(share = self.share, %error, "link not started");
                    let program = self.registration.wrapper.program.display();
                    Cause::WrapperFailed { message: format!("{program}: {error}") }
                }
            }));
            let _ = timeout(backoff.next_wait(), retry.notified()).await;
        }
    }

    /// Gives the wrapper's exit code and last words.
    async fn run_once(&self) -> io::Result<(Option<i32>, String)> {
        let (run, _end_sessions) = self.current.begin();
        let server = [self.home.program().as_os_str(), OsStr::new("connect"), self.share.as_ref()];
        let mut command = self.registration.command(server);
        command.env(LINK_VARIABLE, run.id()).envs(self.home.variable());
        let mut tree = Tree::spawn(command.current_dir(self.home.data()))?;
        tracing::info!(share = self.share, "link started");

        // Held open, as a wrapper may take the end of its input as the sign to stop.
        let _input = tree.child.stdin.take();
        let (stdout, stderr) = (tree.child.stdout.take(), tree.child.stderr.take());
        let (mut output, mut errors) = (Tail::default(), Tail::default());
        let exit_code = {
            let drain = async { tokio::join!(output.follow(stdout), errors.follow(stderr)) };
            let end = async {
                tokio::select! {
                    status = tree.wait() => status.ok().and_then(|status| status.code()),
                    () = self.follow_sessions(&run) => None,
                }
            };
            tokio::pin!(drain, end);
            tokio::select! {
                exit_code = &mut end => {
                    let _ = timeout(OUTPUT_DRAIN, drain).await;
                    exit_code
                }
                _ = &mut drain => end.await,
            }
        };
        let words = if errors.is_blank() { output } else { errors };
        Ok((exit_code, words.without(&self.registration.credentials.key)))
    }

    /// Assumed: the wrapper exits when the hub refuses it, so one that sends requests is registered.
    /// Returns when the wrapper lives on without its server, which would only look connected.
    async fn follow_sessions(&self, run: &Run) {
        let mut sessions = run.sessions();
        tokio::select! {
            _ = sessions.wait_for(|&open| open > 0) => {}
            () = sleep(PROBATION) => self.report.set(LinkState::Connecting),
        }
        let _ = sessions.wait_for(|&open| open > 0).await;
        loop {
            self.report.set(LinkState::Connected);
            let _ = sessions.wait_for(|&open| open == 0).await;
            self.report.set(LinkState::Connecting);
            if timeout(SERVER_LOST_WAIT, sessions.wait_for(|&open| open > 0)).await.is_err() {
                return;
            }
        }
    }
}
