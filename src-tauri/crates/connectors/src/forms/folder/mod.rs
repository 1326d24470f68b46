//! The forms folder. Each call looks at it afresh; events only keep the owner's view current.

mod files;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hubport_forms::Catalog;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::{Mutex, Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::error::FormsError;
use super::evaluator::Javascript;
use super::overlap::check_paths;
use crate::config::{ConfigError, FormsConfig};
use crate::connector::Context;
use crate::error::Error;
use crate::host::Host;
use crate::runner::on_drive;
use crate::status::{BrokenForm, RootState, RootStatus, ShareActivity};
use files::Files;

const DRIVE_WAIT: Duration = Duration::from_secs(10);
/// A network drive may send no events, and a missing folder sends none.
const LOOK_AGAIN: Duration = Duration::from_secs(30);
/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(150);

pub struct Folder {
    pub path: PathBuf,
    host: Host,
    activity: watch::Sender<ShareActivity>,
    retired: CancellationToken,
    /// One look at a time, so a stalled drive holds one thread.
    loaded: Arc<Mutex<Option<Loaded>>>,
}

struct Loaded {
    files: Files,
    catalog: Arc<Catalog>,
    /// No share could write to it when that was last checked.
    is_apart: bool,
}

enum Trouble {
    Root(RootState),
    Overlap(ConfigError),
}

impl Folder {
    pub fn new(config: &FormsConfig, context: &Context, retired: CancellationToken) -> Folder {
        Folder {
            path: config.forms.clone(),
            host: context.host.clone(),
            activity: context.activity.clone(),
            retired,
            loaded: Arc::default(),
        }
    }

    pub async fn catalog(self: &Arc<Self>) -> Result<Arc<Catalog>, Error> {
        self.look(false).await
    }

    /// Checks anew that no assistant can write the forms, nor `also`.
    pub async fn check_apart(self: &Arc<Self>, also: Vec<PathBuf>) -> Result<(), Error> {
        self.look(true).await?;
        let host = self.host.clone();
        let checked = on_drive(move || check_paths(host.data(), also, &host.saved_shares()));
        checked.await?.map_err(|overlap| Trouble::Overlap(overlap).into())
    }

    pub async fn follow(self: Arc<Self>) {
        let (changed, mut shares) = (Arc::new(Notify::new()), self.host.saved_shares_changes());
        loop {
            // Set up anew each time, since the folder may have been replaced.
            let (folder, notice) = (self.clone(), changed.clone());
            let turn = self.loaded.clone().lock_owned().await;
            let watching = on_drive(move || {
                let _turn = turn;
                folder.watcher(notice)
            });
            let _watcher = watching.await;
            let _ = self.look(true).await;
            tokio::select! {
                () = changed.notified() => sleep(SETTLE).await,
                _ = shares.changed() => {}
                () = sleep(LOOK_AGAIN) => {}
            }
        }
    }

    fn watcher(&self, changed: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |_| changed.notify_one(), config)?;
        watcher.watch(&self.path, RecursiveMode::NonRecursive).map(|()| watcher)
    }

    async fn look(self: &Arc<Self>, check_again: bool) -> Result<Arc<Catalog>, Error> {
        let folder = self.clone();
        let look = async {
            let mut loaded = self.loaded.clone().lock_owned().await;
            let refresh = move || {
                let outcome = folder.refresh(&mut loaded, check_again);
                folder.publish(&outcome);
                outcome
            };
            tokio::task::spawn_blocking(refresh).await.map_err(|_| Error::Internal)
        };
        let outcome = timeout(DRIVE_WAIT, look).await.unwrap_or_else(|_| {
            let stalled = Err(Trouble::Root(RootState::Stalled));
            self.publish(&stalled);
            Ok(stalled)
        });
        outcome?.map_err(Error::from)
    }

    fn refresh(
        &self,
        loaded: &mut Option<Loaded>,
        check_again: bool,
    ) -> Result<Arc<Catalog>, Trouble> {
        let mut files = Files::list(&self.path).map_err(|error| Trouble::Root((&error).into()))?;
        if !self.host.allows_root(&self.path) {
            return Err(Trouble::Root(RootState::Forbidden));
        }
        loaded.take_if(|loaded| loaded.files.names != files.names || !loaded.files.are_unchanged());
        let loaded = loaded.get_or_insert_with(|| {
            let mut javascript = Javascript::new(&self.host, self.retired.clone());
            let catalog = Catalog::load(&files.names.clone(), &mut files, &mut javascript);
            Loaded { files, catalog: Arc::new(catalog), is_apart: false }
        });
        if check_again || !loaded.is_apart {
            let paths = [self.path.clone()].into_iter().chain(loaded.files.outliers()).collect();
            let checked = check_paths(self.host.data(), paths, &self.host.saved_shares());
            loaded.is_apart = checked.is_ok();
            checked.map_err(Trouble::Overlap)?;
        }
        Ok(loaded.catalog.clone())
    }

    fn publish(&self, outcome: &Result<Arc<Catalog>, Trouble>) {
        let (mut state, mut problem) = (RootState::Ready, None);
        let (mut forms, mut broken_forms) = (Vec::new(), Vec::new());
        match outcome {
            Ok(catalog) => {
                forms = catalog.launchable_names();
                broken_forms.extend(catalog.problems().into_iter().map(|problem| BrokenForm {
                    file: problem.file,
                    line: problem.line,
                    cause: problem.cause,
                }));
            }
            Err(Trouble::Root(found)) => state = *found,
            Err(Trouble::Overlap(overlap)) => problem = Some(overlap.to_string()),
        }
        let roots = vec![RootStatus { volume: None, path: self.path.clone(), state }];
        self.activity.send_if_modified(|activity| {
            let now = ShareActivity { roots, forms, broken_forms, problem, ..activity.clone() };
            !self.retired.is_cancelled() && std::mem::replace(activity, now) != *activity
        });
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Error {
        match trouble {
            Trouble::Root(state) => Error::Unavailable { root: "The forms folder".into(), state },
            Trouble::Overlap(ConfigError::FormsWritable { share, .. }) => {
                FormsError::Writable(share).into()
            }
            Trouble::Overlap(_) => Error::Internal,
        }
    }
}
