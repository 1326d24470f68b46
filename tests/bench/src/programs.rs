//! Starts Hubport and its peers, and reads what they cost from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::mcp::Client;

pub const HUBPORT: &str = "Hubport";
pub const CONNECT: &str = "through connect";
pub const HTTP: &str = "over HTTP";
pub const RUST_SERVER: &str = "rust-mcp-filesystem";
pub const REFERENCE_SERVER: &str = "reference server";

pub struct Programs {
    pub hubport: PathBuf,
    pub cache: PathBuf,
}

/// A connector with a home of its own, which is deleted afterwards.
pub struct Hubport {
    pub client: Client,
    pub engine: Option<Process>,
    pub home: TempDir,
}

/// Killed when dropped.
pub struct Process {
    pub child: Child,
}

impl Programs {
    pub fn standalone(&self, folder: &Path) -> Result<Hubport> {
        let home = self.scratch()?;
        let client = Client::start(&mut self.standalone_command(home.path(), folder))?;
        Ok(Hubport { client, engine: None, home })
    }

    pub fn standalone_command(&self, home: &Path, folder: &Path) -> Command {
        let mut command = self.hubport(home, &[]);
        add_connector(&mut command, folder);
        command
    }

    pub fn through_connect(&self, folder: &Path) -> Result<Hubport> {
        self.share(|add| add_connector(add, folder))
    }

    /// An engine with one share, whose connector and flags `describe` adds to the command.
    pub fn share(&self, describe: impl FnOnce(&mut Command) -> &mut Command) -> Result<Hubport> {
        let home = self.scratch()?;
        run(describe(&mut self.hubport(home.path(), &["share", "add", "bench"])))?;
        self.engine_in(home)
    }

    /// Starts an engine, and connects to its share `bench`.
    pub fn engine_in(&self, home: TempDir) -> Result<Hubport> {
        let engine = Process::start(self.hubport(home.path(), &["run"]).stdout(Stdio::null()))?;
        let deadline = Instant::now() + Duration::from_secs(30);
        loop {
            sleep(Duration::from_millis(200));
            match Client::start(&mut self.connect_command(home.path())) {
                Ok(client) => return Ok(Hubport { client, engine: Some(engine), home }),
                Err(error) if Instant::now() > deadline => return Err(error),
                Err(_) => {}
            }
        }
    }

    pub fn connect_command(&self, home: &Path) -> Command {
        self.hubport(home, &["connect", "bench"])
    }

    pub fn peer_command(&self, peer: &str, folder: &Path) -> Command {
        let (program, flags) = match peer {
            RUST_SERVER => ("rust-mcp-filesystem", &["--allow-write"][..]),
            _ => ("mcp-server-filesystem", &[][..]),
        };
        let mut command = Command::new(self.cache.join("bin").join(program));
        command.args(flags).arg(folder);
        command
    }

    pub fn peer(&self, peer: &str, folder: &Path) -> Result<Client> {
        Client::start(&mut self.peer_command(peer, folder))
    }

    /// Sees the same files as Hubport, which reads no ignore files.
    pub fn ripgrep(&self, folder: &Path) -> Command {
        let mut command = Command::new(self.cache.join("bin/rg"));
        command.args(["--no-config", "--no-ignore", "--hidden"]).current_dir(folder);
        command.stdin(Stdio::null());
        command
    }

    /// On the cache's disk, since the system's temporary folder may be in memory.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(TempDir::with_prefix_in("run-", &self.cache)?)
    }

    pub fn hubport(&self, home: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.hubport);
        command.args(arguments).env("HUBPORT_HOME", home);
        command.env_remove("AI_HUB_URL").env_remove("AI_HUB_API_KEY");
        command
    }
}

fn add_connector<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    command
        .args(["filesystem-connector", "--share-secrets", "--permission", "full", "--path"])
        .arg(folder)
}

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stderr(Stdio::null()).spawn();
        Ok(Self { child: child.with_context(|| format!("starting {command:?}"))? })
    }

    /// Resident bytes, those of its workers included.
    pub fn memory(&self) -> u64 {
        memory_of(&self.child.id().to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn memory_of(process: &str) -> u64 {
    let folder = Path::new("/proc").join(process);
    let status = fs::read_to_string(folder.join("status")).unwrap_or_default();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib = resident.and_then(|value| value.trim_end_matches("kB").trim().parse::<u64>().ok());
    let threads = fs::read_dir(folder.join("task")).into_iter().flatten().flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    kib.unwrap_or(0) * 1024 + children.split_whitespace().map(memory_of).sum::<u64>()
}

/// Runs a command to its end and returns what it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("starting {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

pub fn folder_bytes(folder: &Path) -> Result<u64> {
    let mut total = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        total += if metadata.is_dir() { folder_bytes(&entry.path())? } else { metadata.len() };
    }
    Ok(total)
}
