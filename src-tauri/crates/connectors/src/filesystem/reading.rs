//! Reading a file for the assistant: as text in pages, as an image, or as bytes.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::sync::Arc;

use hubport_documents::{Document, DocumentError, Format, Priority};
use parking_lot::Mutex;

use super::content;
use super::mount::Mount;
use crate::confine::{Open, Place, Stat};
use crate::error::{Context, Error};
use crate::job::Job;
use crate::text::{HEAD_BYTES, Layout, read_range, without_nul};

const SKIP_BYTES: u64 = 1 << 20;

/// The document last read in part, so that its next page need not parse it again.
#[derive(Default)]
pub struct LastDocument(Mutex<std::sync::Weak<(String, u64, Document)>>);

pub struct Opened {
    pub file: File,
    pub stat: Stat,
    shown: String,
}

pub enum View {
    Text(Layout),
    Document(Arc<(String, u64, Document)>),
    /// A document whose pages are all images.
    Scan,
    Image(&'static str),
    Binary,
}

/// Which part of a text is wanted.
pub struct Window {
    pub start: Start,
    pub lines: Option<usize>,
    pub bytes: u64,
}

pub enum Start {
    Line(usize),
    Byte(u64),
}

pub struct TextPage {
    pub text: String,
    /// Where the rest starts.
    pub next: Option<u64>,
}

impl Opened {
    pub fn new(place: &Place) -> Result<Opened, Error> {
        let (file, stat) = place.open_file(Open::Read)?;
        Ok(Opened { file, stat, shown: place.shown.clone() })
    }

    pub fn view(&self, mount: &Mount, place: &Place, job: &Job) -> Result<View, Error> {
        if let Some(format) = Format::of_name(place.name()) {
            return match self.document(mount, place, format, job) {
                Err(Error::Document(_, DocumentError::Scanned)) => Ok(View::Scan),
                document => document.map(View::Document),
            };
        }
        let head = self.bytes(0, HEAD_BYTES as u64)?;
        Ok(image_type(&head)
            .map(View::Image)
            .or(Layout::of(&head).map(View::Text))
            .unwrap_or(View::Binary))
    }

    pub fn bytes(&self, offset: u64, length: u64) -> Result<Vec<u8>, Error> {
        let mut bytes =
            Vec::with_capacity(self.stat.size.saturating_sub(offset).min(length) as usize + 1);
        read_range(&self.file, offset, length, &mut bytes).at(&self.shown)?;
        Ok(bytes)
    }

    /// `None` unless the view is of text or of a document.
    pub fn page(&self, view: &View, window: &Window, job: &Job) -> Result<Option<TextPage>, Error> {
        match view {
            View::Text(layout) => {
                self.page_of(&self.file, self.stat.size, *layout, window, job).map(Some)
            }
            View::Document(document) => {
                let text = &document.2.text;
                self.page_of(Cursor::new(text), text.len() as u64, Layout::UTF_8, window, job)
                    .map(Some)
            }
            View::Scan | View::Image(_) | View::Binary => Ok(None),
        }
    }

    fn document(
        &self,
        mount: &Mount,
        place: &Place,
        format: Format,
        job: &Job,
    ) -> Result<Arc<(String, u64, Document)>, Error> {
        let stamp = self.stat.stamp();
        if let Some(last) = mount
            .last_document
            .0
            .lock()
            .upgrade()
            .filter(|last| last.0 == place.path && last.1 == stamp)
        {
            return Ok(last);
        }
        let extract = || {
            content::extract(
                mount.share.host.documents(),
                format,
                (&self.file, self.stat.size),
                &self.shown,
                Priority::Interactive,
                job,
            )
        };
        let document = mount
            .indexing
            .current()
            .and_then(|index| index.document(&place.path, &self.stat, &self.shown))
            .unwrap_or_else(extract)?;
        Ok(Arc::new((place.path.clone(), stamp, document)))
    }

    fn page_of(
        &self,
        mut source: impl Read + Seek,
        size: u64,
        layout: Layout,
        window: &Window,
        job: &Job,
    ) -> Result<TextPage, Error> {
        let start = match window.start {
            Start::Byte(offset) => offset,
            Start::Line(line) => self.start_of_line(&mut source, size, layout, line, job)?,
        };
        let mut bytes =
            Vec::with_capacity(size.saturating_sub(start).min(window.bytes) as usize + 1);
        let ended = read_range(&mut source, start, window.bytes, &mut bytes).at(&self.shown)?;
        let whole = if ended { bytes.len() } else { layout.cut(&bytes) };
        let end = window
            .lines
            .and_then(|lines| layout.line_ends(&bytes[..whole]).nth(lines - 1))
            .unwrap_or(whole);
        let next = (!ended || end < whole).then_some(start + end as u64);
        bytes.truncate(end);
        Ok(TextPage { text: without_nul(layout.decode_owned(bytes)), next })
    }

    fn start_of_line(
        &self,
        mut source: impl Read + Seek,
        size: u64,
        layout: Layout,
        line: usize,
        job: &Job,
    ) -> Result<u64, Error> {
        let (mut offset, mut reached, mut buffer) = (layout.start as u64, 1, Vec::new());
        while reached < line {
            job.tick()?;
            let ended = read_range(&mut source, offset, SKIP_BYTES, &mut buffer).at(&self.shown)?;
            let lines = layout.count_lines(&buffer);
            let found = (reached + lines >= line)
                .then(|| layout.line_ends(&buffer).nth(line - reached - 1))
                .flatten();
            match found.map(|at| offset + at as u64) {
                Some(start) if start < size => return Ok(start),
                _ if ended || found.is_some() => {
                    let unfinished =
                        layout.line_ends(&buffer).next_back().unwrap_or(0) < buffer.len();
                    let total = reached + lines - usize::from(!unfinished);
                    return Err(Error::argument(
                        "offset",
                        format!("is past the end: the text has {total} lines"),
                    ));
                }
                _ => (offset, reached) = (offset + SKIP_BYTES, reached + lines),
            }
        }
        Ok(offset)
    }
}

impl LastDocument {
    /// Holds it for as long as a reader may take to ask for the next page.
    pub fn keep(&self, document: Arc<(String, u64, Document)>) {
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(120);
        let mut last = self.0.lock();
        if last.upgrade().is_none_or(|last| !Arc::ptr_eq(&last, &document)) {
            *last = Arc::downgrade(&document);
            tokio::spawn(async move {
                tokio::time::sleep(PATIENCE).await;
                drop(document);
            });
        }
    }
}

pub fn mime_type(name: &str) -> &'static str {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    mime_guess::from_ext(extension).first_raw().unwrap_or("application/octet-stream")
}

/// The formats that models can look at.
fn image_type(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if head.contains(&0) => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
