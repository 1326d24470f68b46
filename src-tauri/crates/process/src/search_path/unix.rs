use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use crate::Tree;

/// What a program's name may end in.
pub const EXTENSIONS: [&str; 1] = [""];

const SHELL_WAIT: Duration = Duration::from_secs(3);
const EXIT_WAIT: Duration = Duration::from_millis(50);
const MAX_SHELL_OUTPUT: u64 = 1024 * 1024;

pub fn is_program(path: &Path) -> bool {
    path.is_absolute()
        && path.is_file()
        && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// A program started from the desktop lacks the folders that the user's profile adds to `PATH`.
pub async fn login_path() -> Vec<PathBuf> {
    static PATH: OnceCell<Vec<PathBuf>> = OnceCell::const_new();
    let ask =
        || async { timeout(SHELL_WAIT, ask_shell()).await.ok().flatten().unwrap_or_default() };
    PATH.get_or_init(ask).await.clone()
}

async fn ask_shell() -> Option<Vec<PathBuf>> {
    let mut command = crate::command(env::var_os("SHELL")?);
    // `env` prints PATH the same way under every shell; `echo` ends a profile's unfinished line.
    command.args(["-l", "-c", "echo; /usr/bin/env"]).stdin(Stdio::null()).stderr(Stdio::null());
    let mut shell = Tree::spawn(&mut command).ok()?;
    let mut lines = BufReader::new(shell.child.stdout.take()?.take(MAX_SHELL_OUTPUT)).split(b'\n');
    loop {
        if let Some(path) = lines.next_segment().await.ok()??.strip_prefix(b"PATH=") {
            // An agent that the profile has started is the user's, and stays.
            let _ = timeout(EXIT_WAIT, shell.wait()).await;
            shell.release();
            return Some(env::split_paths(OsStr::from_bytes(path)).collect());
        }
    }
}
