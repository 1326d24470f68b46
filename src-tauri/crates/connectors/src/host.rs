//! What all connectors of one process share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use hubport_documents::Pool;
use hubport_script::Workers;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::forms::NamedConfig;
use crate::gate::{Questions, Traces};
use crate::journal::Journal;
use crate::js::Shares;
use crate::knowledge::{Space, Spaces};
use crate::web::{Network, Web};

pub struct Places {
    /// For the activity log and the recovery copies.
    pub data: PathBuf,
    /// For search indexes.
    pub cache: PathBuf,
    /// Further folders and programs that no share may reach.
    pub private: Vec<PathBuf>,
    /// The `hubport` program, which is also every worker.
    pub program: PathBuf,
}

#[derive(Clone)]
pub struct Host(Arc<Shared>);

struct Shared {
    journal: Journal,
    documents: Pool,
    scripts: Workers,
    questions: Questions,
    shares: Shares,
    spaces: Spaces,
    traces: Traces,
    web: Web,
    working_folder: OnceLock<PathBuf>,
    data: PathBuf,
    cache: PathBuf,
    private: Mutex<Vec<PathBuf>>,
    allows_root: Mutex<Arc<AllowsRoot>>,
    saved_shares: watch::Sender<Arc<SavedShares>>,
}

type AllowsRoot = dyn Fn(&Path) -> bool + Send + Sync;
type SavedShares = dyn Fn() -> Vec<NamedConfig> + Send + Sync;

impl Host {
    /// Does not touch the disk.
    pub fn new(Places { data, cache, private, program }: Places) -> Host {
        let private =
            Mutex::new([vec![data.clone(), cache.clone(), program.clone()], private].concat());
        Host(Arc::new(Shared {
            journal: Journal::new(&data),
            documents: Pool::new(program.clone()),
            scripts: Workers::new(program),
            questions: Questions::default(),
            shares: Shares::default(),
            spaces: Spaces::default(),
            traces: Traces::default(),
            web: Web::default(),
            working_folder: OnceLock::new(),
            data,
            cache,
            private,
            allows_root: Mutex::new(Arc::new(|_| true)),
            saved_shares: watch::Sender::new(Arc::new(Vec::new)),
        }))
    }

    pub fn journal(&self) -> &Journal {
        &self.0.journal
    }

    pub fn questions(&self) -> &Questions {
        &self.0.questions
    }

    pub fn shares(&self) -> &Shares {
        &self.0.shares
    }

    /// The events and chunks of a JS share. Does not touch the disk.
    pub fn space(&self, share: &str) -> Space {
        self.0.spaces.get(self, share)
    }

    /// Puts one more place out of reach of the gates that are opened from now on.
    pub fn protect(&self, path: PathBuf) {
        let mut private = self.0.private.lock();
        if !private.contains(&path) {
            private.push(path);
        }
    }

    /// `allows` is asked each time a shared folder is opened, as its path may lead elsewhere by
    /// then. It may block.
    pub fn limit_roots(&self, allows: impl Fn(&Path) -> bool + Send + Sync + 'static) {
        *self.0.allows_root.lock() = Arc::new(allows);
    }

    /// `shares` is asked before each launch of a form, and now. It may block.
    pub fn know_saved_shares(&self, shares: impl Fn() -> Vec<NamedConfig> + Send + Sync + 'static) {
        self.0.saved_shares.send_replace(Arc::new(shares));
    }

    /// Says where the hub is, and by which proxy.
    pub fn use_network(&self, network: impl Network) {
        self.0.web.set(network);
    }

    /// For a process whose current folder is an accident of how it was started.
    pub fn work_in_home(&self) {
        let _ = std::env::home_dir().map(|home| self.0.working_folder.set(home));
    }

    /// Settles the changes that a crash cut off. Waits two seconds at most, and goes on by itself.
    pub fn recover(&self) {
        self.0.journal.recover();
    }

    /// Flushes the log. A stalled drive may still hold threads, so do not wait for the runtime.
    pub fn shutdown(&self) {
        self.0.journal.shutdown();
    }

    pub(crate) fn allows_root(&self, path: &Path) -> bool {
        let allows = self.0.allows_root.lock().clone();
        allows(path)
    }

    pub(crate) fn saved_shares(&self) -> Vec<NamedConfig> {
        let shares = self.0.saved_shares.borrow().clone();
        shares()
    }

    pub(crate) fn saved_shares_changes(&self) -> watch::Receiver<Arc<SavedShares>> {
        self.0.saved_shares.subscribe()
    }

    /// Where commands run unless they name a folder.
    pub(crate) fn working_folder(&self) -> PathBuf {
        self.0.working_folder.get_or_init(|| std::env::current_dir().unwrap_or_default()).clone()
    }

    pub(crate) fn web(&self) -> &Web {
        &self.0.web
    }

    pub(crate) fn traces(&self) -> &Traces {
        &self.0.traces
    }

    pub(crate) fn documents(&self) -> &Pool {
        &self.0.documents
    }

    pub(crate) fn scripts(&self) -> &Workers {
        &self.0.scripts
    }

    pub(crate) fn data(&self) -> &Path {
        &self.0.data
    }

    pub(crate) fn cache(&self) -> &Path {
        &self.0.cache
    }

    pub(crate) fn private(&self) -> Vec<PathBuf> {
        self.0.private.lock().clone()
    }
}
