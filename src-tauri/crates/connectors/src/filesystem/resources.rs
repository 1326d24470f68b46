//! Files as MCP resources. They give nothing that the allowed tools would not.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{
    CompleteResult, CompletionInfo, ListResourcesResult, Resource, ResourceContents,
    ResourceTemplate,
};

use super::Filesystem;
use super::address::{SCHEME, uri};
use super::reading::{Opened, Start, View, Window, mime_type};
use super::scope::{Filter, Scope};
use super::tools::{self, Listing};
use super::watch::Trust;
use crate::confine::walk::{Entry, Visitor};
use crate::confine::{Intent, Kind, absolute, name};
use crate::connector::Tools;
use crate::error::Error;
use crate::gate::Call;
use crate::page::{Page, decode_cursor, encode_cursor};

const RESOURCES_PER_PAGE: usize = 500;
const MAX_COMPLETIONS: usize = 100;
/// As base64 or with its escapes, this stays within a message.
const MAX_RESOURCE_BYTES: u64 = 5 << 20;
const MAX_ESCAPED_BYTES: usize = 7 << 20;
const WATCH_WAIT: Duration = Duration::from_secs(10);
const EVERYTHING: Filter = Filter { glob: None, recursive: true };

#[derive(Clone, Copy)]
pub enum Use {
    List,
    Read,
    Complete,
    Subscribe,
}

/// A resource that a client has subscribed to.
#[derive(Clone)]
pub struct Followed {
    pub folded_path: String,
    /// When it was subscribed to, and when it had last changed by then.
    pub at: i64,
    pub changed: i64,
    /// Where it takes rescans.
    pub fingerprint: Option<u64>,
}

impl Use {
    pub fn method(self) -> &'static str {
        match self {
            Use::List => "resources/list",
            Use::Read => "resources/read",
            Use::Complete => "completion/complete",
            Use::Subscribe => "resources/subscribe",
        }
    }

    pub fn check(self, connector: &Filesystem) -> Result<(), Error> {
        let read = || connector.allows(&tools::READ_FILE);
        let list = || {
            connector
                .allows(&tools::GLOB_FILES)
                .or(connector.allows(&tools::SEARCH_FILES))
                .or(connector.allows(&tools::LIST_DIRECTORY))
        };
        match self {
            Use::Read => read(),
            Use::List | Use::Complete => list(),
            Use::Subscribe => list().or(read()),
        }
    }
}

pub fn template() -> ResourceTemplate {
    ResourceTemplate::new(format!("{SCHEME}{{+path}}"), "file")
        .with_title("Shared file")
        .with_description("A file, by its path in the share")
}

pub async fn list(
    connector: Arc<Filesystem>,
    call: Arc<Call>,
    cursor: Option<String>,
) -> Result<ListResourcesResult, Error> {
    let from = cursor
        .filter(|cursor| !cursor.is_empty())
        .map(|cursor| decode_cursor(&cursor))
        .transpose()?;
    let listing = Listing::new(EVERYTHING, |entry| entry.kind == Kind::File);
    let (mut found, _) = listing
        .run(&connector, &call, "", Page::new(from.unwrap_or_default(), RESOURCES_PER_PAGE))
        .await?;
    found.fit(tools::MAX_RESULT_BYTES, |path, _| 4 * path.len() + 200);
    let resource = |(path, stat): (String, crate::confine::Stat)| {
        Resource::new(uri(&path), &path).with_mime_type(mime_type(&path)).with_size(stat.size)
    };
    let mut result =
        ListResourcesResult::with_all_items(found.items.into_iter().map(resource).collect());
    result.next_cursor = found.next.as_deref().map(encode_cursor);
    Ok(result)
}

/// Text and documents as text, all else as bytes.
pub async fn read(
    connector: Arc<Filesystem>,
    call: Arc<Call>,
    uri: &str,
) -> Result<ResourceContents, Error> {
    let (address, uri) = (connector.address(ours(uri)?)?, uri.to_owned());
    let mount = address.mount.clone();
    mount
        .run(Some(&call), move |root, job| {
            let place = address.locate(root, Intent::Read)?;
            let opened = Opened::new(&place)?;
            let view = opened.view(&address.mount, &place, job)?;
            let too_large = || {
                Error::unsuitable(
                    &place.shown,
                    "is too large for one message. Read it in pages with read_file",
                )
            };
            let window = Window { start: Start::Line(1), lines: None, bytes: MAX_RESOURCE_BYTES };
            let Some(page) = opened.page(&view, &window, job)? else {
                let bytes = (opened.stat.size <= MAX_RESOURCE_BYTES)
                    .then(|| opened.bytes(0, MAX_RESOURCE_BYTES))
                    .ok_or_else(too_large)??;
                return Ok(ResourceContents::blob(STANDARD.encode(bytes), uri)
                    .with_mime_type(mime_type(place.name())));
            };
            if page.next.is_some() || tools::json_length(&page.text) > MAX_ESCAPED_BYTES {
                return Err(too_large());
            }
            let mime = match (view, mime_type(place.name())) {
                (View::Document(_), _) => "text/markdown",
                (_, "application/octet-stream") => "text/plain",
                (_, mime) => mime,
            };
            Ok(ResourceContents::text(page.text, uri).with_mime_type(mime))
        })
        .await
}

