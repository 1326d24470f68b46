//! A share's name goes into command lines and URLs, so it is kept plain.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::Error;

const MAX_LENGTH: usize = 64;

pub fn check_share_name(name: &str) -> Result<(), Error> {
    let plain = name.nfc().all(is_allowed) && name.nfc().count() <= MAX_LENGTH;
    if plain && name.starts_with(char::is_alphanumeric) && !name.ends_with(' ') {
        return Ok(());
    }
    Err(Error::BadShareName { name: name.to_owned() })
}

/// A valid name that is not among `taken`.
pub fn suggest_share_name(folder: &Path, taken: &[String]) -> String {
    const ROOM_FOR_NUMBER: usize = 4;

    let last = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let plain: String = last
        .nfc()
        .map(|c| if is_allowed(c) { c } else { ' ' })
        .skip_while(|c| !c.is_alphanumeric())
        .take(MAX_LENGTH - ROOM_FOR_NUMBER)
        .collect();
    let mut stem = plain.split_whitespace().collect::<Vec<_>>().join(" ");
    if stem.is_empty() {
        stem.push_str("Share");
    }
    let mut name = stem.clone();
    let mut number = 1;
    while taken.iter().any(|other| same_name(other, &name)) {
        number += 1;
        name = format!("{stem} {number}");
    }
    name
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.nfc().flat_map(char::to_lowercase).eq(b.nfc().flat_map(char::to_lowercase))
}

fn is_allowed(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, ' ' | '-' | '_' | '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_a_command_line_would_misread_are_refused() {
        for name in ["", "-v", " a", "a ", "a/b", "a\"b", "a&b", "%PATH%", "a\nb", &"a".repeat(65)]
        {
            assert!(check_share_name(name).is_err(), "{name:?}");
        }
        for name in ["Verträge 2026", "Vertra\u{308}ge", "a_b-c.d", "文档"] {
            assert!(check_share_name(name).is_ok(), "{name:?}");
        }
    }

    #[test]
    fn suggestions_are_always_valid_and_free() {
        let alphabet: Vec<char> = "aÄ1 -._&/\\\u{308}\u{202f}😀".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut taken = Vec::new();
        for _ in 0..500 {
            let length = random.usize(..90);
            let folder: String = (0..length).filter_map(|_| random.choice(&alphabet)).collect();
            let name = suggest_share_name(Path::new(&folder), &taken);
            assert!(check_share_name(&name).is_ok(), "{folder:?} gave {name:?}");
            assert!(!taken.contains(&name));
            taken.push(name);
        }
    }

    #[test]
    fn a_taken_name_gets_a_number_whatever_its_case_or_composition() {
        let taken = ["VERTRÄGE".to_owned()];
        assert_eq!(suggest_share_name(Path::new("/x/Vertra\u{308}ge"), &taken), "Verträge 2");
    }
}
