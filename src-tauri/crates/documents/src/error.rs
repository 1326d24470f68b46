use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// Why a document gave no text. The messages are written for the assistant.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum DocumentError {
    #[error("the file is password-protected; a copy saved without the password can be read")]
    PasswordProtected,
    #[error("the file is a scan: its pages are images with no text layer, so it needs OCR first")]
    Scanned,
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("the document is too large: the limit is {} MiB", limit >> 20)]
    TooLarge { limit: u64 },
    #[error("the document holds too much text: the limit is {} MiB", crate::MAX_TEXT_BYTES >> 20)]
    TooMuchText,
    #[error("reading the document passed the time limit; it is damaged or too complex")]
    TimedOut,
    #[error("reading the document passed the memory limit; it is damaged or too complex")]
    OutOfMemory,
    #[error("reading the document was cancelled")]
    Cancelled,
    #[error("the document reader is not available ({0}); try again")]
    WorkerUnavailable(String),
}

impl DocumentError {
    /// Whether the same bytes will fail again.
    pub fn is_lasting(&self) -> bool {
        !matches!(self, Self::Cancelled | Self::WorkerUnavailable(_))
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        // Parsers quote the file in their messages, at any length.
        const MAX_CAUSE_CHARS: usize = 300;
        let cause = cause.to_string();
        Self::Damaged(cause.chars().filter(|c| !c.is_control()).take(MAX_CAUSE_CHARS).collect())
    }

    pub(crate) fn nested_too_deeply() -> Self {
        Self::damaged("its content is nested too deeply")
    }

    pub(crate) fn cut_off() -> Self {
        Self::damaged("it is cut off before its end")
    }
}

pub(crate) type Result<T> = std::result::Result<T, DocumentError>;
