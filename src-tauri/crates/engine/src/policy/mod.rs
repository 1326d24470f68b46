//! What the organisation has decided. It is laid over the owner's settings, and never saved in them.

mod folders;
#[cfg_attr(not(any(windows, target_os = "macos")), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod source;
#[cfg(unix)]
mod unix;
mod written;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use folders::folders_of;
use hubport_connectors::{ConnectorConfig, Host, Permission};
use serde::{Deserialize, Serialize};
use tokio::time::sleep;
use ts_rs::TS;

use crate::job::blocking;
use crate::settings::{Settings, Share};
use crate::share_name::same_name;
use crate::{Error, Home};

const CHECK_EVERY: Duration = Duration::from_secs(60);
/// Group Policy deletes its values before it writes them again.
const REWRITE_WAIT: Duration = Duration::from_secs(2);

/// The default is what holds where there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Policy {
    pub hub_url: Option<String>,
    pub proxy: Option<String>,
    pub shares: Vec<Preset>,
    /// With the preset shares' folders. `None` allows all.
    pub allowed_folders: Option<Vec<PathBuf>>,
    pub read_only: bool,
    pub forbidden_connectors: Vec<ConnectorKind>,
    pub forbid_http: bool,
    /// Why the policy cannot be read. Nothing is shared meanwhile.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Preset {
    pub name: String,
    pub connector: ConnectorConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ConnectorKind {
    Filesystem,
    Terminal,
    Python,
    Sandbox,
    Js,
    Forms,
    /// Whatever `hubport mcp` registers.
    Mcp,
}

impl Policy {
    /// Depends on no variable and no setting, so that a user cannot lift it.
    pub fn load() -> Self {
        let read = source::read().and_then(|found| found.map(Self::try_from).transpose());
        read.map(Option::unwrap_or_default).unwrap_or_else(|why| {
            let place = source::PLACE;
            let problem = format!("the organisation's policy in {place} cannot be read: {why}");
            Self { problem: Some(problem), ..Self::default() }
        })
    }

    pub fn readable() -> Result<Self, Error> {
        let policy = Self::load();
        policy
            .problem
            .clone()
            .map_or(Ok(policy), |message| Err(Error::PolicyUnreadable { message }))
    }

    /// Returns once another policy than this one holds.
    pub async fn replaced(&self) {
        loop {
            sleep(CHECK_EVERY).await;
            if self.is_outdated().await {
                return sleep(REWRITE_WAIT).await;
            }
        }
    }

    /// `config` as it may be served, or why it may not. Can wait a little for a drive.
    pub fn admit(&self, config: &ConnectorConfig) -> Result<ConnectorConfig, Error> {
        self.check_connector(config)?;
        self.check_folders(folders_of(config))?;
        Ok(self.narrowed(config.clone()))
    }

    /// Holds the host's shares to the allowed folders, wherever their paths come to lead.
    pub fn bind(&self, host: &Host) {
        let policy = self.clone();
        host.limit_roots(move |folder| policy.allows_folder(folder));
    }

    pub(crate) async fn is_outdated(&self) -> bool {
        blocking(|| Ok(Self::load())).await.is_ok_and(|current| current != *self)
    }

    /// The settings as they take effect. A preset share hides the owner's share of that name.
    pub(crate) fn over(&self, mut settings: Settings) -> Settings {
        settings
            .shares
            .retain(|share| self.problem.is_none() && self.preset(&share.name).is_none());
        let presets = self.shares.iter().map(|Preset { name, connector }| {
            let choices = settings.presets.get(name).cloned().unwrap_or_default();
            Share {
                name: name.clone(),
                connector: connector.clone(),
                approval: None,
                managed: true,
                enabled: !choices.off,
                http_token_hash: choices.http_token_hash,
            }
        });
        settings.shares.splice(..0, presets);
        for share in &mut settings.shares {
            share.connector = self.narrowed(share.connector.clone());
            share.http_token_hash.take_if(|_| self.forbid_http);
        }
        settings.proxy = self.proxy.clone().or(settings.proxy);
        settings
    }

    pub(crate) fn preset(&self, name: &str) -> Option<&Preset> {
        self.shares.iter().find(|preset| same_name(&preset.name, name))
    }

    /// A rule about files also forbids the connectors that would not keep it.
    pub fn check_connector(&self, config: &ConnectorConfig) -> Result<(), Error> {
        use ConnectorKind::*;
        let own_workspace = self.read_only && !config.folders().is_empty();
        let (kinds, escapes): (&[_], _) = match config {
            ConnectorConfig::Filesystem(_) => (&[Filesystem], false),
            ConnectorConfig::Terminal => (&[Terminal], self.limits_files()),
            ConnectorConfig::Python => (&[Python], self.limits_files()),
            ConnectorConfig::Combined => (&[Terminal, Python], self.limits_files()),
            ConnectorConfig::Sandbox(_) => (&[Sandbox], own_workspace),
            ConnectorConfig::Js(_) => (&[Js], own_workspace),
            ConnectorConfig::Forms(_) => (&[Forms], self.limits_files()),
        };
        if escapes {
            return Err(Error::ConnectorForbidden { kind: kinds[0] });
        }
        kinds.iter().try_for_each(|&kind| self.check_kind(kind))
    }

    pub(crate) fn check_kind(&self, kind: ConnectorKind) -> Result<(), Error> {
        if self.forbidden_connectors.contains(&kind) {
            return Err(Error::ConnectorForbidden { kind });
        }
        Ok(())
    }

    pub(crate) fn check_http(&self) -> Result<(), Error> {
        if self.forbid_http { Err(Error::HttpForbidden) } else { Ok(()) }
    }

    /// Whether it has rules that a server other than Hubport's own would not keep.
    pub(crate) fn limits_files(&self) -> bool {
        self.read_only
            || self.allowed_folders.is_some()
            || self.check_kind(ConnectorKind::Filesystem).is_err()
    }

    fn narrowed(&self, mut config: ConnectorConfig) -> ConnectorConfig {
        if let (ConnectorConfig::Filesystem(config), true) = (&mut config, self.read_only) {
            config.permission = Permission::ReadOnly;
        }
        config
    }
}

impl ConnectorKind {
    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Filesystem => "filesystem-connector",
            Self::Terminal => "terminal-executor",
            Self::Python => "python-executor",
            Self::Sandbox => "sandbox",
            Self::Js => "js-executor",
            Self::Forms => "forms-connector",
            Self::Mcp => "mcp",
        }
    }
}

/// The policy, and the settings under it. Fails if either cannot be read.
pub(crate) fn in_force(home: &Home) -> Result<(Policy, Settings), Error> {
    let policy = Policy::readable()?;
    let settings = policy.over(Settings::load(home)?);
    Ok((policy, settings))
}
