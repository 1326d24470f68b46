use std::io;
use std::os::unix::process::CommandExt;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, ChildStdin, Command};

/// Leads the process group, and ends it when its standard input closes. The kernel closes that
/// pipe however the engine dies, and a shell is not hit by a kill of all `hubport` processes.
const GUARD: &str = "trap '' HUP INT TERM; read _; kill -s TERM 0; sleep 0.3; kill -s KILL 0";

/// A program and its descendants. They end when this is dropped or the engine dies.
pub struct Tree {
    pub child: Child,
    guard: Child,
    _lifeline: Option<ChildStdin>,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh")
            .args(["-c", GUARD])
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let group = group_of(&guard).ok_or(io::ErrorKind::NotFound)?;
        let child = command.process_group(group.as_raw_pid()).spawn()?;
        Ok(Self { child, _lifeline: guard.stdin.take(), guard })
    }

    /// Waits for the program itself, not for its descendants.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let group = group_of(&self.guard);
        tokio::select! {
            status = self.child.wait() => return status,
            _ = self.guard.wait(), if group.is_some() => {}
        }
        // Someone killed the guard, and without it the tree could outlive the engine.
        if let Some(group) = group {
            let _ = kill_process_group(group, Signal::KILL);
        }
        self.child.wait().await
    }
}

/// The program takes this process's place, so signals and the exit code are its own.
pub fn run_in_foreground(mut command: Command) -> io::Result<ExitStatus> {
    Err(command.as_std_mut().exec())
}

fn group_of(guard: &Child) -> Option<Pid> {
    Pid::from_raw(guard.id()?.try_into().ok()?)
}
