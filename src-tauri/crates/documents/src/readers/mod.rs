//! Picks the reader for a file by its content. Runs only inside a worker.

mod html;
mod mail;
mod office;
mod open_document;
mod outlook;
mod pdf;
mod rtf;
pub(crate) mod rtf_tokens;
mod workbook;
mod xml;

use std::io::Cursor;

use office_oxide::DocumentFormat;

use crate::container::{self, Container};
use crate::error::Result;
use crate::markdown::Markdown;
use crate::{Document, DocumentError, Format};

pub(crate) fn read(format: Format, bytes: Vec<u8>) -> Result<Document> {
    let mut out = Markdown::default();
    match Container::of(&bytes) {
        _ if bytes.is_empty() => return Err(DocumentError::damaged("it is empty")),
        // A short mail can have an attached PDF's header within reach.
        None | Some(Container::Pdf) if format == Format::Eml => mail::read(&bytes, &mut out)?,
        Some(Container::Pdf) => return pdf::read(bytes),
        Some(Container::Zip) => read_package(format, bytes, &mut out)?,
        Some(Container::Compound) => read_compound(format, bytes, &mut out)?,
        Some(Container::Rtf) => rtf::read(&bytes, &mut out)?,
        None if format.may_hold_text() => read_text(format, &bytes, &mut out)?,
        None => return Err(container::not_of_format(format)),
    }
    out.finish()
}

fn read_package(format: Format, bytes: Vec<u8>, out: &mut Markdown) -> Result<()> {
    let mut package = xml::Package::open(&bytes)?;
    if package.has("content.xml") || package.has("encrypted-package") {
        open_document::read(&mut package, out)
    } else if package.has("xl/workbook.bin") {
        workbook::read_xlsb(&bytes, out)
    } else if package.has("xl/workbook.xml") {
        workbook::read_xlsx(&bytes, &mut package, out)
    } else if package.has("ppt/presentation.xml") {
        office::read(DocumentFormat::Pptx, bytes, out)
    } else if package.has("[Content_Types].xml") {
        // Word's main part goes by several names.
        office::read(DocumentFormat::Docx, bytes, out)
    } else {
        Err(container::not_of_format(format))
    }
}

fn read_compound(format: Format, bytes: Vec<u8>, out: &mut Markdown) -> Result<()> {
    // The Office readers forgive faults of the container that this one does not.
    let stored = match cfb::CompoundFile::open(Cursor::new(bytes.as_slice())) {
        Ok(file) if file.exists("EncryptedPackage") => {
            return Err(DocumentError::PasswordProtected);
        }
        Ok(file) if file.exists("WordDocument") => Format::Doc,
        Ok(file) if file.exists("PowerPoint Document") => Format::Ppt,
        Ok(file) if file.exists("Workbook") || file.exists("Book") => Format::Xls,
        Ok(file) if file.exists(outlook::PROPERTIES) => return outlook::read(file, out),
        Ok(_) => return Err(container::not_of_format(format)),
        Err(error) => {
            container::check(Format::Doc, &bytes)?;
            if !matches!(format, Format::Doc | Format::Ppt | Format::Xls) {
                return Err(DocumentError::damaged(error));
            }
            format
        }
    };
    match stored {
        Format::Doc => office::read(DocumentFormat::Doc, bytes, out),
        Format::Ppt => office::read(DocumentFormat::Ppt, bytes, out),
        _ => workbook::read_xls(&bytes, out),
    }
}

fn read_text(format: Format, bytes: &[u8], out: &mut Markdown) -> Result<()> {
    let text = crate::unmarked_encoding(bytes).decode(bytes).0;
    let start = text.trim_start();
    if text.contains('\0') {
        return Err(container::not_of_format(format));
    } else if start.starts_with("MIME-Version:") || mail::has_sender(bytes) {
        mail::read(bytes, out)?;
    } else if start.starts_with('<') {
        html::read(start, out);
    } else {
        out.preformatted(&text);
    }
    Ok(())
}
