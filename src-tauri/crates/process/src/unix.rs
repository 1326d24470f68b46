use std::fs::{self, File};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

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
    /// The member of the group that was last seen running.
    witness: Option<PathBuf>,
}

/// Trees whose strays can be ended together, even after the trees have been released.
#[derive(Default)]
pub struct Family(Mutex<Option<String>>);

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
        let mark = mark_below(self.mark().get_or_insert_with(|| mark_below(&guard::OWN_MARK)));
        let child = command.env(guard::MARK_VARIABLE, &mark).spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        group.into_iter().for_each(guard::watch);
        Ok(Tree { child, group, mark: Some(mark), witness: None })
    }

    /// Ends the daemons that its trees have left behind. Later trees get another mark, so that
    /// they are not hit.
    pub fn end_strays(&self) {
        if let Some(mark) = self.mark().take() {
            guard::end(mark, None);
        }
    }

    fn mark(&self) -> MutexGuard<'_, Option<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
        let emptied = self.group.take_if(|group| !has_members(*group, &mut self.witness));
        emptied.into_iter().for_each(guard::forget);
        self.group.is_some()
    }

    /// Returns at once.
    pub fn end(&mut self) {
        if let Some(mark) = self.mark.take() {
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

/// A zombie still counts to the kernel, and in a container without an init it stays for ever.
fn has_members(group: Pid, witness: &mut Option<PathBuf>) -> bool {
    if test_kill_process_group(group).is_err() {
        return false;
    }
    let Ok(processes) = fs::read_dir("/proc") else { return true };
    let group = group.as_raw_pid().to_string();
    let runs_in_group = |process: &Path| {
        let stat = fs::read(process.join("stat")).unwrap_or_default();
        let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
        let fields: Vec<_> = after_name.trim_ascii().split(|&byte| byte == b' ').take(3).collect();
        matches!(fields[..], [state, _, its] if state != b"Z" && its == group.as_bytes())
    };
    let all = processes.flatten().map(|process| process.path());
    *witness = witness.take().into_iter().chain(all).find(|process| runs_in_group(process));
    witness.is_some()
}

fn mark_below(start: &str) -> String {
    static MARKS: AtomicU64 = AtomicU64::new(0);
    format!("{start}{}-", MARKS.fetch_add(1, Relaxed))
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
