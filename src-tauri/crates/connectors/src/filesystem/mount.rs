//! One root of a share, with its own state and its own threads, so that a drive that is away or
//! stalled holds up nothing else.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot, watch};

use super::Share;
use super::config::RootConfig;
use super::index::Indexing;
use super::reading::LastDocument;
use super::watch::Feed;
use crate::confine::{Root, Rules, Stat, absolute};
use crate::error::Error;
use crate::gate::Call;
use crate::job::{Awaited, Job};
use crate::status::{RootState, RootStatus};

/// A system call cannot be cancelled, so this many threads is all that a stalled drive can hold.
const MAX_THREADS: usize = 16;
const MAX_SEARCHES: usize = 4;
/// Work that shows no progress for this long is given up.
const STALL: Duration = Duration::from_secs(10);
const PULSE: Duration = Duration::from_millis(250);
const PROBE_PAUSE: Duration = Duration::from_secs(2);

pub struct Mount {
    /// The volume's name; empty for the primary folder.
    pub prefix: String,
    pub share: Arc<Share>,
    pub feed: Feed,
    pub indexing: Indexing,
    pub last_document: LastDocument,
    /// Searches take turns, so that they leave threads for small calls.
    pub searches: Semaphore,
    number: usize,
    spelled: PathBuf,
    /// Where the root really was, and how, when it was last open.
    last_seen: Mutex<Option<(PathBuf, Stat)>>,
    state: watch::Sender<RootState>,
    threads: Arc<Semaphore>,
    probing: AtomicBool,
}

impl Mount {
    pub fn new(number: usize, root: RootConfig, share: Arc<Share>) -> Arc<Mount> {
        Arc::new(Mount {
            prefix: root.volume.unwrap_or_default().to_owned(),
            share,
            feed: Feed::default(),
            indexing: Indexing::default(),
            last_document: LastDocument::default(),
            searches: Semaphore::new(MAX_SEARCHES),
            number,
            spelled: root.path,
            last_seen: Mutex::new(None),
            state: watch::Sender::default(),
            threads: Arc::new(Semaphore::new(MAX_THREADS)),
            probing: AtomicBool::new(false),
        })
    }

    pub fn retire(&self) {
        self.feed.stop();
        self.indexing.stop();
    }

    pub fn status(&self) -> RootStatus {
        let volume = Some(self.prefix.clone()).filter(|name| !name.is_empty());
        RootStatus { volume, path: self.spelled.clone(), state: *self.state.borrow() }
    }

    pub fn is_searched(&self) -> bool {
        self.searches.available_permits() < MAX_SEARCHES
    }

    pub fn spelled(&self) -> &PathBuf {
        &self.spelled
    }

    pub fn last_seen(&self) -> Option<(PathBuf, Stat)> {
        self.last_seen.lock().clone()
    }

    /// A mapped drive is also a UNC path, and `/tmp` is also `/private/tmp`.
    pub fn spellings(&self) -> Vec<Vec<String>> {
        let real = self.last_seen().map(|(real, _)| absolute::names(&real));
        std::iter::once(absolute::names(&self.spelled)).chain(real).collect()
    }

    pub fn hides(&self, path: &str) -> bool {
        let rules = self.share.rules();
        rules.hides_path(&absolute::key_below(rules.root_key(self.number), path))
    }

    /// The top-level names that belong to volumes rather than to this root.
    pub fn shadowed(&self) -> Vec<String> {
        self.share
            .config
            .volumes
            .iter()
            .filter(|_| self.prefix.is_empty())
            .map(|volume| volume.name.clone())
            .collect()
    }

