//! What may be seen and what may be changed inside a share's roots.
//!
//! The rules speak of keys: real absolute paths with folded names. A place therefore gets one
//! verdict, whatever root, link or spelling led to it.

mod sensitive;

use super::{absolute, name};
use crate::config::{ConfigError, FilesystemConfig};
use crate::glob::Glob;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    roots: Vec<RootRule>,
    private: Vec<String>,
    exclusions: Vec<Glob>,
    share_secrets: bool,
    allow_autorun: bool,
}

#[derive(Clone, Debug)]
struct RootRule {
    key: String,
    /// The folded name of the volume; empty for the primary folder.
    prefix: String,
    read_only: bool,
}

/// Why a place that can be seen cannot be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Protection {
    #[error("it lies in a read-only volume")]
    ReadOnlyVolume,
    #[error("what is put there runs by itself, at login or when a program starts")]
    Autorun,
    #[error("it is a shared folder itself, or holds one")]
    Root,
    #[error("it holds files that are not shared")]
    HoldsHidden,
    #[error("scripts change only what lies inside workspace and .tool-results")]
    NotInWorkspace,
}

impl Rules {
    /// Knows the roots as they are spelled until `move_root` says where they really are.
    pub fn new(config: &FilesystemConfig) -> Result<Rules, ConfigError> {
        let root = |root: crate::filesystem::config::RootConfig| RootRule {
            key: absolute::key(&root.path),
            prefix: name::folded(root.volume.unwrap_or_default()),
            read_only: root.read_only,
        };
        let roots: Vec<_> = config.roots().map(root).collect();
        let exclusion = |pattern: &String| {
            Glob::exclusion(&share_relative(pattern, &roots)).map_err(|cause| {
                ConfigError::BadExclusion { pattern: pattern.clone(), cause: cause.to_string() }
            })
        };
        Ok(Rules {
            exclusions: config
                .exclude
                .iter()
                .filter(|pattern| !pattern.trim().is_empty())
                .map(exclusion)
                .collect::<Result<_, _>>()?,
            roots,
            private: Vec::new(),
            share_secrets: config.share_secrets,
            allow_autorun: config.allow_autorun,
        })
    }

    /// For a place where a command can do as it likes anyway.
    pub fn permissive() -> Rules {
        Rules { share_secrets: true, allow_autorun: true, ..Rules::default() }
    }

    pub fn root_key(&self, root: usize) -> &str {
        &self.roots[root].key
    }

    pub fn move_root(&mut self, root: usize, key: String) {
        self.roots[root].key = key;
    }

    /// Puts a file or folder of Hubport's own out of reach.
    pub fn keep_private(&mut self, key: String) {
        if !key.is_empty() && !self.private.contains(&key) {
            self.private.push(key);
        }
    }

    /// Whether the place is hidden, given that its folder is not.
    pub fn hides(&self, key: &str) -> bool {
        let name = last_name(key);
        self.guards(key, name)
            || name::is_temporary(name)
            || (!self.share_secrets && sensitive::is_secret_name(name))
            || self.excludes(key, name)
    }

    /// Whether the place or a folder above it is hidden. Above the roots only Hubport's own folders
    /// and known stores of secrets count: the owner chose to share what lies there.
    pub fn hides_path(&self, key: &str) -> bool {
        name::lineage(key).any(|key| {
            let in_a_root = self
                .roots
                .iter()
                .any(|root| name::beneath(key, &root.key).is_some_and(|rest| !rest.is_empty()));
            if in_a_root { self.hides(key) } else { self.guards(key, last_name(key)) }
        })
    }

    pub fn protection(&self, key: &str) -> Option<Protection> {
        if self.roots.iter().any(|root| root.read_only && name::beneath(key, &root.key).is_some()) {
            return Some(Protection::ReadOnlyVolume);
        }
        (!self.allow_autorun && self.is_autorun(key)).then_some(Protection::Autorun)
    }

    pub fn is_autorun(&self, key: &str) -> bool {
        name::lineage(key).any(|key| sensitive::is_autorun(key, last_name(key)))
    }

    pub fn holds_a_root(&self, key: &str) -> bool {
        self.roots.iter().any(|root| name::beneath(&root.key, key).is_some())
    }

    fn guards(&self, key: &str, name: &str) -> bool {
        self.private.iter().any(|private| private == key)
            || (!self.share_secrets && sensitive::is_secret_store(key, name))
    }

    fn excludes(&self, key: &str, name: &str) -> bool {
        self.exclusions.iter().any(|glob| {
            if !glob.is_anchored() {
                return glob.matches(name);
            }
            // Where roots overlap, a place has a path through each of them.
            self.roots.iter().any(|root| {
                name::beneath(key, &root.key)
                    .is_some_and(|rest| glob.matches(&name::join(&root.prefix, rest)))
            })
        })
    }
}

/// Turns a pattern that starts with a root's absolute path into one relative to the share.
fn share_relative(pattern: &str, roots: &[RootRule]) -> String {
    let key = absolute::key(pattern.as_ref());
    let inside = roots
        .iter()
        .find_map(|root| Some(name::join(&root.prefix, name::beneath(&key, &root.key)?)));
    inside.filter(|_| !key.is_empty()).map_or_else(|| pattern.to_owned(), |path| format!("/{path}"))
}

fn last_name(key: &str) -> &str {
    name::split(key).1
}
