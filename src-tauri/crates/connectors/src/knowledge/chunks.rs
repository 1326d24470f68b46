//! Adding and deleting chunks. A call does all that it asks for, or nothing.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{Fields, as_name, uuid_of};
use super::index::{Changes, Key};
use super::uploads::{self, Source};
use super::{Space, SpaceError, begin_write, require_room};
use crate::error::Error;
use crate::host::Host;
use crate::job::blocking;
use crate::storage;

/// Text and metadata as JSON. A search result holds it twice, and must fit into one message.
pub const MAX_CHUNK_BYTES: usize = 2 << 20;

struct Given {
    id: String,
    source_id: String,
    text: Option<String>,
    /// The text of the file, where no `text` was given.
    extracted: Option<String>,
    source: Option<Source>,
    metadata: Option<String>,
    added_automatically: Option<bool>,
}

struct Chunk {
    source_id: String,
    added_automatically: bool,
    is_extracted: bool,
    url: Option<String>,
    metadata: Option<String>,
    text: String,
}

/// One transaction's work.
struct Patch<'a> {
    connection: &'a Connection,
    index: Changes,
    /// Files that a chunk no longer refers to.
    released: Vec<String>,
}

impl Space {
    pub async fn add_chunks(&self, chunks: Value) -> Result<Value, Error> {
        let Value::Array(chunks) = chunks else {
            return Err(Error::argument("chunks", "must be a list of objects"));
        };
        Ok(json!({"chunkIds": self.patch(chunks, Vec::new()).await?.0}))
    }

    /// Takes one id or a list, each as it was given or as its UUID.
    pub async fn delete_chunks(&self, ids: Value) -> Result<Value, Error> {
        let ids = if let Value::Array(ids) = ids { ids } else { vec![ids] };
        Ok(json!({"deletedCount": self.patch(Vec::new(), ids).await?.1}))
    }

    /// Deletes first. Gives the UUIDs of `chunks`, and how many were deleted.
    pub(super) async fn patch(
        &self,
        chunks: Vec<Value>,
        delete: Vec<Value>,
    ) -> Result<(Vec<String>, usize), Error> {
        let delete = delete.into_iter().map(|id| as_name(id).map(|id| uuid_of(&id)));
        let delete: Vec<_> =
            delete.collect::<Result<_, _>>().map_err(|problem| Error::argument("id", problem))?;
        let host = self.host.clone();
        let given = blocking(move || {
            let parse = |(position, chunk)| Given::parse(position, chunk, &host);
            chunks.into_iter().enumerate().map(parse).collect::<Result<Vec<_>, _>>()
        });
        let given = given.await?;
        self.with(move |connection| write(connection, given, &delete)).await
    }
}

