//! The js connector.

use std::sync::Arc;

use crate::config::{ConfigError, JsConfig};
use crate::connector::{Connector, Context, Tools};
use crate::tool::Tool;

pub struct Js;

pub fn start(_: &JsConfig, _: Context) -> Result<Arc<Js>, ConfigError> {
    Err(ConfigError::Unavailable { cause: "this connector is not built yet".into() })
}

impl Connector for Js {
    fn instructions(&self) -> &'static str {
        ""
    }
}

impl Tools for Js {
    const TOOLS: &'static [&'static Tool<Self>] = &[];
}
