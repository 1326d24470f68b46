//! Commands that the operating system confines to a workspace.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
#[cfg(target_os = "linux")]
mod seccomp;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use hubport_process::search_path;
use tokio::process::Command;

use crate::config::{ConfigError, SandboxConfig, is_broad_folder};
use crate::confine::{Intent, Kind, Place, Root, Rules, absolute, name};
use crate::connector::Context;
use crate::error::{Context as _, Error, Fault, describe};
use crate::host::Host;
use crate::journal::Outcome;
use crate::runner::{PYTHON_ON_PIPES, on_drive};
use crate::storage::create_private_dir;

/// A drive that takes longer is checked at the first call instead.
const START_WAIT: Duration = Duration::from_secs(3);
/// All else is left out, since any variable may hold a secret.
const INHERITED: [&str; 4] = ["LANG", "LC_ALL", "LC_CTYPE", "TZ"];
const PROXIES: [&str; 6] =
    ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"];
/// They hold programs, or the sockets of the user's session.
const SYSTEM_FOLDERS: [&str; 5] = ["/etc", "/usr", "/run", "/tmp", "/dev"];

pub struct Sandbox {
    host: Host,
    workspace: PathBuf,
    is_chosen: bool,
    /// Not inside the workspace, where a command could put a link in its place.
    temporary: PathBuf,
    allow_network: bool,
    /// Where the workspace first led.
    real: OnceLock<PathBuf>,
}

/// What one command gets, with all links resolved.
#[cfg_attr(windows, expect(dead_code))]
struct Cell {
    workspace: PathBuf,
    temporary: PathBuf,
    /// Folders that stay hidden even if they lie among the system's.
    private: Vec<PathBuf>,
    allow_network: bool,
}

#[derive(Debug, thiserror::Error)]
enum SandboxError {
    #[error("The sandbox's workspace cannot be used: {0}.")]
    Workspace(String),
    #[error("The sandbox cannot be set up: {0}.")]
    Unconfined(String),
    #[error("`{0}` lies outside the sandbox. Use a path relative to the workspace.")]
    Outside(String),
}

impl Fault for SandboxError {
    fn outcome(&self) -> Outcome {
        if matches!(self, SandboxError::Outside(_)) { Outcome::Refused } else { Outcome::Failed }
    }
}

impl Sandbox {
    /// Tries the confinement out.
    pub fn start(config: &SandboxConfig, context: &Context) -> Result<Arc<Sandbox>, ConfigError> {
        let host = context.host.clone();
        let chosen = config.workspace.as_ref().map(|it| it.as_os_str().as_encoded_bytes());
        let id = xxhash_rust::xxh3::xxh3_64(chosen.unwrap_or(context.share.as_bytes()));
        let own = |top: &Path| top.join("sandbox").join(format!("{id:016x}"));
        let sandbox = Arc::new(Sandbox {
            workspace: config.workspace.clone().unwrap_or_else(|| own(host.data())),
            is_chosen: config.workspace.is_some(),
            temporary: own(host.cache()).with_extension("tmp"),
            allow_network: config.allow_network,
            real: OnceLock::new(),
            host,
        });
        let (trying, (tell, told)) = (sandbox.clone(), mpsc::channel());
        thread::spawn(move || tell.send(trying.try_out()));
        told.recv_timeout(START_WAIT).unwrap_or(Ok(())).map(|()| sandbox)
    }

