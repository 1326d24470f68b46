//! A file's content as searchable text. The scan and the index both read through here, which is
//! why they agree.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;

use hubport_documents::{Document, DocumentError, Format, MAX_DOCUMENT_BYTES, Pool, Priority};

use crate::confine::name::composed;
use crate::error::{Context, Error};
use crate::job::Job;
use crate::text::{HEAD_BYTES, Layout};

const CHUNK_BYTES: usize = 256 << 10;
/// Each chunk repeats at least this much of the one before, so no match is lost at a cut.
const OVERLAP_BYTES: usize = 8 << 10;

pub struct Chunk<'a> {
    /// UTF-8, with composed umlauts.
    pub text: &'a [u8],
    /// The number of the line that it starts in, from 1.
    pub line: usize,
    /// Whether it is a document's text, with lines that mark pages.
    pub has_markers: bool,
}

/// Passes a text file to `each` in bounded memory, and a binary file not at all.
pub fn for_each_chunk(
    file: &File,
    size: u64,
    shown: &str,
    job: &Job,
    mut each: impl FnMut(Chunk) -> ControlFlow<()>,
) -> Result<(), Error> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; CHUNK_BYTES]));
    BUFFER.with_borrow_mut(|buffer| {
        let mut source = file.take(size);
        // Of a large photo or film, only the head is read.
        let first = if size > (CHUNK_BYTES / 4) as u64 { HEAD_BYTES } else { CHUNK_BYTES };
        let mut filled = fill(&mut source, &mut buffer[..first]).at(shown)?;
        let Some(layout) = Layout::of(&buffer[..filled]) else { return Ok(()) };
        let (mut start, mut line) = (layout.start, 1);
        loop {
            filled += fill(&mut source, &mut buffer[filled..]).at(shown)?;
            let (bytes, ended) = (&buffer[start..filled], filled < CHUNK_BYTES);
            let end = if ended { bytes.len() } else { late_cut(layout, bytes) };
            if each(Chunk { text: &searchable(layout, &bytes[..end]), line, has_markers: false })
                .is_break()
                || ended
            {
                return Ok(());
            }
            job.tick()?;
            let resume = late_cut(layout, &bytes[..end - OVERLAP_BYTES]);
            line += layout.count_lines(&bytes[..resume]);
            buffer.copy_within(start + resume..filled, 0);
            (start, filled) = (0, filled - start - resume);
        }
    })
}

pub fn extract(
    pool: &Pool,
    format: Format,
    (file, size): (&File, u64),
    shown: &str,
    priority: Priority,
    job: &Job,
) -> Result<Document, Error> {
    let unreadable = |cause| Error::Document(shown.to_owned(), cause);
    if size > MAX_DOCUMENT_BYTES {
        return Err(unreadable(DocumentError::TooLarge { limit: MAX_DOCUMENT_BYTES }));
    }
    let bytes = read_all(file, size, shown, job)?;
    let extracted = pool.extract(format, &bytes, priority, &|| job.tick().is_ok());
    job.tick()?;
    extracted.map_err(unreadable)
}

/// Reads up to `size` bytes, showing the job's progress on a slow drive.
pub fn read_all(file: &File, size: u64, shown: &str, job: &Job) -> Result<Vec<u8>, Error> {
    let (mut source, mut bytes) = (file.take(size), Vec::with_capacity(size as usize));
    while source.by_ref().take(1 << 20).read_to_end(&mut bytes).at(shown)? > 0 {
        job.tick()?;
    }
    Ok(bytes)
}

fn searchable(layout: Layout, bytes: &[u8]) -> Cow<'_, [u8]> {
    if layout.start == 0 && bytes.is_ascii() {
        return bytes.into();
    }
    match layout.decode(bytes) {
        Cow::Borrowed(text) => match composed(text) {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        },
        Cow::Owned(text) => composed(&text).into_owned().into_bytes().into(),
    }
}

/// A cut after a line if one ends near the end, or else between characters.
fn late_cut(layout: Layout, bytes: &[u8]) -> usize {
    let near = bytes.len().saturating_sub(CHUNK_BYTES / 4) & !1;
    near + layout.cut(&bytes[near..])
}

fn fill(source: &mut impl Read, buffer: &mut [u8]) -> std::io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match source.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(length) => filled += length,
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
