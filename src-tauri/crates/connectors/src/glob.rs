//! Name patterns: `*`, `**`, `?`, `[a-z]` and `{a,b}`, in any letter case.
//!
//! They become regular expressions here because the usual glob crates match bytes, so that `?` and
//! `[äö]` miss umlauts and `Ä` is not `ä`.

use regex::{Regex, RegexBuilder};

use crate::confine::name::{self, composed};

const MAX_PATTERN_BYTES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Glob {
    regex: Regex,
    /// With a `/` it describes a whole path; without, a name at any depth.
    anchored: bool,
    /// The folded names that every match starts with.
    fixed_folders: Vec<String>,
    depth: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum GlobError {
    #[error("a `{0}` is not closed")]
    Unclosed(char),
    #[error("it is longer than {MAX_PATTERN_BYTES} bytes")]
    TooLong,
    #[error("a range in `[…]` runs backwards, or it is nested too deeply")]
    Unusable,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Glob, GlobError> {
        let pattern = composed(pattern).replace('\\', "/");
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(GlobError::TooLong);
        }
        let pattern = pattern.trim_end_matches('/');
        let body = pattern.trim_start_matches("./").trim_start_matches('/');
        // `**/x` is `x` at any depth, and matching a name is faster than matching a path.
        let (body, anchored) = match body.strip_prefix("**/") {
            Some(name) if !name.contains('/') => (name, false),
            _ => (body, pattern.contains('/')),
        };
        // People copy names such as `[2026] Plan` into patterns, so the text itself matches too.
        let source = format!("^(?:{}|{})$", translate(body)?, regex::escape(body));
        let regex =
            RegexBuilder::new(&source).case_insensitive(true).dot_matches_new_line(true).build();
        let folders = name::split(body).0.split_terminator('/');
        Ok(Glob {
            regex: regex.map_err(|_| GlobError::Unusable)?,
            anchored,
            fixed_folders: folders
                .take_while(|folder| !has_wildcards(folder))
                .map(name::folded)
                .collect(),
            depth: (anchored && !body.contains("**")).then(|| body.split('/').count()),
        })
    }

    /// Like `new`, but a plain word matches every name that contains it.
    pub fn loose(pattern: &str) -> Result<Glob, GlobError> {
        if has_wildcards(pattern) || pattern.contains(['/', '\\']) {
            Glob::new(pattern)
        } else {
            Glob::new(&format!("*{pattern}*"))
        }
    }

    /// For folded names. Excluding all that is in a folder excludes the folder.
    pub fn exclusion(pattern: &str) -> Result<Glob, GlobError> {
        let pattern =
            pattern.trim().split(['/', '\\']).map(name::folded).collect::<Vec<_>>().join("/");
        match pattern.strip_suffix("/**") {
            Some(folder) => Glob::new(&format!("/{folder}")),
            None => Glob::new(&pattern),
        }
    }

    pub fn is_anchored(&self) -> bool {
        self.anchored
    }

    /// How many levels down a match can lie, if the pattern says.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }

    pub fn matches(&self, path: &str) -> bool {
        let subject = if self.anchored { path } else { name::split(path).1 };
        self.regex.is_match(&composed(subject))
    }

    pub fn may_match_in(&self, folder: &str) -> bool {
        self.fixed_folders
            .iter()
            .zip(folder.split('/'))
            .all(|(fixed, name)| *fixed == name::folded(name))
    }
}

fn has_wildcards(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

fn translate(pattern: &str) -> Result<String, GlobError> {
    let (mut source, mut rest, mut open_braces) = (String::new(), pattern, 0);
    while let Some(c) = rest.chars().next() {
        let mut taken = c.len_utf8();
        match c {
            '*' if rest.starts_with("**/") => (taken, source) = (3, source + "(?:.*/)?"),
            '*' if rest.starts_with("**") => (taken, source) = (2, source + ".*"),
            '*' => source += "[^/]*",
            '?' => source += "[^/]",
            '[' => {
                let negated = rest[1..].starts_with(['!', '^']);
                let members = &rest[1 + usize::from(negated)..];
                let end = members
                    .char_indices()
                    .skip(1)
                    .find(|&(_, c)| c == ']')
                    .ok_or(GlobError::Unclosed('['))?
                    .0;
                source += if negated { "[[^/]&&[^" } else { "[[^/]&&[" };
                source +=
                    &members[..end].split('-').map(regex::escape).collect::<Vec<_>>().join("-");
                source += "]]";
                taken = rest.len() - members.len() + end + 1;
            }
            '{' => (open_braces, source) = (open_braces + 1, source + "(?:"),
            ',' if open_braces > 0 => source.push('|'),
            '}' if open_braces > 0 => (open_braces, source) = (open_braces - 1, source + ")"),
            _ => source += &regex::escape(&rest[..taken]),
        }
        rest = &rest[taken..];
    }
    if open_braces > 0 { Err(GlobError::Unclosed('{')) } else { Ok(source) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_expect() {
        let cases = [
            ("*.pdf", "a/b/Scan.PDF", true),
            ("**/*.pdf", "x.pdf", true),
            ("a/*.pdf", "a/b/x.pdf", false),
            ("a/**/*.pdf", "a/x.pdf", true),
            (r"a\**\*.pdf", "a/b/c/x.pdf", true),
            ("./*.txt", "a/x.txt", false),
            ("M?LLER.*", "Mu\u{308}ller.txt", true),
            ("[äö]l*", "Ölpreis", true),
            ("[!a-c]*", "Bericht", false),
            ("*.{docx,x{ls,lsx}}", "a.xlsx", true),
            ("[2026] Plan.txt", "[2026] Plan.txt", true),
            ("a+b(1).txt", "a+b(1).txt", true),
        ];
        for (pattern, path, expected) in cases {
            assert_eq!(Glob::new(pattern).unwrap().matches(path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn pruning_never_skips_a_match() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut pick = |pieces: &[&str], most: usize, glue: &str| {
            (0..random.usize(1..=most))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<Vec<_>>()
                .join(glue)
        };
        for _ in 0..400 {
            let pattern =
                pick(&["a", "Ä", "/", "/", "*", "**", "?", "{a,a/a}", "[aä]", "{", "["], 6, "");
            let Ok(glob) = Glob::new(&pattern) else { continue };
            for _ in 0..20 {
                let path = pick(&["a", "ä", "aa"], 4, "/");
                if glob.matches(&path) {
                    assert!(
                        glob.depth().is_none_or(|depth| path.split('/').count() <= depth),
                        "{pattern} on {path}"
                    );
                    assert!(
                        path.match_indices('/').all(|(at, _)| glob.may_match_in(&path[..at])),
                        "{pattern} on {path}"
                    );
                }
            }
        }
    }
}
