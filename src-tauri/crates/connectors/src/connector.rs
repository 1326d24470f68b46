//! What the gate needs of a connector.

use std::any::Any;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use rmcp::model::{JsonObject, ResourceContents};
use tokio::sync::watch;

use crate::config::{ConfigError, ConnectorConfig};
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::gate::{Call, Proposal};
use crate::host::Host;
use crate::status::{RootStatus, ShareActivity};
use crate::tool::{Arguments, Reply, Signature, Tool, ToolInfo};

pub type Pending<T> = BoxFuture<'static, Result<T, Error>>;

/// The share that a connector is started for.
pub struct Context<'a> {
    pub share: &'a str,
    pub host: &'a Host,
    pub activity: &'a watch::Sender<ShareActivity>,
}

/// The part of a connector that does not depend on its type.
pub trait Connector: Any + Send + Sync {
    /// Told to each client when its session starts.
    fn instructions(&self) -> &'static str;

    /// Whether it can go on under the configuration that it was started with.
    fn is_current(&self) -> bool {
        true
    }

    /// Ends all background work for good.
    fn retire(&self) {}

    /// The owner has paused sharing.
    fn pause(&self) {}

    /// The owner stops one of [`ShareActivity::running`].
    fn stop(&self, _id: &str) {}

    /// What the owner is shown before a call that needs approval.
    fn propose(self: Arc<Self>, call: Arc<Call>) -> Pending<Proposal> {
        ready(Ok(Proposal::of(&call.arguments))).boxed()
    }

    /// Puts an error from any step of a tool call into the connector's own shape.
    fn recast(&self, error: Error) -> Error {
        error
    }

    fn read_resource(self: Arc<Self>, _call: Arc<Call>, uri: String) -> Pending<ResourceContents> {
        ready(Err(Error::NoSuchResource(uri))).boxed()
    }

    /// A path argument as the activity log shows it.
    fn logged_path(&self, given: String) -> String {
        given
    }

    fn root_states(&self) -> Vec<RootStatus> {
        Vec::new()
    }
}

pub trait Tools: Connector + Sized {
    const TOOLS: &'static [&'static Tool<Self>];

    /// A tool that is not allowed is neither listed nor callable.
    fn allows(&self, _tool: &Tool<Self>) -> Result<(), Error> {
        Ok(())
    }
}

/// Any connector with its tools.
pub trait Served: Connector {
    fn list_tools(&self) -> Vec<rmcp::model::Tool>;
    fn admit(&self, tool: &str, given: JsonObject) -> Result<Arguments, Error>;
    fn run(self: Arc<Self>, call: Arc<Call>) -> BoxFuture<'static, Reply>;
}

impl<C: Tools> Served for C {
    fn list_tools(&self) -> Vec<rmcp::model::Tool> {
        let allowed = C::TOOLS.iter().filter(|tool| self.allows(tool).is_ok());
        allowed.map(|tool| tool.signature().describe()).collect()
    }

    fn admit(&self, name: &str, given: JsonObject) -> Result<Arguments, Error> {
        let tool = find::<C>(name)?;
        self.allows(tool)?;
        tool.signature().check(given)
    }

    fn run(self: Arc<Self>, call: Arc<Call>) -> BoxFuture<'static, Reply> {
        match find::<C>(&call.request.tool) {
            Ok(tool) => (tool.run)(self, call),
            Err(unknown) => ready(Err(unknown)).boxed(),
        }
    }
}

/// Returns at once; whatever takes time goes on in the background.
pub fn start(config: &ConnectorConfig, context: Context) -> Result<Arc<dyn Served>, ConfigError> {
    config.validate()?;
    Ok(match config {
        ConnectorConfig::Filesystem(config) => Filesystem::start(config, context)?,

        ConnectorConfig::Terminal
        | ConnectorConfig::Python
        | ConnectorConfig::Combined
        | ConnectorConfig::Sandbox(_) => crate::executor::start(config, context)?,

        ConnectorConfig::Js(config) => crate::js::start(config, context)?,

        ConnectorConfig::Forms(config) => crate::forms::start(config, context)?,
    })
}

/// The tools that a share of this kind can have.
pub fn tools_of(config: &ConnectorConfig) -> Vec<ToolInfo> {
    let signatures: Vec<_> = match config {
        ConnectorConfig::Filesystem(_) => signatures::<Filesystem>().collect(),
        ConnectorConfig::Js(_) => signatures::<crate::js::Js>().collect(),
        ConnectorConfig::Forms(_) => signatures::<crate::forms::Forms>().collect(),
        _ => signatures::<crate::executor::Executor>()
            .filter(|tool| crate::executor::offers(config, tool.name))
            .collect(),
    };
    signatures.iter().map(Signature::info).collect()
}

/// No two connectors have a tool of the same name, so a share that is off can log a request too.
pub fn signature(tool: &str) -> Option<Signature> {
    signatures::<Filesystem>()
        .chain(signatures::<crate::executor::Executor>())
        .chain(signatures::<crate::js::Js>())
        .chain(signatures::<crate::forms::Forms>())
        .find(|signature| signature.name == tool)
}

pub fn downcast<C: Connector>(connector: Arc<dyn Served>) -> Option<Arc<C>> {
    (connector as Arc<dyn Any + Send + Sync>).downcast().ok()
}

fn signatures<C: Tools>() -> impl Iterator<Item = Signature> {
    C::TOOLS.iter().map(|tool| tool.signature())
}

fn find<C: Tools>(name: &str) -> Result<&'static Tool<C>, Error> {
    let unknown = || Error::UnknownTool(name[..name.floor_char_boundary(100)].to_owned());
    C::TOOLS.iter().copied().find(|tool| tool.name == name).ok_or_else(unknown)
}