    pub fn instructions(&self) -> &'static str {
        if self.allow_network {
            "Runs in a sandbox with network access. The working folder is a workspace whose files persist; the user's other files are out of reach. Move files with `files` and `output_file_paths`."
        } else {
            "Runs in a sandbox without network access. The working folder is a workspace whose files persist; the user's other files are out of reach. Move files with `files` and `output_file_paths`."
        }
    }

    /// The system's own: one in the user's folders is out of reach.
    pub fn python() -> Option<String> {
        let found =
            platform::PATH.iter().find_map(|it| search_path::find_in(it.as_ref(), "python3"));
        found.map(|file| file.display().to_string())
    }

    /// The workspace, as a command sees it.
    pub fn inside(&self) -> PathBuf {
        platform::inside(self.real.get().unwrap_or(&self.workspace), &self.temporary)[0].clone()
    }

    pub async fn command(self: &Arc<Self>, line: &[&str], folder: &Path) -> Result<Command, Error> {
        let (sandbox, folder) = (self.clone(), folder.to_owned());
        let mut command = on_drive(move || {
            let cell = sandbox.cell()?;
            cell.check_folder(&folder)?;
            Ok::<_, Error>(cell.command(&folder).map_err(SandboxError::Unconfined)?)
        })
        .await??;
        command.args(line);
        Ok(command)
    }

    pub async fn check_folder(self: &Arc<Self>, folder: &Path) -> Result<(), Error> {
        if folder == self.inside() {
            return Ok(());
        }
        let (sandbox, folder) = (self.clone(), folder.to_owned());
        on_drive(move || sandbox.cell()?.check_folder(&folder)).await?
    }

    /// `path` is absolute, and as a command sees it. Blocks.
    pub fn locate(&self, path: &Path, shown: &str, intent: Intent) -> Result<Place, Error> {
        self.cell()?.locate(path, shown, intent)
    }

    fn try_out(&self) -> Result<(), ConfigError> {
        let unavailable = |why| ConfigError::Unavailable {
            cause: format!(
                "this computer cannot confine commands, so the sandbox stays off: {why}"
            ),
        };
        platform::confiner().map_err(unavailable)?;
        let bad_workspace = |cause| ConfigError::BadFlag { flag: "--workspace".into(), cause };
        let cell = self.try_cell().map_err(bad_workspace)?;
        let mut command = cell.command(&self.inside()).map_err(unavailable)?;
        let tried = command.args(["/bin/sh", "-c", ":"]).as_std_mut().output();
        match tried.map_err(|why| unavailable(describe(&why)))? {
            output if output.status.success() => Ok(()),
            output => Err(unavailable(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
        }
    }

    fn cell(&self) -> Result<Cell, SandboxError> {
        self.try_cell().map_err(SandboxError::Workspace)
    }

    /// Looks anew each time, as the workspace's path may lead elsewhere by now.
    fn try_cell(&self) -> Result<Cell, String> {
        let private: Vec<_> = self.host.private().iter().map(|it| absolute::real(it)).collect();
        let workspace = absolute::real(&self.workspace);
        if self.is_chosen {
            self.check_choice(&workspace, &private)?;
        }
        if *self.real.get_or_init(|| workspace.clone()) != workspace {
            return Err("a link has taken its place".into());
        }
        // Without its parent, it may lie on a drive that is away.
        let made = match self.is_chosen {
            true if workspace.is_dir() => Ok(()),
            true => fs::create_dir(&workspace),
            false => create_private_dir(&workspace),
        };
        made.and_then(|()| create_private_dir(&self.temporary)).map_err(|why| describe(&why))?;
        let home = env::home_dir().map(|home| absolute::real(&home));
        Ok(Cell {
            workspace,
            temporary: absolute::real(&self.temporary),
            private: private.into_iter().chain(home).collect(),
            allow_network: self.allow_network,
        })
    }

    fn check_choice(&self, workspace: &Path, private: &[PathBuf]) -> Result<(), &'static str> {
        let (key, rules) = (absolute::key(workspace), Rules::default());
        let session = env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        let mut system = SYSTEM_FOLDERS.iter().map(PathBuf::from).chain(session);
        Err(if is_broad_folder(workspace) {
            "it may not be or contain the home folder, or be a whole drive"
        } else if private.iter().any(|own| name::overlap(&absolute::key(own), &key)) {
            "it may not contain or lie in Hubport's own folders and programs"
        } else if system.any(|folder| absolute::real(&folder).starts_with(workspace)) {
            "it may not be or contain a folder of the system"
        } else if rules.hides_path(&key) || rules.is_autorun(&key) {
            "it may not be a place for secrets, or one where code runs by itself"
        } else if !self.host.allows_root(workspace) {
            "your organisation does not allow this folder"
        } else {
            return Ok(());
        })
    }
}

impl Cell {
    /// Takes a program and its arguments next.
    fn command(&self, folder: &Path) -> Result<Command, String> {
        let mut command = hubport_process::command(platform::confiner()?);
        let [workspace, temporary] = platform::inside(&self.workspace, &self.temporary);
        let inherited = INHERITED.iter().chain(PROXIES.iter().filter(|_| self.allow_network));
        let inherited = inherited.filter_map(|name| Some((name, env::var(name).ok()?)));
        let python_base = workspace.join(".local");
        command.env_clear().envs(inherited.filter(|(_, value)| !value.contains('@')));
        let path = platform::PATH.iter().map(PathBuf::from).chain([python_base.join("bin")]);
        search_path::set(&mut command, &path.collect::<Vec<_>>());
        command.env("PYTHONUSERBASE", python_base).env("PIP_CACHE_DIR", temporary.join("pip"));
        // The system's packages cannot be changed from here, so pip need not guard them.
        command.env("PIP_BREAK_SYSTEM_PACKAGES", "1");
        command.env("HOME", workspace).env("TMPDIR", temporary).envs(PYTHON_ON_PIPES);
        platform::confine(&mut command, self, folder).map_err(|why| describe(&why))?;
        command.stdin(Stdio::null());
        Ok(command)
    }

    fn check_folder(&self, folder: &Path) -> Result<(), Error> {
        match self.locate(folder, &folder.to_string_lossy(), Intent::Read)?.kind() {
            Some(Kind::Directory) => Ok(()),
            _ => Err(Error::argument("working_directory", "names no folder in the sandbox")),
        }
    }

    /// A link that a command has planted leads nowhere outside.
    fn locate(&self, path: &Path, shown: &str, intent: Intent) -> Result<Place, Error> {
        let outside = || SandboxError::Outside(shown.to_owned());
        let inside = platform::inside(&self.workspace, &self.temporary);
        let mut tops = inside.iter().zip([&self.workspace, &self.temporary]);
        let found = tops.find_map(|(inside, real)| Some((real, path.strip_prefix(inside).ok()?)));
        let (top, rest) = found.ok_or_else(outside)?;
        let root = Root::open(top, |_| Arc::new(Rules::permissive())).at(shown)?;
        root.locate(&rest.to_string_lossy(), shown, intent).map_err(|error| match error {
            Error::Outside => outside().into(),
            other => other,
        })
    }
}
