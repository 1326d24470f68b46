//! Turns PDF, Office and mail files into Markdown that can be read and searched.
//!
//! Parsers can crash, hang or exhaust memory on a bad file, so they run only in the worker
//! processes of a [`Pool`].

mod container;
mod error;
mod format;
mod markdown;
mod pool;
mod readers;
mod wire;
mod worker;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde::{Deserialize, Serialize};

pub use error::DocumentError;
pub use format::Format;
pub use pool::{Pool, Priority};
pub use worker::run_worker;

/// The largest file that is read as a document.
pub const MAX_DOCUMENT_BYTES: u64 = 256 << 20;

/// The most text that one document may yield.
pub const MAX_TEXT_BYTES: u64 = 128 << 20;

/// Raised whenever the same bytes may give another result, so that stored text is made anew.
pub const EXTRACTOR_VERSION: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    /// Markdown in NFC with `\n` line ends and no NUL. Each section starts with a marker line
    /// such as `<!-- page 3 -->`.
    pub text: String,
    /// In the order of the text. Empty for formats without fixed pages.
    pub sections: Vec<Section>,
    /// Pages that show something but have no text layer.
    pub scanned_pages: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    /// The byte offset of the section's marker line in the text.
    pub start: usize,
    /// Such as `page 3`, `sheet Umsatz` or `slide 2`.
    pub label: String,
}

/// For text that does not declare its encoding. What is not UTF-8 is taken for Windows-1252, in
/// which every byte survives an edit; detectors mistake short German text for Chinese.
pub fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() { UTF_8 } else { WINDOWS_1252 }
}
