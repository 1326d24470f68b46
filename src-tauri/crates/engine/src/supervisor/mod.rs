//! The one task that owns the settings and the status. Tool calls never pass through it.

mod clock;
mod share;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clock::Clock;
use hubport_connectors::Host;
use parking_lot::Mutex;
use share::RunningShare;
pub(crate) use share::Served;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::automation::Automations;
use crate::credentials::Account;
use crate::job::{Job, blocking};
use crate::settings::Settings;
use crate::wrapper::{self, Found, Registration, Search};
use crate::{Cause, Home, Policy, ShareState, SignIn, Snapshot, Wrapper, http, process};

/// Only when the supervisor is awake anyway, as it is every few seconds while there are links.
const RECHECK_ROOTS: Duration = Duration::from_secs(60);

/// Asks the supervisor to read the settings again and to apply them.
pub(crate) struct Reload {
    /// Also try again whatever has failed.
    pub retry: bool,
    pub applied: oneshot::Sender<()>,
}

/// What the supervisor shows to the rest of the engine.
#[derive(Default)]
pub(crate) struct Published {
    pub snapshot: watch::Sender<Snapshot>,
    /// The keyring has answered and the search for the wrapper is over.
    pub settled: watch::Sender<bool>,
    pub served: Mutex<Vec<Served>>,
}

impl Published {
    /// No change event tells of a network drive that has gone, or of a renamed parent folder.
    pub fn recheck_roots(&self) {
        self.served.lock().iter().for_each(|share| share.gate.recheck_roots());
    }
}

pub(crate) struct Supervisor {
    home: Home,
    host: Host,
    published: Arc<Published>,
    changed: Arc<Notify>,
    policy: Policy,
    /// As they are in force under the policy.
    settings: Settings,
    settings_problem: Option<String>,
    account: Option<Job<Account>>,
    search: Option<Job<Search>>,
    /// The result of the last search that ended, so that links run on through a new one.
    wrapper: Search,
    shares: HashMap<String, RunningShare>,
    automations: Automations,
    http: http::Server,
}

impl Supervisor {
    pub fn new(home: Home, host: Host, published: Arc<Published>) -> Self {
        let changed = Arc::default();
        Self {
            automations: Automations::new(&home, &host, &changed),
            home,
            host,
            published,
            changed,
            policy: Policy::default(),
            settings: Settings::default(),
            settings_problem: None,
            account: None,
            search: None,
            wrapper: Search::Running,
            shares: HashMap::new(),
            http: http::Server::default(),
        }
    }

    pub async fn run(mut self, mut reloads: mpsc::Receiver<Reload>, stop: CancellationToken) {
        let mut rechecked = Instant::now();
        loop {
            let pause = self.published.snapshot.borrow().pause;
            let clock = Clock::start(self.has_links(), pause);
            let mut applied = None;
            tokio::select! {
                () = stop.cancelled() => break,
                Some(reload) = reloads.recv() => {
                    self.reload(reload.retry).await;
                    applied = Some(reload.applied);
                }
                () = self.changed.notified() => {}
                () = clock.tick() => {}
            }
            if clock.has_jumped() {
                tracing::info!("woke from sleep, or the clock was set: restarting the links");
                self.shares.values_mut().for_each(RunningShare::end_link);
            }
            if clock.has_jumped() || rechecked.elapsed() > RECHECK_ROOTS {
                self.published.recheck_roots();
                rechecked = Instant::now();
            }
            self.reconcile();
            if let Some(applied) = applied {
                let _ = applied.send(());
            }
        }
        let had_links = self.has_links();
        drop(self);
        if had_links {
            tokio::time::sleep(process::END_WAIT).await;
        }
    }

    /// Reads the settings and applies them to all but the links.
    pub async fn reload(&mut self, retry: bool) {
        let home = self.home.clone();
        let read = blocking(move || Ok((Policy::load(), Settings::load(&home)))).await;
        let (policy, loaded) = read.unwrap_or_else(|why| (self.policy.clone(), Err(why)));
        let loaded = loaded.map(|settings| policy.over(settings));
        let former_policy = std::mem::replace(&mut self.policy, policy);
        self.settings_problem = loaded.as_ref().err().map(ToString::to_string);
        if let Some(problem) = self.policy.problem.as_ref().or(self.settings_problem.as_ref()) {
            tracing::error!(problem, "nothing is shared");
        }
        let before = std::mem::replace(&mut self.settings, loaded.unwrap_or_default());

        if let Some(chosen) =
            self.settings.wrapper.clone().filter(|_| before.wrapper != self.settings.wrapper)
        {
            self.protect(chosen);
        }
        if self.policy.allowed_folders != former_policy.allowed_folders {
            self.policy.bind(&self.host);
            self.shares.values_mut().for_each(RunningShare::close_gate);
        }
        let configs = self.settings.configs();
        self.host.know_saved_shares(move || configs.clone());
        self.apply_shares(self.policy != former_policy);
        let keyring_failed = matches!(self.account().status, SignIn::KeyringUnavailable { .. });
        let signed_in_anew = before.signed_in_at != self.settings.signed_in_at
            || former_policy.hub_url != self.policy.hub_url;
        if self.account.is_none() || signed_in_anew || (retry && keyring_failed) {
            self.load_account();
        }
        let first_run = |settings: &Settings| !settings.preferences.first_run_done;
        if self.search.is_none()
            || retry
            || signed_in_anew
            || before.wrapper != self.settings.wrapper
            || first_run(&before) != first_run(&self.settings)
        {
            self.search_wrapper();
        }
        if retry {
            self.shares.values().for_each(RunningShare::retry);
        }
        self.automations.reload().await;
        let routes = self.shares.values().filter_map(RunningShare::http_route).collect();
        self.http.apply(&self.settings.http, routes).await;
    }

