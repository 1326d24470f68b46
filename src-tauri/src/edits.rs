//! The edits of a share that take more than setting one field.

use std::collections::BTreeMap;

use hubport_connectors::{ConnectorConfig, FilesystemConfig, tools_of};
use hubport_engine::{Error, ShareStatus, Snapshot};

use crate::shell::Shell;

/// By share. Tools that change files are ticked here even while the permission holds them back.
pub fn ticked(snapshot: &Snapshot) -> BTreeMap<String, Vec<String>> {
    let entry =
        |share: &ShareStatus| Some((share.name.clone(), listed(share.config.filesystem()?)));
    snapshot.shares.iter().filter_map(entry).collect()
}

pub async fn allow(shell: &Shell, share: &str, tool: String, allowed: bool) -> Result<(), Error> {
    let mut config = config_of(shell, share)?;
    let mut names = listed(&config);
    names.retain(|name| *name != tool);
    if allowed {
        names.push(tool);
    }
    config.tools = None;
    if listed(&config).iter().any(|name| !names.contains(name)) {
        config.tools = Some(names);
    }
    shell.engine.update_share(share, ConnectorConfig::Filesystem(config)).await
}

/// Excludes exactly this file or folder, whatever characters its name has.
pub async fn hide(shell: &Shell, share: &str, path: &str) -> Result<(), Error> {
    let mut config = config_of(shell, share)?;
    let literal = |c| if matches!(c, '*' | '?' | '[' | '{') { format!("[{c}]") } else { c.into() };
    config.exclude.push(format!("/{}", path.chars().map(literal).collect::<String>()));
    shell.engine.update_share(share, ConnectorConfig::Filesystem(config)).await
}

fn config_of(shell: &Shell, share: &str) -> Result<FilesystemConfig, Error> {
    let status = shell.snapshot().shares.into_iter().find(|status| status.name == share);
    let config = status.and_then(|status| status.config.filesystem().cloned());
    config.ok_or_else(|| Error::NoSuchShare { name: share.to_owned() })
}

fn listed(config: &FilesystemConfig) -> Vec<String> {
    let all = || {
        tools_of(&ConnectorConfig::Filesystem(config.clone()))
            .into_iter()
            .map(|tool| tool.name.to_string())
            .collect()
    };
    config.tools.clone().unwrap_or_else(all)
}
