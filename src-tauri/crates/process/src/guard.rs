//! Ends process trees: when asked, and when Hubport dies.
//!
//! A tree is a process group, and whatever has left that group but still carries the tree's mark
//! in its environment. The work is a shell's, which outlasts a kill of all `hubport` processes.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use rustix::process::{Pid, Signal, kill_process_group};

pub const MARK_VARIABLE: &str = "HUBPORT_TREE";

/// Every mark of this process starts with it.
pub static OWN_MARK: LazyLock<String> = LazyLock::new(|| {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{:x}-", std::process::id(), now.as_nanos())
});

/// Prints the processes whose mark starts with `$mark`.
const MARKED: &str = if cfg!(target_os = "macos") {
    r#"ps -axEww -o pid= -o command= | awk "/ HUBPORT_TREE[=]$mark/ { print \$1 }""#
} else {
    r#"printf '%s\n' /proc/[0-9]*/environ | xargs grep -lsF "HUBPORT_TREE=$mark" | cut -d/ -f3"#
};

/// Each line of input replaces the list of groups. The kernel ends that input however Hubport dies.
const END: &str = r#"
trap '' HUP INT TERM
mark=$1 groups=$2
while read -r line; do groups=$line; done
end() {
  found=$groups
  kill -s "$1" -- $groups
  for id in $(marked); do found=yes; kill -s "$1" -- "-$id" "$id"; done
  [ "$found" ]
}
end TERM && { sleep 0.3; end KILL; }"#;

const RESTART_WAIT: Duration = Duration::from_millis(100);

static GUARD: Mutex<Guard> = Mutex::new(Guard { groups: Vec::new(), lifeline: None });

/// One for the whole process, so that a command costs no second one.
struct Guard {
    groups: Vec<Pid>,
    lifeline: Option<ChildStdin>,
}

/// Comes before a tree is started, so that the tree is never without a guard.
pub fn start() -> io::Result<()> {
    let mut guard = lock();
    if guard.lifeline.is_some() {
        return Ok(());
    }
    let mut shell = shell(&OWN_MARK, &guard.groups, Stdio::piped())?;
    guard.lifeline = shell.stdin.take();
    let replace_if_killed = move || {
        let _ = shell.wait();
        thread::sleep(RESTART_WAIT);
        lock().lifeline = None;
        let _ = start();
    };
    thread::Builder::new().spawn(replace_if_killed).map(drop)
}

pub fn watch(group: Pid) {
    lock().edit(|groups| groups.push(group));
}

pub fn forget(group: Pid) {
    lock().edit(|groups| groups.retain(|&watched| watched != group));
}

/// Asks the group and all that carries `mark` to end, and kills what is left a moment later.
pub fn end(mark: String, group: Option<Pid>) {
    let finish = move |ended: bool| {
        if let Some(group) = group {
            if !ended {
                let _ = kill_process_group(group, Signal::KILL);
            }
            forget(group);
        }
    };
    let run = move || {
        let status = shell(&mark, group.as_slice(), Stdio::null()).and_then(|mut it| it.wait());
        finish(status.is_ok_and(|status| status.code().is_some()));
    };
    // A tree may have used up the user's processes.
    if thread::Builder::new().spawn(run).is_err() {
        finish(false);
    }
}

impl Guard {
    fn edit(&mut self, change: impl FnOnce(&mut Vec<Pid>)) {
        change(&mut self.groups);
        if let Some(lifeline) = &mut self.lifeline {
            // If the guard is gone, the next one is started with the list.
            let _ = lifeline.write_all((listed(&self.groups) + "\n").as_bytes());
        }
    }
}

fn shell(mark: &str, groups: &[Pid], input: Stdio) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", &format!("marked() {{ {MARKED}; }}{END}"), "guard", mark, &listed(groups)])
        .env_clear()
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
        .current_dir("/")
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}

fn listed(groups: &[Pid]) -> String {
    groups.iter().map(|group| format!("-{}", group.as_raw_pid())).collect::<Vec<_>>().join(" ")
}

fn lock() -> MutexGuard<'static, Guard> {
    GUARD.lock().unwrap_or_else(PoisonError::into_inner)
}
