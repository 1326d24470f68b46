//! Processes as `/proc` shows them.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::Running;

#[derive(Clone, Debug)]
pub struct Process {
    pub id: u32,
    pub group: u32,
    pub command: String,
    parent: u32,
    session: u32,
    started: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Resident, without mapped files.
    pub memory_mib: usize,
    pub peak_mib: usize,
    pub handles: usize,
    pub sockets: usize,
    pub threads: usize,
}

impl Process {
    /// `None` once it has ended.
    pub fn find(id: u32) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let command = fs::read(format!("/proc/{id}/cmdline")).ok().filter(|_| fields[0] != "Z")?;
        Some(Self {
            id,
            parent: fields[1].parse().ok()?,
            group: fields[2].parse().ok()?,
            session: fields[3].parse().ok()?,
            started: fields[19].parse().ok()?,
            command: String::from_utf8_lossy(&command).replace('\0', " "),
        })
    }

    pub fn lives(&self) -> bool {
        Self::find(self.id).is_some_and(|now| now.started == self.started)
    }

    /// Says whether it still lived.
    pub fn kill(&self) -> bool {
        self.lives() && kill_process(Pid::from_raw(self.id as i32).unwrap(), Signal::KILL).is_ok()
    }
}

/// All that the leader of a session has started, orphans included.
pub fn started_by(leader: u32) -> Vec<Process> {
    let ids = fs::read_dir("/proc").unwrap().flatten();
    let ids = ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let (mut family, mut others): (Vec<_>, Vec<_>) =
        ids.filter_map(Process::find).partition(|process| process.session == leader);
    while let Some(child) =
        others.iter().position(|other| family.iter().any(|member| member.id == other.parent))
    {
        family.push(others.swap_remove(child));
    }
    family.retain(|process| process.id != leader);
    family
}

pub fn usage(process: &Running) -> Usage {
    let id = process.0.id();
    let status = fs::read_to_string(format!("/proc/{id}/status")).unwrap();
    let number = |name: &str| -> usize {
        let line = status.lines().find_map(|line| line.strip_prefix(name));
        line.expect("the process lives").split_whitespace().next().unwrap().parse().unwrap()
    };
    let handles = fs::read_dir(format!("/proc/{id}/fd")).unwrap().flatten();
    let handles: Vec<_> = handles.filter_map(|handle| fs::read_link(handle.path()).ok()).collect();
    Usage {
        memory_mib: number("RssAnon:") >> 10,
        peak_mib: number("VmHWM:") >> 10,
        handles: handles.len(),
        sockets: handles.iter().filter(|it| it.to_string_lossy().starts_with("socket:")).count(),
        threads: number("Threads:"),
    }
}
