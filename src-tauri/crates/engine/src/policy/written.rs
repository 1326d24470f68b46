//! The policy as IT writes it, with the same names on every system.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};

use hubport_connectors::{ConnectorConfig, FilesystemConfig, Permission};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::{ConnectorKind, Policy, Preset, folders_of, source};
use crate::settings::MAX_SHARES;
use crate::{Error, check_share_name, credentials, pasted};

const FORMAT_VERSION: u32 = 1;

/// A misspelt name is an error: it may have been meant to forbid something.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "PascalCase")]
pub(super) struct Written {
    version: Option<u32>,
    hub_url: Option<String>,
    proxy: Option<String>,
    shares: BTreeMap<String, String>,
    writable_shares: BTreeMap<String, String>,
    allowed_folders: Option<Vec<String>>,
    read_only: bool,
    forbidden_connectors: Vec<ConnectorKind>,
    forbid_http: bool,
}

impl TryFrom<Written> for Policy {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        if let Some(version) = written.version.filter(|&version| version != FORMAT_VERSION) {
            return Err(format!(
                "it has Version {version}, and this Hubport reads {FORMAT_VERSION}"
            ));
        }
        let hub_url = written.hub_url.map(|url| credentials::check_url(url.trim())).transpose();
        let proxy = written.proxy.as_deref().map(pasted::proxy).transpose();
        let mut policy = Self {
            hub_url: hub_url.map_err(|why| format!("HubUrl: {why}"))?,
            proxy: proxy.map_err(|why| format!("Proxy: {why}"))?,
            read_only: written.read_only,
            forbidden_connectors: written.forbidden_connectors,
            forbid_http: written.forbid_http,
            ..Self::default()
        };
        for (key, shares, permission) in [
            ("Shares", written.shares, Permission::ReadOnly),
            ("WritableShares", written.writable_shares, Permission::Full),
        ] {
            for (name, path) in shares {
                let path = Some(folder(&path).map_err(|why| format!("{key}: {why}"))?);
                let config = FilesystemConfig { path, permission, ..FilesystemConfig::default() };
                policy.add_preset(&name, config).map_err(|why| format!("{key}: {why}"))?;
            }
        }
        if let Some(allowed) = written.allowed_folders {
            let presets = policy.shares.iter().flat_map(|preset| folders_of(&preset.connector));
            let all: Result<_, _> =
                allowed.iter().map(|path| folder(path)).chain(presets.map(Ok)).collect();
            policy.allowed_folders = Some(all.map_err(|why| format!("AllowedFolders: {why}"))?);
        }
        Ok(policy)
    }
}

impl Policy {
    fn add_preset(&mut self, name: &str, config: FilesystemConfig) -> Result<(), Error> {
        let name: String = name.nfc().collect();
        check_share_name(&name)?;
        if self.preset(&name).is_some() {
            return Err(Error::ShareExists { name });
        }
        if self.shares.len() >= MAX_SHARES as usize {
            return Err(Error::TooManyShares { limit: MAX_SHARES });
        }
        self.shares.push(Preset { name, connector: ConnectorConfig::Filesystem(config) });
        Ok(())
    }
}

/// `~` is the account's home folder as the system records it. Variables are the user's to set.
fn folder(text: &str) -> Result<PathBuf, String> {
    let mut path = PathBuf::from(text);
    if let Ok(rest) = path.strip_prefix("~") {
        path = source::home_folder().ok_or("this account has no home folder for `~`")?.join(rest);
    }
    if !path.is_absolute() || path.components().any(|name| name == Component::ParentDir) {
        return Err(format!(
            "`{text}` must be an absolute path or start with `~`, and hold no `..`"
        ));
    }
    Ok(path.components().collect())
}
