//! The owner takes changes back, and sees what they were.

use std::io::Read;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use ts_rs::TS;

use super::activity::{Outcome, Request, Via};
use super::claims::Claim;
use super::copies::{Copies, SMALL_BYTES};
use super::step::{Content, Node, Step};
use super::tree::Tree;
use super::{Journal, JournalError};
use crate::confine::name;
use crate::error::Error;
use crate::job::Job;
use crate::text::{self, Layout};
use crate::time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum UndoError {
    #[error("there is no activity entry {id}")]
    NotFound {
        #[ts(type = "number")]
        id: i64,
    },
    #[error("entry {id} changed nothing, or its recovery copy has expired")]
    NotUndoable {
        #[ts(type = "number")]
        id: i64,
    },
    #[error("change {id} has already been undone")]
    AlreadyUndone {
        #[ts(type = "number")]
        id: i64,
    },
    #[error(
        "change {id} was not undone, because `{path}` has been changed since and that would be lost"
    )]
    Conflict {
        #[ts(type = "number")]
        id: i64,
        path: String,
    },
    #[error("`{path}` is open in another program; close it and try again")]
    InUse { path: String },
    #[error("the shared folder cannot be reached; connect its drive and try again")]
    Offline,
    #[error("{cause}")]
    Failed { cause: String },
}

impl From<Error> for UndoError {
    fn from(error: Error) -> UndoError {
        match error {
            Error::InUse(path) => UndoError::InUse { path },
            Error::Unavailable { .. } => UndoError::Offline,
            Error::NoUndoCopy(error) => error.into(),
            other => UndoError::Failed { cause: other.to_string() },
        }
    }
}

impl From<JournalError> for UndoError {
    fn from(error: JournalError) -> UndoError {
        UndoError::Failed { cause: error.to_string() }
    }
}

impl Journal {
    /// Changes nothing if anything that it would touch has been changed since.
    pub fn undo(&self, id: i64) -> Result<(), UndoError> {
        let (share, paths) = self.undoable_entry(id)?;
        let outcome = self.take_back(id);
        let request = Request {
            command: None,
            time: time::now(),
            share,
            via: Via::Owner,
            client: String::new(),
            tool: "undo".into(),
            paths,
        };
        let failure = outcome.as_ref().err().map(UndoError::to_string);
        self.log_now(
            request,
            if failure.is_none() { Outcome::Ok } else { Outcome::Failed },
            failure,
        );
        self.flush();
        outcome
    }

    /// Undoes a share's changes from the newest back to `since`, and stops at the first that fails.
    pub fn undo_since(&self, share: &str, since: Timestamp) -> Result<Vec<i64>, UndoError> {
        let ids: Vec<i64> = self.with_database(|database| {
            let sql = "SELECT id FROM changes CROSS JOIN activity USING (id) WHERE share = ? AND time >= ? ORDER BY changes.id DESC";
            Ok(database.prepare(sql)?.query_map(params![share, time::nanoseconds(since)], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })?;
        let mut undone = Vec::new();
        for id in ids {
            match self.undo(id) {
                // It was still under way, and failed.
                Err(UndoError::NotUndoable { .. } | UndoError::AlreadyUndone { .. }) => {}
                outcome => outcome.map(|()| undone.push(id))?,
            }
        }
        Ok(undone)
    }

    /// What a change did to a text file of up to 1 MiB.
    pub fn diff(&self, id: i64) -> Result<Option<String>, JournalError> {
        let Some((site, steps)) = self.load(id)? else { return Ok(None) };
        let copies = Copies::new(self, id);
        let text = |content: Option<&Content>| -> Result<Option<String>, JournalError> {
            let Some(content) = content else { return Ok(Some(String::new())) };
            let mut bytes = Vec::new();
            let Some(mut copy) = copies.open(content)?.filter(|_| content.size <= SMALL_BYTES)
            else {
                return Ok(None);
            };
            copy.read_to_end(&mut bytes)?;
            Ok(Layout::of(&bytes).map(|layout| layout.decode(&bytes[layout.start..]).into_owned()))
        };
        let mut files = steps.iter().filter_map(|step| match step {
            Step::Set { path, before, after } => {
                Some((path, content_of(before), content_of(after)))
                    .filter(|(_, old, new)| old.or(*new).is_some())
            }
            Step::Append { path, added, .. } => Some((path, None, Some(added))),
            Step::Move { .. } => None,
        });
        let (Some((path, old, new)), None) = (files.next(), files.next()) else { return Ok(None) };
        Ok(text(old)?
            .zip(text(new)?)
            .map(|(old, new)| text::diff(&name::join(&site.prefix, path), &old, &new)))
    }

    /// Returns why it had to leave something as it was, if it did.
    pub(super) fn finish_undo(
        &self,
        claim: Claim,
        tree: &mut Tree,
        steps: &[Step],
    ) -> Result<Option<Error>, Error> {
        let id = claim.id;
        tree.remove_temporaries(steps)?;
        let left = tree.take_back(steps)?;
        claim.release(|database| {
            if left.is_none() {
                database.execute("UPDATE activity SET undone = 1 WHERE id = ?", [id])?;
                self.forget_change(database, id)?;
            }
            Ok(())
        })?;
        Ok(left)
    }

    fn undoable_entry(&self, id: i64) -> Result<(String, Vec<String>), UndoError> {
        let entry: Option<(String, String, bool, bool)> = self.with_database(|database| {
            let sql = "SELECT share, paths, undone, id IN (SELECT id FROM changes) FROM activity WHERE id = ?";
            Ok(database.query_row(sql, [id], |row| row.try_into()).optional()?)
        })?;
        match entry.ok_or(UndoError::NotFound { id })? {
            (_, _, true, _) => Err(UndoError::AlreadyUndone { id }),
            (_, _, _, false) => Err(UndoError::NotUndoable { id }),
            (share, paths, ..) => {
                Ok((share, serde_json::from_str(&paths).map_err(JournalError::from)?))
            }
        }
    }

    fn take_back(&self, id: i64) -> Result<(), UndoError> {
        let job = Job::default();
        let (site, _) = self.load(id)?.ok_or(UndoError::NotUndoable { id })?;
        let root = site.open()?;
        let claim = self.claim(&site.keys, true, &job, &site.prefix, |_| Ok(id))?;
        // Only now is it certain that nobody else works on the change.
        let steps = self.load(id)?.map(|(_, steps)| steps).ok_or(UndoError::NotUndoable { id });
        let mut tree = Tree {
            root: &root,
            prefix: &site.prefix,
            change: id,
            copies: Copies::new(self, id),
            job: &job,
            interrupted: false,
        };
        let cleared = steps.and_then(|steps| {
            tree.obstacle(&steps)?.map_or(Ok(steps), |path| Err(UndoError::Conflict { id, path }))
        });
        let steps = match cleared {
            Ok(steps) => steps,
            Err(refusal) => {
                return claim.release(|_| Ok(())).map_err(UndoError::from).and(Err(refusal));
            }
        };
        match self
            .finish_undo(claim, &mut tree, &steps)
            .inspect_err(|_| drop(self.recover_in_background()))?
        {
            None => Ok(()),
            Some(Error::Changed(path) | Error::Exists(path, _) | Error::NotFound(path)) => {
                Err(UndoError::Conflict { id, path })
            }
            Some(reason) => Err(reason.into()),
        }
    }
}

fn content_of(node: &Option<Node>) -> Option<&Content> {
    if let Some(Node::File(content, _)) = node { Some(content) } else { None }
}
