//! Runs a share's commands: as trees that can be ended whole, with bounded output.

mod capture;
mod environment;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
mod process;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hubport_process::{Family, Tree, search_path};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::process::Command;
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

pub use capture::{Capture, READ_BYTES};
use environment::Environment;
pub use process::{DRAIN_WAIT, End, Output, Process};

use crate::connector::Context;
use crate::error::{Fault, describe};
use crate::gate::visible;
use crate::host::Host;
use crate::status::{RunningCommand, ShareActivity};

/// On a pipe, Python would hold its output back, and on Windows fail at the first emoji.
pub const PYTHON_ON_PIPES: [(&str, &str); 2] =
    [("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8")];

const MAX_RUNNING: usize = 64;
/// A quicker command is over before the owner could stop it, and costs no snapshot.
const LIST_AFTER: Duration = Duration::from_millis(300);
const SHOWN_BYTES: usize = 300;
const DRIVE_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Runner(Arc<Shared>);

struct Shared {
    host: Host,
    activity: watch::Sender<ShareActivity>,
    family: Family,
    environment: OnceCell<Environment>,
    running: Mutex<Vec<(String, CancellationToken)>>,
    retired: CancellationToken,
}

pub struct Launch<'a> {
    /// Unique within the share.
    pub id: String,
    /// What the owner sees of it.
    pub shown: &'a str,
    pub timeout: Option<Duration>,
    pub in_background: bool,
}

/// A command's place among those that the owner can stop. It is given up when dropped.
pub struct Slot {
    runner: Runner,
    entry: RunningCommand,
    pub stopped: CancellationToken,
    is_listed: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("Nothing was run, because the folder `{}` cannot be used: {}.", .0.display(), describe(.1))]
    Folder(PathBuf, io::Error),
    #[error("Nothing was run, because a drive does not answer. Try again later.")]
    Stalled,
    #[error("The program `{0}` was not found on this computer.")]
    NoSuchProgram(String),
    #[error("The command could not be started: {}.", describe(.0))]
    Start(io::Error),
    #[error("Nothing was run, because the command {0}.")]
    Unfit(&'static str),
    #[error("{MAX_RUNNING} commands are running already. Wait for one, or stop one.")]
    TooMany,
}

impl Fault for RunError {}

impl Runner {
    pub fn new(context: &Context) -> Runner {
        Runner(Arc::new(Shared {
            host: context.host.clone(),
            activity: context.activity.clone(),
            family: Family::default(),
            environment: OnceCell::new(),
            running: Mutex::default(),
            retired: CancellationToken::new(),
        }))
    }

