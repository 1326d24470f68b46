//! What the window needs to know about a folder before it offers to share it.

use std::path::PathBuf;

use hubport_connectors::{ConnectorConfig, FilesystemConfig, Volume, is_broad_folder};
use hubport_engine::{Error, Snapshot, suggest_share_name};
use serde::Serialize;
use ts_rs::TS;

use crate::shell::{Shell, io_error};

#[derive(Serialize, TS)]
pub struct Candidate {
    path: PathBuf,
    is_folder: bool,
    /// A whole drive, the home folder or above.
    is_broad: bool,
    /// A free name for the share or volume.
    name: String,
    /// A second share of one folder would bypass the first one's exclusions unnoticed.
    shared_as: Option<String>,
}

/// With `share`, the folder is to become one of that share's volumes.
pub async fn inspect(
    shell: &Shell,
    path: PathBuf,
    share: Option<String>,
) -> Result<Candidate, Error> {
    let snapshot = shell.snapshot();
    tokio::task::spawn_blocking(move || candidate(&snapshot, path, share.as_deref()))
        .await
        .map_err(|error| io_error(error.into()))
}

/// A new share has the connector's defaults, so it is read-only.
pub async fn share(shell: &Shell, name: &str, path: PathBuf) -> Result<(), Error> {
    let config = FilesystemConfig { path: Some(path), ..FilesystemConfig::default() };
    shell.engine.add_share(name, ConnectorConfig::Filesystem(config)).await
}

fn candidate(snapshot: &Snapshot, path: PathBuf, target: Option<&str>) -> Candidate {
    let (mut taken, mut shared_as) = (Vec::new(), None);
    for share in &snapshot.shares {
        taken.extend(target.is_none().then(|| share.name.clone()));
        let Some(config) = share.config.filesystem() else { continue };
        match target {
            None => {}
            Some(name) if name == share.name => {
                taken.extend(config.volumes.iter().map(|volume| volume.name.clone()));
            }
            Some(_) => continue,
        }
        let mut roots = config.path.iter().chain(config.volumes.iter().map(|volume| &volume.path));
        if roots.any(|root| *root == path) {
            shared_as = Some(share.name.clone());
        }
    }
    let suggest = if target.is_some() { Volume::suggest_name } else { suggest_share_name };
    Candidate {
        // A folder that cannot be opened is still offered: its card then names the cause.
        is_folder: !path.metadata().is_ok_and(|found| !found.is_dir()),
        is_broad: is_broad_folder(&path),
        name: suggest(&path, &taken),
        shared_as,
        path,
    }
}
