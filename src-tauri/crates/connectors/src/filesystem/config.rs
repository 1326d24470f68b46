//! What the owner chose for a filesystem share. These types are part of the settings format.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::config::ConfigError;
use crate::confine::{Rules, absolute, name};
use crate::filesystem::TOOLS;

const MAX_VOLUMES: usize = 64;
const MAX_EXCLUSIONS: usize = 1000;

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

/// The primary folder or a volume.
pub(crate) struct RootConfig<'a> {
    pub volume: Option<&'a str>,
    pub path: PathBuf,
    pub read_only: bool,
}

impl FilesystemConfig {
    pub(crate) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for root in self.roots() {
            let path = root.path.display();
            if !root.path.is_dir() {
                warnings
                    .push(format!("the folder {path} cannot be reached; it is served once it can"));
            } else if is_broad_folder(&root.path) {
                warnings.push(format!(
                    "{path} is a whole drive or holds the home folder; share less if you can"
                ));
            }
            let shadowed = self
                .path
                .as_ref()
                .zip(root.volume)
                .map(|(primary, volume)| (primary.join(volume), volume));
            if let Some((shadowed, volume)) =
                shadowed.filter(|(shadowed, _)| shadowed.symlink_metadata().is_ok())
            {
                warnings.push(format!("the volume `{volume}` shadows {}; paths that start with `{volume}/` go to the volume", shadowed.display()));
            }
        }
        warnings
    }

    /// The primary folder first.
    pub(crate) fn roots(&self) -> impl Iterator<Item = RootConfig<'_>> {
        let root = |volume, path: &Path, read_only| RootConfig {
            volume,
            path: absolute::with_drive_top(path),
            read_only,
        };
        let primary = self.path.iter().map(move |path| root(None, path, false));
        primary.chain(
            self.volumes
                .iter()
                .map(move |volume| root(Some(&volume.name), &volume.path, volume.read_only)),
        )
    }

    /// Checks everything, and gives the rules that follow from it.
    pub(crate) fn rules(&self) -> Result<Rules, ConfigError> {
        if self.roots().next().is_none() {
            return Err(ConfigError::NoFolder);
        }
        for (flag, count, limit) in [
            ("--volume", self.volumes.len(), MAX_VOLUMES),
            ("--exclude", self.exclude.len(), MAX_EXCLUSIONS),
        ] {
            if count > limit {
                return Err(ConfigError::TooMany { flag: flag.into(), limit });
            }
        }
        let roots = self
            .roots()
            .map(|root| (if root.volume.is_some() { "--volume" } else { "--path" }, root.path));
        let tracking =
            self.change_tracking_file.clone().map(|path| ("--change-tracking-file", path));
        if let Some((flag, path)) = roots.chain(tracking).find(|(_, path)| !path.is_absolute()) {
            return Err(ConfigError::NotAbsolute { flag: flag.into(), path });
        }
        for (index, volume) in self.volumes.iter().enumerate() {
            check_volume_name(&volume.name)?;
            if self.volumes[..index]
                .iter()
                .any(|earlier| name::folded(&earlier.name) == name::folded(&volume.name))
            {
                return Err(ConfigError::DuplicateVolume { name: volume.name.clone() });
            }
        }
        if let Some(name) =
            self.tools.iter().flatten().find(|name| TOOLS.iter().all(|tool| tool.name != *name))
        {
            return Err(ConfigError::UnknownTool { name: name.clone() });
        }
        Rules::new(self)
    }
}

impl Volume {
    /// A valid name after the folder's own that is not among `taken`.
    pub fn suggest_name(path: &Path, taken: &[String]) -> String {
        let own = absolute::names(path).pop().unwrap_or_default().replace([':', '='], "");
        let base = name::objection(&own).map_or(own, |(_, suggestion)| suggestion);
        let base = if base.is_empty() { "drive" } else { &base };
        let is_free = |candidate: &String| {
            taken.iter().all(|name| name::folded(name) != name::folded(candidate))
        };
        let numbered = (2..).map(|number| format!("{base}-{number}"));
        std::iter::once(base.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }
}

impl FromStr for Volume {
    type Err = ConfigError;

    fn from_str(value: &str) -> Result<Volume, ConfigError> {
        let bad = || ConfigError::BadVolume { value: value.to_owned() };
        let (name, path) = value.split_once('=').ok_or_else(bad)?;
        let read_only = path.ends_with(":ro");
        let path = path.strip_suffix(":ro").or(path.strip_suffix(":rw")).unwrap_or(path);
        if path.is_empty() {
            return Err(bad());
        }
        check_volume_name(name)?;
        Ok(Volume {
            name: name.to_owned(),
            path: absolute::with_drive_top(path.as_ref()),
            read_only,
        })
    }
}

impl FromStr for Permission {
    type Err = ConfigError;

    fn from_str(value: &str) -> Result<Permission, ConfigError> {
        match value {
            "read-only" => Ok(Permission::ReadOnly),
            "full" => Ok(Permission::Full),
            _ => Err(ConfigError::BadPermission { value: value.to_owned() }),
        }
    }
}

/// Whether it is a whole drive, the home folder or a folder above that.
pub fn is_broad_folder(path: &Path) -> bool {
    let real = absolute::real(&absolute::with_drive_top(path));
    let names = absolute::names(&real);
    let whole_drive = match &names[..] {
        [] => true,
        [drive] => absolute::has_drive(drive),
        [mounts, _] => cfg!(target_os = "macos") && mounts == "Volumes",
        _ => false,
    };
    whole_drive || std::env::home_dir().is_some_and(|home| absolute::real(&home).starts_with(&real))
}

fn check_volume_name(volume: &str) -> Result<(), ConfigError> {
    let cause = if volume.is_empty() {
        Some("it is empty")
    } else {
        name::objection(volume).map(|(cause, _)| cause)
    };
    cause.map_or(Ok(()), |cause| {
        Err(ConfigError::BadVolumeName { name: volume.to_owned(), cause: cause.to_owned() })
    })
}

pub(crate) fn tool_names() -> String {
    TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", ")
}
