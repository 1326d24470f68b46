//! Where Hubport keeps its files.

use std::env::consts::EXE_SUFFIX;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use directories::ProjectDirs;
use hubport_connectors::Places;

pub(crate) const HOME_VARIABLE: &str = "HUBPORT_HOME";

#[derive(Clone, Debug)]
pub struct Home {
    /// `HUBPORT_HOME`, if set.
    root: Option<PathBuf>,
    config: PathBuf,
    data: PathBuf,
    cache: PathBuf,
    logs: PathBuf,
    program: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("this account has no home folder; set HUBPORT_HOME")]
    NoHomeFolder,
    #[error("Hubport's folders cannot be located: {0}")]
    Io(#[from] io::Error),
}

impl Home {
    /// For a program that is installed beside `hubport`.
    pub fn locate() -> Result<Self, HomeError> {
        Self::locate_for(env::current_exe()?.with_file_name(format!("hubport{EXE_SUFFIX}")))
    }

    /// `program` is the `hubport` console program.
    pub fn locate_for(program: PathBuf) -> Result<Self, HomeError> {
        if let Some(root) = env::var_os(HOME_VARIABLE).filter(|root| !root.is_empty()) {
            return Ok(Self::under(std::path::absolute(root)?, program));
        }
        let folders = ProjectDirs::from("", "", "Hubport").ok_or(HomeError::NoHomeFolder)?;
        // Nothing roams: settings name this machine's drives, and a roaming profile may lie on a server.
        let data = folders.data_local_dir().to_owned();
        Ok(Self {
            root: None,
            config: folders.config_local_dir().to_owned(),
            cache: folders.cache_dir().to_owned(),
            logs: data.join("logs"),
            data,
            program,
        })
    }

    pub(crate) fn under(root: PathBuf, program: PathBuf) -> Self {
        let root: PathBuf = root.components().collect();
        Self {
            config: root.join("config"),
            data: root.join("data"),
            cache: root.join("cache"),
            logs: root.join("logs"),
            root: Some(root),
            program,
        }
    }

    pub fn data(&self) -> &Path {
        &self.data
    }

    pub fn logs(&self) -> &Path {
        &self.logs
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    /// Tells one `HUBPORT_HOME` from another; `None` for the usual folders.
    pub fn id(&self) -> Option<String> {
        self.root.as_ref().map(|root| short_hash(root.as_os_str().as_encoded_bytes()))
    }

    /// Creates the folders that are missing, for this user only.
    pub fn create(&self) -> io::Result<()> {
        [&self.config, &self.data, &self.cache, &self.logs]
            .into_iter()
            .try_for_each(|folder| create_private_folder(folder))
    }

    pub fn places(&self) -> Places {
        let mut private = match &self.root {
            Some(root) => vec![root.clone()],
            None => vec![self.config.clone(), self.data.clone(), self.cache.clone()],
        };
        private.push(self.program.clone());
        private.push(self.program.with_file_name(format!("hubport-tray{EXE_SUFFIX}")));
        Places {
            data: self.data.clone(),
            cache: self.cache.clone(),
            private,
            program: self.program.clone(),
        }
    }

    pub(crate) fn program(&self) -> &Path {
        &self.program
    }

    pub(crate) fn tracking_file(&self, share: &str) -> PathBuf {
        self.data.join(format!("changes-{}.json", short_hash(share.as_bytes())))
    }

    /// The variable that another process needs in order to find this engine's socket.
    pub(crate) fn variable(&self) -> Option<(&'static str, PathBuf)> {
        if let Some(root) = &self.root {
            return Some((HOME_VARIABLE, root.clone()));
        }
        let moved = env::var_os("XDG_DATA_HOME").filter(|_| cfg!(target_os = "linux"))?;
        Some(("XDG_DATA_HOME", moved.into()))
    }
}

pub(crate) fn short_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

/// Also closes one that is open to others.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    match fs::metadata(folder) {
        #[cfg(unix)]
        Ok(found) if found.permissions().mode() & 0o077 != 0 => {
            fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
        }
        Ok(_) => Ok(()),
        Err(_) => hubport_connectors::create_private_dir(folder),
    }
}
