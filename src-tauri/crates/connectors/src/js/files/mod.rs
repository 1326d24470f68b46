//! `fs`, for one run of a script.

mod change;
mod read;
mod workspace;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use hubport_script::{Answer, Refusal};
use parking_lot::Mutex;
use serde::Deserialize;

pub use workspace::{Workspace, remove_own_workspace};

use self::change::{Change, Usage};
use self::read::Listing;
use self::workspace::{Folder, OUT, WORKSPACE};
use super::services::json;
use crate::confine::{Intent, Kind, name};
use crate::error::Error;
use crate::job::{Awaited, Job, blocking};

pub struct Files {
    workspace: Arc<Workspace>,
    folder: OnceLock<Folder>,
    /// Set by the run's first change, which measures what the workspace holds.
    is_measured: OnceLock<()>,
    /// The files that the run has put in `out`.
    written: Mutex<BTreeSet<String>>,
    job: Job,
}

#[derive(Deserialize)]
pub struct Request {
    directory: String,
    path: String,
    operation: Operation,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Operation {
    Cd {},
    Ls(Listing),
    Stat {},
    Exists {},
    ReadText { max_bytes: Option<u64> },
    WriteText { content: String },
    Mkdir(Options),
    Rm(Options),
    Mv(Options),
    Cp(Options),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    destination: Option<String>,
    recursive: bool,
    overwrite: bool,
    /// As in Node.js: `rm` passes over what is missing.
    force: bool,
}

impl Files {
    pub fn new(workspace: &Arc<Workspace>) -> Arc<Files> {
        let (folder, is_measured, written, job) = Default::default();
        Arc::new(Files { workspace: workspace.clone(), folder, is_measured, written, job })
    }

    /// Calls take turns in the order in which they were made, so a stalled drive holds one thread.
    pub async fn serve(self: &Arc<Self>, request: Request) -> Result<Answer, Refusal> {
        let waiting = Awaited(&self.job);
        let (files, turn) = (self.clone(), self.workspace.usage.clone().lock_owned().await);
        let done = blocking(move || files.perform(request, turn)).await;
        std::mem::forget(waiting);
        done.map_err(refusal)
    }

    /// As the script would name them.
    pub fn outputs(&self) -> Vec<String> {
        let written = self.written.lock();
        let in_out = written.iter().filter(|path| name::beneath(path, OUT).is_some());
        in_out.filter_map(|path| name::beneath(path, WORKSPACE)).map(String::from).collect()
    }

    fn perform(
        &self,
        Request { directory, path: given, operation }: Request,
        mut turn: tokio::sync::OwnedMutexGuard<Usage>,
    ) -> Result<Answer, Error> {
        let (folder, job) = (self.folder()?, &self.job);
        let locate = |given: &str, intent| {
            folder.locate(&self.workspace.resolve(&directory, given)?, given, intent)
        };
        let found = || locate(&given, Intent::Read);
        let target = |options: &Options| {
            let missing = || Error::argument("destination", "is required");
            locate(options.destination.as_deref().ok_or_else(missing)?, Intent::Write)
        };
        match operation {
            Operation::Cd {} => {
                let place = found()?;
                place.open_dir()?;
                Ok(Answer::Text(self.workspace.absolute(&place.path)))
            }
            Operation::Ls(listing) => json(listing.of(&self.workspace, folder, &found()?, job)?),
            Operation::Stat {} => json(read::described(found()?.existing()?)),
            Operation::Exists {} => match found() {
                Err(Error::NotAFolder(_) | Error::Hidden(_) | Error::Outside) => json(false),
                place => json(place?.stat.is_some()),
            },
            Operation::ReadText { max_bytes } => {
                let place = found()?;
                read::text(self.workspace.host(), &place, max_bytes, job, turn).map(Answer::Text)
            }
            Operation::WriteText { content } => {
                json(self.change(&mut turn)?.write(&locate(&given, Intent::Write)?, &content)?)
            }
            Operation::Mkdir(Options { recursive, .. }) => json(
                self.change(&mut turn)?.make_folder(&locate(&given, Intent::Write)?, recursive)?,
            ),
            Operation::Rm(Options { recursive, force, .. }) => match locate(&given, Intent::Remove)
            {
                Err(Error::NotFound(_)) if force => json(()),
                place => json(self.change(&mut turn)?.remove(&place?, recursive)?),
            },
            Operation::Mv(options) => {
                let (source, target) = (locate(&given, Intent::Remove)?, target(&options)?);
                json(self.change(&mut turn)?.rename(&source, &target, options.overwrite)?)
            }
            Operation::Cp(options) => {
                let source = found()?;
                if source.kind() == Some(Kind::Directory) && !options.recursive {
                    return Err(Error::unsuitable(&given, "is a folder. Pass { recursive: true }"));
                }
                json(self.change(&mut turn)?.copy(
                    &source,
                    &target(&options)?,
                    options.overwrite,
                )?)
            }
        }
    }

    fn folder(&self) -> Result<&Folder, Error> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder);
        }
        let opened = self.workspace.open()?;
        Ok(self.folder.get_or_init(|| opened))
    }

    fn change<'a>(&'a self, usage: &'a mut Usage) -> Result<Change<'a>, Error> {
        let (folder, job) = (self.folder()?, &self.job);
        if self.is_measured.get().is_none() {
            *usage = Usage::of(folder, job)?;
            let _ = self.is_measured.set(());
        }
        Ok(Change { folder, job, usage, written: self.written.lock() })
    }
}

/// The usual messages point to tools that only a share of files has.
fn refusal(error: Error) -> Refusal {
    let (code, message) = match &error {
        Error::NotFound(path) => ("ENOENT", format!("`{path}` does not exist.")),
        Error::IsAFolder(path) => ("EISDIR", format!("`{path}` is a folder, not a file.")),
        Error::Outside => (
            "EACCES",
            "Access denied: scripts reach only assets, workspace and .tool-results.".into(),
        ),
        Error::Hidden(_) | Error::Protected(..) | Error::WriteProtected(_) => {
            ("EACCES", error.to_string())
        }
        Error::Exists(..) => ("EEXIST", error.to_string()),
        Error::NotAFolder(_) => ("ENOTDIR", error.to_string()),
        Error::Connector(_) => ("ENOSPC", error.to_string()),
        _ => return Refusal { message: error.to_string(), code: None },
    };
    Refusal { message, code: Some(code) }
}