    /// Asks the login shell for its `PATH` now, so that the first command need not wait for it.
    pub fn prepare(&self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(search_path::login_path());
        }
    }

    /// For a process that the user's shell has started, and given its `PATH`.
    pub async fn skip_login_shell(&self) -> Result<(), RunError> {
        self.0.environment.get_or_try_init(|| Environment::read(&self.0.host, &[])).await.map(drop)
    }

    /// `line` as the system's shell takes it.
    pub async fn shell(&self, line: &str, folder: &Path) -> Result<Command, RunError> {
        check_line(line)?;
        self.check_folder(folder).await?;
        Ok(self.environment().await?.around(platform::shell(line, folder)?))
    }

    /// A bare `name` is looked for on the user's `PATH`, any other from `folder`.
    pub async fn program(&self, name: &str, folder: &Path) -> Result<Command, RunError> {
        self.check_folder(folder).await?;
        let file = self.find(name, folder).await?.into_iter().next();
        let file = file.ok_or_else(|| RunError::NoSuchProgram(name.to_owned()))?;
        let mut command = hubport_process::command(file);
        command.current_dir(folder);
        Ok(self.environment().await?.around(command))
    }

    /// Every program of that name, best first.
    pub async fn find(&self, name: &str, folder: &Path) -> Result<Vec<PathBuf>, RunError> {
        let folders = match name.contains(std::path::is_separator) {
            true => vec![folder.to_owned()],
            false => self.environment().await?.path.clone(),
        };
        let name = name.to_owned();
        on_drive(move || folders.iter().filter_map(|it| search_path::find_in(it, &name)).collect())
            .await
    }

    /// The command runs on by itself.
    pub fn start(&self, mut command: Command, launch: Launch) -> Result<Process, RunError> {
        let slot = self.reserve(&launch)?;
        Ok(Process::follow(self.spawn(&mut command)?, slot, launch.timeout))
    }

    /// For a program that serves many commands, each with a slot of its own.
    pub fn spawn(&self, command: &mut Command) -> Result<Tree, RunError> {
        self.0.family.spawn(command).map_err(RunError::Start)
    }

    pub fn reserve(&self, launch: &Launch) -> Result<Slot, RunError> {
        let mut running = self.0.running.lock();
        if running.len() >= MAX_RUNNING {
            return Err(RunError::TooMany);
        }
        let stopped = self.0.retired.child_token();
        running.push((launch.id.clone(), stopped.clone()));
        let entry = RunningCommand {
            id: launch.id.clone(),
            command: visible(&launch.shown[..launch.shown.floor_char_boundary(SHOWN_BYTES)]),
            since: Timestamp::now(),
            in_background: launch.in_background,
        };
        Ok(Slot { runner: self.clone(), entry, stopped, is_listed: false })
    }

    pub fn stop(&self, id: &str) {
        self.0.running.lock().iter().filter(|(it, _)| it == id).for_each(|(_, it)| it.cancel());
    }

    pub fn stop_all(&self) {
        self.0.running.lock().iter().for_each(|(_, stopped)| stopped.cancel());
        self.0.family.end_strays();
    }

    /// Also stops whatever is started from now on.
    pub fn retire(&self) {
        self.0.retired.cancel();
        self.0.family.end_strays();
    }

    /// Starting a program in a folder that does not answer would hold up every other call.
    pub async fn check_folder(&self, folder: &Path) -> Result<(), RunError> {
        if folder == self.0.host.working_folder() && self.0.environment.initialized() {
            return Ok(());
        }
        let path = folder.to_owned();
        let checked = on_drive(move || match path.metadata()?.is_dir() {
            true => Ok(()),
            false => Err(io::Error::other("it is not a folder")),
        });
        checked.await?.map_err(|why| RunError::Folder(folder.to_owned(), why))
    }

    async fn environment(&self) -> Result<&Environment, RunError> {
        let read =
            || async { Environment::read(&self.0.host, &search_path::login_path().await).await };
        self.0.environment.get_or_try_init(read).await
    }
}

impl Slot {
    /// Returns when the command is to end, and shows it to the owner meanwhile.
    pub async fn interrupted(&mut self, timeout: Option<Duration>) -> End {
        let stopped = self.stopped.clone();
        tokio::select! {
            () = stopped.cancelled() => End::Stopped,
            () = tokio::time::sleep(timeout.unwrap_or_default()), if timeout.is_some() => End::TimedOut,
            never = self.list_soon() => never,
        }
    }

    async fn list_soon(&mut self) -> End {
        tokio::time::sleep(LIST_AFTER).await;
        self.is_listed = true;
        self.runner.0.activity.send_modify(|activity| {
            activity.running.retain(|listed| !self.is(listed));
            activity.running.extend((!self.stopped.is_cancelled()).then(|| self.entry.clone()));
        });
        std::future::pending().await
    }

    /// The share's next connector gives out the same ids.
    fn is(&self, listed: &RunningCommand) -> bool {
        (&listed.id, listed.since) == (&self.entry.id, self.entry.since)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.runner.0.running.lock().retain(|(id, _)| *id != self.entry.id);
        if self.is_listed {
            self.runner.0.activity.send_modify(|it| it.running.retain(|listed| !self.is(listed)));
        }
    }
}

pub fn check_line(line: &str) -> Result<(), RunError> {
    /// Linux takes no longer argument.
    const MAX_LINE_BYTES: usize = (128 << 10) - 1;
    match line {
        _ if line.trim().is_empty() => Err(RunError::Unfit("is empty")),
        _ if line.contains('\0') => Err(RunError::Unfit("contains a NUL character")),
        _ if line.len() > MAX_LINE_BYTES => {
            Err(RunError::Unfit("is 128 KiB or longer. Put it in a script file, and run that"))
        }
        _ => Ok(()),
    }
}

/// For a short look at a drive.
pub async fn on_drive<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RunError> {
    let done = tokio::time::timeout(DRIVE_WAIT, tokio::task::spawn_blocking(work)).await;
    done.ok().and_then(Result::ok).ok_or(RunError::Stalled)
}
