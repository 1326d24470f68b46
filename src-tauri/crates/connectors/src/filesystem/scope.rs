//! The part of a share that a listing or search covers, which may span several roots.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Filesystem;
use super::address::Address;
use super::mount::Mount;
use crate::confine::walk::{Visitor, Walk};
use crate::confine::{Root, name};
use crate::error::Error;
use crate::gate::Call;
use crate::glob::Glob;
use crate::job::Job;
use crate::page::Page;
use crate::status::RootState;

/// Clients give up after a minute, so a page ends before that with what it has.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(40);

/// Which paths beneath a folder are wanted.
pub struct Filter {
    pub glob: Option<Glob>,
    pub recursive: bool,
}

impl Filter {
    pub fn enters(&self, top: &str, folder: &str) -> bool {
        let Some(inside) = name::beneath(folder, top).filter(|inside| !inside.is_empty()) else {
            return folder == top;
        };
        let depth = self.glob.as_ref().and_then(Glob::depth).or((!self.recursive).then_some(1));
        depth.is_none_or(|depth| inside.split('/').count() < depth)
            && self.glob.as_ref().is_none_or(|glob| glob.may_match_in(inside))
    }

    pub fn matches(&self, top: &str, path: &str) -> bool {
        let Some(inside) = name::beneath(path, top).filter(|inside| !inside.is_empty()) else {
            return false;
        };
        let reached = self.recursive
            || !inside.contains('/')
            || self.glob.as_ref().and_then(Glob::depth).is_some();
        reached && self.glob.as_ref().is_none_or(|glob| glob.matches(inside))
    }
}

pub struct Scope {
    /// From the top of the share.
    pub top: String,
    /// The folder asked for, then each volume that is to be entered.
    pub folders: Vec<Address>,
    /// The volumes that lie in the folder asked for.
    pub volumes: Vec<Arc<Mount>>,
    deadline: Instant,
}

impl Filesystem {
    pub(super) fn scope(&self, given: &str, filter: &Filter) -> Result<Scope, Error> {
        let asked = self.resolve(given)?;
        let top = asked.as_ref().map(Address::shown).unwrap_or_default();
        let volumes: Vec<_> = self.volumes().filter(|_| top.is_empty()).cloned().collect();
        let entered = volumes.iter().filter(|volume| filter.enters("", &volume.prefix));
        let folders = asked
            .into_iter()
            .chain(entered.map(|volume| Address { mount: volume.clone(), path: String::new() }))
            .collect();
        Ok(Scope { top, folders, volumes, deadline: Instant::now() + TIME_FOR_A_PAGE })
    }
}

/// What the work in one of a scope's roots is given.
pub struct Part<'a, T> {
    pub address: &'a Address,
    pub root: &'a Root,
    pub job: &'a Job,
    pub page: &'a Page<T>,
    shadowed: Vec<String>,
    deadline: Instant,
}

impl<T> Part<'_, T> {
    pub fn walk<'a, V: Visitor<Item = T>>(&'a self, visitor: &'a V) -> Walk<'a, V> {
        let mut walk = Walk::new(self.root, self.job, self.page, visitor);
        (walk.shadowed, walk.deadline) = (&self.shadowed, Some(self.deadline));
        walk
    }
}

impl Scope {
    /// For work that is of no use unless it is whole.
    pub fn unhurried(self) -> Scope {
        Scope { deadline: self.deadline + Duration::from_secs(365 * 86_400), ..self }
    }

    /// Runs `work` in all roots at once, and returns the volumes that could not be served
    /// (the primary folder as ""). They are also noted on the page.
    pub async fn gather<T: Send + 'static>(
        &self,
        call: Option<&Call>,
        page: &Arc<Page<T>>,
        work: impl Fn(&Part<T>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<Vec<String>, Error> {
        let work = Arc::new(work);
        let parts = self.folders.iter().map(|folder| {
            let (address, page, work, deadline) =
                (folder.clone(), page.clone(), work.clone(), self.deadline);
            folder.mount.run(call, move |root, job| {
                work(&Part {
                    shadowed: address.mount.shadowed(),
                    address: &address,
                    root,
                    job,
                    page: &page,
                    deadline,
                })
            })
        });
        let mut unserved = Vec::new();
        for (folder, outcome) in self.folders.iter().zip(futures::future::join_all(parts).await) {
            let Err(error) = outcome else { continue };
            let stalled = matches!(error, Error::Unavailable { state: RootState::Stalled, .. });
            let others_may_answer = !self.volumes.is_empty() || (stalled && !page.is_empty());
            if !others_may_answer || matches!(error, Error::Cancelled | Error::Internal) {
                return Err(error);
            }
            page.skip(&folder.shown(), error.to_string());
            unserved.push(folder.mount.prefix.clone());
        }
        Ok(unserved)
    }
}
