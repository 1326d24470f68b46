//! What the owner chose for a connector. These types are part of the settings format.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ConnectorConfig {
    Filesystem(FilesystemConfig),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct FilesystemConfig {
    /// The primary folder: paths that start with no volume's name lie here.
    pub path: Option<PathBuf>,
    pub volumes: Vec<Volume>,
    pub permission: Permission,
    /// `None` allows every tool that the permission does.
    pub tools: Option<Vec<String>>,
    /// Turns `list_changes` on.
    pub change_tracking_file: Option<PathBuf>,
    pub exclude: Vec<String>,
    pub share_secrets: bool,
    /// Lets the assistant write where code runs by itself, such as startup folders and git hooks.
    pub allow_autorun: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Volume {
    pub name: String,
    pub path: PathBuf,
    #[serde(default)]
    pub read_only: bool,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    #[default]
    ReadOnly,
    Full,
}
