//! `list_changes`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{CURSOR, LIMIT, MAX_ENTRIES, Tool, require_whole_unless_paged};
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::gate::Call;
use crate::glob::Glob;
use crate::page::{Page, decode_cursor, encode_cursor, foreign_cursor};
use crate::time;
use crate::tool::{Effect, Reply, Shape, optional, structured};

pub static LIST_CHANGES: Tool = Tool {
    name: "list_changes",
    title: "List changed files",
    description: "Lists the files that were created, modified or deleted since a time, by anyone. \
        Pass the result's timestamp as last_modified next time, and no change is missed.",
    effect: Effect::Reads,
    parameters: &[
        optional("pattern", Shape::Text, "Only files that match this glob pattern"),
        optional(
            "last_modified",
            Shape::Text,
            "RFC 3339 time or date. Default: the previous call, or the start of tracking",
        ),
        LIMIT,
        CURSOR,
    ],
    run: |connector, call| Box::pin(list_changes(connector, call)),
};

/// All pages of one answer speak of the same comparison.
#[derive(Serialize, Deserialize)]
struct Cursor {
    since: i64,
    until: i64,
    from: String,
}

#[derive(Clone, Copy, PartialEq)]
enum What {
    Created,
    Modified,
    Deleted,
}

async fn list_changes(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let (tracker, arguments) =
        (connector.tracker.as_ref().ok_or(Error::Internal)?, &call.arguments);
    let glob = arguments
        .optional("pattern")
        .map(|pattern| connector.glob(pattern, Glob::new))
        .transpose()?;
    let since = arguments.time("last_modified")?;
    let (record, cursor, unavailable) = match arguments.optional("cursor") {
        Some(cursor) => {
            let cursor: Cursor =
                serde_json::from_str(&decode_cursor(cursor)?).map_err(|_| foreign_cursor())?;
            (tracker.load().await?, cursor, Vec::new())
        }
        None => {
            let compared = tracker.compare(&connector, &call).await?;
            let cursor = Cursor {
                since: since.unwrap_or(compared.previous),
                until: compared.record.compared,
                from: String::new(),
            };
            (compared.record, cursor, compared.unavailable)
        }
    };
    let page = Page::new(
        cursor.from.clone(),
        arguments.count("limit").unwrap_or(MAX_ENTRIES).min(MAX_ENTRIES),
    );
    let changed = record
        .files
        .into_iter()
        .filter(|(path, history)| history.changed > cursor.since && page.admits(path));
    // The record may be older than an exclusion.
    for (path, history) in changed.filter(|(path, _)| {
        glob.as_ref().is_none_or(|glob| glob.matches(path)) && connector.shows(path)
    }) {
        let what = match history.stamp {
            None => What::Deleted,
            Some(_) if history.created > cursor.since => What::Created,
            Some(_) => What::Modified,
        };
        page.add(path, what);
    }
    let mut found = page.finish();
    require_whole_unless_paged(&mut found, arguments).map_err(|error| {
        // This call has become "the previous one", so asking again without a time would find nothing.
        let since = time::from_nanoseconds(cursor.since);
        Error::argument(
            "limit",
            format!(
                "is needed, with last_modified \"{since}\". {}",
                error.to_string().trim_end_matches('.')
            ),
        )
    })?;
    let paths = |wanted| {
        found
            .items
            .iter()
            .filter(|(_, what)| *what == wanted)
            .map(|(path, _)| path)
            .collect::<Vec<_>>()
    };
    structured(json!({
        "created": paths(What::Created),
        "modified": paths(What::Modified),
        "deleted": paths(What::Deleted),
        "timestamp": time::from_nanoseconds(cursor.until),
        "unavailable": Some(unavailable).filter(|unavailable| !unavailable.is_empty()),
        "truncated": found.next.is_some(),
        "next_cursor": found.next.clone().map(|from| encode_cursor(&json!(Cursor { from, ..cursor }).to_string())),
    }))
}
