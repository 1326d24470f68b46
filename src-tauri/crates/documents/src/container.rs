//! Tells from a file's outer structure what it is and whether it is whole.

use memchr::memmem;

use crate::error::Result;
use crate::readers::rtf_tokens::{Token, Tokens};
use crate::{DocumentError, Format};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Zip,
    /// Microsoft's compound file: the old Office formats, Outlook mail and encrypted packages.
    Compound,
    Rtf,
    Pdf,
}

impl Container {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        // PDF viewers accept this much before the header.
        const PDF_HEADER_WINDOW: usize = 1024;
        let start = &bytes[..bytes.len().min(PDF_HEADER_WINDOW)];
        if bytes.starts_with(b"PK\x03\x04") {
            Some(Self::Zip)
        } else if bytes.starts_with(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1") {
            Some(Self::Compound)
        } else if without_bom(start).trim_ascii_start().starts_with(br"{\rtf") {
            Some(Self::Rtf)
        } else {
            memmem::find(start, b"%PDF-").map(|_| Self::Pdf)
        }
    }
}

pub(crate) fn check(format: Format, bytes: &[u8]) -> Result<()> {
    use Format::{Doc, Docx, Eml, Msg, Odp, Ods, Odt, Pdf, Ppt, Pptx, Rtf, Xls, Xlsb, Xlsx};
    let whole = match (format, Container::of(bytes)) {
        (Eml, _) => true,
        (Pdf, Some(Container::Pdf)) => pdf_ends_with(bytes, b"%%EOF"),
        (Rtf | Doc, Some(Container::Rtf)) => rtf_is_whole(bytes),
        (Docx | Xlsx | Xlsb | Pptx | Odt | Ods | Odp | Doc | Xls | Ppt, Some(Container::Zip)) => {
            zip_is_whole(bytes)
        }
        (Doc | Xls | Ppt | Msg | Docx | Xlsx | Xlsb | Pptx, Some(Container::Compound)) => {
            compound_is_whole(bytes)
        }
        _ => return Err(not_of_format(format)),
    };
    if whole { Ok(()) } else { Err(DocumentError::damaged("it is cut off or bytes are missing")) }
}

pub(crate) fn not_of_format(format: Format) -> DocumentError {
    let name = format!("{format:?}").to_uppercase();
    DocumentError::damaged(format!("its content is not in the {name} format"))
}

/// A PDF that was updated has several ends; it is whole if no object follows the last one.
pub(crate) fn pdf_ends_with(bytes: &[u8], keyword: &[u8]) -> bool {
    memmem::rfind(bytes, keyword).is_some_and(|end| memmem::find(&bytes[end..], b" obj").is_none())
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)
}

fn rtf_is_whole(bytes: &[u8]) -> bool {
    let mut depth = 0_usize;
    for token in Tokens::new(bytes) {
        match token {
            Token::Open => depth += 1,
            Token::Close if depth <= 1 => return true,
            Token::Close => depth -= 1,
            _ => {}
        }
    }
    false
}

/// The end record must be complete and point at the directory, which fails too when bytes were
/// lost or added on the way.
fn zip_is_whole(bytes: &[u8]) -> bool {
    const END_RECORD_BYTES: usize = 22;
    let Some(end) = memmem::rfind(bytes, b"PK\x05\x06") else { return false };
    match number_at(bytes, end + 16) {
        _ if end + END_RECORD_BYTES > bytes.len() => false,
        Some(u32::MAX) => memmem::rfind(&bytes[..end], b"PK\x06\x06").is_some(),
        Some(directory) => {
            bytes.get(directory as usize..).is_some_and(|rest| rest.starts_with(b"PK\x01\x02"))
        }
        None => false,
    }
}

/// Every sector that the allocation table marks as used must lie inside the file.
fn compound_is_whole(bytes: &[u8]) -> bool {
    const FREE: u32 = u32::MAX;
    const TABLE_SECTORS_IN_HEADER: usize = 109;
    let sector_bytes = match bytes.get(30) {
        Some(9) => 512,
        Some(12) => 4096,
        _ => return false,
    };
    let sectors = (bytes.len() / sector_bytes).saturating_sub(1);
    let entries_per_sector = sector_bytes / 4;
    let Some(table_sectors) = number_at(bytes, 44) else { return false };
    let table_sectors = table_sectors as usize;
    if table_sectors > TABLE_SECTORS_IN_HEADER {
        // The rest of the table is listed elsewhere; its length alone gives a lower bound.
        return bytes.len().is_multiple_of(sector_bytes)
            && sectors / entries_per_sector >= table_sectors - 1;
    }
    (0..table_sectors).all(|index| {
        number_at(bytes, 76 + index * 4).is_some_and(|sector| {
            let start = (sector as usize + 1) * sector_bytes;
            let first_outside = sectors.saturating_sub(index * entries_per_sector);
            (sector as usize) < sectors
                && (first_outside..entries_per_sector)
                    .all(|entry| number_at(bytes, start + entry * 4) == Some(FREE))
        })
    })
}

fn number_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
