//! `search_files`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hubport_documents::{Format, Priority};
use serde::Serialize;

use super::query::{Hits, Query, Snippet};
use super::{CURSOR, FOLDER, MAX_RESULT_BYTES, Tool, json_length, requested_page};
use crate::confine::walk::{Entry, Visitor};
use crate::confine::{Intent, Kind, Place, name};
use crate::error::Error;
use crate::filesystem::index::{Index, Shortlist};
use crate::filesystem::reading::mime_type;
use crate::filesystem::scope::{Filter, Part};
use crate::filesystem::{Filesystem, content};
use crate::gate::Call;
use crate::glob::Glob;
use crate::page::{Skipped, encode_cursor};
use crate::tool::{Effect, Reply, Shape, optional, structured_verbatim};

const DEFAULT_LIMIT: usize = 100;

pub static SEARCH_FILES: Tool = Tool {
    name: "search_files",
    title: "Search files",
    description: "Finds files by what they contain, by name, or both. It looks inside text, PDF, Word, Excel, PowerPoint, \
        OpenDocument, RTF and mail files, and gives snippets with their line and their page, sheet or slide. \
        `skipped` lists what could not be read.",
    effect: Effect::Reads,
    parameters: &[
        optional(
            "content",
            Shape::Text,
            "Text that the file must contain, also inside words, in any letter case",
        ),
        optional(
            "pattern",
            Shape::Text,
            "Part of the file's name, or a glob pattern such as *.pdf",
        ),
        FOLDER,
        optional("recursive", Shape::Flag, "Also look in all folders beneath. Default: true"),
        optional(
            "mime_type",
            Shape::Text,
            "Only files of this type, such as application/pdf or image/*",
        ),
        optional("regex", Shape::Flag, "The content is a regular expression. Default: false"),
        optional(
            "case_sensitive",
            Shape::Flag,
            "The content's letter case must match. Default: false",
        ),
        optional("limit", Shape::Count, "Files per page. Default: 100"),
        CURSOR,
    ],
    run: |connector, call| Box::pin(search_files(connector, call)),
};

#[derive(Serialize)]
struct Found {
    matches: Vec<Match>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<Vec<Skipped>>,
    indexed: bool,
    /// Not everything has been looked at: time ran out, or a root is away.
    #[serde(skip_serializing_if = "Option::is_none")]
    partial: Option<bool>,
}

#[derive(Serialize)]
struct Match {
    path: String,
    snippets: Vec<Snippet>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more_snippets: bool,
}

struct Search {
    filter: Filter,
    mime_type: Option<String>,
    query: Option<Query>,
    indexed: AtomicBool,
}

/// The search in one root.
struct Searcher<'a> {
    search: &'a Search,
    part: &'a Part<'a, Hits>,
    /// The folder that the filter's paths count from.
    top: &'a str,
    index: Option<&'a Index>,
    shortlist: Option<&'a Shortlist>,
}

async fn search_files(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let arguments = &call.arguments;
    let glob = arguments
        .optional("pattern")
        .map(|pattern| connector.glob(pattern, Glob::loose))
        .transpose()?;
    let query = arguments.optional("content").map(|content| {
        Query::new(content, arguments.flag("regex"), arguments.flag("case_sensitive"))
    });
    let search = Arc::new(Search {
        filter: Filter { glob, recursive: arguments.flag_or("recursive", true) },
        mime_type: arguments
            .optional("mime_type")
            .map(|given| given.trim().trim_end_matches(['*', '/']).to_lowercase()),
        indexed: AtomicBool::new(query.is_some()),
        query: query.transpose()?,
    });
    let (scope, page) = (
        connector.scope(arguments.text("path"), &search.filter)?,
        Arc::new(requested_page(arguments, DEFAULT_LIMIT)?),
    );
    let mut turns = Vec::new();
    for folder in &scope.folders {
        turns.push(folder.mount.searches.acquire().await);
    }
    let (searching, whole_share) = (search.clone(), scope.top.is_empty());
    let unserved =
        scope.gather(Some(&call), &page, move |part| searching.run(part, whole_share)).await?;
    if search.query.is_some() {
        scope.folders.iter().for_each(|folder| folder.mount.build_index());
    }
    let mut found = page.finish();
    found.fit(MAX_RESULT_BYTES, |path, hits| {
        json_length(path)
            + hits.snippets.iter().map(|snippet| json_length(&snippet.text) + 100).sum::<usize>()
            + 60
    });
    structured_verbatim(Found {
        skipped: found.take_skipped(),
        truncated: found.next.is_some(),
        next_cursor: found.next.as_deref().map(encode_cursor),
        indexed: search.indexed.load(Relaxed) && unserved.is_empty(),
        partial: (found.out_of_time || !unserved.is_empty()).then_some(true),
        matches: found
            .items
            .into_iter()
            .map(|(path, hits)| Match { path, snippets: hits.snippets, more_snippets: hits.more })
            .collect(),
    })
}

