//! File names: which spellings mean the same, and which may be created.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const BLOCK: usize = 256;
const MAX_NAME_LENGTH: usize = 255;
const TEMPORARY_PREFIX: &str = ".hubport-";
const TEMPORARY_SUFFIX: &str = ".tmp";

/// With umlauts and accents as single characters.
pub fn composed(text: &str) -> Cow<'_, str> {
    // Nothing below U+0300 composes, so only the blocks that reach past it need a closer look.
    let may_compose =
        |block: &[u8]| block.iter().fold(0, |highest, &byte| byte.max(highest)) >= 0xcc;
    let mut blocks =
        text.as_bytes().chunks(BLOCK).enumerate().filter(|(_, block)| may_compose(block));
    let is_composed = blocks.all(|(number, _)| {
        // With the character on either side, which an accent may belong to.
        let start = text.floor_char_boundary((number * BLOCK).saturating_sub(1));
        is_nfc_quick(text[start..text.ceil_char_boundary((number + 1) * BLOCK + 1)].chars())
            == IsNormalized::Yes
    });
    if is_composed { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Appends `name` in a form that all spellings share which some drive takes for the same file.
pub fn push_folded(key: &mut String, name: &str) {
    let start = key.len();
    if name.is_ascii() {
        key.push_str(name);
        key[start..].make_ascii_lowercase();
    } else {
        let visible = name.nfd().filter(|&c| !is_ignorable(c)).map(plain_space);
        let cased = visible
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase);
        key.extend(cased.nfc());
    }
    // Windows servers drop these from the end of a name.
    let kept = key[start..].trim_end_matches(['.', ' ']).len();
    if kept > 0 {
        key.truncate(start + kept);
    }
}

pub fn folded(name: &str) -> String {
    let mut key = String::new();
    push_folded(&mut key, name);
    key
}

/// Whether this system's usual drives take both for one name.
pub fn is_same(one: &str, other: &str) -> bool {
    if cfg!(target_os = "linux") {
        composed(one) == composed(other)
    } else {
        folded(one) == folded(other)
    }
}

/// Whether a person sees no difference, as with the narrow space in macOS screenshots' names.
pub fn looks_alike(one: &str, other: &str) -> bool {
    one.nfc().map(plain_space).eq(other.nfc().map(plain_space))
}

/// Whether a path argument can name it. Windows reads the others as streams or wildcards.
pub fn is_addressable(name: &str) -> bool {
    if cfg!(windows) {
        !name.contains(is_illegal)
    } else {
        memchr::memchr2(b'\\', 0, name.as_bytes()).is_none()
    }
}

/// Whether it has the shape of a DOS short name such as `PERSON~1`, which is a second name for
/// something that the rules know by its long one.
pub fn may_be_alias(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    stem.chars().count() <= 8 && stem.rfind('~').is_some_and(|at| at > 0 && at + 1 < stem.len())
}

/// Why no new file may have this name, and a name that would do. The rules are those of Windows
/// on every system, since colleagues open the same drives from there.
pub fn objection(name: &str) -> Option<(&'static str, String)> {
    let legal = name.replace(is_illegal, "_");
    let trimmed = legal.trim_end_matches(['.', ' ']);
    let short: String = trimmed.chars().take(MAX_NAME_LENGTH / 2).collect();
    let mut suggestion = short.trim_end_matches(['.', ' ']).to_owned();
    if is_device(&suggestion) || suggestion.is_empty() {
        suggestion.insert(0, '_');
    }
    let reason = if legal != name {
        r#"Windows allows no control characters and none of < > : " | ? *"#
    } else if trimmed != name {
        "Windows allows no dot or space at the end"
    } else if is_device(name) {
        "Windows reserves it for a device"
    } else if name.encode_utf16().count() > MAX_NAME_LENGTH {
        "it has more than 255 characters"
    } else {
        return None;
    };
    Some((reason, suggestion))
}

pub fn temporary(tag: impl std::fmt::Display) -> String {
    format!("{TEMPORARY_PREFIX}{tag}{TEMPORARY_SUFFIX}")
}

pub fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX)
}

/// Joins two `/`-separated paths, of which either may be empty.
pub fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() {
        [folder, rest].concat()
    } else {
        [folder, "/", rest].concat()
    }
}

/// The folder and the last name of a `/`-separated path.
pub fn split(path: &str) -> (&str, &str) {
    memchr::memrchr(b'/', path.as_bytes()).map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

/// What is left of `path` inside `folder`, compared by whole names. Empty if they are equal.
pub fn beneath<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    // Asked for every entry of a walk, and comparing with an empty string is slow on some processors.
    if folder.is_empty() {
        return Some(path.trim_start_matches('/'));
    }
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The empty path, each folder above `path`, and `path` itself.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    std::iter::once("").chain(folders.chain([path]).filter(|folder| !folder.is_empty()))
}

/// Whether one path is the other or lies in it.
pub fn overlap(one: &str, other: &str) -> bool {
    beneath(one, other).or(beneath(other, one)).is_some()
}

fn is_illegal(c: char) -> bool {
    c < ' ' || matches!(c, '<' | '>' | ':' | '"' | '|' | '?' | '*' | '\\' | '/')
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || port
            .is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

/// HFS+ passes over these when it compares names.
fn is_ignorable(c: char) -> bool {
    matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

fn plain_space(c: char) -> char {
    if c.is_whitespace() && !c.is_ascii() { ' ' } else { c }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_a_drive_may_confuse_fold_alike() {
        for other in [".SSH", ".\u{17f}sh", ".s\u{200c}sh", ".ssh.", ".ssh ", ".ß\u{48}", ".ẞh"]
        {
            assert_eq!(folded(other), ".ssh", "{other:?}");
        }
        assert_eq!(folded("VERTRA\u{308}GE"), folded("verträge"));
        assert_ne!(folded("vertrage"), folded("verträge"));
    }

    #[test]
    fn the_shortcut_composes_as_the_library_does() {
        let mut random = fastrand::Rng::with_seed(11);
        let pieces = [
            "u",
            "\u{308}",
            "\u{323}",
            "ü",
            "€",
            "\u{212a}",
            "\u{315}\u{316}",
            "\u{1100}",
            "\u{1161}",
        ];
        for _ in 0..2000 {
            let mut text = "x".repeat(random.usize(BLOCK - 8..BLOCK + 2));
            text.extend((0..random.usize(..4)).map(|_| pieces[random.usize(..pieces.len())]));
            assert_eq!(composed(&text), text.nfc().collect::<String>());
        }
    }

    #[test]
    fn every_suggestion_is_itself_allowed() {
        let mut random = fastrand::Rng::with_seed(9);
        let pieces =
            ["nul", "CON", "com1", "LPT²", ".", " ", "?", ":", "\t", "ä", "txt", &"x".repeat(130)];
        for _ in 0..3000 {
            let name: String =
                (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some((_, suggestion)) = objection(&name) {
                assert_eq!(objection(&suggestion), None, "{name:?} became {suggestion:?}");
            }
        }
        for fine in ["console.txt", "com10", "Null", ".gitignore", "a.nul"] {
            assert_eq!(objection(fine), None);
        }
    }

    #[test]
    fn paths_compare_by_whole_names() {
        assert_eq!(beneath("Projekt/a", "Projekt"), Some("a"));
        assert_eq!(beneath("Projekt-intern/a", "Projekt"), None);
        assert_eq!(beneath("/srv/a", ""), Some("srv/a"));
    }
}
