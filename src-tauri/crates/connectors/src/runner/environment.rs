//! What a command finds in its environment, beyond what Hubport was started with.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use hubport_process::search_path;
use tokio::process::Command;

use super::{RunError, on_drive, platform};
use crate::host::Host;
use crate::storage::create_private_dir;

pub struct Environment {
    pub path: Vec<PathBuf>,
    python_base: PathBuf,
    pip_cache: PathBuf,
}

impl Environment {
    pub async fn read(host: &Host, login_path: &[PathBuf]) -> Result<Environment, RunError> {
        let mut path = search_path::merged(login_path);
        let (own_base, own_cache) = (host.data().join("python"), host.cache().join("pip"));
        on_drive(move || {
            let inherited = |name| env::var_os(name).map(PathBuf::from);
            // The usual place comes before Hubport's, or the packages there would go missing.
            let bases = [inherited("PYTHONUSERBASE"), platform::usual_python_base()];
            let python_base = first_writable(bases, own_base);
            let pip_cache = first_writable([inherited("PIP_CACHE_DIR")], own_cache);
            for folder in platform::user_binaries(&python_base) {
                if !path.contains(&folder) {
                    path.push(folder);
                }
            }
            Environment { path, python_base, pip_cache }
        })
        .await
    }

    pub fn around(&self, mut command: Command) -> Command {
        search_path::set(&mut command, &self.path);
        command.env("PYTHONUSERBASE", &self.python_base).env("PIP_CACHE_DIR", &self.pip_cache);
        command.envs(super::PYTHON_ON_PIPES).stdin(Stdio::null());
        command
    }
}

fn first_writable<const N: usize>(choices: [Option<PathBuf>; N], own: PathBuf) -> PathBuf {
    let is_writable = |folder: &Path| {
        folder.is_absolute() && fs::create_dir_all(folder).is_ok() && platform::may_write(folder)
    };
    choices.into_iter().flatten().find(|folder| is_writable(folder)).unwrap_or_else(|| {
        // A command that needs the folder will say so itself.
        let _ = create_private_dir(&own);
        own
    })
}
