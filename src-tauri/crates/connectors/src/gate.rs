//! The one way to a share. Every request, from any transport, passes: share on, tool allowed, run,
//! activity log.

use std::sync::{Arc, OnceLock};

use rmcp::model::JsonObject;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::config::{ConfigError, ConnectorConfig};
use crate::error::Error;
use crate::filesystem::{self, Filesystem, TOOLS};
use crate::host::Host;
use crate::journal::{Outcome, Request, Via};
use crate::status::ShareActivity;
use crate::time;
use crate::tool::{Arguments, Reply};

const MINUTE: i64 = 60 * 1_000_000_000;

/// It outlives toggles and edits, so they hold at once for every session.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    share: String,
    host: Host,
    state: watch::Sender<State>,
    activity: watch::Sender<ShareActivity>,
}

#[derive(Clone)]
pub(crate) struct State {
    pub closed: Option<Closed>,
    pub connector: Option<Arc<Filesystem>>,
    /// Cancelled when this state ends.
    era: CancellationToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Closed {
    #[error("The owner has turned this share off. Ask them to turn it on in Hubport.")]
    Off,
    #[error("The owner has paused sharing. Try again later, or ask them to resume it in Hubport.")]
    Paused,
}

#[derive(Clone)]
pub struct Caller {
    pub via: Via,
    /// Runs for each MCP request.
    pub on_request: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// Who sent a request, and how to reach them while it runs.
pub(crate) struct Sender {
    pub via: Via,
    pub client: String,
    pub cancelled: CancellationToken,
    /// Counts the work done, for progress notifications.
    pub progress: Option<watch::Sender<u64>>,
}

/// A request that has passed the gate.
pub(crate) struct Call {
    pub request: Request,
    pub arguments: Arguments,
    /// Set by a change, which writes its own activity entry before it touches anything.
    pub logged_as: OnceLock<i64>,
    sender: Sender,
    era: CancellationToken,
}

impl Gate {
    /// It starts closed.
    pub fn new(share: &str, host: &Host) -> Gate {
        let state =
            State { closed: Some(Closed::Off), connector: None, era: CancellationToken::new() };
        Gate(Arc::new(Shared {
            share: share.to_owned(),
            host: host.clone(),
            state: watch::Sender::new(state),
            activity: watch::Sender::default(),
        }))
    }

    /// Serves `config` from now on. Calls that run under another are cancelled.
    pub fn open(&self, config: &ConnectorConfig) -> Result<(), ConfigError> {
        self.configure(config, None)
    }

    /// Lists the tools of `config`, but refuses every call as paused.
    pub fn pause_with(&self, config: &ConnectorConfig) -> Result<(), ConfigError> {
        self.configure(config, Some(Closed::Paused))
    }

    /// Sessions stay; their calls are refused with the reason.
    pub fn close(&self, why: Closed) {
        let connector = self.state().connector.filter(|_| why == Closed::Paused);
        self.enter(Some(why), connector);
    }

    /// Builds the search index now rather than at the first search.
    pub fn start_indexing(&self) {
        self.state().connector.inspect(|connector| connector.start_indexing());
    }

    /// Closes for good, and deletes the share's index.
    pub fn forget(&self) {
        self.close(Closed::Off);
        filesystem::remove_indexes(&self.0.host, &self.0.share);
    }

    pub fn activity(&self) -> watch::Receiver<ShareActivity> {
        self.0.activity.subscribe()
    }

    /// Calls a tool without MCP, and gives its structured result, or else its text.
    pub async fn call(
        &self,
        caller: &Caller,
        tool: &str,
        arguments: serde_json::Value,
    ) -> Result<serde_json::Value, String> {
        let sender = Sender {
            via: caller.via,
            client: String::new(),
            cancelled: CancellationToken::new(),
            progress: None,
        };
        let arguments = serde_json::from_value(arguments).unwrap_or_default();
        let reply =
            self.call_tool(sender, tool, arguments).await.map_err(|error| error.to_string())?;
        let text = || {
            reply
                .content
                .first()
                .and_then(|block| block.as_text())
                .map(|block| block.text.as_str())
                .into()
        };
        Ok(reply.structured_content.unwrap_or_else(text))
    }

    pub(crate) fn state(&self) -> State {
        self.0.state.borrow().clone()
    }

    pub(crate) fn states(&self) -> watch::Receiver<State> {
        self.0.state.subscribe()
    }

    pub(crate) async fn call_tool(&self, sender: Sender, name: &str, given: JsonObject) -> Reply {
        let tool = TOOLS.iter().find(|tool| tool.name == name);
        let paths = tool.iter().flat_map(|tool| tool.paths(&given)).map(String::from).collect();
        let admit = |connector: &Filesystem| {
            let tool = tool.ok_or_else(|| {
                Error::UnknownTool(name[..name.floor_char_boundary(100)].to_owned())
            })?;
            connector.allows(tool)?;
            Ok((tool.check(given)?, tool.run))
        };
        self.pass(sender, name, paths, admit).await
    }

