use std::env;
use std::path::PathBuf;

pub fn usual_folders() -> Vec<PathBuf> {
    [
        ("LOCALAPPDATA", r"Programs\ai-hub-cli"),
        ("LOCALAPPDATA", r"Microsoft\WinGet\Links"),
        ("ProgramFiles", "ai-hub-cli"),
        ("USERPROFILE", r".local\bin"),
        ("USERPROFILE", r"scoop\shims"),
        ("USERPROFILE", r"go\bin"),
    ]
    .into_iter()
    .filter_map(|(base, rest)| Some(PathBuf::from(env::var_os(base)?).join(rest)))
    .collect()
}
