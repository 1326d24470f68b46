use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::Value;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `hubport` program: the one that `HUBPORT_PROGRAM` names, else a fresh build.
pub fn program() -> &'static Path {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let under_wine = cfg!(windows) && !env!("CARGO").ends_with(".exe");
        let program = match env::var_os("HUBPORT_PROGRAM") {
            Some(program) => repository().join(program),
            // Cargo cannot be started from there: `.ci/cross windows build -p hubport-cli` comes first.
            None if under_wine => {
                repository().join("target/x86_64-pc-windows-gnu/debug/hubport.exe")
            }
            None => build(),
        };
        assert!(program.is_file(), "{} has not been built", program.display());
        std::path::absolute(program).unwrap()
    })
}

/// The Python that has `tests/clients/requirements.txt` installed.
pub fn python() -> PathBuf {
    let usual =
        if cfg!(windows) { "target/venv/Scripts/python.exe" } else { "target/venv/bin/python" };
    let python = repository().join(env::var_os("HUBPORT_PYTHON").unwrap_or(usual.into()));
    assert!(python.exists(), "{python:?} is missing; it needs tests/clients/requirements.txt");
    python
}

fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package", "hubport-cli"]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.args((!cfg!(debug_assertions)).then_some("--release"));
    // Cargo sets these for a test. Build scripts that watch them would run again each time.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let output = cargo.current_dir(repository()).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "hubport does not build");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut programs =
        messages.filter_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from));
    programs.next().expect("cargo names the program")
}
