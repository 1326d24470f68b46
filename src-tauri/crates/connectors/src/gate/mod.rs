//! The one way to a share. Every request, from any transport, passes: share on, tool allowed,
//! approval, run, activity log.

mod approval;
mod automation;
mod call;
mod cause;
mod questions;

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rmcp::model::{JsonObject, ResourceContents};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use approval::{Allowance, Approval, Detail, MAX_SHOWN_BYTES, Proposal, visible};
pub use automation::{Errand, ErrandError, check_arguments};
pub use call::{Call, Sender};
pub use cause::{Chain, Traces};
pub use questions::{NotApproved, Question, Questions};

use crate::config::{ConfigError, ConnectorConfig};
use crate::connector::{self, Connector, Context, Served};
use crate::error::Error;
use crate::filesystem::{self, Filesystem};
use crate::host::Host;
use crate::journal::{Outcome, Request, Started, Via};
use crate::status::ShareActivity;
use crate::time;
use crate::tool::{Arguments, Effect, Reply, Shape, Signature, with_parsed_structure};

const MINUTE: i64 = 60 * 1_000_000_000;

/// It outlives toggles and edits, so they hold at once for every session.
#[derive(Clone)]
pub struct Gate(Arc<Shared>);

pub(crate) struct WeakGate(Weak<Shared>);

struct Shared {
    share: String,
    host: Host,
    state: watch::Sender<State>,
    activity: watch::Sender<ShareActivity>,
    approval: Mutex<Approval>,
    /// What the connector was started with.
    config: Mutex<Option<ConnectorConfig>>,
}