    /// Starts and ends links as the state asks, and publishes the snapshot.
    pub fn reconcile(&mut self) {
        let account = self.account();
        let search = self.search.as_ref().map_or(Search::Running, Job::get);
        let settled = account.status != SignIn::Loading && search != Search::Running;
        if search != Search::Running && search != self.wrapper {
            self.wrapper = search;
            if let Some(found) = self.found_wrapper() {
                self.protect(found.program.clone());
            }
        }
        let registration = self.registration(&account);
        let pause = self.settings.current_pause();
        for share in self.shares.values_mut() {
            share.set_gate(&self.home, pause.is_some());
            share.set_link(&self.home, registration.as_ref().ok(), &self.changed);
        }
        let automations = self.automations.reconcile(&self.published.served.lock(), &self.policy);
        let statuses = self.settings.shares.iter().filter_map(|saved| {
            let share = self.shares.get(&saved.name)?;
            let http_url = saved.http_token_hash.as_ref().map(|_| self.http.url(&saved.name));
            Some(share.status(pause.is_some(), registration.as_ref().err(), http_url))
        });
        let snapshot = Snapshot {
            shares: statuses.collect(),
            automations,
            automations_problem: self.automations.problem(),
            sign_in: account.status,
            wrapper: Wrapper {
                chosen: self.settings.wrapper.clone(),
                found: self.found_wrapper().map(|found| found.program.clone()),
            },
            pause,
            proxy: self.settings.proxy.clone(),
            http: self.http.status(),
            preferences: self.settings.preferences.clone(),
            settings_problem: self.settings_problem.clone(),
            policy: self.policy.clone(),
        };
        self.published.snapshot.send_if_modified(|published| {
            let modified = *published != snapshot;
            *published = snapshot;
            modified
        });
        self.published.settled.send_replace(settled);
    }

    fn apply_shares(&mut self, policy_changed: bool) {
        let mut before = std::mem::take(&mut self.shares);
        for saved in &self.settings.shares {
            // Sessions do not pass between the owner's share and a preset of the same name.
            let mut share =
                (before.remove(&saved.name).filter(|share| share.saved.managed == saved.managed))
                    .unwrap_or_else(|| RunningShare::new(saved, &self.host, &self.changed));
            share.saved = saved.clone();
            share.forbidden = self.policy.check_connector(&saved.connector).is_err();
            share.set_gate(&self.home, self.settings.current_pause().is_some());
            self.shares.insert(saved.name.clone(), share);
        }
        *self.published.served.lock() = self.shares.values().map(RunningShare::served).collect();
        // Unreadable settings may be mended, and then the shares need their indexes again.
        // The same goes for a share that a policy only hides.
        if self.settings_problem.is_none() && self.policy.problem.is_none() {
            let removed =
                before.into_values().filter(|share| share.saved.managed || !policy_changed);
            removed.for_each(|share| share.forget(&self.home));
        }
    }

    /// Puts a wrapper that lies in none of the usual places out of the assistants' reach too.
    fn protect(&mut self, wrapper: PathBuf) {
        self.host.protect(wrapper);
        self.shares.values_mut().for_each(RunningShare::forget_gate_setting);
    }

    fn load_account(&mut self) {
        let (home, saved) = (self.home.clone(), self.settings.signed_in_at.is_some());
        let loading = Account::without_credentials(SignIn::Loading);
        let hub = self.policy.hub_url.clone();
        let load = |report| Account::keep_loading(home, saved, hub, report);
        self.account = Some(Job::start(loading, &self.changed, load));
    }

    fn search_wrapper(&mut self) {
        // Someone who uses Hubport without a hub has no folders watched on that account.
        let until_found = !self.settings.preferences.first_run_done
            || self.settings.signed_in_at.is_some()
            || process::inherited_key().is_some();
        let (home, chosen) = (self.home.clone(), self.settings.wrapper.clone());
        let search = |report| wrapper::search(home, chosen, until_found, report);
        self.search = Some(Job::start(Search::Running, &self.changed, search));
    }

    /// What links are started with, or else the state of a share that has none.
    fn registration(&self, account: &Account) -> Result<Registration, (ShareState, Option<Cause>)> {
        let Some(credentials) = account.credentials.clone() else {
            return Err(match account.status.clone() {
                SignIn::SignedOut => (ShareState::Local, Some(Cause::SignedOut)),
                SignIn::Loading | SignIn::SignedIn { .. } => (ShareState::Connecting, None),
                SignIn::KeyringUnavailable { message } => {
                    (ShareState::Retrying, Some(Cause::KeyringUnavailable { message }))
                }
                SignIn::Invalid { message } => {
                    (ShareState::Attention, Some(Cause::BadSignIn { message }))
                }
            });
        };
        match self.wrapper.clone() {
            Search::Running => Err((ShareState::Connecting, None)),
            Search::Done(None) => Err((ShareState::Attention, Some(Cause::WrapperMissing))),
            Search::Done(Some(wrapper)) => Ok(Registration {
                wrapper,
                credentials,
                proxy: self.settings.proxy.clone(),
                proxy_is_managed: self.policy.proxy.is_some(),
            }),
        }
    }

    fn account(&self) -> Account {
        self.account.as_ref().map(Job::get).unwrap_or_default()
    }

    fn found_wrapper(&self) -> Option<&Found> {
        match &self.wrapper {
            Search::Running => None,
            Search::Done(found) => found.as_ref(),
        }
    }

    fn has_links(&self) -> bool {
        self.shares.values().any(RunningShare::has_link)
    }
}
