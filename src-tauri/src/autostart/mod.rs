//! The entry that starts Hubport, without a window, when this user logs in.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::io;

use auto_launch::{
    AutoLaunch, AutoLaunchBuilder, LinuxLaunchMode, MacOSLaunchMode, WindowsEnableMode,
};
use hubport_engine::Home;

pub const FLAG: &str = "--autostart";
/// An entry carries no environment, so it hands `HUBPORT_HOME` on as an argument.
pub const HOME_FLAG: &str = "--home";

pub fn is_on(home: &Home) -> bool {
    let name = name(home);
    platform::read(&name).is_some() && !platform::is_switched_off(&name)
}

pub fn set(home: &Home, enabled: bool) -> io::Result<()> {
    let entry = entry(home)?;
    if enabled { entry.enable() } else { entry.disable() }.map_err(io::Error::other)
}

/// Rewrites an entry that is gone or names another program, unless the system has it switched off.
pub fn repair(home: &Home) -> io::Result<()> {
    let (name, entry) = (name(home), entry(home)?);
    let is_current = platform::read(&name).is_some_and(|text| text.contains(entry.get_app_path()));
    if is_current || platform::is_switched_off(&name) {
        return Ok(());
    }
    set(home, true)
}

fn name(home: &Home) -> String {
    home.id().map_or_else(|| "Hubport".to_owned(), |id| format!("Hubport-{id}"))
}

/// auto-launch writes paths as it gets them, so they are quoted here.
fn entry(home: &Home) -> io::Result<AutoLaunch> {
    let mut arguments = vec![FLAG.to_owned()];
    if let Some(folder) = std::env::var_os("HUBPORT_HOME").filter(|_| home.id().is_some()) {
        let folder = std::path::absolute(folder)?.components().collect::<std::path::PathBuf>();
        arguments.extend([HOME_FLAG.to_owned(), platform::quote(&folder.to_string_lossy())]);
    }
    AutoLaunchBuilder::new()
        .set_app_name(&name(home))
        .set_app_path(&platform::quote(&std::env::current_exe()?.to_string_lossy()))
        .set_args(&arguments)
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .set_macos_launch_mode(MacOSLaunchMode::LaunchAgent)
        .set_linux_launch_mode(LinuxLaunchMode::XdgAutostart)
        .build()
        .map_err(io::Error::other)
}
