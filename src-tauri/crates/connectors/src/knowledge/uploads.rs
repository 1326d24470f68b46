//! Files that chunks refer to. Each is kept under `/f/<SHA-256>` for as long as one does.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_url::{DataUrl, forgiving_base64};
use hubport_documents::{DocumentError, Format, Priority};
use rmcp::model::ResourceContents;
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Space;
use super::fields::{Fields, as_name};
use crate::error::Error;
use crate::host::Host;
use crate::text::{Layout, without_nul};

const PREFIX: &str = "/f/";
const MAX_FILE_BYTES: usize = 32 << 20;
/// As base64 it must fit into one message.
const MAX_RESOURCE_BYTES: usize = 5 << 20;
const UNKNOWN_MIME: &str = "application/octet-stream";

/// What a chunk's `url` was given as.
pub enum Source {
    Link(String),
    File(Upload),
}

pub struct Upload {
    pub url: String,
    mime: String,
    name: String,
    bytes: Vec<u8>,
}

pub fn is_file(uri: &str) -> bool {
    uri.starts_with(PREFIX)
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl Source {
    /// `metadata` may name the file and its type.
    pub fn parse(argument: &str, url: Value, metadata: Option<&Value>) -> Result<Source, Error> {
        let wrong = |problem: &str| Error::argument(argument, problem);
        let (bytes, mime, name) = match &url {
            Value::String(text) => {
                if !text.trim_start().get(..5).is_some_and(|it| it.eq_ignore_ascii_case("data:")) {
                    return as_name(url).map(Source::Link).map_err(|problem| wrong(&problem));
                }
                let data = DataUrl::process(text).map_err(|_| wrong("is not a whole data: URL"))?;
                let (bytes, _) = data.decode_to_vec().map_err(|_| wrong("holds broken base64"))?;
                let mime = data.mime_type();
                (bytes, Some(format!("{}/{}", mime.type_, mime.subtype)), None)
            }
            Value::Object(given) if given.contains_key("fetch") => {
                return Err(wrong("may use `fetch` only in a script of the automation profile"));
            }
            Value::Object(_) => {
                let mut fields = Fields::of(argument, url, &["base64", "mime", "filename"])?;
                let encoded = fields.text("base64")?.ok_or_else(|| wrong("needs `base64`"))?;
                let bytes = forgiving_base64::decode_to_vec(encoded.as_bytes());
                let bytes = bytes.map_err(|_| wrong("holds broken base64"))?;
                (bytes, fields.name("mime")?, fields.name("filename")?)
            }
            _ => return Err(wrong("must be a URL or a file's bytes")),
        };
        if bytes.len() > MAX_FILE_BYTES {
            return Err(wrong(&format!("holds more than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let hint = |keys: &[&str]| {
            keys.iter().find_map(|key| metadata?.get(key)?.as_str()).map(str::to_owned)
        };
        let name = name.or_else(|| hint(&["filename", "fileName", "name"])).unwrap_or_default();
        let mime = (mime.filter(|mime| mime != UNKNOWN_MIME))
            .or_else(|| hint(&["mime", "mimeType", "contentType"]))
            .or_else(|| mime_guess::from_path(&name).first_raw().map(str::to_owned))
            .unwrap_or_else(|| UNKNOWN_MIME.into());
        Ok(Source::File(Upload {
            url: format!("{PREFIX}{}", sha256_hex(&bytes)),
            mime,
            name,
            bytes,
        }))
    }

    pub fn url(&self) -> &str {
        match self {
            Source::Link(url) | Source::File(Upload { url, .. }) => url,
        }
    }
}

impl Upload {
    /// Empty for a file that has none, such as an image or a scan. It blocks.
    pub fn text(&self, host: &Host) -> Result<String, DocumentError> {
        let Some(format) = self.format() else {
            let decode = |layout: Layout| layout.decode(&self.bytes[layout.start..]).into_owned();
            return Ok(without_nul(Layout::of(&self.bytes).map(decode).unwrap_or_default()));
        };
        match host.documents().extract(format, &self.bytes, Priority::Interactive, &|| true) {
            Err(DocumentError::Scanned) => Ok(String::new()),
            document => document.map(|document| document.text),
        }
    }

    pub fn store(&self, connection: &Connection) -> rusqlite::Result<()> {
        connection
            .prepare_cached("INSERT OR IGNORE INTO files VALUES (?, ?, ?)")?
            .execute(params![self.url, self.mime, self.bytes])
            .map(drop)
    }

    fn format(&self) -> Option<Format> {
        let essence = self.mime.split(';').next().unwrap_or_default().trim();
        let is_of_type = |extension: &str| {
            mime_guess::from_ext(extension).iter_raw().any(|it| it.eq_ignore_ascii_case(essence))
        };
        (self.bytes.starts_with(b"%PDF-").then_some(Format::Pdf))
            .or_else(|| Format::of_name(&self.name))
            .or_else(|| Format::with_extension(is_of_type))
    }
}

pub fn remove_if_unused(connection: &Connection, url: &str) -> rusqlite::Result<()> {
    connection
        .prepare_cached(
            "DELETE FROM files WHERE url = ?1 AND NOT EXISTS (SELECT 1 FROM chunks WHERE url = ?1)",
        )?
        .execute([url])
        .map(drop)
}

impl Space {
    pub(crate) async fn read_file(&self, uri: String) -> Result<ResourceContents, Error> {
        let url = uri.clone();
        let found: Option<(String, Vec<u8>)> = self
            .with(move |connection| {
                let select = "SELECT mime, bytes FROM files WHERE url = ?";
                Ok(connection.query_row(select, [url], |row| row.try_into()).optional()?)
            })
            .await?;
        match found {
            None => Err(Error::NoSuchResource(uri)),
            Some((_, bytes)) if bytes.len() > MAX_RESOURCE_BYTES => {
                Err(Error::unsuitable(&uri, "is too large for one message"))
            }
            Some((mime, bytes)) => {
                Ok(ResourceContents::blob(STANDARD.encode(bytes), uri).with_mime_type(mime))
            }
        }
    }
}
