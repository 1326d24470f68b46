//! PDF: each page is played as if for display, and its glyphs are put together into text.

mod fragments;
mod layout;
mod playing;

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};

use crate::error::Result;
use crate::markdown::Markdown;
use crate::{Document, DocumentError, container};

pub(super) fn read(bytes: Vec<u8>) -> Result<Document> {
    // The parser would piece together the first pages and pass them off as the whole.
    if !container::pdf_ends_with(&bytes, b"startxref")
        && !container::pdf_ends_with(&bytes, b"%%EOF")
    {
        return Err(DocumentError::cut_off());
    }
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) => {
            DocumentError::damaged("its encryption is not valid")
        }
        LoadPdfError::Decryption(_) => DocumentError::PasswordProtected,
        LoadPdfError::Invalid => DocumentError::damaged("its pages cannot be found"),
    })?;
    if pdf.pages().is_empty() {
        return Err(DocumentError::damaged("it has no pages"));
    }
    let mut out = Markdown::default();
    let (mut scanned_pages, mut broken_pages, mut has_text) = (0, 0, false);
    playing::for_each_page(&pdf, |index, page, collector| {
        out.section(&format!("page {}", index + 1));
        if !collector.fragments.is_empty() {
            has_text = true;
            layout::write(&collector.fragments, &mut out);
        } else if collector.has_graphics {
            scanned_pages += 1;
            out.notice("an image with no text layer");
        } else if has_unreadable_content(page) {
            broken_pages += 1;
            out.notice("damaged, could not be read");
        }
        has_text |= write_annotations(page, &mut out);
        out.check()
    })?;
    match (has_text, scanned_pages, broken_pages) {
        (false, 1.., _) => Err(DocumentError::Scanned),
        (false, _, 1..) => Err(DocumentError::damaged("its pages cannot be read")),
        _ => Ok(Document { scanned_pages, ..out.finish()? }),
    }
}

fn has_unreadable_content(page: &Page<'_>) -> bool {
    page.raw().contains_key("Contents") && page.page_stream().is_none()
}

/// Writes the comments and form entries that are not drawn on the page. Says if there were any.
fn write_annotations(page: &Page<'_>, out: &mut Markdown) -> bool {
    let Some(annotations) = page.raw().get::<Array<'_>>("Annots") else { return false };
    let mut has_text = false;
    for annotation in annotations.filter_iter::<Dict<'_>>() {
        let is_drawn = annotation.contains_key("AP");
        let (label, text) = match annotation.get::<Name<'_>>("Subtype").as_deref() {
            Some(b"Link" | b"Popup") => continue,
            Some(b"Widget" | b"FreeText") if is_drawn => continue,
            Some(b"Widget") => (text_entry(&annotation, "T"), text_entry(&annotation, "V")),
            _ => (None, text_entry(&annotation, "Contents")),
        };
        if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
            out.paragraph(&format!("{}: {text}", label.as_deref().unwrap_or("Comment")));
            has_text = true;
        }
    }
    has_text
}

/// Text strings have a byte order mark, or else an encoding whose letters are those of Latin-1.
fn text_entry(dictionary: &Dict<'_>, key: &str) -> Option<String> {
    let string = dictionary.get::<object::String<'_>>(key)?;
    Some(encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0.into_owned())
}
