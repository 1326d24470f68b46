//! A launch agent in `~/Library/LaunchAgents`.

use std::path::PathBuf;
use std::{env, fs, io};

pub fn read(name: &str) -> Option<String> {
    fs::read_to_string(folder().ok()?.join(format!("{name}.plist"))).ok()
}

/// Without `ProcessType`, launchd throttles the processor and disk use of all that Hubport starts.
pub fn write(name: &str, command: &[String]) -> io::Result<()> {
    let command = command.join("</string><string>");
    let entry = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>{name}</string>
  <key>AssociatedBundleIdentifiers</key><array><string>app.hubport.tray</string></array>
  <key>ProgramArguments</key><array><string>{command}</string></array>
  <key>RunAtLoad</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    );
    fs::create_dir_all(folder()?)?;
    fs::write(folder()?.join(format!("{name}.plist")), entry)
}

pub fn remove(name: &str) -> io::Result<()> {
    fs::remove_file(folder()?.join(format!("{name}.plist")))
}

/// macOS keeps the switch under Login Items apart from the file, so no rewrite can override it.
pub fn is_switched_off(_name: &str) -> bool {
    false
}

/// Each argument is an XML element of its own.
pub fn quote(path: &str) -> String {
    crate::escape_xml(path)
}

fn folder() -> io::Result<PathBuf> {
    Ok(env::home_dir().ok_or(io::ErrorKind::NotFound)?.join("Library/LaunchAgents"))
}
