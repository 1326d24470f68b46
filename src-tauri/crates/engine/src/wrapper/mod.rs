//! Finding `ai-hub-cli`, the vendor's program that registers an MCP server with AI Hub.

mod command;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use command::Registration;
pub use command::register_in_foreground;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use crate::Home;
use crate::job::{Report, blocking};
pub(crate) use crate::process::search_path::is_program;
use crate::process::search_path::{file_names, login_path};

pub const WRAPPER_DOCS_URL: &str = "https://docs.clye.ai";
pub(crate) const MISSING: &str =
    "ai-hub-cli was not found. Install it, or name it with `hubport set wrapper FILE`.";

/// Lets an installer finish writing before the file is looked at.
const SETTLE: Duration = Duration::from_millis(300);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Found {
    pub program: PathBuf,
    /// Folders to add to its `PATH`: it may be a script whose interpreter only they hold.
    pub extra_path: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Search {
    Running,
    Done(Option<Found>),
}

pub(crate) async fn find(home: &Home, chosen: Option<&Path>) -> Option<Found> {
    let login_path = login_path().await;
    let candidates = candidates(home, chosen, &login_path);
    let program = blocking(|| Ok(candidates.into_iter().find(|path| is_program(path))));
    Some(Found { program: program.await.ok()??, extra_path: login_path })
}

/// Reports the wrapper. With `until_found`, waits for a missing one to appear, without polling.
pub(crate) async fn search(
    home: Home,
    chosen: Option<PathBuf>,
    until_found: bool,
    report: Report<Search>,
) {
    let changed = Arc::new(Notify::new());
    let mut found = find(&home, chosen.as_deref()).await;
    while found.is_none() && until_found {
        let candidates = candidates(&home, chosen.as_deref(), &login_path().await);
        let notify = changed.clone();
        let _watcher = blocking(move || Ok(watch(candidates, notify))).await;
        // It may have appeared before the watch began.
        found = find(&home, chosen.as_deref()).await;
        if found.is_none() {
            report.set(Search::Done(None));
            changed.notified().await;
            tokio::time::sleep(SETTLE).await;
        }
    }
    report.set(Search::Done(found));
}

/// The files that would be taken for the wrapper, best first.
pub(crate) fn candidates(
    home: &Home,
    chosen: Option<&Path>,
    login_path: &[PathBuf],
) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = (home.program().parent().map(Path::to_owned).into_iter())
        .chain(env::split_paths(&path))
        .chain(login_path.iter().cloned())
        .chain(platform::usual_folders());
    let files =
        folders.flat_map(|folder| file_names("ai-hub-cli").map(move |name| folder.join(name)));
    let mut candidates = Vec::new();
    // A relative entry of PATH would run whatever lies in the current folder, with the key.
    for file in chosen.map(Path::to_owned).into_iter().chain(files) {
        if file.is_absolute() && !candidates.contains(&file) {
            candidates.push(file);
        }
    }
    candidates
}

/// Watches, for each candidate, the deepest folder on the way to it that exists.
fn watch(candidates: Vec<PathBuf>, changed: Arc<Notify>) -> Option<RecommendedWatcher> {
    let next_steps: Vec<PathBuf> = (candidates.iter())
        .filter_map(|file| file.ancestors().find(|step| step.parent().is_some_and(Path::is_dir)))
        .map(Path::to_owned)
        .collect();
    let folders: Vec<PathBuf> =
        next_steps.iter().filter_map(|step| step.parent()).map(Path::to_owned).collect();
    let on_event = move |event: notify::Result<notify::Event>| {
        // By name alone, as the system may report a folder under another spelling.
        let is_step = |path: &PathBuf| next_steps.iter().any(|s| s.file_name() == path.file_name());
        if event.is_ok_and(|event| event.need_rescan() || event.paths.iter().any(is_step)) {
            changed.notify_one();
        }
    };
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(on_event, config).ok()?;
    for folder in folders {
        let _ = watcher.watch(&folder, RecursiveMode::NonRecursive);
    }
    Some(watcher)
}
