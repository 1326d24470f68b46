//! The executor connector.

use std::sync::Arc;

use crate::config::{ConfigError, ConnectorConfig};
use crate::connector::{Connector, Context, Tools};
use crate::tool::Tool;

pub struct Executor;

pub fn start(_: &ConnectorConfig, _: Context) -> Result<Arc<Executor>, ConfigError> {
    Err(ConfigError::Unavailable { cause: "this connector is not built yet".into() })
}

impl Connector for Executor {
    fn instructions(&self) -> &'static str {
        ""
    }
}

impl Tools for Executor {
    const TOOLS: &'static [&'static Tool<Self>] = &[];
}

pub fn offers(_: &ConnectorConfig, _tool: &str) -> bool {
    true
}
