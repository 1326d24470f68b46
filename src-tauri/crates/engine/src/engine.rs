//! The engine's life: taking the user's lock, running, and stopping.

use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hubport_connectors::Host;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::job::blocking;

use crate::share_name::same_name;
use crate::socket::{self, Listener, Request};
use crate::supervisor::{Published, Reload, Served, Supervisor};
use crate::{Error, Home, Snapshot, wrapper};

const HAND_OVER_WAIT: Duration = Duration::from_secs(15);
/// How long a command waits for the keyring and the wrapper search, so that its caller seldom
/// sees a state that lasts only a moment.
const SETTLE_WAIT: Duration = Duration::from_millis(500);
const QUEUED_RELOADS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Takes over from a headless engine.
    Tray,
    Headless,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("Hubport is already running for this user")]
    AlreadyRunning,
    #[error("Hubport cannot start: {message}")]
    Io { message: String },
}

/// A handle to the running engine. It needs a tokio runtime.
#[derive(Clone)]
pub struct Engine {
    pub(crate) home: Home,
    pub(crate) host: Host,
    role: Role,
    published: Arc<Published>,
    reloads: mpsc::Sender<Reload>,
    stop: CancellationToken,
    stopped: CancellationToken,
}

impl Engine {
    pub async fn start(home: Home, role: Role) -> Result<Self, StartError> {
        let prepared_home = home.clone();
        let prepared = blocking(move || prepare(&prepared_home, role)).await?;
        let (lock, host) = prepared.ok_or(StartError::AlreadyRunning)?;
        // Bound before the settings are read, so that no edit falls between the two.
        let listener = Listener::bind(&home).map_err(Error::at(home.data()))?;
        tracing::info!(version = env!("CARGO_PKG_VERSION"), ?role, "engine started");

        let published = Arc::<Published>::default();
        let mut supervisor = Supervisor::new(home.clone(), host.clone(), published.clone());
        supervisor.reload(false).await;
        supervisor.reconcile();
        let (reloads, requests) = mpsc::channel(QUEUED_RELOADS);
        let (stop, stopped) = (CancellationToken::new(), CancellationToken::new());
        let engine = Self { home, host, role, published, reloads, stop, stopped };
        tokio::spawn(engine.clone().run(supervisor, requests, listener, lock));
        engine.settle().await;
        Ok(engine)
    }

    /// Only real changes are published, and a command's effect is published before it returns.
    pub fn snapshots(&self) -> watch::Receiver<Snapshot> {
        self.published.snapshot.subscribe()
    }

    /// Ends the links and sessions, and flushes the activity log.
    pub async fn shutdown(&self) {
        self.begin_shutdown();
        self.stopped().await;
    }

    /// Returns after `shutdown`, or once the tray app has taken over.
    pub async fn stopped(&self) {
        self.stopped.cancelled().await;
    }

    pub(crate) fn begin_shutdown(&self) {
        self.stop.cancel();
    }

    pub(crate) fn is_headless(&self) -> bool {
        self.role == Role::Headless
    }

    pub(crate) async fn reload(&self, retry: bool) -> Result<(), Error> {
        let (applied, done) = oneshot::channel();
        self.reloads.send(Reload { retry, applied }).await.map_err(|_| Error::Stopped)?;
        done.await.map_err(|_| Error::Stopped)?;
        self.settle().await;
        Ok(())
    }

    pub(crate) fn served(&self, name: &str) -> Result<Served, Error> {
        let found = self.published.served.lock().iter().find(|s| same_name(&s.name, name)).cloned();
        found.ok_or_else(|| {
            let snapshot = self.published.snapshot.borrow();
            match (snapshot.policy.problem.clone(), snapshot.settings_problem.clone()) {
                (Some(message), _) => Error::PolicyUnreadable { message },
                (_, Some(message)) => Error::SettingsUnreadable { message },
                _ => Error::NoSuchShare { name: name.to_owned() },
            }
        })
    }

    /// Whoever mends the settings by hand, or changes the policy, asks for the status next.
    pub(crate) async fn catch_up(&self) {
        self.published.recheck_roots();
        let Snapshot { settings_problem, policy, .. } = self.snapshots().borrow().clone();
        if settings_problem.is_some() || policy.is_outdated().await {
            let _ = self.reload(false).await;
        }
    }

    async fn follow_policy(self) {
        loop {
            let policy = self.snapshots().borrow().policy.clone();
            policy.replaced().await;
            let _ = self.reload(false).await;
        }
    }

    async fn settle(&self) {
        let mut settled = self.published.settled.subscribe();
        let _ = timeout(SETTLE_WAIT, settled.wait_for(|&settled| settled)).await;
    }

    async fn run(
        self,
        supervisor: Supervisor,
        requests: mpsc::Receiver<Reload>,
        listener: Listener,
        lock: File,
    ) {
        let _stopped = self.stopped.clone().drop_guard();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(self.clone().follow_policy()));
        let server = tokio::spawn(socket::serve(listener, self.clone()));
        // A task of its own, so that even a panic there closes the gates and frees the lock.
        let _ = tokio::spawn(supervisor.run(requests, self.stop.clone())).await;
        server.abort();
        let _ = server.await;
        let host = self.host.clone();
        let _ = tokio::task::spawn_blocking(move || host.shutdown()).await;
        tracing::info!("engine stopped");
        drop(lock);
    }
}

impl From<Error> for StartError {
    fn from(error: Error) -> Self {
        Self::Io { message: error.to_string() }
    }
}

/// `None` if another engine runs and stays.
fn prepare(home: &Home, role: Role) -> Result<Option<(File, Host)>, Error> {
    home.create().map_err(Error::at(home.data()))?;
    let Some(lock) = take_lock(home, role)? else { return Ok(None) };
    // An assistant that could write the wrapper could have any code run, with the key.

    let mut places = home.places();
    places.private.extend(wrapper::candidates(home, None, &[]));
    let host = Host::new(places);
    host.use_network(home.clone());
    host.work_in_home();
    host.recover();
    Ok(Some((lock, host)))
}

fn take_lock(home: &Home, role: Role) -> Result<Option<File>, Error> {
    let started = Instant::now();
    while started.elapsed() < HAND_OVER_WAIT {
        if let Some(lock) = socket::try_engine_lock(home)? {
            return Ok(Some(lock));
        }
        match socket::ask(home, Request::HandOver { to_tray: role == Role::Tray }) {
            Ok(true) | Err(Error::Stopped) => std::thread::sleep(Duration::from_millis(20)),
            Ok(false) | Err(_) => break,
        }
    }
    Ok(None)
}
