//! What a search or a glob still has to look at on disk, after asking the index.

use std::collections::{BTreeSet, HashSet};

use super::store::{Exception, Known, Span, Store, fingerprint};
use super::{Index, grams};
use crate::confine::{Root, Stat, name};
use crate::filesystem::watch::Trust;
use crate::storage::StorageError;

/// Up to this many suspects are looked up one by one. More are taken in slices by path, as the
/// first slice mostly fills the page.
const FEW: usize = 2000;
/// With more matching names than this, a walk finds a page of them sooner.
const MAX_NAMES: usize = 10_000;

#[derive(Default)]
pub struct Shortlist {
    /// Entries that may match, sorted.
    pub entries: Vec<String>,
    /// Places that have to be walked, sorted.
    pub stale: Vec<String>,
    /// Other files that cannot be read, and why.
    pub problems: Vec<(String, String)>,
    /// The fingerprints of files in stale places that cannot match unless they have changed.
    pub cleared: HashSet<i64>,
    rest: Option<Rest>,
}

/// The suspects that are yet to be listed.
struct Rest {
    condition: String,
    span: Span,
    slice: usize,
    stale: BTreeSet<String>,
}

impl Shortlist {
    pub fn clears(&self, path: &str, stat: &Stat) -> bool {
        !stat.online_only && self.cleared.contains(&fingerprint(path, stat))
    }

    /// The first path that `Index::go_on` may bring.
    pub fn rest_starts_at(&self) -> Option<&str> {
        self.rest.as_ref().map(|rest| rest.span.from.as_str())
    }
}

impl Index {
    /// For a search for `regex` in the folder `scope`, from the path `from` on. `None` if the index
    /// cannot help.
    pub fn shortlist(
        &self,
        root: &Root,
        (scope, from): (&str, &str),
        regex: &str,
        trust: Trust,
    ) -> Option<Shortlist> {
        let condition = grams::condition(regex)?;
        // Read before the index is, so that a change is in at least one of them.
        let stale = self.stale_places(root, scope, trust);
        let listed = self.reader.lock().snapshot(|store| {
            let mut list =
                Shortlist { stale: stale.iter().cloned().collect(), ..Shortlist::default() };
            for span in stale.iter().flat_map(|place| Span::at(place)) {
                let mut rest = Some(span);
                while let Some(span) = rest {
                    rest = sift(store, &condition, span, 16 * FEW, |known, suspect| {
                        list.cleared
                            .extend((known.ordinary && !suspect).then_some(known.fingerprint))
                    })?;
                }
            }
            if stale.contains(scope) {
                return Ok(list);
            }
            let span = Span::inside(scope).starting_at(from);
            for Exception { path, problem } in store
                .exceptions(&span)?
                .into_iter()
                .filter(|exception| !lies_in(&exception.path, &stale))
            {
                match problem {
                    Some(problem) => list.problems.push((path, problem)),
                    None => list.entries.push(path),
                }
            }
            let suspects = store.matching(&condition, 0..=i64::MAX, Some(FEW))?;
            if suspects.len() == FEW {
                list.rest = Some(Rest { condition, span, slice: FEW, stale });
                return Ok(list);
            }
            for id in suspects {
                list.entries.extend(
                    store.path_of(id)?.filter(|path| span.holds(path) && !lies_in(path, &stale)),
                );
            }
            list.entries.sort_unstable();
            Ok(list)
        });
        self.unless_failed(listed)
    }

    /// The next slice of suspects. `None` if the index has failed.
    pub fn go_on(&self, former: Shortlist) -> Option<Shortlist> {
        let (Rest { condition, span, slice, stale }, mut entries) = (former.rest?, Vec::new());
        let keep = |known: Known, suspect: bool| {
            entries.extend(Some(known.path).filter(|path| suspect && !lies_in(path, &stale)))
        };
        let rest = self.reader.lock().snapshot(|store| sift(store, &condition, span, slice, keep));
        let rest = self.unless_failed(rest)?.map(|span| Rest {
            condition,
            span,
            slice: (4 * slice).min(16 * FEW),
            stale,
        });
        Some(Shortlist { entries, rest, ..Shortlist::default() })
    }

    /// For finding the `wanted` paths in the folder `scope`. `None` if a walk is the better way.
    pub fn shortlist_names(
        &self,
        root: &Root,
        scope: &str,
        trust: Trust,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Option<Shortlist> {
        let stale =
            Some(self.stale_places(root, scope, trust)).filter(|stale| !stale.contains(scope))?;
        let entries = self
            .reader
            .lock()
            .paths(&Span::inside(scope), MAX_NAMES, |path| wanted(path) && !lies_in(path, &stale));
        let entries = self.unless_failed(entries).filter(|entries| entries.len() < MAX_NAMES)?;
        Some(Shortlist { entries, stale: stale.into_iter().collect(), ..Shortlist::default() })
    }
}

/// Tells `each` whether the first entries of `span` satisfy the condition, and returns what is left.
fn sift(
    store: &Store,
    condition: &str,
    span: Span,
    count: usize,
    mut each: impl FnMut(Known, bool),
) -> Result<Option<Span>, StorageError> {
    let mut slice = Vec::new();
    store.known(&span, Some(count + 1), |known| slice.push(known))?;
    let rest =
        slice.drain(count.min(slice.len())..).next().map(|next| span.starting_at(&next.path));
    let ids = || slice.iter().map(|known| known.id);
    // Files are indexed in path order, so these mostly lie close together.
    if let Some((first, last)) = ids().min().zip(ids().max()) {
        let suspects = store.matching(condition, first..=last, None)?;
        for known in slice {
            let suspect = suspects.binary_search(&known.id).is_ok();
            each(known, suspect);
        }
    }
    Ok(rest)
}

fn lies_in(path: &str, places: &BTreeSet<String>) -> bool {
    !places.is_empty() && name::lineage(path).any(|place| places.contains(place))
}
