//! The kinds of share, as the window offers them.

use std::path::{Path, PathBuf};

use hubport_connectors::{ConnectorConfig, FormsConfig, ToolInfo, tools_of};
use hubport_engine::{Policy, suggest_share_name};
use serde::Serialize;
use ts_rs::TS;

use crate::shell::Shell;

#[derive(Serialize, TS)]
pub struct ShareKind {
    /// What a new share starts with.
    config: ConnectorConfig,
    tools: Vec<ToolInfo>,
    forbidden: bool,
    /// This system can never run it.
    unavailable: bool,
}

/// Those that can do the least come first.
pub fn all(policy: &Policy) -> Vec<ShareKind> {
    let kind = |config| ShareKind {
        tools: tools_of(&config),
        forbidden: policy.check_connector(&config).is_err(),
        unavailable: cfg!(windows) && matches!(config, ConnectorConfig::Sandbox(_)),
        config,
    };
    [
        ConnectorConfig::Filesystem(Default::default()),
        ConnectorConfig::Js(Default::default()),
        ConnectorConfig::Forms(FormsConfig { forms: PathBuf::new() }),
        ConnectorConfig::Sandbox(Default::default()),
        ConnectorConfig::Terminal,
        ConnectorConfig::Python,
        ConnectorConfig::Combined,
    ]
    .map(kind)
    .into()
}

pub fn free_name(shell: &Shell, wanted: &str) -> String {
    let taken: Vec<_> = shell.snapshot().shares.into_iter().map(|share| share.name).collect();
    suggest_share_name(Path::new(wanted), &taken)
}