#[derive(Clone)]
pub(crate) struct State {
    pub closed: Option<Closed>,
    pub connector: Option<Arc<dyn Served>>,
    /// Cancelled when this state ends.
    era: CancellationToken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Closed {
    #[error("The owner has turned this share off. Ask them to turn it on in Hubport.")]
    Off,
    #[error("The owner has paused sharing. Try again later, or ask them to resume it in Hubport.")]
    Paused,
    #[error("The owner's organisation does not allow this kind of share.")]
    Forbidden,
}

#[derive(Clone)]
pub struct Caller {
    pub via: Via,
    /// Runs for each MCP request.
    pub on_request: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Gate {
    /// It starts closed, and asks for no approval.
    pub fn new(share: &str, host: &Host) -> Gate {
        let state =
            State { closed: Some(Closed::Off), connector: None, era: CancellationToken::new() };
        Gate(Arc::new(Shared {
            share: share.to_owned(),
            host: host.clone(),
            state: watch::Sender::new(state),
            activity: watch::Sender::default(),
            approval: Mutex::default(),
            config: Mutex::default(),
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
        if why != Closed::Paused {
            self.retire();
        }
        self.enter(Some(why), self.state().connector.filter(|_| why == Closed::Paused));
    }

    /// Holds for calls that arrive from now on.
    pub fn set_approval(&self, approval: Approval) {
        *self.0.approval.lock() = approval;
    }

    /// Ends one of [`ShareActivity::running`].
    pub fn stop(&self, id: &str) {
        self.state().connector.inspect(|connector| connector.stop(id));
    }

    /// Builds the search index now rather than at the first search.
    pub fn start_indexing(&self) {
        self.state().connector::<Filesystem>().inspect(|connector| connector.start_indexing());
    }

    /// Looks in the background whether the shared folders are still there.
    pub fn recheck_roots(&self) {
        self.state().connector::<Filesystem>().inspect(|connector| connector.recheck_roots());
    }

    /// Closes for good, and deletes the share's index.
    pub fn forget(&self) {
        self.close(Closed::Off);
        filesystem::remove_indexes(&self.0.host, &self.0.share);
        crate::js::remove_own_workspace(&self.0.host, &self.0.share);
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
        let sender = Sender::new(caller.via, String::new());
        let arguments = serde_json::from_value(arguments).unwrap_or_default();
        let reply = self.call_tool(sender, tool, arguments).await;
        reply.map(into_json).map_err(|error| error.to_string())
    }

    pub(crate) fn downgrade(&self) -> WeakGate {
        WeakGate(Arc::downgrade(&self.0))
    }

    pub(crate) fn state(&self) -> State {
        self.0.state.borrow().clone()
    }

    pub(crate) fn states(&self) -> watch::Receiver<State> {
        self.0.state.subscribe()
    }

    pub(crate) fn list_tools(&self) -> Vec<rmcp::model::Tool> {
        self.state().connector.map(|connector| connector.list_tools()).unwrap_or_default()
    }

    pub(crate) async fn call_tool(&self, sender: Sender, name: &str, given: JsonObject) -> Reply {
        self.call_tool_unparsed(sender, name, given).await.map(with_parsed_structure)
    }

    /// The structured content may be a stand-in; see [`crate::tool::structured_verbatim`].
    pub(crate) async fn call_tool_unparsed(
        &self,
        sender: Sender,
        name: &str,
        given: JsonObject,
    ) -> Reply {
        let tool = connector::signature(name);
        let texts = |shape| {
            tool.iter()
                .flat_map(|tool| tool.texts(shape, &given))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let request = self.request(&sender, name, texts(Shape::Path), texts(Shape::Command).pop());
        let admit = |connector: &Arc<dyn Served>| connector.admit(name, given);
        let reply = self.pass(sender, request, tool, admit, |connector, call| connector.run(call));
        reply.await.map_err(|error| match self.state().connector {
            Some(connector) => connector.recast(error),
            None => error,
        })
    }

    pub(crate) async fn read_resource(
        &self,
        sender: Sender,
        uri: &str,
    ) -> Result<ResourceContents, Error> {
        let read = |connector: Arc<dyn Served>, call| connector.read_resource(call, uri.to_owned());
        self.pass_method(sender, "resources/read", Some(uri), read).await
    }

    /// For a request other than a tool call.
    pub(crate) async fn pass_method<T, Running: Future<Output = Result<T, Error>>>(
        &self,
        sender: Sender,
        method: &str,
        path: Option<&str>,
        run: impl FnOnce(Arc<dyn Served>, Arc<Call>) -> Running,
    ) -> Result<T, Error> {
        let request =
            self.request(&sender, method, path.into_iter().map(Into::into).collect(), None);
        self.pass(sender, request, None, |_| Ok(Arguments::default()), run).await
    }

    /// Logs a request that touches nothing, which only a share of forms keeps on record.
    pub(crate) async fn note(&self, method: &str, sender: impl FnOnce() -> Sender) {
        let is_forms = matches!(*self.0.config.lock(), Some(ConnectorConfig::Forms(_)));
        if is_forms {
            let request = self.request(&sender(), method, Vec::new(), None);
            self.0.host.journal().log(request, Outcome::Ok, None).await;
        }
    }

    fn request(
        &self,
        sender: &Sender,
        name: &str,
        mut paths: Vec<String>,
        command: Option<String>,
    ) -> Request {
        if let Some(connector) = self.state().connector {
            paths = paths.into_iter().map(|path| connector.logged_path(path)).collect();
        }
        paths.retain(|path| !path.is_empty());
        Request {
            time: time::now(),
            share: self.0.share.clone(),
            via: sender.via,
            client: sender.client.clone(),
            tool: name.to_owned(),
            paths,
            command,
        }
    }

    async fn pass<T, Running: Future<Output = Result<T, Error>>>(
        &self,
        sender: Sender,
        request: Request,
        tool: Option<Signature>,
        admit: impl FnOnce(&Arc<dyn Served>) -> Result<Arguments, Error>,
        run: impl FnOnce(Arc<dyn Served>, Arc<Call>) -> Running,
    ) -> Result<T, Error> {
        self.0.host.journal().open_ahead();
        let State { closed, connector, era } = self.state();
        let mut call = Call::new(self.clone(), request, sender, era);
        let open = connector.filter(|_| closed.is_none());
        let admitted = open.ok_or(Error::Closed(closed.unwrap_or(Closed::Off))).and_then(|open| {
            call.arguments = admit(&open)?;
            Ok(open)
        });
        let (call, mut started) = (Arc::new(call), None);
        let mut outcome = async {
            let connector = admitted?;
            if let Some(tool) = &tool {
                self.approve(tool, &connector, &call).await?;
                if tool.effect == Effect::Runs {
                    started = Some(self.0.host.journal().start(call.request.clone()).await);
                }
            }
            let _tracing = tool.and_then(|tool| self.trace(&tool, &call));
            run(connector, call.clone()).await
        }
        .await;
        // Nothing that was read leaves once the owner has said no. A change that went through is reported.
        if call.era.is_cancelled() && (call.logged_as.get().is_none() || outcome.is_err()) {
            outcome = Err(self.state().closed.map_or(Error::Reconfigured, Error::Closed));
        }
        self.record(&call, started, outcome.as_ref().err()).await;
        outcome
    }

    async fn approve(
        &self,
        tool: &Signature,
        connector: &Arc<dyn Served>,
        call: &Arc<Call>,
    ) -> Result<(), Error> {
        if call.request.via == Via::Owner || !self.0.approval.lock().covers(tool) {
            return Ok(());
        }
        let proposal = connector.clone().propose(call.clone()).await?;
        let allowance = proposal.allowance(tool.name);
        if self.0.approval.lock().allows(&allowance) {
            return Ok(());
        }
        self.0.host.questions().ask(call, proposal.details(), allowance).await
    }

    async fn record(&self, call: &Call, started: Option<Started>, error: Option<&Error>) {
        let (outcome, detail) =
            (error.map_or(Outcome::Ok, Error::outcome), error.map(Error::detail));
        let journal = self.0.host.journal();
        // The owner's own preview would bury what the assistant did.
        let is_owner = call.request.via == Via::Owner;
        match started {
            Some(started) => journal.finish(started, outcome, detail),
            None if is_owner || call.logged_as.get().is_some() => {}
            None => journal.log(call.request.clone(), outcome, detail).await,
        }
        let minute = Some(time::from_nanoseconds(call.request.time / MINUTE * MINUTE));
        self.0.activity.send_if_modified(|activity| {
            !is_owner && std::mem::replace(&mut activity.last_used, minute) != minute
        });
    }

    fn configure(
        &self,
        config: &ConnectorConfig,
        closed: Option<Closed>,
    ) -> Result<(), ConfigError> {
        let is_same = self.0.config.lock().replace(config.clone()).as_ref() == Some(config);
        let context =
            Context { share: &self.0.share, host: &self.0.host, activity: &self.0.activity };
        let connector = match self.state().connector.filter(|it| is_same && it.is_current()) {
            Some(unchanged) => unchanged,
            None => {
                // First, so that the former connector's last words do not pass for the new one's.
                self.retire();
                // What cannot be applied may have been meant to narrow the share.
                connector::start(config, context).inspect_err(|_| self.close(Closed::Off))?
            }
        };
        self.enter(closed, Some(connector));
        Ok(())
    }

    fn enter(&self, closed: Option<Closed>, connector: Option<Arc<dyn Served>>) {
        let former = self.state();
        let address =
            |it: &Option<Arc<dyn Served>>| it.as_ref().map(|it| Arc::as_ptr(it).cast::<()>());
        let same_connector = address(&former.connector) == address(&connector);
        if same_connector && former.closed == closed {
            return;
        }
        self.0.state.send_replace(State {
            closed,
            connector: connector.clone(),
            era: CancellationToken::new(),
        });
        former.era.cancel();
        match connector {
            Some(connector) if !same_connector => {
                self.0.activity.send_modify(|activity| activity.roots = connector.root_states());
            }
            Some(connector) if closed.is_some() => connector.pause(),
            _ => {}
        }
    }

    fn retire(&self) {
        if let Some(connector) = self.state().connector {
            connector.retire();
            self.0.activity.send_modify(|activity| {
                *activity = ShareActivity { last_used: activity.last_used, ..Default::default() };
            });
        }
    }
}

fn into_json(reply: rmcp::model::CallToolResult) -> serde_json::Value {
    let text = || reply.content.first()?.as_text().map(|block| block.text.as_str());
    reply.structured_content.unwrap_or_else(|| text().into())
}

impl WeakGate {
    pub fn upgrade(&self) -> Option<Gate> {
        self.0.upgrade().map(Gate)
    }
}

impl State {
    pub fn connector<C: Connector>(&self) -> Option<Arc<C>> {
        connector::downcast(self.connector.clone()?)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.state.borrow().connector.as_ref().inspect(|connector| connector.retire());
    }
}
