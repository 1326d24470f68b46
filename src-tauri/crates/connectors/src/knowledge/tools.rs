//! `rag_search`, `rag_patch` and `event_dispatch`.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::Space;
use super::search::{Hit, Search};
use crate::gate::Call;
use crate::page::{decode_cursor, encode_cursor, foreign_cursor};
use crate::tool::{
    Effect, Parameter, Reply, Shape, Tool, optional, required, structured, structured_verbatim,
};

const DEFAULT_HITS: usize = 10;
const MAX_HITS: usize = 500;

pub trait HasSpace: Send + Sync + 'static {
    fn space(&self) -> &Space;
}

pub const fn rag_search<C: HasSpace>() -> Tool<C> {
    const PARAMETERS: &[Parameter] = &[
        required("query", Shape::Text, "Words or a question; there are no operators"),
        optional(
            "filter",
            Shape::Object,
            "Only chunks with this metadata, such as {\"year\": 2026}. A list matches any of its values",
        ),
        optional("limit", Shape::Count, "How many chunks. Default 10, at most 500"),
        optional("cursor", Shape::Text, "The next_cursor of the previous page"),
    ];
    Tool {
        name: "rag_search",
        title: "Search stored knowledge",
        description: "Finds the stored chunks that best match a query, by their words. German \
            inflections, umlaut spellings and compounds are understood; synonyms are not.",
        effect: Effect::Reads,
        parameters: PARAMETERS,
        run: |connector, call| Box::pin(search(connector.space().clone(), call)),
    }
}

pub const fn rag_patch<C: HasSpace>() -> Tool<C> {
    const CHUNK: &str = r#"{"type": "object", "required": ["id"], "properties": {
        "id": {"type": "string", "description": "Your own unique name for the chunk"},
        "text": {"type": "string", "description": "Without it, the chunk keeps its text, or gets that of the file in url"},
        "url": {"type": "string", "description": "Where it comes from. A data: URL is stored as a file"},
        "metadata": {"type": "object"},
        "addedAutomatically": {"type": "boolean"}}}"#;
    const PARAMETERS: &[Parameter] = &[
        optional("chunks", Shape::Objects(CHUNK), "To add. Each replaces the chunk of its id"),
        optional("delete", Shape::Texts, "The ids of chunks to delete, before any is added"),
    ];
    Tool {
        name: "rag_patch",
        title: "Change stored knowledge",
        description: "Adds, replaces and deletes the chunks that rag_search finds. They are kept \
            on the user's computer. A deletion cannot be undone.",
        effect: Effect::Alters,
        parameters: PARAMETERS,
        run: |connector, call| Box::pin(patch(connector.space().clone(), call)),
    }
}

pub const fn event_dispatch<C: HasSpace>() -> Tool<C> {
    const PARAMETERS: &[Parameter] = &[
        required("type", Shape::Text, "What happened, such as invoice.received"),
        optional("id", Shape::Text, "An event with an id that is stored already is not added"),
        optional("objectId", Shape::Text, "What it happened to"),
        optional("data", Shape::Object, "Details for whoever handles it"),
        optional("metadata", Shape::Object, "Further notes"),
        optional("causedBy", Shape::Text, "Who or what caused it"),
        optional("timestamp", Shape::Text, "RFC 3339 time or date. Default: now"),
    ];
    Tool {
        name: "event_dispatch",
        title: "Dispatch an event",
        description: "Stores an event, which starts the owner's automations for its type.",
        effect: Effect::Alters,
        parameters: PARAMETERS,
        run: |connector, call| Box::pin(dispatch(connector.space().clone(), call)),
    }
}

#[derive(Serialize)]
struct Found {
    chunks: Vec<Hit>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

async fn search(space: Space, call: Arc<Call>) -> Reply {
    let arguments = &call.arguments;
    let skip: usize = match arguments.optional("cursor") {
        Some(cursor) => decode_cursor(cursor)?.parse().map_err(|_| foreign_cursor())?,
        None => 0,
    };
    let search = Search {
        query: arguments.text("query").to_owned(),
        filter: arguments.get("filter").and_then(Value::as_object).cloned().unwrap_or_default(),
        skip,
        limit: arguments.count("limit").unwrap_or(DEFAULT_HITS).min(MAX_HITS),
    };
    let (chunks, truncated) = space.search(search).await?;
    let next_cursor = truncated.then(|| encode_cursor(&(skip + chunks.len()).to_string()));
    structured_verbatim(Found { chunks, truncated, next_cursor })
}

async fn patch(space: Space, call: Arc<Call>) -> Reply {
    let [chunks, delete] = ["chunks", "delete"].map(|name| call.arguments.records(name).to_vec());
    let (ids, deleted) = space.patch(chunks, delete).await?;
    structured(json!({"chunkIds": ids, "deletedCount": deleted}))
}

async fn dispatch(space: Space, call: Arc<Call>) -> Reply {
    let event = call.arguments.all().map(|(name, value)| (name, value.clone())).collect();
    structured(space.dispatch(event, &call.sender).await?)
}