    /// Runs blocking work on the open root. Without a `call` it is background work.
    pub async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        call: Option<&Call>,
        work: impl FnOnce(&Root, &Job) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.share.settled.cancelled().await;
        let cancelled = async {
            if let Some(call) = call {
                call.cancelled().await
            } else {
                self.share.retired.cancelled().await
            }
        };
        let mut cancelled = std::pin::pin!(futures::FutureExt::fuse(cancelled));
        let mut state = self.state.subscribe();
        let permit = tokio::select! {
            biased;
            _ = state.wait_for(|state| *state == RootState::Stalled) => return Err(self.unavailable(RootState::Stalled)),
            () = &mut cancelled => return Err(Error::Cancelled),
            permit = self.threads.clone().acquire_owned() => permit.map_err(|_| Error::Internal)?,
        };
        let shared = Arc::new(Job::default());
        let (waiting, mount, job) = (Awaited(&shared), self.clone(), shared.clone());
        let mut running = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let root = mount.open()?;
            job.tick()?;
            work(&root, &job)
        });
        // Counting pulses rather than time, a computer that slept does not take its drives for stalled.
        let (mut beats, mut silent_pulses) = (0, 0);
        loop {
            tokio::select! {
                biased;
                outcome = &mut running => {
                    self.probe_until_ready();
                    return outcome.unwrap_or_else(|error| {
                        tracing::error!(%error, "a call crashed");
                        Err(Error::Internal)
                    });
                }
                // The answer still has to say whether a change went through.
                () = &mut cancelled => waiting.0.stop(),
                () = tokio::time::sleep(PULSE) => match waiting.0.beats() - beats {
                    0 if PULSE * (silent_pulses + 1) >= STALL => break,
                    0 => silent_pulses += 1,
                    done => {
                        (beats, silent_pulses) = (beats + done, 0);
                        call.inspect(|call| call.add_progress(done));
                    }
                },
            }
        }
        self.set_state(RootState::Stalled);
        self.probe_until_ready();
        Err(self.unavailable(RootState::Stalled))
    }

    /// Opens the root and notes how that went. Blocks.
    pub fn open(self: &Arc<Self>) -> Result<Root, Error> {
        let opened = self.open_same_place(|key| {
            self.note_key(key);
            self.share.rules()
        });
        let state = match &opened {
            Ok(_) if self.share.host.allows_root(&self.spelled) => RootState::Ready,
            Ok(_) => RootState::Forbidden,
            Err(error) => error.into(),
        };
        // Only the probe ends a stall, since an open may be answered from a cache.
        if *self.state.borrow() != RootState::Stalled {
            self.set_state(state);
        }
        let (Ok(root), RootState::Ready) = (opened, state) else {
            // The rules must know where a missing volume will be, or the primary folder could make it.
            self.note_key(&absolute::key(&absolute::real(&self.spelled)));
            return Err(self.unavailable(state));
        };
        *self.last_seen.lock() = Some((root.real.clone(), root.stat));
        self.keep_watching(&root);
        Ok(root)
    }

    pub async fn first_probe(self: &Arc<Self>) {
        let (done, probed) = oneshot::channel();
        let mount = self.clone();
        tokio::spawn(async move {
            let mut probe = std::pin::pin!(mount.probe());
            if tokio::time::timeout(STALL, &mut probe).await.is_err() {
                mount.set_state(RootState::Stalled);
                probe.await;
            }
            mount.probe_until_ready();
            let _ = done.send(());
        });
        let _ = probed.await;
    }

    pub fn unavailable(&self, state: RootState) -> Error {
        Error::unavailable(&self.prefix, state)
    }

    /// Looks whether the root is still there, after a hint that it may not be.
    pub fn recheck(self: &Arc<Self>, runtime: &tokio::runtime::Handle) {
        let mount = self.clone();
        runtime.spawn(async move { mount.run(None, |_, _| Ok(())).await });
    }

    fn probe_until_ready(self: &Arc<Self>) {
        let is_ready = |mount: &Mount| *mount.state.borrow() == RootState::Ready;
        if is_ready(self) || self.probing.swap(true, Relaxed) {
            return;
        }
        let mount = self.clone();
        tokio::spawn(self.share.retired.clone().run_until_cancelled_owned(async move {
            loop {
                let started = Instant::now();
                mount.probe().await;
                if is_ready(&mount) {
                    break;
                }
                tokio::time::sleep(PROBE_PAUSE.max(started.elapsed())).await;
            }
            mount.probing.store(false, Relaxed);
            mount.probe_until_ready();
        }));
    }

    /// Waits for as long as the drive does, so there is never more than one.
    async fn probe(self: &Arc<Self>) {
        let (permit, mount) = (self.threads.clone().acquire_owned().await, self.clone());
        let _ = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let state = match mount.open() {
                Ok(root) => root
                    .is_empty()
                    .map_or_else(|error| RootState::from(&error), |_| RootState::Ready),
                Err(Error::Unavailable { state, .. }) => state,
                Err(_) => RootState::Offline,
            };
            mount.set_state(state);
        })
        .await;
    }

    /// A folder may be replaced or its drive come back, but a link must not put another place in its stead.
    fn open_same_place(&self, rules: impl FnOnce(&str) -> Arc<Rules>) -> io::Result<Root> {
        let root = Root::open(&self.spelled, rules)?;
        let is_redirected = |(real, stat): (PathBuf, Stat)| {
            (stat.device, stat.inode) != (root.stat.device, root.stat.inode)
                && root.is_redirected_from(&real)
        };
        if self.last_seen().is_some_and(is_redirected) {
            Err(io::ErrorKind::NotFound.into())
        } else {
            Ok(root)
        }
    }

    fn note_key(&self, key: &str) {
        if self.share.rules().root_key(self.number) != key {
            self.share.change_rules(|rules| rules.move_root(self.number, key.to_owned()));
        }
    }

    fn set_state(&self, state: RootState) {
        if self.state.send_if_modified(|current| std::mem::replace(current, state) != state) {
            tracing::info!(
                share = self.share.name,
                volume = self.prefix,
                ?state,
                "a root changed its state"
            );
            self.share.publish(|activity| {
                activity.roots.get_mut(self.number).into_iter().for_each(|root| root.state = state)
            });
        }
    }
}