/// Folders end in `/`, so that the next completion goes on inside.
pub async fn complete(
    connector: Arc<Filesystem>,
    call: Arc<Call>,
    typed: &str,
) -> Result<CompleteResult, Error> {
    let typed = typed.replace('\\', "/");
    let (folder, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let begun = name::composed(begun).to_lowercase();
    let listing = Listing::new(Filter { glob: None, recursive: false }, move |entry| {
        name::composed(entry.name).to_lowercase().starts_with(&begun)
            && (!entry.name.starts_with('.') || !begun.is_empty())
    });
    let (found, _) =
        listing.run(&connector, &call, folder, Page::new(String::new(), MAX_COMPLETIONS)).await?;
    let values = found
        .items
        .into_iter()
        .map(|(path, stat)| if stat.kind == Kind::Directory { path + "/" } else { path })
        .collect();
    Ok(CompleteResult::new(
        CompletionInfo::with_pagination(values, None, found.next.is_some())
            .map_err(|_| Error::Internal)?,
    ))
}

/// Returns once every later change will be noticed. The file need not exist yet.
pub async fn follow(
    connector: Arc<Filesystem>,
    call: Arc<Call>,
    uri: &str,
) -> Result<Followed, Error> {
    let scope = connector.scope(ours(uri)?, &EVERYTHING)?;
    let mounts = || scope.folders.iter().map(|folder| &folder.mount);
    mounts().for_each(|mount| mount.watch());
    let (mut path, mut changed) = (String::new(), 0);
    if let Some(address) = scope.folders.first().filter(|_| !scope.top.is_empty()).cloned() {
        let mount = address.mount.clone();
        let place = mount
            .run(Some(&call), move |root, _| {
                address.locate(root, Intent::Read).map(|place| place.path)
            })
            .await?;
        let _ =
            tokio::time::timeout(WATCH_WAIT, mount.feed.until(|trust| trust != Trust::Starting))
                .await;
        path = name::join(&mount.prefix, &place);
        changed = mount
            .run(Some(&call), move |root, _| {
                Ok(root.exact(&place)?.stat.map_or(0, |stat| stat.changed))
            })
            .await?;
    }
    let fingerprint = connector.fingerprint(uri).await;
    Ok(Followed {
        folded_path: absolute::folded_path(&path),
        at: crate::time::now(),
        changed,
        fingerprint,
    })
}

impl Filesystem {
    /// Changes with the names in the roots that need rescans. `None` if there are none, or one is away.
    pub async fn listing_fingerprint(&self) -> Option<u64> {
        fingerprint(self.scope("", &EVERYTHING).ok()?, false).await
    }

    /// Likewise for the content of a file or folder.
    pub async fn fingerprint(&self, uri: &str) -> Option<u64> {
        fingerprint(self.scope(uri, &EVERYTHING).ok()?, true).await
    }
}

async fn fingerprint(mut scope: Scope, contents: bool) -> Option<u64> {
    scope.folders.retain(|folder| folder.mount.feed.trust() == Trust::Rescans);
    scope.folders.first()?;
    let sum = Arc::new(Sum { contents, total: AtomicU64::new(0) });
    let visitor = sum.clone();
    let unserved = scope
        .unhurried()
        .gather(None, &Arc::new(Page::unlimited()), move |part| {
            let place = part.address.locate(part.root, Intent::Read)?;
            match place.stat {
                Some(stat) if stat.kind == Kind::Directory => {
                    part.walk(&*visitor).folder(&place).map(drop)
                }
                stat => {
                    visitor.add(&place.path, stat.map_or(0, |stat| stat.stamp()));
                    Ok(())
                }
            }
        })
        .await;
    unserved.ok()?.is_empty().then(|| sum.total.load(Relaxed))
}

/// A sum does not depend on the order of the walk, and needs no memory.
struct Sum {
    contents: bool,
    total: AtomicU64,
}

impl Sum {
    fn add(&self, path: &str, stamp: u64) {
        self.total.fetch_add(xxhash_rust::xxh3::xxh3_64_with_seed(path.as_bytes(), stamp), Relaxed);
    }
}

impl Visitor for Sum {
    type Item = ();

    fn wants(&self, entry: &Entry) -> bool {
        self.add(entry.path, 0);
        self.contents && entry.kind == Kind::File
    }

    fn inspect(&self, entry: &Entry) -> Result<Option<()>, Error> {
        self.add(entry.path, entry.stat()?.stamp());
        Ok(None)
    }
}

fn ours(uri: &str) -> Result<&str, Error> {
    let known = uri.get(..SCHEME.len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case(SCHEME));
    if known {
        Ok(uri)
    } else {
        Err(Error::NotFound(uri[..uri.floor_char_boundary(200)].to_owned()))
    }
}
