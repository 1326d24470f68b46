use std::path::{Path, PathBuf};
use std::{env, fs};

use tokio::process::Command;
use windows_sys::Win32::Globalization::{CP_OEMCP, MultiByteToWideChar};

use super::RunError;

/// cmd takes 8,191 characters, its own name and switches included.
const MAX_LINE_UNITS: usize = 8000;

/// Given a UNC folder, cmd would run in the Windows folder instead, so `pushd` maps a drive.
/// `!…!` is filled in after parsing: the command is read once only, by the inner cmd.
const ON_NETWORK_FOLDER: &str = concat!(
    r#"pushd "!HUBPORT_FOLDER!" & if errorlevel 1 (exit 1) else "#,
    r#"("!ComSpec!" /D /S /C "!HUBPORT_COMMAND!" & set "code=!errorlevel!" & popd & exit !code!)"#,
);

pub fn shell(line: &str, folder: &Path) -> Result<Command, RunError> {
    let line = line.trim();
    if line.contains(['\r', '\n']) {
        return Err(RunError::Unfit(
            "has several lines, of which cmd would run only the first. Join them with &&",
        ));
    }
    if line.encode_utf16().count() > MAX_LINE_UNITS {
        return Err(RunError::Unfit(
            "is longer than the 8,000 characters that cmd takes. Put it in a script file",
        ));
    }
    let windows = env::var_os("SystemRoot").map_or(r"C:\Windows".into(), PathBuf::from);
    let cmd = windows.join(r"System32\cmd.exe");
    let mut command = hubport_process::command(&cmd);
    // With /S, cmd takes off the outer quotes and leaves all others as they are.
    let folder = without_verbatim_prefix(folder);
    if folder.starts_with(r"\\") {
        command.raw_arg(format!("/D /V:ON /S /C \"{ON_NETWORK_FOLDER}\"")).current_dir(windows);
        command.env("HUBPORT_FOLDER", folder).env("HUBPORT_COMMAND", line).env("ComSpec", cmd);
    } else {
        command.raw_arg(format!("/D /S /C \"{line}\"")).current_dir(folder);
    }
    Ok(command)
}

/// Line by line, since cmd writes the console's code page and most newer programs UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| str::from_utf8(line).map_or_else(|_| from_oem(line), Into::into)).collect()
}

pub fn usual_python_base() -> Option<PathBuf> {
    env::var_os("APPDATA").map(|roaming| Path::new(&roaming).join("Python"))
}

/// Each version of Python has a folder of its own there.
pub fn user_binaries(python_base: &Path) -> Vec<PathBuf> {
    let versions = fs::read_dir(python_base).into_iter().flatten().flatten();
    let in_home = env::home_dir().map(|home| home.join(r".local\bin"));
    versions.map(|version| version.path().join("Scripts")).chain(in_home).collect()
}

/// Only an attempt tells what an access list allows.
pub fn may_write(folder: &Path) -> bool {
    let probe = folder.join(crate::confine::name::temporary(std::process::id()));
    fs::write(&probe, "").inspect(|()| drop(fs::remove_file(&probe))).is_ok()
}

/// cmd takes `\\?\C:\` for a network folder.
fn without_verbatim_prefix(folder: &Path) -> String {
    let text = folder.to_string_lossy().replace('/', r"\");
    match text.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or(rest.into(), |it| format!(r"\\{it}")),
        None => text,
    }
}

fn from_oem(bytes: &[u8]) -> String {
    // No byte gives more than one unit, and a capture is far smaller than 2 GiB.
    let (mut units, size) = (vec![0; bytes.len()], bytes.len() as i32);
    // SAFETY: both buffers are as long as stated.
    let length =
        unsafe { MultiByteToWideChar(CP_OEMCP, 0, bytes.as_ptr(), size, units.as_mut_ptr(), size) };
    String::from_utf16_lossy(&units[..length as usize])
}