pub fn json_length(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

impl Given {
    fn parse(position: usize, chunk: Value, host: &Host) -> Result<Given, Error> {
        let known = ["id", "text", "url", "metadata", "addedAutomatically"];
        let mut fields = Fields::of(format_args!("chunks[{position}]"), chunk, &known)?;
        let (source_id, text) = (fields.required_name("id")?, fields.text("text")?);
        let metadata = fields.object("metadata")?;
        let source = (fields.take("url").filter(|url| url != ""))
            .map(|url| Source::parse(&fields.path("url"), url, metadata.as_ref()))
            .transpose()?;
        let extracted = match (&text, &source) {
            (None, Some(Source::File(upload))) => Some(upload.text(host).map_err(|cause| {
                let cause = crate::error::summary(&cause);
                fields.wrong("url", format!("gives no text ({cause}). Pass `text` with it"))
            })?),
            _ => None,
        };
        if json_length(&(&text, &extracted, &metadata)) > MAX_CHUNK_BYTES {
            let limit = MAX_CHUNK_BYTES >> 20;
            let problem = format!("is over {limit} MiB with its metadata. Split it into chunks");
            return Err(fields.wrong("text", problem));
        }
        Ok(Given {
            id: uuid_of(&source_id),
            source_id,
            text,
            extracted,
            source,
            metadata: metadata.map(|metadata| metadata.to_string()),
            added_automatically: fields.flag("addedAutomatically")?,
        })
    }

    /// With `text` it replaces the former chunk. Without, it changes only what it names.
    fn over(self, former: Option<Chunk>) -> Result<Chunk, SpaceError> {
        let blank = |source_id| Chunk {
            source_id,
            added_automatically: true,
            is_extracted: false,
            url: None,
            metadata: None,
            text: String::new(),
        };
        let mut chunk = match (self.text, former) {
            (Some(text), former) => {
                Chunk { text, ..blank(former.map_or(self.source_id, |it| it.source_id)) }
            }
            (None, Some(former)) => former,
            (None, None) if self.source.is_some() => blank(self.source_id),
            (None, None) => return Err(SpaceError::NoSuchChunk(self.source_id)),
        };
        if let Some(text) = self.extracted.filter(|_| chunk.is_extracted || chunk.text.is_empty()) {
            (chunk.text, chunk.is_extracted) = (text, true);
        }
        chunk.url = self.source.map(|source| source.url().to_owned()).or(chunk.url);
        chunk.metadata = self.metadata.or(chunk.metadata);
        chunk.added_automatically = self.added_automatically.unwrap_or(chunk.added_automatically);
        Ok(chunk)
    }
}

fn write(
    connection: &mut Connection,
    chunks: Vec<Given>,
    delete: &[String],
) -> Result<(Vec<String>, usize), SpaceError> {
    let transaction = begin_write(connection)?;
    let index = Changes::begin(&transaction)?;
    let mut patch = Patch { connection: &transaction, index, released: Vec::new() };
    let mut deleted = 0;
    for id in delete {
        deleted += usize::from(patch.take(id)?.is_some());
    }
    let ids: Vec<_> = chunks.into_iter().map(|given| patch.put(given)).collect::<Result<_, _>>()?;
    patch.released.iter().try_for_each(|url| uploads::remove_if_unused(&transaction, url))?;
    patch.index.apply(&transaction)?;
    if !ids.is_empty() {
        require_room(&transaction)?;
    }
    if deleted > 0 {
        storage::shrink(&transaction)?;
    }
    transaction.commit()?;
    Ok((ids, deleted))
}

impl Patch<'_> {
    fn put(&mut self, given: Given) -> Result<String, SpaceError> {
        if let Some(Source::File(upload)) = &given.source {
            upload.store(self.connection)?;
        }
        let id = given.id.clone();
        let Chunk { source_id, added_automatically, is_extracted, url, metadata, text } =
            given.over(self.take(&id)?)?;
        let (key, words) = self.index.add(&text);
        let row = params![
            key,
            id,
            source_id,
            words,
            added_automatically,
            is_extracted,
            url,
            metadata,
            text
        ];
        let insert = "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.connection.prepare_cached(insert)?.execute(row)?;
        Ok(id)
    }

    /// Removes a chunk and gives it.
    fn take(&mut self, id: &str) -> rusqlite::Result<Option<Chunk>> {
        let select =
            "SELECT key, words, source_id, added_automatically, extracted, url, metadata, text
                      FROM chunks WHERE id = ?";
        let found = self.connection.prepare_cached(select)?.query_row([id], |row| {
            let (key, words, source_id, added_automatically, is_extracted, url, metadata, text) =
                <(Key, _, _, _, _, _, _, _)>::try_from(row)?;
            Ok((
                key,
                words,
                Chunk { source_id, added_automatically, is_extracted, url, metadata, text },
            ))
        });
        let Some((key, words, chunk)) = found.optional()? else { return Ok(None) };
        self.connection.prepare_cached("DELETE FROM chunks WHERE key = ?")?.execute([key])?;
        self.index.remove(key, words);
        self.released.extend(chunk.url.clone().filter(|url| uploads::is_file(url)));
        Ok(Some(chunk))
    }
}
