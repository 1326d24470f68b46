//! The files that a call names as its result. Only they can be read as resources.

use std::collections::VecDeque;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::model::{ContentBlock, Resource, ResourceContents};
use serde::Serialize;

use super::Locate;
use crate::confine::{Intent, Open, Stat};
use crate::error::{Context, Error};
use crate::filesystem::mime_type;
use crate::job::blocking;
use crate::runner::on_drive;
use crate::text::read_range;
use crate::tool::{Parameter, Shape, optional};

const MAX_LINKS: usize = 1000;
/// As base64, this stays within a message.
const PART_BYTES: u64 = 5 << 20;
/// So does this as text, however many escapes it needs.
const MAX_TEXT_BYTES: usize = 1 << 20;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub const OUTPUT_FILE_PATHS: Parameter = optional(
    "output_file_paths",
    Shape::Texts,
    "The files to hand back afterwards, as resource links. Files that are not listed here are not handed back.",
);

/// Newest first.
#[derive(Default)]
pub struct Outputs(Mutex<VecDeque<Arc<Link>>>);

struct Link {
    uri: String,
    name: String,
    path: String,
    locate: Locate,
    stat: Stat,
}

#[derive(Default)]
pub struct Offered {
    pub links: Vec<ContentBlock>,
    pub missing: Vec<Missing>,
}

#[derive(Serialize)]
pub struct Missing {
    path: String,
    cause: String,
}

impl Outputs {
    pub async fn offer(&self, paths: Vec<String>, locate: &Locate) -> Offered {
        let mut offered = Offered::default();
        let mut stalled = None;
        for (index, path) in paths.into_iter().enumerate() {
            let (given, locate) = (path.clone(), locate.clone());
            let found = match &stalled {
                _ if index >= MAX_LINKS => Err(format!("Only {MAX_LINKS} files are handed back.")),
                Some(cause) => Err(String::clone(cause)),
                None => match on_drive(move || Link::to(given, locate)).await {
                    Ok(found) => found.map_err(cause_of),
                    Err(_) => Err(stalled.insert("A drive does not answer.".to_owned()).clone()),
                },
            };
            match found {
                Ok(link) => {
                    offered.links.push(link.block());
                    let mut links = self.0.lock();
                    links.retain(|older| older.uri != link.uri);
                    links.push_front(Arc::new(link));
                    links.truncate(MAX_LINKS);
                }
                Err(cause) => offered.missing.push(Missing { path, cause }),
            }
        }
        offered
    }

    pub async fn read(&self, uri: String) -> Result<ResourceContents, Error> {
        let (whole, part) = uri.split_once("?part=").map_or((&*uri, None), |(a, b)| (a, Some(b)));
        let link = self.0.lock().iter().find(|link| link.uri == whole).cloned();
        let link = link.ok_or_else(|| Error::NoSuchResource(uri.clone()))?;
        let part = match part.map(str::parse) {
            None if link.parts() == 1 => 1,
            Some(Ok(part)) if (1..=link.parts()).contains(&part) => part,
            _ => return Err(Error::unsuitable(&link.path, link.how_to_read())),
        };
        blocking(move || link.read(part, uri)).await
    }
}

impl Link {
    fn to(path: String, locate: Locate) -> Result<Link, Error> {
        let place = locate(&path, Intent::Read)?;
        let (_, stat) = place.open_file(Open::Read)?;
        let id = xxhash_rust::xxh3::xxh3_64_with_seed(place.key.as_bytes(), stat.stamp());
        let name = place.name().to_owned();
        let uri = format!("output://{id:016x}/{}", utf8_percent_encode(&name, ESCAPED));
        Ok(Link { uri, name, path, locate, stat })
    }

    fn block(&self) -> ContentBlock {
        let mut resource = Resource::new(&self.uri, &self.name)
            .with_mime_type(mime_type(&self.name))
            .with_size(self.stat.size);
        if self.parts() > 1 {
            resource = resource.with_description(format!("This file {}.", self.how_to_read()));
        }
        ContentBlock::resource_link(resource)
    }

    fn parts(&self) -> u64 {
        self.stat.size.div_ceil(PART_BYTES).max(1)
    }

    fn how_to_read(&self) -> String {
        let parts = self.parts();
        format!("comes in parts of 5 MiB: add ?part=1 to ?part={parts} to its URI, and join them")
    }

    fn read(&self, part: u64, uri: String) -> Result<ResourceContents, Error> {
        let (file, _) = (self.locate)(&self.path, Intent::Read)?.open_file(Open::Read)?;
        let mut bytes = Vec::new();
        read_range(&file, (part - 1) * PART_BYTES, PART_BYTES, &mut bytes).at(&self.path)?;
        let now = Stat::of(&file).at(&self.path)?;
        if (now.size, now.modified) != (self.stat.size, self.stat.modified) {
            let why = "has changed since it was handed back. List it in output_file_paths again";
            return Err(Error::unsuitable(&self.path, why));
        }
        let mime = mime_type(&self.name);
        let is_text = (mime.starts_with("text/") || mime == "application/json")
            && self.stat.size <= MAX_TEXT_BYTES as u64
            && !bytes.contains(&0);
        let contents = match str::from_utf8(&bytes) {
            Ok(text) if is_text => ResourceContents::text(text, uri),
            _ => ResourceContents::blob(STANDARD.encode(&bytes), uri),
        };
        Ok(contents.with_mime_type(mime))
    }
}

/// The usual messages point to tools that only a share of files has.
fn cause_of(error: Error) -> String {
    match error {
        Error::NotFound(_) => "It does not exist.".into(),
        Error::IsAFolder(_) => "It is a folder. List its files, or pack it first.".into(),
        other => other.to_string(),
    }
}
