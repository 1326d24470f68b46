//! Where programs are looked for.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::env;
use std::path::{Path, PathBuf};

pub use platform::{is_program, login_path};
use tokio::process::Command;

/// The inherited `PATH` joined with the `login` one. What only the former has, such as an active
/// virtual environment, comes first; the rest is in the order that the user's own terminal has.
pub fn merged(login: &[PathBuf]) -> Vec<PathBuf> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let own = env::split_paths(&inherited).filter(|folder| !login.contains(folder));
    own.chain(login.iter().cloned()).filter(|folder| folder.is_absolute()).collect()
}

pub fn set(command: &mut Command, folders: &[PathBuf]) {
    let usable = folders.iter().filter(|folder| env::join_paths([folder]).is_ok());
    command.envs(env::join_paths(usable).ok().map(|path| ("PATH", path)));
    if cfg!(windows) && !env::var("PATHEXT").is_ok_and(|all| all.to_uppercase().contains(".EXE")) {
        command.env("PATHEXT", ".COM;.EXE;.BAT;.CMD");
    }
}

/// The names that the file of a program may have.
pub fn file_names(program: &str) -> impl Iterator<Item = String> {
    platform::EXTENSIONS.iter().map(move |extension| format!("{program}{extension}"))
}

/// The file that `program` stands for in `folder`. Blocks.
pub fn find_in(folder: &Path, program: &str) -> Option<PathBuf> {
    let names = std::iter::once(program.to_owned()).chain(file_names(program));
    names.map(|name| folder.join(name)).find(|file| is_program(file))
}
