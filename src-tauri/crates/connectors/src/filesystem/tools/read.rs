//! `read_file` and `get_file_info`.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use serde::Serialize;

use super::list::Described;
use super::{CURSOR, PATH, Tool};
use crate::confine::{Intent, Kind, Place, Stat};
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::filesystem::mount::Mount;
use crate::filesystem::reading::{Opened, Start, View, Window, mime_type};
use crate::gate::Call;
use crate::job::Job;
use crate::page::{decode_cursor, encode_cursor, foreign_cursor};
use crate::tool::{Arguments, Effect, Reply, Shape, optional, structured};

const TEXT_PAGE_BYTES: u64 = 1 << 20;
/// A multiple of three, so that the pages' base64 texts can simply be joined.
const BASE64_PAGE_BYTES: u64 = 3 << 20;
const MAX_IMAGE_BYTES: u64 = 5 << 20;
const ANCHOR_BYTES: u64 = 4096;
const SCAN_NOTICE: &str = "[This document is a scan: its pages are images with no text layer, so it needs OCR before it can be read.]";

pub static READ_FILE: Tool = Tool {
    name: "read_file",
    title: "Read a file",
    description: "Reads a file as text. PDF, Word, Excel, PowerPoint, OpenDocument, RTF and mail files come as Markdown, \
        and images as images. Text over 1 MiB comes in pages.",
    effect: Effect::Reads,
    parameters: &[
        PATH,
        optional("base64", Shape::Flag, "Give the file's bytes as base64. Default: false"),
        optional("offset", Shape::Count, "First line to read, from 1"),
        optional("limit", Shape::Count, "How many lines to read"),
        CURSOR,
    ],
    run: |connector, call| Box::pin(read_file(connector, call)),
};

pub static GET_FILE_INFO: Tool = Tool {
    name: "get_file_info",
    title: "Get details of a file",
    description: "Gives the type, size, time of last change, MIME type and version of a file or folder, without reading it.",
    effect: Effect::Reads,
    parameters: &[PATH],
    run: |connector, call| Box::pin(get_file_info(connector, call)),
};

#[derive(Serialize)]
struct Info<'a> {
    #[serde(flatten)]
    entry: Described<'a>,
    mime_type: &'static str,
    version: String,
    online_only: Option<bool>,
}

async fn read_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let address = connector.named_address(&call.arguments, "path")?;
    let (mount, waiting) = (address.mount.clone(), call.clone());
    mount
        .run(Some(&waiting), move |root, job| {
            read(&address.mount, &address.locate(root, Intent::Read)?, &call.arguments, job)
        })
        .await
}

async fn get_file_info(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let (path, stat) = match connector.resolve(call.arguments.text("path"))? {
        None => (String::new(), Stat::UNKNOWN_FOLDER),
        Some(address) => {
            let (mount, path) = (address.mount.clone(), address.shown());
            (
                path,
                mount
                    .run(Some(&call), move |root, _| address.locate(root, Intent::Read)?.existing())
                    .await?,
            )
        }
    };
    structured(Info {
        entry: Described::new(if path.is_empty() { "." } else { &path }, &stat),
        mime_type: if stat.kind == Kind::Directory { "inode/directory" } else { mime_type(&path) },
        version: stat.version(),
        online_only: stat.online_only.then_some(true),
    })
}

fn read(mount: &Mount, place: &Place, arguments: &Arguments, job: &Job) -> Reply {
    let opened = Opened::new(place)?;
    let resumed = arguments
        .optional("cursor")
        .map(|cursor| resume(&opened, cursor, &place.shown))
        .transpose()?;
    let (block, next) = if arguments.flag("base64") {
        if let Some(name) =
            ["offset", "limit"].into_iter().find(|name| arguments.count(name).is_some())
        {
            return Err(Error::argument(
                name,
                "counts lines, and cannot be used with base64. Use `cursor` for the next page",
            ));
        }
        let start = resumed.unwrap_or(0);
        let end = start.saturating_add(BASE64_PAGE_BYTES);
        (
            ContentBlock::text(STANDARD.encode(opened.bytes(start, BASE64_PAGE_BYTES)?)),
            (end < opened.stat.size).then_some(end),
        )
    } else {
        let start =
            resumed.map_or(Start::Line(arguments.count("offset").unwrap_or(1)), Start::Byte);
        readable(
            mount,
            place,
            &opened,
            &Window { start, lines: arguments.count("limit"), bytes: TEXT_PAGE_BYTES },
            job,
        )?
    };
    let mut reply = CallToolResult::success(vec![block]);
    let mut meta = MetaObject::new();
    meta.0.insert("size".into(), opened.stat.size.into());
    meta.0.insert("version".into(), opened.stat.version().into());
    meta.0.insert("truncated".into(), next.is_some().into());
    if let Some(next) = next {
        let cursor = encode_cursor(&format!(
            "{next} {} {} {}",
            opened.stat.size,
            opened.stat.stamp(),
            anchor(&opened, next)?
        ));
        reply.content.push(ContentBlock::text(format!(
            "[Truncated: the file goes on. Call read_file again with cursor \"{cursor}\".]"
        )));
        meta.0.insert("next_cursor".into(), cursor.into());
    }
    Ok(reply.with_meta(Some(meta)))
}

fn readable(
    mount: &Mount,
    place: &Place,
    opened: &Opened,
    window: &Window,
    job: &Job,
) -> Result<(ContentBlock, Option<u64>), Error> {
    let view = opened.view(mount, place, job)?;
    if let Some(page) = opened.page(&view, window, job)? {
        if let (View::Document(document), Some(_)) = (view, page.next) {
            mount.last_document.keep(document);
        }
        return Ok((ContentBlock::text(page.text), page.next));
    }
    let block = match view {
        View::Scan => ContentBlock::text(SCAN_NOTICE),
        View::Image(mime) if opened.stat.size <= MAX_IMAGE_BYTES => {
            ContentBlock::image(STANDARD.encode(opened.bytes(0, MAX_IMAGE_BYTES)?), mime)
        }
        View::Image(_) => {
            return Err(Error::unsuitable(
                &place.shown,
                "is an image over 5 MiB. Pass base64: true for its bytes",
            ));
        }
        _ => {
            let why = "is binary (or UTF-16 without a byte order mark), not text. Pass base64: true for its bytes";
            return Err(Error::unsuitable(&place.shown, why));
        }
    };
    Ok((block, None))
}

/// Pages of two versions would not fit together, but a log that has only grown can be read on.
fn resume(opened: &Opened, cursor: &str, shown: &str) -> Result<u64, Error> {
    let numbers: Result<Vec<u64>, _> = decode_cursor(cursor)?.split(' ').map(str::parse).collect();
    let Ok(&[offset, size, stamp, former_anchor]) = numbers.as_deref() else {
        return Err(foreign_cursor());
    };
    let is_document = hubport_documents::Format::of_name(shown).is_some();
    let has_grown =
        !is_document && opened.stat.size > size && anchor(opened, offset)? == former_anchor;
    if stamp == opened.stat.stamp() || has_grown {
        Ok(offset)
    } else {
        Err(Error::Changed(shown.to_owned()))
    }
}

/// A hash of what comes just before `offset`.
fn anchor(opened: &Opened, offset: u64) -> Result<u64, Error> {
    let length = offset.min(ANCHOR_BYTES);
    Ok(xxhash_rust::xxh3::xxh3_64(&opened.bytes(offset - length, length)?))
}
