//! Keeps forms apart from the folders that an assistant can write to. Whoever can write a form, or
//! the script that one runs, can run anything.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::claims::{self, Role};
use crate::config::{ConfigError, ConnectorConfig, Permission};
use crate::confine::{absolute, name};

/// After that, a path on a stalled drive counts as it is spelled.
const DRIVE_WAIT: Duration = Duration::from_secs(2);
const MAX_LINKS: usize = 40;

/// A share's name with its connector.
pub type NamedConfig = (String, ConnectorConfig);

/// Where a path leads, as keys.
struct Reach {
    target: String,
    /// The links on the way. Whoever can replace one decides where the path leads.
    links: Vec<String>,
}

/// Fails if `own` and another share, saved or running alone, are forms and a writable folder that
/// overlap. `saved` may include `own`. Can wait a little for a drive.
pub fn check_overlap(
    data: &Path,
    own: &NamedConfig,
    saved: &[NamedConfig],
) -> Result<(), ConfigError> {
    if let ConnectorConfig::Forms(config) = &own.1 {
        return check_paths(data, vec![config.forms.clone()], saved);
    }
    let saved = saved.iter().filter_map(|(_, other)| match other {
        ConnectorConfig::Forms(config) => Some(config.forms.clone()),
        _ => None,
    });
    let running = claims::running(data, Role::Forms).into_iter().map(|(_, folder)| folder);
    check(saved.chain(running).collect(), writable_folders(data, own))
}

/// `paths` are a forms folder, or files that decide what a form does.
pub fn check_paths(
    data: &Path,
    paths: Vec<PathBuf>,
    saved: &[NamedConfig],
) -> Result<(), ConfigError> {
    let writable = saved.iter().flat_map(|share| writable_folders(data, share));
    check(paths, writable.chain(claims::running(data, Role::Writer)).collect())
}

impl ConnectorConfig {
    /// A terminal can write anywhere, but gains nothing by it. A workspace of Hubport's own lies
    /// in `data`.
    pub(super) fn writable_folders(&self, data: &Path) -> Vec<PathBuf> {
        match self {
            Self::Filesystem(config) if config.permission == Permission::Full => {
                config.roots().filter(|root| !root.read_only).map(|root| root.path).collect()
            }
            Self::Sandbox(_) | Self::Js(_) => vec![self.folders().pop().unwrap_or(data).to_owned()],
            _ => Vec::new(),
        }
    }
}

fn writable_folders(data: &Path, (share, config): &NamedConfig) -> Vec<(String, PathBuf)> {
    config.writable_folders(data).into_iter().map(|folder| (share.clone(), folder)).collect()
}

fn check(guarded: Vec<PathBuf>, writable: Vec<(String, PathBuf)>) -> Result<(), ConfigError> {
    let (names, writable): (Vec<_>, Vec<_>) = writable.into_iter().unzip();
    if guarded.is_empty() || writable.is_empty() {
        return Ok(());
    }
    let reaches = reaches(&[&guarded[..], &writable].concat());
    let (of_guarded, of_writable) = reaches.split_at(guarded.len());
    let holds = |folder: &str, path: &str| name::beneath(path, folder).is_some();
    for (forms, reach) in guarded.iter().zip(of_guarded) {
        let overlaps = |Reach { target: folder, .. }: &Reach| {
            holds(&reach.target, folder)
                || reach.links.iter().chain([&reach.target]).any(|place| holds(folder, place))
        };
        if let Some(found) = of_writable.iter().position(overlaps) {
            return Err(ConfigError::FormsWritable {
                forms: forms.clone(),
                folder: writable[found].clone(),
                share: names[found].clone(),
            });
        }
    }
    Ok(())
}

/// Each on a thread of its own, so that one stalled drive does not blind the check to the others.
fn reaches(paths: &[PathBuf]) -> Vec<Reach> {
    let (found, results) = mpsc::channel();
    for (position, path) in paths.iter().cloned().enumerate() {
        let found = found.clone();
        thread::spawn(move || {
            let mut links = Vec::new();
            collect_links(&path, &mut links);
            let target = absolute::key(&absolute::real(&path));
            let _ = found.send((position, Reach { target, links }));
        });
    }
    drop(found);
    let as_spelled = |path: &PathBuf| Reach { target: absolute::key(path), links: Vec::new() };
    let mut reaches: Vec<_> = paths.iter().map(as_spelled).collect();
    let deadline = Instant::now() + DRIVE_WAIT;
    while let Ok((position, reach)) =
        results.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        reaches[position] = reach;
    }
    reaches
}

fn collect_links(path: &Path, links: &mut Vec<String>) {
    for place in path.ancestors() {
        if let (Ok(target), Some(parent), Some(name)) =
            (fs::read_link(place), place.parent(), place.file_name())
            && links.len() < MAX_LINKS
        {
            let parent = absolute::real(parent);
            links.push(absolute::key(&parent.join(name)));
            collect_links(&parent.join(target), links);
        }
    }
}