    /// `admit` checks the request against the connector, and says how to run it.
    pub(crate) async fn pass<T, Run, Running>(
        &self,
        sender: Sender,
        name: &str,
        paths: Vec<String>,
        admit: impl FnOnce(&Filesystem) -> Result<(Arguments, Run), Error>,
    ) -> Result<T, Error>
    where
        Run: FnOnce(Arc<Filesystem>, Arc<Call>) -> Running,
        Running: Future<Output = Result<T, Error>>,
    {
        let State { closed, connector, era } = self.state();
        let shown = |path: String| {
            connector.as_ref().and_then(|connector| connector.shown(&path)).unwrap_or(path)
        };
        let paths = paths.into_iter().map(shown).filter(|path| !path.is_empty()).collect();
        let (via, client) = (sender.via, sender.client.clone());
        let request = Request {
            time: time::now(),
            share: self.0.share.clone(),
            via,
            client,
            tool: name.to_owned(),
            paths,
        };
        let mut call = Call {
            request,
            arguments: Arguments::default(),
            logged_as: OnceLock::new(),
            sender,
            era,
        };
        let open = connector
            .filter(|_| closed.is_none())
            .ok_or(Error::Closed(closed.unwrap_or(Closed::Off)));
        let admitted = open.and_then(|connector| {
            let run;
            (call.arguments, run) = admit(&connector)?;
            Ok((connector, run))
        });
        let call = Arc::new(call);
        let mut outcome = match admitted {
            Ok((connector, run)) => run(connector, call.clone()).await,
            Err(refusal) => Err(refusal),
        };
        // Nothing that was read leaves once the owner has said no. A change that went through is reported.
        if call.era.is_cancelled() && (call.logged_as.get().is_none() || outcome.is_err()) {
            outcome = Err(self.state().closed.map_or(Error::Reconfigured, Error::Closed));
        }
        self.record(&call, outcome.as_ref().err()).await;
        outcome
    }

    async fn record(&self, call: &Call, error: Option<&Error>) {
        // The owner's own preview would bury what the assistant did.
        if call.request.via == Via::Owner {
            return;
        }
        let minute = Some(time::from_nanoseconds(call.request.time / MINUTE * MINUTE));
        self.0.activity.send_if_modified(|activity| {
            std::mem::replace(&mut activity.last_used, minute) != minute
        });
        let (journal, outcome) = (self.0.host.journal(), error.map_or(Outcome::Ok, Error::outcome));
        // Opening the log takes a while, and a short-lived process may be ended before that.
        if call.logged_as.get().is_none()
            && journal.log(call.request.clone(), outcome, error.map(Error::detail))
        {
            let journal = journal.clone();
            let _ = tokio::task::spawn_blocking(move || journal.flush()).await;
        }
    }

    fn configure(
        &self,
        config: &ConnectorConfig,
        closed: Option<Closed>,
    ) -> Result<(), ConfigError> {
        let ConnectorConfig::Filesystem(config) = config;
        let connector =
            match self.state().connector.filter(|connector| connector.is_current(config)) {
                Some(unchanged) => unchanged,
                None => {
                    Filesystem::start(config, &self.0.share, &self.0.host, self.0.activity.clone())
                        // What cannot be applied may have been meant to narrow the share.
                        .inspect_err(|_| self.close(Closed::Off))?
                }
            };
        self.enter(closed, Some(connector));
        Ok(())
    }

    fn enter(&self, closed: Option<Closed>, connector: Option<Arc<Filesystem>>) {
        let former = self.state();
        let same_connector =
            former.connector.as_ref().map(Arc::as_ptr) == connector.as_ref().map(Arc::as_ptr);
        if same_connector && former.closed == closed {
            return;
        }
        self.0.state.send_replace(State {
            closed,
            connector: connector.clone(),
            era: CancellationToken::new(),
        });
        former.era.cancel();
        if !same_connector {
            former.connector.inspect(|former| former.retire());
            let roots = connector.map(|connector| connector.root_states()).unwrap_or_default();
            self.0
                .activity
                .send_modify(|activity| (activity.roots, activity.indexing) = (roots, None));
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.state.borrow().connector.as_ref().inspect(|connector| connector.retire());
    }
}

impl Call {
    pub async fn cancelled(&self) {
        tokio::select! {
            () = self.sender.cancelled.cancelled() => {}
            () = self.era.cancelled() => {}
        }
    }

    pub fn add_progress(&self, done: u64) {
        self.sender
            .progress
            .as_ref()
            .inspect(|progress| progress.send_modify(|total| *total += done));
    }
}
