//! The entry that starts Hubport, without a window, when this user logs in.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::io;

use hubport_engine::Home;

pub const FLAG: &str = "--autostart";
/// An entry carries no environment, so it hands `HUBPORT_HOME` on as an argument.
pub const HOME_FLAG: &str = "--home";

pub fn is_on(home: &Home) -> bool {
    let name = name(home);
    platform::read(&name).is_some() && !platform::is_switched_off(&name)
}

pub fn set(home: &Home, enabled: bool) -> io::Result<()> {
    if enabled {
        return platform::write(&name(home), &command(home)?);
    }
    match platform::read(&name(home)) {
        Some(_) => platform::remove(&name(home)),
        None => Ok(()),
    }
}

/// Rewrites an entry that is gone or names another program, unless the system has it switched off.
pub fn repair(home: &Home) -> io::Result<()> {
    let (name, command) = (name(home), command(home)?);
    let is_current = platform::read(&name).is_some_and(|text| text.contains(&command[0]));
    if is_current || platform::is_switched_off(&name) {
        return Ok(());
    }
    platform::write(&name, &command)
}

fn name(home: &Home) -> String {
    home.id().map_or_else(|| "Hubport".to_owned(), |id| format!("Hubport-{id}"))
}

/// The program and its arguments, with the paths quoted as the entry needs them.
fn command(home: &Home) -> io::Result<Vec<String>> {
    let program = platform::quote(&std::env::current_exe()?.to_string_lossy());
    let mut command = vec![program, FLAG.to_owned()];
    if let Some(folder) = std::env::var_os("HUBPORT_HOME").filter(|_| home.id().is_some()) {
        let folder = std::path::absolute(folder)?.components().collect::<std::path::PathBuf>();
        command.extend([HOME_FLAG.to_owned(), platform::quote(&folder.to_string_lossy())]);
    }
    Ok(command)
}
