//! The filesystem connector: a primary folder and volumes, served as one tree.

mod address;
pub mod config;
mod content;
mod feed;
mod index;
mod mount;
mod reading;
pub mod resources;
mod scope;
mod tools;
mod tracking;
mod watch;

pub use content::{extract, read_all};
pub use reading::mime_type;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::RwLock;
use rmcp::model::ResourceContents;
use tokio::sync::{broadcast, watch as channel};
use tokio_util::sync::CancellationToken;

pub use feed::{FileBatch, FileFeed, check_pattern};
pub use index::remove_indexes;
use mount::Mount;
pub use tools::TOOLS;
pub use watch::{Event, next_event};

use crate::config::{ConfigError, FilesystemConfig};
use crate::confine::{Rules, absolute};
use crate::connector::{Connector, Context, Pending, Tools};
use crate::error::Error;
use crate::gate::Call;
use crate::host::Host;
use crate::status::{RootStatus, ShareActivity};
use crate::tool::Tool;

/// How long the first calls wait to learn where all roots really are.
const SETTLING: Duration = Duration::from_secs(2);
const EVENT_BACKLOG: usize = 1024;
const INSTRUCTIONS: &str = "Files that the user has shared from their computer. Paths are relative to the share and use `/`; \
    list_directory without a path shows its top. search_files looks inside PDF, Office and mail files too, and read_file gives \
    their text. The user sees every call and can undo every change.";

pub struct Filesystem {
    share: Arc<Share>,
    /// The primary folder first, if there is one.
    mounts: Vec<Arc<Mount>>,
    tracker: Option<tracking::Tracker>,
}

/// What the roots of one share have in common.
struct Share {
    name: String,
    config: FilesystemConfig,
    host: Host,
    private: Vec<PathBuf>,
    rules: RwLock<Arc<Rules>>,
    events: LazyLock<broadcast::Sender<Event>>,
    activity: channel::Sender<ShareActivity>,
    /// Cancelled once the rules know the real paths, which they need where roots overlap.
    settled: CancellationToken,
    retired: CancellationToken,
}

impl Filesystem {
    pub fn start(
        config: &FilesystemConfig,
        Context { share: name, host, activity }: Context,
    ) -> Result<Arc<Filesystem>, ConfigError> {
        let share = Arc::new(Share {
            name: name.to_owned(),
            config: config.clone(),
            host: host.clone(),
            private: host.private(),
            rules: RwLock::new(Arc::new(config.rules()?)),
            events: LazyLock::new(|| broadcast::Sender::new(EVENT_BACKLOG)),
            activity: activity.clone(),
            settled: CancellationToken::new(),
            retired: CancellationToken::new(),
        });
        share.change_rules(|rules| {
            share.private().for_each(|path| rules.keep_private(absolute::key(path)))
        });
        let mounts = config
            .roots()
            .enumerate()
            .map(|(number, root)| Mount::new(number, root, share.clone()))
            .collect();
        let tracker =
            config.change_tracking_file.as_deref().map(|file| tracking::Tracker::new(file, host));
        let connector = Arc::new(Filesystem { share, mounts, tracker });
        tokio::spawn(connector.clone().settle());
        Ok(connector)
    }

    pub fn start_indexing(self: &Arc<Self>) {
        if self.allows(&tools::SEARCH_FILES).is_ok() {
            tokio::spawn(index::start_all(self.clone()));
        } else {
            remove_indexes(&self.share.host, &self.share.name);
        }
    }

    pub fn recheck_roots(&self) {
        self.mounts.iter().for_each(|mount| mount.recheck(&tokio::runtime::Handle::current()));
    }

    async fn settle(self: Arc<Self>) {
        tokio::time::sleep(crate::HANDSHAKE).await;
        let share = self.share.clone();
        let private = tokio::task::spawn_blocking(move || {
            for key in share.private().map(|path| absolute::key(&absolute::real(path))) {
                share.change_rules(|rules| rules.keep_private(key));
            }
        });
        let probes = futures::future::join_all(self.mounts.iter().map(|mount| mount.first_probe()));
        let _ = tokio::time::timeout(SETTLING, futures::future::join(private, probes)).await;
        self.share.settled.cancel();
        tracking::begin(&self).await;
    }
}

impl Connector for Filesystem {
    fn instructions(&self) -> &'static str {
        INSTRUCTIONS
    }

    fn is_current(&self) -> bool {
        self.share.private == self.share.host.private()
    }

    fn retire(&self) {
        self.share.retired.cancel();
        self.mounts.iter().for_each(|mount| mount.retire());
    }

    fn read_resource(self: Arc<Self>, call: Arc<Call>, uri: String) -> Pending<ResourceContents> {
        Box::pin(async move {
            resources::Use::Read.check(&self)?;
            resources::read(self, call, &uri).await
        })
    }

    fn logged_path(&self, given: String) -> String {
        self.shown(&given).unwrap_or(given)
    }

    fn root_states(&self) -> Vec<RootStatus> {
        self.mounts.iter().map(|mount| mount.status()).collect()
    }
}

impl Tools for Filesystem {
    const TOOLS: &'static [&'static Tool<Self>] = &TOOLS;

    fn allows(&self, tool: &Tool<Filesystem>) -> Result<(), Error> {
        let config = &self.share.config;
        let why = if tool.signature().needs() > config.permission {
            "the share is read-only"
        } else if config
            .tools
            .as_ref()
            .is_some_and(|allowed| allowed.iter().all(|name| name != tool.name))
        {
            "it is not in the allowlist of tools"
        } else if tool.name == tools::LIST_CHANGES.name && self.tracker.is_none() {
            "it needs --change-tracking-file"
        } else {
            return Ok(());
        };
        Err(Error::ToolNotAllowed(tool.name, why))
    }
}

impl Share {
    fn private(&self) -> impl Iterator<Item = &PathBuf> {
        self.private.iter().chain(&self.config.change_tracking_file)
    }

    fn rules(&self) -> Arc<Rules> {
        self.rules.read().clone()
    }

    fn change_rules(&self, change: impl FnOnce(&mut Rules)) {
        change(Arc::make_mut(&mut self.rules.write()));
    }

    fn publish(&self, change: impl FnOnce(&mut ShareActivity)) {
        self.activity.send_if_modified(|activity| {
            let before = activity.clone();
            if !self.retired.is_cancelled() {
                change(activity);
            }
            *activity != before
        });
    }
}
