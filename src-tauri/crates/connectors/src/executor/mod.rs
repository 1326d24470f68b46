//! The terminal, Python, combined and sandbox connectors.

mod background;
mod kernel;
mod once;
mod site;
mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::FutureExt;
use rmcp::model::ResourceContents;

use background::Background;
use kernel::Python;
pub use once::{Once, OnceError, run_once};
use site::Site;

use crate::config::{ConfigError, ConnectorConfig};
use crate::connector::{Connector, Context, Pending, Tools};
use crate::error::Error;
use crate::gate::{Call, Proposal};
use crate::runner::Runner;
use crate::tool::Tool;
use crate::web::{Downloads, Outputs};

pub struct Executor {
    config: ConnectorConfig,
    site: Site,
    runner: Runner,
    background: Background,
    python: Python,
    downloads: Downloads,
    outputs: Outputs,
    calls: AtomicU64,
}

pub fn start(config: &ConnectorConfig, context: Context) -> Result<Arc<Executor>, ConfigError> {
    let runner = Runner::new(&context);
    if !matches!(config, ConnectorConfig::Sandbox(_)) {
        runner.prepare();
    }
    Ok(Arc::new(Executor {
        config: config.clone(),
        site: Site::new(config, &context, &runner)?,
        runner,
        background: Background::default(),
        python: Python::default(),
        downloads: Downloads::new(context.host),
        outputs: Outputs::default(),
        calls: AtomicU64::new(0),
    }))
}

pub fn offers(config: &ConnectorConfig, tool: &str) -> bool {
    let is_python = tool == tools::EXECUTE_PYTHON.name;
    match config {
        ConnectorConfig::Terminal => !is_python,
        ConnectorConfig::Python => is_python,
        _ => true,
    }
}

impl Executor {
    /// The id by which the owner stops a command in the foreground.
    fn next_id(&self) -> String {
        format!("call_{}", self.calls.fetch_add(1, Relaxed) + 1)
    }
}

impl Connector for Executor {
    fn instructions(&self) -> &'static str {
        self.site.instructions()
    }

    fn retire(&self) {
        self.runner.retire();
        self.python.end();
    }

    fn pause(&self) {
        self.runner.stop_all();
        self.python.end();
    }

    fn stop(&self, id: &str) {
        self.runner.stop(id);
    }

    fn propose(self: Arc<Self>, call: Arc<Call>) -> Pending<Proposal> {
        async move { tools::propose(&self, &call) }.boxed()
    }

    fn read_resource(self: Arc<Self>, _: Arc<Call>, uri: String) -> Pending<ResourceContents> {
        async move { self.outputs.read(uri).await }.boxed()
    }
}

impl Tools for Executor {
    const TOOLS: &'static [&'static Tool<Self>] = &[
        &tools::EXECUTE_TERMINAL,
        &tools::EXECUTE_PYTHON,
        &background::LIST_PROCESSES,
        &background::READ_PROCESS_OUTPUT,
        &background::STOP_PROCESS,
    ];

    fn allows(&self, tool: &Tool<Self>) -> Result<(), Error> {
        let refusal = Error::ToolNotAllowed(tool.name, "it is not that kind of share");
        offers(&self.config, tool.name).then_some(()).ok_or(refusal)
    }
}
