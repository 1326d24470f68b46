use std::ffi::{OsStr, OsString};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Client, program, wait_for, wait_until};

/// A temporary folder with its own `HUBPORT_HOME`, user's home and `PATH`.
/// Programs started through it see nothing of the developer's Hubport, keyring or proxy.
pub struct Scratch {
    folder: TempDir,
    variables: Vec<(String, OsString)>,
}

/// A child process that is killed when this is dropped.
pub struct Running(pub Child);

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    pub fn new() -> Self {
        let mut scratch =
            Self { folder: TempDir::with_prefix("hubport-").unwrap(), variables: Vec::new() };
        let inherited = env::var_os("PATH").unwrap_or_default();
        let has_wrapper = |folder: &PathBuf| {
            folder.join("ai-hub-cli").with_extension(env::consts::EXE_EXTENSION).exists()
        };
        let path = env::split_paths(&inherited).filter(|folder| !has_wrapper(folder));
        scratch
            .set("PATH", env::join_paths([scratch.folder("bin")].into_iter().chain(path)).unwrap());
        scratch.set("HUBPORT_HOME", scratch.path().join("hubport"));
        scratch.set("HOME", scratch.folder("user"));
        let no_bus = format!("unix:path={}", scratch.path().join("no-bus").display());
        scratch.set("DBUS_SESSION_BUS_ADDRESS", no_bus);
        scratch
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// `HUBPORT_HOME`.
    pub fn home(&self) -> PathBuf {
        self.variables.iter().rfind(|(name, _)| name == "HUBPORT_HOME").unwrap().1.clone().into()
    }

    /// Sets a variable for every program started from now on.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.push((name.to_owned(), value.as_ref().to_owned()));
    }

    pub fn folder(&self, relative: &str) -> PathBuf {
        let folder = self.join(relative);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    /// Writes a file, and creates the folders above it.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let file = self.join(relative);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, contents).unwrap();
        file
    }

    #[cfg(unix)]
    pub fn write_program(&self, relative: &str, script: &str) -> PathBuf {
        // Written by a child: a file that another test's fork holds open for writing cannot be run.
        let mut write = self.command("sh");
        finish(write.args(["-c", "cat >\"$0\" && chmod +x \"$0\"", relative]), script).success();
        self.join(relative)
    }

    /// Any program, with this folder as its current one, so that relative paths lie in it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy().to_uppercase();
            let prefixed =
                ["AI_HUB_", "HUBPORT_", "XDG_"].iter().any(|start| text.starts_with(start));
            if prefixed || text.ends_with("_PROXY") || text == "SHELL" {
                command.env_remove(name);
            }
        }
        command.envs(self.variables.iter().cloned()).current_dir(self.path());
        command
    }

    pub fn hubport(&self, args: &[&str]) -> Command {
        let mut command = self.command(program());
        command.args(args);
        command
    }

    /// Runs `hubport`, which must succeed, and gives its stdout.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        finish(&mut self.hubport(args), "").success()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(args)).unwrap()
    }

    /// Runs `hubport`, which must fail, and gives its stderr.
    #[track_caller]
    pub fn fail(&self, args: &[&str]) -> String {
        finish(&mut self.hubport(args), "").failure()
    }

    /// An initialized session with `hubport ARGS`.
    #[track_caller]
    pub fn client(&self, args: &[&str]) -> Client {
        Client::start(&mut self.hubport(args))
    }

    /// Starts `hubport run`, and waits until it answers.
    #[track_caller]
    pub fn start_engine(&self) -> Running {
        let mut command = self.hubport(&["run"]);
        let engine = Running(command.stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until("the engine", || self.engine_runs());
        engine
    }

    pub fn engine_runs(&self) -> bool {
        let status = finish(&mut self.hubport(&["connect", "?"]), "");
        !status.stderr.contains("not running")
    }

    /// Waits until `hubport status` shows the share in that state, and gives its entry.
    #[track_caller]
    pub fn wait_for_state(&self, share: &str, state: &str) -> Value {
        wait_for(&format!("{share} to be {state}"), || {
            Some(self.status_of(share)).filter(|status| status["state"] == state)
        })
    }

    #[track_caller]
    pub fn status_of(&self, share: &str) -> Value {
        let status = self.json(&["status", "--json"]);
        let found =
            status["shares"].as_array().unwrap().iter().find(|entry| entry["name"] == share);
        found.cloned().unwrap_or_default()
    }

    fn join(&self, relative: &str) -> PathBuf {
        self.path().join(relative).components().collect()
    }
}

/// Runs a program to its end, with `input` on its stdin.
#[track_caller]
pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = Running::piped(command);
    let stdout = read_in_background(child.0.stdout.take().unwrap());
    let stderr = read_in_background(child.0.stderr.take().unwrap());
    let _ = child.0.stdin.take().unwrap().write_all(input.as_ref());
    let code = child.wait();
    Finished { code, stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
}

impl Finished {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn failure(self) -> String {
        assert_ne!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

impl Running {
    #[track_caller]
    pub fn piped(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        match command.spawn() {
            Ok(child) => Self(child),
            Err(error) => panic!("{:?} cannot be started: {error}", command.get_program()),
        }
    }

    /// Gives the exit code.
    #[track_caller]
    pub fn wait(&mut self) -> Option<i32> {
        wait_for("a program to end", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) fn read_in_background(mut pipe: impl Read + Send + 'static) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
