//! Where a share's commands run: anywhere on this computer, or in a sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::process::Command;

use crate::config::{ConfigError, ConnectorConfig};
use crate::confine::{Intent, Place, Root, Rules, absolute};
use crate::connector::Context;
use crate::error::{Context as _, Error};
use crate::host::Host;
use crate::runner::Runner;
use crate::sandbox::Sandbox;
use crate::web::Locate;

/// Best first. On Windows, `python3` is often a stub that only advertises the Store.
const PYTHONS: &[&str] =
    if cfg!(windows) { &["python", "py", "python3"] } else { &["python3", "python"] };

pub struct Site {
    host: Host,
    pub runner: Runner,
    sandbox: Option<Arc<Sandbox>>,
}

impl Site {
    pub fn new(
        config: &ConnectorConfig,
        context: &Context,
        runner: &Runner,
    ) -> Result<Site, ConfigError> {
        let sandbox = match config {
            ConnectorConfig::Sandbox(config) => Some(Sandbox::start(config, context)?),
            _ => None,
        };
        Ok(Site { host: context.host.clone(), runner: runner.clone(), sandbox })
    }

    pub fn instructions(&self) -> &'static str {
        self.sandbox.as_ref().map_or(
            "Runs on the user's own computer, with all their rights. The user may have to approve each call. Move files with `files` and `output_file_paths`, never as base64.",
            |sandbox| sandbox.instructions(),
        )
    }

    /// As a command sees it. Does not touch the disk.
    pub fn folder(&self, given: &str) -> PathBuf {
        let start = self.sandbox.as_ref().map(|sandbox| sandbox.inside());
        resolve(&start.unwrap_or_else(|| self.host.working_folder()), given, &self.home())
    }

    /// Relative paths start in `folder`.
    pub fn locator(&self, folder: &Path) -> Locate {
        let (folder, home) = (folder.to_owned(), self.home());
        let (host, sandbox) = (self.host.clone(), self.sandbox.clone());
        Arc::new(move |given, intent| {
            let path = resolve(&folder, given, &home);
            match &sandbox {
                Some(sandbox) => sandbox.locate(&path, given, intent),
                None => locate_anywhere(&host, &path, given, intent),
            }
        })
    }

    pub async fn shell(&self, line: &str, folder: &Path) -> Result<Command, Error> {
        match &self.sandbox {
            Some(sandbox) => sandbox.command(&["/bin/sh", "-c", "--", line], folder).await,
            None => Ok(self.runner.shell(line, folder).await?),
        }
    }

    pub async fn check_folder(&self, folder: &Path) -> Result<(), Error> {
        match &self.sandbox {
            Some(sandbox) => sandbox.check_folder(folder).await,
            None => Ok(self.runner.check_folder(folder).await?),
        }
    }

    /// The programs that may be Python 3, best first.
    pub async fn pythons(&self) -> Result<Vec<String>, Error> {
        if self.sandbox.is_some() {
            return Ok(Sandbox::python().into_iter().collect());
        }
        let mut found = Vec::new();
        for name in PYTHONS {
            found.extend(self.runner.find(name, Path::new("")).await?);
        }
        Ok(found.iter().map(|file| file.display().to_string()).collect())
    }

    pub async fn program(&self, file: &str, folder: &Path) -> Result<Command, Error> {
        match &self.sandbox {
            Some(sandbox) => sandbox.command(&[file], folder).await,
            None => Ok(self.runner.program(file, folder).await?),
        }
    }

    fn home(&self) -> Option<PathBuf> {
        self.sandbox.as_ref().map(|sandbox| sandbox.inside()).or_else(std::env::home_dir)
    }
}

/// No shell sees these paths, so the tilde is expanded here.
fn resolve(start: &Path, given: &str, home: &Option<PathBuf>) -> PathBuf {
    let path = absolute::with_drive_top(Path::new(given));
    let path = match (path.strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => start.join(path),
    };
    path.components().collect()
}

/// A command can reach whatever the user can, so only Hubport's own folders are kept out.
fn locate_anywhere(host: &Host, path: &Path, given: &str, intent: Intent) -> Result<Place, Error> {
    let real = absolute::real(path);
    let top = real.ancestors().skip(1).find(|folder| folder.is_dir());
    let top = top.ok_or_else(|| Error::unsuitable(given, "lies on no drive that is connected"))?;
    let mut rules = Rules::permissive();
    host.private().iter().for_each(|it| rules.keep_private(absolute::key(&absolute::real(it))));
    let root = Root::open(top, |_| Arc::new(rules)).at(given)?;
    let names = absolute::names(&real).split_off(absolute::names(top).len());
    root.locate(&names.join("/"), given, intent)
}
