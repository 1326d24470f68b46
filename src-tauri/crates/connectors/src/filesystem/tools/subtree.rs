//! All that a folder holds, for the tools that act on it as a whole.

use crate::confine::walk::{Entry, Everything, Visitor, Walk};
use crate::confine::{Kind, Place, Protection, Root, Stat, name};
use crate::error::Error;
use crate::job::Job;
use crate::page::Page;

const MAX_ENTRIES: usize = 200_000;

/// By path from the folder; a folder comes before what it holds.
type Entries<T> = Vec<(String, T)>;

pub struct Subtree {
    pub entries: Entries<Stat>,
    pub hidden: usize,
}

impl Subtree {
    /// Empty for a file. Fails rather than leave out what cannot be read.
    pub fn of(root: &Root, place: &Place, job: &Job) -> Result<Subtree, Error> {
        let (entries, hidden) = walk(root, place, job, &Everything, MAX_ENTRIES)?;
        match entries.get(MAX_ENTRIES) {
            None => Ok(Subtree { entries, hidden }),
            Some(_) => Err(Error::unsuitable(
                &place.shown,
                format!("holds more than {MAX_ENTRIES} entries. Work on its folders one by one"),
            )),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.entries
            .iter()
            .filter(|(_, stat)| stat.kind == Kind::File)
            .map(|(_, stat)| stat.size)
            .sum()
    }
}

/// The first path in a folder for which `objects` holds, in a folder of any size. Also counts what is hidden.
pub fn find(
    root: &Root,
    place: &Place,
    job: &Job,
    objects: impl Fn(&str) -> bool + Sync,
) -> Result<(Option<String>, usize), Error> {
    struct Finder<'a, F>(&'a str, F);
    impl<F: Fn(&str) -> bool + Sync> Visitor for Finder<'_, F> {
        type Item = ();

        fn wants(&self, entry: &Entry) -> bool {
            name::beneath(entry.path, self.0).is_some_and(&self.1)
        }

        fn inspect(&self, _: &Entry) -> Result<Option<()>, Error> {
            Ok(Some(()))
        }
    }
    let (found, hidden) = walk(root, place, job, &Finder(&place.shown, objects), 0)?;
    Ok((found.into_iter().next().map(|(path, ())| path), hidden))
}

/// What the assistant cannot see, it may not take away either.
pub fn refuse_hidden(place: &Place, hidden: usize) -> Result<(), Error> {
    if hidden == 0 {
        Ok(())
    } else {
        Err(Error::Protected(place.shown.clone(), Protection::HoldsHidden))
    }
}

/// The entry at `path` inside `folder`, following no link.
pub fn child(root: &Root, folder: &Place, path: &str) -> Result<Place, Error> {
    Ok(Place {
        shown: name::join(&folder.shown, path),
        ..root.exact(&name::join(&folder.path, path))?
    })
}

/// Gives one item more than `limit` if there are more.
fn walk<V: Visitor>(
    root: &Root,
    place: &Place,
    job: &Job,
    visitor: &V,
    limit: usize,
) -> Result<(Entries<V::Item>, usize), Error> {
    if place.kind() != Some(Kind::Directory) {
        return Ok((Vec::new(), 0));
    }
    let page = Page::new(String::new(), limit + 1);
    let hidden = Walk::new(root, job, &page, visitor).folder(place)?;
    let found = page.finish();
    if let Some(skipped) = found.skipped.first() {
        return Err(Error::unsuitable(
            &place.shown,
            format!(
                "cannot be read whole, so nothing was changed. `{}`: {}",
                skipped.paths[0], skipped.reason
            ),
        ));
    }
    let inside = |(path, item): (String, V::Item)| {
        Some((name::beneath(&path, &place.shown)?.to_owned(), item))
    };
    Ok((found.items.into_iter().filter_map(inside).collect(), hidden))
}
