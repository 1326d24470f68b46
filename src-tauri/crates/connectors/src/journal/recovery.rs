//! Finishes what a crash, a full disk or a vanished drive cut off.

use std::sync::mpsc;
use std::time::Duration;

use rusqlite::OptionalExtension;

use super::activity::{self, Outcome};
use super::claims::{Claim, held};
use super::copies::Copies;
use super::step::{Site, Step};
use super::tree::{Position, Tree};
use super::{Journal, JournalError};
use crate::confine::Root;
use crate::error::Error;
use crate::job::Job;
use crate::status::RootState;
use crate::storage::try_lock;

const STARTUP_WAIT: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(10);

impl Journal {
    /// Costs one look at a folder unless a process has crashed.
    pub(crate) fn recover(&self) {
        if !self.dead_owners().is_empty() {
            let _ = self.recover_in_background().recv_timeout(STARTUP_WAIT);
        }
    }

    /// Keeps trying while a drive is away. The channel closes after the first round.
    pub(super) fn recover_in_background(&self) -> mpsc::Receiver<()> {
        let (first_round, ended) = mpsc::channel();
        let journal = self.clone();
        std::thread::spawn(move || {
            let mut first_round = Some(first_round);
            while let Err(error) = journal.settle_all() {
                if first_round.take().is_some() {
                    tracing::warn!(%error, "an interrupted change cannot be settled yet");
                }
                std::thread::sleep(RETRY_PAUSE);
            }
        });
        ended
    }

    /// Completes or takes back an abandoned change, whichever leaves the folder whole.
    pub(super) fn settle(&self, claim: Claim, job: &Job) -> Result<(), Error> {
        let Claim { id, undoing, .. } = claim;
        let Some((site, steps)) = self.load(id)?.filter(|(_, steps)| !steps.is_empty()) else {
            return Ok(claim.release(|database| {
                self.forget_change(database, id)?;
                let detail = Some(Error::Interrupted.detail());
                if undoing {
                    Ok(())
                } else {
                    activity::set_outcome(database, id, Outcome::Failed, detail)
                }
            })?);
        };
        let root = site.open()?;
        let mut tree = Tree {
            root: &root,
            prefix: &site.prefix,
            change: id,
            copies: Copies::new(self, id),
            job,
            interrupted: true,
        };
        if undoing {
            return self.finish_undo(claim, &mut tree, &steps).map(drop);
        }
        tree.remove_temporaries(&steps)?;
        // If every step has been taken, the caller may have been told so.
        let positions =
            steps.iter().map(|step| tree.position(step)).collect::<Result<Vec<_>, _>>()?;
        if positions.ends_with(&[Position::After])
            && !positions.contains(&Position::Before)
            && !positions.contains(&Position::Torn)
        {
            return Ok(
                claim.release(|database| activity::set_outcome(database, id, Outcome::Ok, None))?
            );
        }
        self.roll_back(claim, &mut tree, &steps, &Error::Interrupted)
    }

    pub(super) fn roll_back(
        &self,
        claim: Claim,
        tree: &mut Tree,
        steps: &[Step],
        cause: &Error,
    ) -> Result<(), Error> {
        let id = claim.id;
        tree.remove_temporaries(steps)?;
        let left = tree.take_back(steps)?;
        Ok(claim.release(|database| {
            // What could not be taken back keeps its copies.
            if left.is_none() {
                self.forget_change(database, id)?;
            }
            activity::set_outcome(database, id, cause.outcome(), Some(cause.detail()))
        })?)
    }

    pub(super) fn load(&self, id: i64) -> Result<Option<(Site, Vec<Step>)>, JournalError> {
        let stored: Option<(String, String)> = self.with_database(|database| {
            Ok(database
                .query_row("SELECT site, steps FROM changes WHERE id = ?", [id], |row| {
                    row.try_into()
                })
                .optional()?)
        })?;
        stored
            .map(|(site, steps)| Ok((serde_json::from_str(&site)?, serde_json::from_str(&steps)?)))
            .transpose()
    }

    fn settle_all(&self) -> Result<(), Error> {
        let dead = self.dead_owners();
        let claims = self.with_database(|database| held(database))?;
        // A thread each, so that a stalled drive holds up no other.
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let settle = |claim| {
                self.adopt(claim)?.map_or(Ok(()), |claim| self.settle(claim, &Job::default()))
            };
            let threads: Vec<_> =
                claims.iter().map(|claim| scope.spawn(move || settle(claim))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or(Err(Error::Internal)))
                .collect()
        });
        let claims = self.with_database(|database| held(database))?;
        for owner in dead.iter().filter(|owner| claims.iter().all(|claim| claim.owner != **owner)) {
            let path = self.owners().join(owner);
            if let Ok(Some(_lock)) = try_lock(&path) {
                let _ = std::fs::remove_file(path);
            }
        }
        outcomes.into_iter().collect()
    }

    fn dead_owners(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.owners()).into_iter().flatten().flatten();
        files
            .filter(|file| matches!(try_lock(&file.path()), Ok(Some(_))))
            .filter_map(|file| file.file_name().into_string().ok())
            .collect()
    }
}

impl Site {
    pub fn open(&self) -> Result<Root, Error> {
        let root = Root::open(&self.root, |_| Default::default())
            .ok()
            .filter(|root| !root.is_empty_stand_in(self.identity));
        root.ok_or_else(|| Error::unavailable(&self.prefix, RootState::Offline))
    }
}