impl Search {
    fn run(&self, part: &Part<Hits>, whole_share: bool) -> Result<(), Error> {
        let (mount, place) = (&part.address.mount, part.address.locate(part.root, Intent::Read)?);
        let is_folder = place.existing()?.kind == Kind::Directory;
        // The index knows each file by one path: the real one, spelled as on disk.
        let path = part.root.spelled_as_on_disk(&place.path)?;
        let place = Place { shown: name::join(&mount.prefix, &path), path, ..place };
        let top = if whole_share {
            ""
        } else if is_folder {
            &place.shown
        } else {
            name::split(&place.shown).0
        };
        let index = self.query.as_ref().and_then(|_| mount.index());
        let complete = index.as_ref().is_some_and(|index| index.is_complete());
        let searcher =
            Searcher { search: self, part, top, index: index.as_deref(), shortlist: None };
        if !is_folder {
            part.walk(&searcher).paths(&mount.prefix, std::slice::from_ref(&place.path), &[])?;
        } else if !searcher.search_with_index(&place)? {
            part.walk(&searcher).folder(&place)?;
        }
        self.indexed.fetch_and(complete && index.is_some_and(|index| index.is_complete()), Relaxed);
        Ok(())
    }
}

impl Searcher<'_> {
    /// False if the index could not help, or not to the end.
    fn search_with_index(&self, folder: &Place) -> Result<bool, Error> {
        let (Some(index), Some(query), Part { address, root, page, .. }) =
            (self.index, &self.search.query, self.part)
        else {
            return Ok(false);
        };
        let prefix = &address.mount.prefix;
        let from = name::beneath(page.start(), prefix).unwrap_or_default();
        let mut next =
            index.shortlist(root, (&folder.path, from), &query.source, address.mount.feed.trust());
        while let Some(shortlist) = next {
            self.note_problems(&shortlist);
            self.part.walk(&Searcher { shortlist: Some(&shortlist), ..*self }).paths(
                prefix,
                &shortlist.entries,
                &shortlist.stale,
            )?;
            if shortlist
                .rest_starts_at()
                .is_none_or(|rest| page.ends_before(&name::join(prefix, rest)))
            {
                return Ok(true);
            }
            next = index.go_on(shortlist);
        }
        Ok(false)
    }

    fn wants_path(&self, path: &str) -> bool {
        let is_of_type = |wanted: &String| name::beneath(mime_type(path), wanted).is_some();
        self.search.filter.matches(self.top, path)
            && self.search.mime_type.as_ref().is_none_or(is_of_type)
    }

    /// Counts the files that the index knows to be unreadable, as a scan would.
    fn note_problems(&self, shortlist: &Shortlist) {
        for (path, problem) in &shortlist.problems {
            let path = name::join(&self.part.address.mount.prefix, path);
            if self.wants_path(&path) && self.part.page.admits(&path) {
                self.part.page.skip(&path, problem.clone());
            }
        }
    }

    fn search_file(&self, entry: &Entry, query: &Query) -> Result<Hits, Error> {
        let (mount, job) = (&self.part.address.mount, self.part.job);
        let path = name::beneath(entry.path, &mount.prefix).unwrap_or(entry.path);
        if let Some(shortlist) = self.shortlist.filter(|shortlist| !shortlist.cleared.is_empty())
            && shortlist.clears(path, &entry.stat()?)
        {
            return Ok(Hits::default());
        }
        let Some(format) = Format::of_name(entry.name) else {
            let ((file, stat), mut hits) = (entry.open()?, Hits::default());
            content::for_each_chunk(&file, stat.size, entry.path, job, |chunk| {
                query.search(&chunk, &mut hits);
                if hits.more { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            return Ok(hits);
        };
        let stat = entry.stat()?;
        let document = self
            .index
            .filter(|_| !stat.online_only)
            .and_then(|index| index.document(path, &stat, entry.path))
            .unwrap_or_else(|| {
                let (file, stat) = entry.open()?;
                content::extract(
                    mount.share.host.documents(),
                    format,
                    (&file, stat.size),
                    entry.path,
                    Priority::Interactive,
                    job,
                )
            })?;
        if document.scanned_pages > 0 {
            self.part.page.skip(
                entry.path,
                "partly scanned: some pages are images with no text layer".into(),
            );
        }
        Ok(query.search_document(&document))
    }
}

impl Visitor for Searcher<'_> {
    type Item = Hits;

    fn enters(&self, folder: &str) -> bool {
        self.search.filter.enters(self.top, folder)
    }

    fn wants(&self, entry: &Entry) -> bool {
        entry.kind == Kind::File && self.wants_path(entry.path)
    }

    fn inspect(&self, entry: &Entry) -> Result<Option<Hits>, Error> {
        match &self.search.query {
            Some(query) => {
                Ok(Some(self.search_file(entry, query)?).filter(|hits| !hits.snippets.is_empty()))
            }
            None => Ok(Some(Hits::default())),
        }
    }
}
