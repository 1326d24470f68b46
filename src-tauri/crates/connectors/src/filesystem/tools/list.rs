//! `list_directory` and `glob_files`.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::{CURSOR, FOLDER, LIMIT, MAX_ENTRIES, Tool, requested_page, require_whole_unless_paged};
use crate::confine::walk::{Entry, Visitor};
use crate::confine::{Intent, Kind, Place, Stat};
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::filesystem::address::Address;
use crate::filesystem::index::Shortlist;
use crate::filesystem::scope::{Filter, Part};
use crate::gate::Call;
use crate::glob::Glob;
use crate::page::{Finished, Page, Skipped, encode_cursor};
use crate::status::RootState;
use crate::tool::{Effect, Reply, Shape, optional, required, structured_verbatim};

pub static LIST_DIRECTORY: Tool = Tool {
    name: "list_directory",
    title: "List a folder",
    description: "Lists the files and folders in a folder, with size and time of last change, sorted by path.",
    effect: Effect::Reads,
    parameters: &[
        FOLDER,
        optional("recursive", Shape::Flag, "Also list all folders beneath. Default: false"),
        optional(
            "include_hidden",
            Shape::Flag,
            "Also list hidden files, such as those starting with a dot. Default: false",
        ),
        LIMIT,
        CURSOR,
    ],
    run: |connector, call| Box::pin(list_directory(connector, call)),
};

pub static GLOB_FILES: Tool = Tool {
    name: "glob_files",
    title: "Find files by name",
    description: "Finds files and folders by a glob pattern, in any letter case. A pattern without `/`, such as *.pdf, \
        matches names at any depth; one with `/`, such as 2026/**/*.{xlsx,csv}, matches paths from the folder.",
    effect: Effect::Reads,
    parameters: &[
        required("pattern", Shape::Text, "Glob pattern with *, **, ?, [a-z] and {a,b}"),
        FOLDER,
        optional("recursive", Shape::Flag, "Also look in all folders beneath. Default: true"),
        optional(
            "modified_since",
            Shape::Text,
            "Only what was modified at or after this RFC 3339 time or date",
        ),
        LIMIT,
        CURSOR,
    ],
    run: |connector, call| Box::pin(glob_files(connector, call)),
};

/// Entries with their sizes and times.
pub struct Listing<F> {
    filter: Filter,
    wanted: F,
    dotfiles: bool,
    modified_since: i64,
    top: String,
}

#[derive(Serialize)]
struct Entries<'a> {
    entries: Vec<Described<'a>>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<Vec<Skipped>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<bool>,
}

#[derive(Serialize)]
pub struct Described<'a> {
    path: &'a str,
    r#type: Kind,
    size: u64,
    modified: Timestamp,
}

async fn list_directory(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let listing =
        Listing::new(Filter { glob: None, recursive: call.arguments.flag("recursive") }, |_| true);
    Listing { dotfiles: call.arguments.flag("include_hidden"), ..listing }
        .reply(&connector, &call)
        .await
}

async fn glob_files(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let glob = connector.glob(call.arguments.text("pattern"), Glob::new)?;
    let listing = Listing::new(
        Filter { glob: Some(glob), recursive: call.arguments.flag_or("recursive", true) },
        |_| true,
    );
    Listing {
        modified_since: call.arguments.time("modified_since")?.unwrap_or(i64::MIN),
        ..listing
    }
    .reply(&connector, &call)
    .await
}

impl Filesystem {
    /// Compiles the argument `pattern`, which may start like a path does.
    pub fn glob(
        &self,
        pattern: &str,
        compile: fn(&str) -> Result<Glob, crate::glob::GlobError>,
    ) -> Result<Glob, Error> {
        if pattern.split(['/', '\\']).any(|part| part == "..") {
            return Err(Error::Outside);
        }
        let absolute = crate::confine::absolute::names_of(pattern, cfg!(windows)).is_some()
            || pattern.contains("://");
        let relative = self.shown(pattern).filter(|_| absolute).map(|path| format!("/{path}"));
        match relative.as_deref().unwrap_or(pattern) {
            "" => Err(Error::argument("pattern", "must not be empty")),
            pattern => compile(pattern).map_err(|cause| {
                Error::argument("pattern", format!("is not a valid pattern: {cause}"))
            }),
        }
    }
}

