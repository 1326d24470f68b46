//! One call's change to a folder: claimed, planned, recorded, and only then carried out.

use std::sync::Arc;

use rusqlite::params;

use super::activity::{self, Outcome, Request};
use super::copies::{Copies, SMALL_BYTES};
use super::put::Outgoing;
use super::step::{Content, Likeness, Node, Site, Source, Step, Traits};
use super::tree::Tree;
use super::{Journal, JournalError};
use crate::confine::{Attributes, Kind, Open, Place, Root, Stat};
use crate::error::{Context, Error};
use crate::job::Job;

/// The steps that a call has asked for so far. Nothing in the folder has changed yet.
pub struct Change<'a> {
    tree: Tree<'a>,
    steps: Vec<Step>,
    /// For each step, where its content comes from and what was at its first path.
    inputs: Vec<(Source, Option<Likeness>)>,
}

pub struct Done<T> {
    pub value: T,
    pub id: i64,
    /// What was at the first place when the change ended, before another could begin.
    pub result: Option<Stat>,
}

impl Journal {
    /// Waits until no other change works on `places`, has `plan` list the steps, and takes them all
    /// or none. `logged` learns the id of the activity entry as soon as there is one.
    ///
    /// `places` may have changed during the wait, so `plan` looks them up again.
    pub(crate) fn change<T>(
        &self,
        request: &Request,
        (root, prefix): (&Root, &str),
        places: &[Place],
        job: &Job,
        logged: impl FnOnce(i64),
        plan: impl FnOnce(&mut Change) -> Result<T, Error>,
    ) -> Result<Done<T>, Error> {
        let keys = places.iter().flat_map(|place| claimed_keys(root, place)).collect();
        let site = Site {
            root: root.real.clone(),
            identity: root.identity(),
            prefix: prefix.to_owned(),
            keys,
        };
        let shown = places.first().map_or("", |place| &place.shown);
        let claim = self.claim(&site.keys, false, job, shown, |database| {
            let id = activity::insert(
                database,
                &request.clone().clipped(),
                Outcome::Failed,
                Some("It has not finished."),
            )?;
            database
                .prepare_cached("INSERT INTO changes (id, site) VALUES (?, ?)")?
                .execute(params![id, serde_json::to_string(&site)?])?;
            Ok(id)
        })?;
        let id = claim.id;
        logged(id);
        let tree = Tree {
            root,
            prefix,
            change: id,
            copies: Copies::new(self, id),
            job,
            interrupted: false,
        };
        let mut change = Change { tree, steps: Vec::new(), inputs: Vec::new() };
        let (mut taken, _outgoing) = (0, places.first().map(|place| Outgoing::hold(root, place)));
        let outcome =
            plan(&mut change).and_then(|value| change.carry_out(&mut taken).map(|()| value));
        let result = places.first().and_then(|place| root.exact(&place.path).ok()?.stat);
        let concluded = match &outcome {
            Ok(_) => claim
                .release(|database| activity::set_outcome(database, id, Outcome::Ok, None))
                .map_err(Error::from),
            Err(error) => {
                // The call may have been cancelled, but its traces must go all the same.
                job.insist();
                let mut tree =
                    Tree { copies: Copies::new(self, id), interrupted: true, ..change.tree };
                self.roll_back(claim, &mut tree, &change.steps[..taken], error)
            }
        };
        if let Err(error) = concluded {
            tracing::warn!(id, %error, "a change is left to recovery");
            self.recover_in_background();
        }
        outcome.map(|value| Done { value, id, result })
    }
}

