use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustix::process::{Pid, setsid, test_kill_process_group};
use tokio::process::{Child, Command};

use crate::guard;

/// A program and its descendants. They end when this is dropped or Hubport dies.
pub struct Tree {
    pub child: Child,
    /// `None` once it is empty, since its number may then be given to another.
    group: Option<Pid>,
    /// `None` once there is nothing more to end.
    mark: Option<String>,
}

/// Trees whose strays can be ended together, even after the trees have been released.
pub struct Family {
    mark: String,
    started: AtomicU64,
}

impl Default for Family {
    fn default() -> Self {
        static FAMILIES: AtomicU64 = AtomicU64::new(0);
        let mark = format!("{}{}-", *guard::OWN_MARK, FAMILIES.fetch_add(1, Relaxed));
        Self { mark, started: AtomicU64::new(0) }
    }
}

impl Family {
    pub fn spawn(&self, command: &mut Command) -> io::Result<Tree> {
        static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| File::open("/dev/tty").is_ok());
        guard::start()?;
        // In a session of its own, `sudo` or `ssh` cannot wait for a password on Hubport's terminal.
        // That takes a fork, which is slower.
        if *HAS_TERMINAL {
            start_session(command);
        } else {
            command.process_group(0);
        }
        let mark = format!("{}{}-", self.mark, self.started.fetch_add(1, Relaxed));
        let child = command.env(guard::MARK_VARIABLE, &mark).spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        group.into_iter().for_each(guard::watch);
        Ok(Tree { child, group, mark: Some(mark) })
    }

    /// Ends the daemons that its trees have left behind.
    pub fn end_strays(&self) {
        if self.started.load(Relaxed) > 0 {
            guard::end(self.mark.clone(), None);
        }
    }
}

impl Tree {
    /// For a program that writes to Hubport's own console.
    pub fn spawn_attached(command: &mut Command) -> io::Result<Self> {
        Self::spawn(command)
    }

    /// Waits for the program itself, not for its descendants.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Whether anything of it still runs, daemons aside.
    pub fn is_alive(&mut self) -> bool {
        let emptied = self.group.take_if(|group| test_kill_process_group(*group).is_err());
        emptied.into_iter().for_each(guard::forget);
        self.group.is_some()
    }

    /// Returns at once.
    pub fn end(&mut self) {
        if let Some(mark) = self.mark.take() {
            self.is_alive();
            guard::end(mark, self.group.take());
        }
    }

    /// Spares a tree that has ended by itself the search for strays.
    pub fn release(mut self) {
        if !self.is_alive() {
            self.mark = None;
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.end();
    }
}

/// Starts a program that outlives Hubport, and gives its id. Its output goes nowhere.
pub fn spawn_detached(mut command: Command) -> io::Result<u32> {
    start_session(command.stdout(Stdio::null()).stderr(Stdio::null()));
    command.spawn()?.id().ok_or(io::ErrorKind::NotFound.into())
}

fn start_session(command: &mut Command) {
    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// As a shell reports it.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// The program takes this process's place, so signals and the exit code are its own.
pub fn run_in_foreground(mut command: Command) -> io::Result<ExitStatus> {
    Err(command.as_std_mut().exec())
}
