//! The forms connector.

use std::sync::Arc;

use crate::config::{ConfigError, FormsConfig};
use crate::connector::{Connector, Context, Tools};
use crate::tool::Tool;

pub struct Forms;

pub fn start(_: &FormsConfig, _: Context) -> Result<Arc<Forms>, ConfigError> {
    Err(ConfigError::Unavailable { cause: "this connector is not built yet".into() })
}

impl Connector for Forms {
    fn instructions(&self) -> &'static str {
        ""
    }
}

impl Tools for Forms {
    const TOOLS: &'static [&'static Tool<Self>] = &[];
}