impl Change<'_> {
    /// Refuses at once if copies of this size cannot be kept.
    pub fn reserve(&self, bytes: u64) -> Result<(), Error> {
        Ok(self.tree.copies.reserve(bytes)?)
    }

    /// Gives a file, new or not, these bytes, and returns their SHA-256.
    pub fn write(&mut self, place: &Place, bytes: Vec<u8>) -> Result<String, Error> {
        let (size, shown, job) = (bytes.len() as u64, &place.shown, self.tree.job);
        // A small new version is kept too, to show the owner what changed.
        let content = match size {
            ..=SMALL_BYTES => self.tree.copies.keep(&mut &bytes[..], size, shown, job)?,
            _ => Content::read(&mut &bytes[..], shown, job)?,
        };
        let sha256 = content.sha256.clone();
        self.set(place, Some(Node::File(content, Traits::default())), Source::Bytes(bytes.into()))?;
        Ok(sha256)
    }

    pub fn append(&mut self, place: &Place, bytes: Vec<u8>) -> Result<(), Error> {
        let (stat, size) = (place.existing()?, bytes.len() as u64);
        self.reserve(size)?;
        let added = self.tree.copies.keep(&mut &bytes[..], size, &place.shown, self.tree.job)?;
        let step = Step::Append {
            path: place.path.clone(),
            size: stat.size,
            modified: stat.modified,
            added,
        };
        self.push(step, Source::Bytes(bytes.into()), place);
        Ok(())
    }

    pub fn make_parents(&mut self, place: &Place) {
        for folder in place.missing_folders() {
            self.steps.push(Step::Set {
                path: folder.to_owned(),
                before: None,
                after: Some(Node::Folder(Traits::default())),
            });
            self.inputs.push((Source::Kept, None));
        }
    }

    pub fn make_folder(&mut self, place: &Place) -> Result<(), Error> {
        self.set(place, Some(Node::Folder(Traits::default())), Source::Kept)
    }

    /// A folder must be empty by the time this step is taken.
    pub fn remove(&mut self, place: &Place) -> Result<(), Error> {
        self.set(place, None, Source::Kept)
    }

    /// Copies one entry; of a folder, not what it holds.
    pub fn copy(
        &mut self,
        (root, source): (&Arc<Root>, &Place),
        target: &Place,
    ) -> Result<(), Error> {
        let job = self.tree.job;
        let node = describe(
            source,
            |file, _| Content::read(file, &source.shown, job),
            |file, _| Ok(Traits { attributes: Attributes::for_copy(file)?, modified: None }),
        )?;
        self.set(target, node, Source::File(root.clone(), source.path.clone()))
    }

    pub fn rename(&mut self, source: &Place, target: &Place) -> Result<(), Error> {
        let (moved, replaced) = (Likeness::of(&source.existing()?), self.keep(target)?);
        self.push(
            Step::Move { from: source.path.clone(), to: target.path.clone(), moved, replaced },
            Source::Kept,
            target,
        );
        Ok(())
    }

    fn set(&mut self, place: &Place, after: Option<Node>, source: Source) -> Result<(), Error> {
        let before = self.keep(place)?;
        self.push(Step::Set { path: place.path.clone(), before, after }, source, place);
        Ok(())
    }

    fn push(&mut self, step: Step, source: Source, place: &Place) {
        self.steps.push(step);
        self.inputs.push((source, place.stat.as_ref().map(Likeness::of)));
    }

    /// Keeps all that it takes to bring back what is at `place`.
    fn keep(&mut self, place: &Place) -> Result<Option<Node>, Error> {
        self.reserve(place.stat.map_or(0, |stat| stat.size))?;
        let Tree { copies, job, .. } = &mut self.tree;
        describe(
            place,
            |file, stat| copies.keep(file, stat.size, &place.shown, job),
            |file, stat| {
                Ok(Traits {
                    attributes: Some(Attributes::read(file)?),
                    modified: Some(stat.modified),
                })
            },
        )
    }

    /// `begun` counts the steps that may have left a trace.
    fn carry_out(&mut self, begun: &mut usize) -> Result<(), Error> {
        let (id, steps) =
            (self.tree.change, serde_json::to_string(&self.steps).map_err(JournalError::from)?);
        self.tree.copies.save(|database| {
            database
                .prepare_cached("UPDATE changes SET steps = ? WHERE id = ?")?
                .execute(params![steps, id])?;
            Ok(())
        })?;
        for (step, (source, seen)) in self.steps.iter().zip(&self.inputs) {
            let taken = self.tree.take(step, source, *seen);
            // A step that found the place changed has touched nothing.
            *begun += usize::from(!matches!(taken, Err(Error::Changed(_) | Error::Exists(..))));
            taken?;
        }
        self.tree.finish(self.steps.iter().map(|step| match step {
            Step::Set { after, .. } => (step, after.as_ref()),
            _ => (step, None),
        }))
    }
}

fn describe(
    place: &Place,
    content: impl FnOnce(&mut std::fs::File, &Stat) -> Result<Content, Error>,
    traits: impl FnOnce(&std::fs::File, &Stat) -> std::io::Result<Traits>,
) -> Result<Option<Node>, Error> {
    let Some(stat) = place.stat else { return Ok(None) };
    let shown = &place.shown;
    Ok(Some(match stat.kind {
        Kind::Directory => Node::Folder(traits(place.open_dir()?.as_file(), &stat).at(shown)?),
        Kind::Symlink => Node::Link(place.parent.read_link(place.name()).at(shown)?),
        // A stub has nothing to copy, and copying it before a delete would lose the file.
        Kind::File if stat.online_only => return Err(Error::OnlineOnly(shown.clone())),
        Kind::File | Kind::Special => {
            let (mut file, stat) = place.open_file(Open::Read)?;
            let content = content(&mut file, &stat)?;
            if content.size != stat.size {
                return Err(Error::Changed(shown.clone()));
            }
            Node::File(content, traits(&file, &stat).at(shown)?)
        }
    }))
}

fn claimed_keys(root: &Root, place: &Place) -> impl Iterator<Item = String> {
    // Two calls must not both make the same missing folder.
    let outermost = place
        .missing_folders()
        .first()
        .map_or_else(|| place.key.clone(), |folder| root.key_of(folder));
    let linked = place.stat.filter(|stat| stat.kind == Kind::File && stat.hard_links > 1);
    std::iter::once(outermost)
        .chain(linked.map(|stat| format!("file {} {}", stat.device, stat.inode)))
}
