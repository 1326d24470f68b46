//! A desktop entry in `~/.config/autostart`.

pub fn read(name: &str) -> Option<String> {
    let file = std::env::home_dir()?.join(format!(".config/autostart/{name}.desktop"));
    std::fs::read_to_string(file).ok()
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
