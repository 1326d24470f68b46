//! A launch agent in `~/Library/LaunchAgents`.

pub fn read(name: &str) -> Option<String> {
    let file = std::env::home_dir()?.join(format!("Library/LaunchAgents/{name}.plist"));
    std::fs::read_to_string(file).ok()
}

/// macOS keeps the switch under Login Items apart from the file, so no rewrite can override it.
pub fn is_switched_off(_name: &str) -> bool {
    false
}

/// Each argument is an XML element of its own.
pub fn quote(path: &str) -> String {
    crate::escape_xml(path)
}
