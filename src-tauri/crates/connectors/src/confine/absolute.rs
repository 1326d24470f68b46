//! Absolute paths as lists of names, so that they compare by component in any spelling.

use std::path::{Path, PathBuf};

use super::name;

/// The names of an absolute path. A drive (`C:`) or a UNC server is the first.
/// `None` if the path is relative.
pub fn names_of(path: &str, windows: bool) -> Option<Vec<String>> {
    let path = path.replace('\\', "/");
    let names = |rest: &str| {
        rest.split('/')
            .filter(|name| !matches!(*name, "" | "."))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    if !windows {
        return path.starts_with('/').then(|| names(&path));
    }
    let plain = match path.strip_prefix("//?/").or(path.strip_prefix("//./")) {
        Some(rest) if rest.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("UNC/")) => {
            format!("/{}", &rest[3..])
        }
        Some(rest) if has_drive(rest) => rest.to_owned(),
        _ => path,
    };
    (plain.starts_with('/') || has_drive(&plain)).then(|| names(&plain))
}

/// Whether it starts with a drive letter that stands for the drive's top.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn names(path: &Path) -> Vec<String> {
    names_of(&path.to_string_lossy(), cfg!(windows)).unwrap_or_default()
}

/// What is left of `path` inside `folder`.
pub fn beneath<'a>(path: &'a [String], folder: &[String]) -> Option<&'a [String]> {
    let (head, rest) = path.split_at_checked(folder.len())?;
    head.iter().zip(folder).all(|(one, other)| name::is_same(one, other)).then_some(rest)
}

/// The form in which the rules know a place: `/` before each folded name.
pub fn key(path: &Path) -> String {
    let mut key = String::new();
    for part in names(path) {
        push_key(&mut key, &part);
    }
    // macOS shows the users' files a second time under this folder.
    match key.strip_prefix("/system/volumes/data/") {
        Some(rest) if cfg!(target_os = "macos") => format!("/{rest}"),
        _ => key,
    }
}

/// The key of `path`, a `/`-separated path inside the folder with that key.
pub fn key_below(folder: &str, path: &str) -> String {
    let mut key = folder.to_owned();
    path.split_terminator('/').for_each(|part| push_key(&mut key, part));
    key
}

pub fn folded_path(path: &str) -> String {
    key_below("", path)
}

pub fn push_key(key: &mut String, part: &str) {
    key.push('/');
    name::push_folded(key, part);
}

/// `path` with the links resolved in as much of it as exists. Some virtual drives cannot say;
/// then it stays as spelled, which is safe because no access is granted by comparing paths.
pub fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut real = ancestor.canonicalize().ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

/// Windows takes a bare `D:` for the current folder on that drive, which nobody means.
pub fn with_drive_top(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) && text.len() == 2 && has_drive(text) => {
            format!("{text}\\").into()
        }
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inside(path: &str, root: &str, windows: bool) -> Option<String> {
        let (path, root) = (names_of(path, windows)?, names_of(root, windows)?);
        beneath(&path, &root).map(|rest| rest.join("/"))
    }

    #[test]
    fn a_unc_root_holds_its_folders_in_every_spelling() {
        for root in [r"\\srv\Ablage", r"\\srv\Ablage\", r"\\?\UNC\srv\Ablage\", "//srv/Ablage"] {
            assert_eq!(
                inside(r"\\srv\Ablage\Angebote\a.txt", root, true).as_deref(),
                Some("Angebote/a.txt")
            );
            assert_eq!(inside(r"\\?\UNC\srv\Ablage", root, true).as_deref(), Some(""));
            assert_eq!(inside(r"\\srv\Ablage2\a.txt", root, true), None);
        }
    }

    #[test]
    fn a_bare_drive_and_a_slash_mean_the_top_of_the_volume() {
        for root in ["D:", r"D:\", "D:/", r"\\?\D:\"] {
            assert_eq!(
                inside(r"D:\Berichte\Q1.txt", root, true).as_deref(),
                Some("Berichte/Q1.txt")
            );
            assert_eq!(inside(r"E:\Berichte", root, true), None);
        }
        assert_eq!(inside("/srv/a.txt", "/", false).as_deref(), Some("srv/a.txt"));
        assert_eq!(
            with_drive_top(Path::new("D:")),
            Path::new(if cfg!(windows) { r"D:\" } else { "D:" })
        );
    }

    #[test]
    fn a_path_that_cannot_be_resolved_stays_as_spelled() {
        let folder = tempfile::tempdir().unwrap();
        let expected = folder.path().canonicalize().unwrap().join("fehlt").join("noch");
        assert_eq!(real(&folder.path().join("fehlt").join("noch")), expected);
    }
}
