//! Listing and reading.

use hubport_documents::{Format, Priority};
use serde::Deserialize;
use serde_json::{Value, json};

use super::workspace::{Folder, Workspace};
use crate::confine::{Open, Place, Stat, name};
use crate::error::Error;
use crate::filesystem::{extract, read_all};
use crate::glob::Glob;
use crate::host::Host;
use crate::job::Job;
use crate::text::{HEAD_BYTES, Layout};
use crate::time;

const MAX_TEXT_BYTES: u64 = 32 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listing {
    glob: Option<String>,
    limit: Option<usize>,
    offset: usize,
    with_stat: bool,
}

impl Listing {
    pub fn of(
        &self,
        workspace: &Workspace,
        folder: &Folder,
        place: &Place,
        job: &Job,
    ) -> Result<Value, Error> {
        let pattern = self.glob.as_deref().filter(|pattern| !pattern.is_empty());
        let glob = pattern.map(Glob::new).transpose();
        let glob = glob.map_err(|why| Error::argument("glob", format!("is no pattern: {why}")))?;
        let is_deep = pattern.is_some_and(|it| it.contains(['/', '\\']) || it.contains("**"));
        place.open_dir()?;
        let mut entries = folder.tree(place, is_deep, job)?.entries;
        entries.retain(|(path, _)| glob.as_ref().is_none_or(|glob| glob.matches(path)));

        let page = entries.iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX));
        let page = page.map(|(path, stat)| {
            let mut entry =
                if self.with_stat { described(*stat) } else { json!({"type": stat.kind}) };
            entry["name"] = path.as_str().into();
            entry["path"] = workspace.absolute(&name::join(&place.path, path)).into();
            entry
        });
        let page: Vec<_> = page.collect();
        let truncated = self.offset.saturating_add(page.len()) < entries.len();
        Ok(json!({"entries": page, "total": entries.len(), "truncated": truncated}))
    }
}

pub fn described(stat: Stat) -> Value {
    json!({"type": stat.kind, "size": stat.size, "mtime": time::from_nanoseconds(stat.modified)})
}

/// `turn` is given up before a document is parsed, so that several can be at once.
pub fn text(
    host: &Host,
    place: &Place,
    max_bytes: Option<u64>,
    job: &Job,
    turn: impl Sized,
) -> Result<String, Error> {
    let ((file, stat), shown) = (place.open_file(Open::Read)?, &place.shown);
    let wanted = max_bytes.unwrap_or(u64::MAX);
    let mut text = match Format::of_name(place.name()) {
        Some(format) => {
            drop(turn);
            let (pool, opened) = (host.documents(), (&file, stat.size));
            extract(pool, format, opened, shown, Priority::Interactive, job)?.text
        }
        None if stat.size.min(wanted) > MAX_TEXT_BYTES => {
            let limit = MAX_TEXT_BYTES >> 20;
            let why = format!("is larger than {limit} MiB. Pass maxBytes for its start");
            return Err(Error::unsuitable(shown, why));
        }
        None => {
            // Enough for that much text even from UTF-16, and to tell the kind of file.
            let length = stat.size.min(wanted.saturating_mul(2).saturating_add(HEAD_BYTES as u64));
            let mut bytes = read_all(&file, length, shown, job)?;
            let binary = "is binary (or UTF-16 without a byte order mark), not text";
            let layout = Layout::of(&bytes).ok_or_else(|| Error::unsuitable(shown, binary))?;
            bytes.drain(..layout.start);
            if length < stat.size {
                bytes.truncate(layout.boundary(&bytes, bytes.len()));
            }
            layout.decode_owned(bytes)
        }
    };
    text.truncate(text.floor_char_boundary(usize::try_from(wanted).unwrap_or(usize::MAX)));
    Ok(text)
}