impl<F: Fn(&Entry) -> bool + Send + Sync + 'static> Listing<F> {
    pub fn new(filter: Filter, wanted: F) -> Listing<F> {
        Listing { filter, wanted, dotfiles: true, modified_since: i64::MIN, top: String::new() }
    }

    /// Also says whether a root is missing from it.
    pub async fn run(
        self,
        connector: &Filesystem,
        call: &Call,
        folder: &str,
        page: Page<Stat>,
    ) -> Result<(Finished<Stat>, bool), Error> {
        let scope = connector.scope(folder, &self.filter)?;
        let (listing, page) = (Listing { top: scope.top.clone(), ..self }, Arc::new(page));
        // A volume is listed as it was last seen, so that its drive cannot hold up the top.
        connector.share.settled.cancelled().await;
        for volume in &scope.volumes {
            let (name, stat) =
                (&volume.prefix, volume.last_seen().map_or(Stat::UNKNOWN_FOLDER, |(_, stat)| stat));
            if listing.wants(&Entry::outside_any_folder(name, stat))
                && page.admits(name)
                && stat.modified >= listing.modified_since
            {
                page.add(name.clone(), stat);
            }
            let state = volume.status().state;
            if state != RootState::Ready && !listing.filter.enters("", name) {
                page.skip(name, volume.unavailable(state).to_string());
            }
        }
        let gathering = scope.gather(Some(call), &page, move |part| {
            let mut walk = part.walk(&listing);
            walk.dotfiles = listing.dotfiles;
            let place = part.address.locate(part.root, Intent::Read)?;
            match listing.shortlist(part, &place) {
                Some(names) => {
                    walk.paths(&part.address.mount.prefix, &names.entries, &names.stale).map(drop)
                }
                None => walk.folder(&place).map(drop),
            }
        });
        let unserved = gathering.await?;
        Ok((page.finish(), !unserved.is_empty()))
    }

    /// Where there is an index, it knows the names too.
    fn shortlist(&self, part: &Part<Stat>, folder: &Place) -> Option<Shortlist> {
        let Address { mount, path } = part.address;
        let is_deep_glob = self.filter.recursive
            && self.filter.glob.as_ref().is_some_and(|glob| glob.depth().is_none());
        let index = mount
            .indexing
            .current()
            .filter(|_| is_deep_glob && folder.kind() == Some(Kind::Directory))?;
        // It knows each by its real path alone.
        part.root.spelled_as_on_disk(&folder.path).ok().filter(|real| real == path)?;
        let mut shown = String::new();
        index.shortlist_names(part.root, path, mount.feed.trust(), |path| {
            shown.clear();
            shown.extend([
                mount.prefix.as_str(),
                if mount.prefix.is_empty() { "" } else { "/" },
                path,
            ]);
            self.filter.matches(&self.top, &shown) && part.page.admits(&shown)
        })
    }

    async fn reply(self, connector: &Filesystem, call: &Call) -> Reply {
        let page = requested_page(&call.arguments, MAX_ENTRIES)?;
        let (mut found, incomplete) =
            self.run(connector, call, call.arguments.text("path"), page).await?;
        require_whole_unless_paged(&mut found, &call.arguments)?;
        structured_verbatim(Entries {
            skipped: found.take_skipped(),
            entries: found.items.iter().map(|(path, stat)| Described::new(path, stat)).collect(),
            truncated: found.next.is_some(),
            next_cursor: found.next.as_deref().map(encode_cursor),
            partial: incomplete.then_some(true),
        })
    }
}

impl<F: Fn(&Entry) -> bool + Sync> Visitor for Listing<F> {
    type Item = Stat;

    fn enters(&self, folder: &str) -> bool {
        self.filter.enters(&self.top, folder)
    }

    fn wants(&self, entry: &Entry) -> bool {
        self.filter.matches(&self.top, entry.path) && (self.wanted)(entry)
    }

    fn inspect(&self, entry: &Entry) -> Result<Option<Stat>, Error> {
        Ok(Some(entry.stat()?).filter(|stat| stat.modified >= self.modified_since))
    }
}

impl<'a> Described<'a> {
    pub fn new(path: &'a str, stat: &Stat) -> Described<'a> {
        Described {
            path,
            r#type: if stat.kind == Kind::Special { Kind::File } else { stat.kind },
            // A link's size is the length of its target, which may lie outside.
            size: if stat.kind == Kind::File { stat.size } else { 0 },
            modified: crate::time::from_nanoseconds(
                stat.modified.div_euclid(1_000_000).saturating_mul(1_000_000),
            ),
        }
    }
}
