//! What the owner chose for a connector. These types are part of the settings format.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use crate::filesystem::config::{FilesystemConfig, Permission, Volume, is_broad_folder};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ConnectorConfig {
    Filesystem(FilesystemConfig),
    Terminal,
    Python,
    /// Terminal and Python.
    Combined,
    Sandbox(SandboxConfig),
    Js(JsConfig),
    Forms(FormsConfig),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// `None` is a folder of Hubport's for this share.
    pub workspace: Option<PathBuf>,
    pub allow_network: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct JsConfig {
    pub profile: Profile,
    /// Holds `assets` and `workspace`. `None` is a folder of Hubport's for this share.
    pub workspace: Option<PathBuf>,
    /// The shares whose tools scripts may call.
    pub uses: Vec<String>,
    /// The hosts that scripts of the automation profile may fetch from.
    pub fetch_hosts: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    #[default]
    Chat,
    Automation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FormsConfig {
    /// The folder of form files.
    pub forms: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum ConfigError {
    #[error("give a folder with --path, or at least one --volume")]
    NoFolder,
    #[error("{flag} needs an absolute path, but got `{}`", path.display())]
    NotAbsolute { flag: String, path: PathBuf },
    #[error("--volume takes NAME=DIR or NAME=DIR:ro, but got `{value}`")]
    BadVolume { value: String },
    #[error("--volume: `{name}` cannot be the name of a folder: {cause}")]
    BadVolumeName { name: String, cause: String },
    #[error("--volume: the name `{name}` is used twice")]
    DuplicateVolume { name: String },
    #[error("--permission takes read-only or full, but got `{value}`")]
    BadPermission { value: String },
    #[error(
        "--tools: there is no tool named `{name}`. The tools are {}",
        crate::filesystem::config::tool_names()
    )]
    UnknownTool { name: String },
    #[error("--exclude: `{pattern}` is not a pattern: {cause}")]
    BadExclusion { pattern: String, cause: String },
    #[error("{flag} may be given at most {limit} times")]
    TooMany { flag: String, limit: usize },
    #[error("{flag}: {cause}")]
    BadFlag { flag: String, cause: String },
    #[error(
        "{} overlaps with {}, where the share `{share}` lets the assistant write. It could write \
         a form or script of its own, and so run anything. Keep forms and writable folders apart",
        forms.display(), folder.display()
    )]
    FormsWritable { forms: PathBuf, folder: PathBuf, share: String },
    /// This computer cannot run the connector.
    #[error("{cause}")]
    Unavailable { cause: String },
}

impl ConnectorConfig {
    /// Does not touch the disk: a folder that is missing now may be there later.
    pub fn validate(&self) -> Result<(), ConfigError> {
        if let Self::Js(config) = self {
            crate::js::validate(config)?;
        }
        let flag = match self {
            Self::Filesystem(config) => return config.rules().map(drop),
            Self::Forms(_) => "--forms",
            _ => "--workspace",
        };
        match self.folders().into_iter().find(|folder| !folder.is_absolute()) {
            Some(path) => Err(ConfigError::NotAbsolute { flag: flag.into(), path: path.into() }),
            None => Ok(()),
        }
    }

    /// What the owner should know, though the connector runs. Looks at the disk.
    pub fn warnings(&self) -> Vec<String> {
        self.filesystem().map(FilesystemConfig::warnings).unwrap_or_default()
    }

    pub fn filesystem(&self) -> Option<&FilesystemConfig> {
        if let Self::Filesystem(config) = self { Some(config) } else { None }
    }

    /// All that the owner has named.
    pub fn folders(&self) -> Vec<&Path> {
        match self {
            Self::Filesystem(config) => {
                let volumes = config.volumes.iter().map(|volume| volume.path.as_path());
                config.path.as_deref().into_iter().chain(volumes).collect()
            }
            Self::Terminal | Self::Python | Self::Combined => Vec::new(),
            Self::Sandbox(SandboxConfig { workspace, .. })
            | Self::Js(JsConfig { workspace, .. }) => workspace.as_deref().into_iter().collect(),
            Self::Forms(config) => vec![&config.forms],
        }
    }

    /// The command that runs it alone, which is also its name in the activity log then.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Filesystem(_) => "filesystem-connector",
            Self::Terminal => "terminal-executor",
            Self::Python => "python-executor",
            Self::Combined => "combined-executor",
            Self::Sandbox(_) => "sandbox",
            Self::Js(_) => "js-executor",
            Self::Forms(_) => "forms-connector",
        }
    }

    /// Whether its calls start programs on this computer.
    pub fn runs_programs(&self) -> bool {
        !matches!(self, Self::Filesystem(_) | Self::Js(_))
    }
}
