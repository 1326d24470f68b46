//! A desktop entry in `$XDG_CONFIG_HOME/autostart`.

use std::path::PathBuf;
use std::{env, fs, io};

pub fn read(name: &str) -> Option<String> {
    fs::read_to_string(folder().ok()?.join(format!("{name}.desktop"))).ok()
}

pub fn write(name: &str, command: &[String]) -> io::Result<()> {
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Hubport\nExec={}\nStartupNotify=false\n",
        command.join(" ")
    );
    fs::create_dir_all(folder()?)?;
    fs::write(folder()?.join(format!("{name}.desktop")), entry)
}

pub fn remove(name: &str) -> io::Result<()> {
    fs::remove_file(folder()?.join(format!("{name}.desktop")))
}

pub fn is_switched_off(name: &str) -> bool {
    let switches_off = |line| matches!(line, "Hidden=true" | "X-GNOME-Autostart-enabled=false");
    read(name).unwrap_or_default().lines().any(switches_off)
}

/// An `Exec` value is unescaped twice: first as a string, then as a quoted argument.
pub fn quote(path: &str) -> String {
    let escaped = path
        .replace('\\', r"\\\\")
        .replace('"', r#"\\""#)
        .replace('`', r"\\`")
        .replace('$', r"\\$")
        .replace('\n', r"\n")
        .replace('%', "%%");
    format!("\"{escaped}\"")
}

fn folder() -> io::Result<PathBuf> {
    let moved = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let config = moved.or_else(|| Some(env::home_dir()?.join(".config")));
    Ok(config.ok_or(io::ErrorKind::NotFound)?.join("autostart"))
}
