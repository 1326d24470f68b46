//! Why a call failed, in words for the assistant. No message names a path outside the share.

use std::io;

use hubport_documents::DocumentError;
use rmcp::model::{CallToolResult, ContentBlock};

use crate::confine::{MAX_DEPTH, Protection, is_in_use};
use crate::gate::{Closed, NotApproved};
use crate::journal::{JournalError, Outcome};
use crate::status::RootState;
use crate::text::without_nul;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Closed(Closed),
    #[error(transparent)]
    NotApproved(#[from] NotApproved),
    #[error("{0}")]
    Connector(Box<dyn Fault>),
    #[error("There is no resource `{0}`.")]
    NoSuchResource(String),
    #[error("There is no tool named `{0}`. See tools/list.")]
    UnknownTool(String),
    #[error("`{0}` is not allowed on this share: {1}. Only its owner can change that.")]
    ToolNotAllowed(&'static str, &'static str),
    #[error("The argument `{name}` {problem}.")]
    Argument { name: String, problem: String },
    #[error("The call was cancelled.")]
    Cancelled,
    #[error("The change was interrupted, and has been taken back.")]
    Interrupted,
    #[error("The owner changed the share's settings while the call ran. Try again.")]
    Reconfigured,

    #[error(
        "Access denied: the path leads outside the shared folders. Use a path relative to the share; \".\" is its top."
    )]
    Outside,
    #[error("Access denied: `{}` is not shared. The owner has excluded it, or it is a place for secrets.", or_top(.0))]
    Hidden(String),
    #[error("`{}` cannot be changed: {}.", or_top(.0), .1)]
    Protected(String, Protection),
    #[error("`{0}` uses a DOS short name. Use the long name that list_directory gives.")]
    ShortName(String),
    #[error("`{name}` is not a valid name: {reason}. Try `{suggestion}`.")]
    BadName { name: String, reason: &'static str, suggestion: String },
    #[error(
        "`{path}` is not spelled exactly like an existing name. Did you mean {}? Copy the name from list_directory.",
        quoted(names)
    )]
    DidYouMean { path: String, names: Vec<String> },
    #[error("The path is more than {MAX_DEPTH} folders deep.")]
    TooDeep,
    #[error("`{0}` leads through a loop of links.")]
    LinkLoop(String),
    #[error(
        "Files cannot be moved across roots (from one volume to another). Use copy_file, then delete_file."
    )]
    AcrossRoots,

    #[error("`{0}` was not found. Look for it with list_directory or glob_files.")]
    NotFound(String),
    #[error("`{}` already exists. {}", or_top(.0), .1)]
    Exists(String, &'static str),
    #[error("`{0}` is not a folder, or lies in something that is not.")]
    NotAFolder(String),
    #[error("`{}` is a folder, not a file. See what it holds with list_directory.", or_top(.0))]
    IsAFolder(String),
    #[error(
        "`{0}` is not a regular file but a pipe, socket or device, which Hubport leaves alone."
    )]
    Special(String),
    #[error("`{0}` is write-protected (read-only). Its owner must lift that first.")]
    WriteProtected(String),
    #[error("`{0}` is open in another program. Ask the user to close it, then try again.")]
    InUse(String),
    #[error(
        "`{0}` has changed since that version was read, so it was left as it is. Read it again."
    )]
    Changed(String),
    #[error("`{0}` is stored online only. Read it once, which downloads it, then try again.")]
    OnlineOnly(String),
    #[error("`{0}` is being changed by another call that has not finished. Try again later.")]
    Busy(String),
    /// The request makes no sense for this file; the text says why and what to do.
    #[error("`{}` {}.", or_top(.0), .1)]
    Unsuitable(String, String),
    #[error("`{0}` cannot be read: {1}")]
    Document(String, DocumentError),
    #[error("`{0}` was not written, because the content is not a whole file of its kind ({1}).")]
    Unwritable(String, DocumentError),
    #[error("`{path}` cannot be used: {}.", describe(source))]
    Io { path: String, source: io::Error },

    #[error("{root} is {}", unavailable(*state))]
    Unavailable { root: String, state: RootState },
    #[error(
        "The result has more than {0}. Pass `limit` to get it in pages, and then each `next_cursor` as `cursor`."
    )]
    NeedsPaging(&'static str),
    #[error("Nothing was changed, because no copy for undoing it could be kept: {0}.")]
    NoUndoCopy(#[from] JournalError),
    #[error("The change tracking file {0}. The owner of the share must repair or remove it.")]
    Tracking(String),
    #[error("Hubport failed unexpectedly. Its log has the details.")]
    Internal,
}

/// An error that only one kind of connector has.
pub trait Fault: std::error::Error + Send + Sync + 'static {
    fn outcome(&self) -> Outcome {
        Outcome::Failed
    }

    /// For the activity log.
    fn detail(&self) -> String {
        self.to_string()
    }

    /// The structured content of the error result, which then is its text too.
    fn structured(&self) -> Option<serde_json::Value> {
        None
    }
}

impl<F: Fault> From<F> for Error {
    fn from(fault: F) -> Error {
        Error::Connector(Box::new(fault))
    }
}

impl Error {
    pub fn at(path: &str, source: io::Error) -> Error {
        let path = path.to_owned();
        match source.kind() {
            io::ErrorKind::NotFound => Error::NotFound(path),
            io::ErrorKind::NotADirectory => Error::NotAFolder(path),
            io::ErrorKind::AlreadyExists => Error::Exists(path, "Nothing was replaced."),
            io::ErrorKind::CrossesDevices => Error::AcrossRoots,
            _ if is_in_use(&source) => Error::InUse(path),
            _ => Error::Io { path, source },
        }
    }

    pub fn argument(name: &str, problem: impl ToString) -> Error {
        Error::Argument { name: name.to_owned(), problem: problem.to_string() }
    }

    pub fn unsuitable(path: &str, why: impl ToString) -> Error {
        Error::Unsuitable(path.to_owned(), why.to_string())
    }

    /// `volume` is empty for the primary folder.
    pub fn unavailable(volume: &str, state: RootState) -> Error {
        let root = if volume.is_empty() {
            "The shared folder".into()
        } else {
            format!("The volume `{volume}`")
        };
        Error::Unavailable { root, state }
    }

    /// For the activity log. A parser's message may quote the file.
    pub fn detail(&self) -> String {
        match self {
            Error::Document(path, cause) | Error::Unwritable(path, cause) => {
                format!("`{path}`: {}", summary(cause))
            }
            Error::Connector(fault) => fault.detail(),
            other => other.to_string(),
        }
    }

    /// As a client gets it.
    pub fn into_result(self) -> CallToolResult {
        let structured =
            if let Error::Connector(fault) = &self { fault.structured() } else { None };
        let text = structured.as_ref().map_or_else(|| self.to_string(), ToString::to_string);
        let mut result = CallToolResult::error(vec![ContentBlock::text(without_nul(text))]);
        result.structured_content = structured;
        result
    }

    /// Why a walk passed over an entry; `None` if it is not missing from the answer.
    pub fn skip_reason(&self) -> Option<String> {
        Some(match self {
            Error::NotFound(_) | Error::Cancelled => return None,
            Error::Io { source, .. } => describe(source),
            Error::Document(_, cause) => summary(cause).into(),
            Error::OnlineOnly(_) => "stored online only; read_file downloads it".into(),
            Error::InUse(_) => "open in another program".into(),
            _ => "changed while it was being read".into(),
        })
    }

    /// Whether a rule said no, or something went wrong.
    pub fn outcome(&self) -> Outcome {
        use Error::*;
        match self {
            Connector(fault) => fault.outcome(),
            Closed(_) | NotApproved(_) | UnknownTool(_) | ToolNotAllowed(..) | Outside
            | Hidden(_) | Protected(..) | ShortName(_) | AcrossRoots => Outcome::Refused,
            _ => Outcome::Failed,
        }
    }
}

pub trait Context<T> {
    /// Names the path that an operation failed on.
    fn at(self, path: &str) -> Result<T, Error>;
}

impl<T> Context<T> for io::Result<T> {
    fn at(self, path: &str) -> Result<T, Error> {
        self.map_err(|source| Error::at(path, source))
    }
}

/// The system's own words are in its language, so the usual causes get ours.
pub fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::PermissionDenied => "permission denied".into(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
            "no space is left on the disk".into()
        }
        io::ErrorKind::ReadOnlyFilesystem => "the drive is read-only".into(),
        _ if is_in_use(error) => "open in another program".into(),
        _ => error.to_string(),
    }
}

pub fn summary(cause: &DocumentError) -> &'static str {
    match cause {
        DocumentError::PasswordProtected => "password-protected",
        DocumentError::Scanned => "scanned: its pages are images with no text layer",
        DocumentError::Damaged(_) => "damaged",
        DocumentError::TooLarge { .. } | DocumentError::TooMuchText => "too large",
        DocumentError::TimedOut | DocumentError::OutOfMemory => "damaged or too complex",
        DocumentError::Cancelled | DocumentError::WorkerUnavailable(_) => {
            "the document reader is not available"
        }
    }
}

fn unavailable(state: RootState) -> &'static str {
    match state {
        RootState::Offline => {
            "offline: it is missing or has been replaced by a link, or its drive is not connected. It is served again once it is back."
        }
        RootState::Stalled => {
            "not responding: its drive has stalled. Try again later, and check first whether a change went through."
        }
        RootState::Denied => "not accessible: permission denied for the user's account.",
        RootState::BlockedByMacos => {
            "blocked by macOS. The user must allow Hubport under Privacy & Security."
        }
        RootState::Forbidden => "not shared: the organisation's policy does not allow it.",
        RootState::Ready => "busy. Try again.",
    }
}

fn or_top(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

fn quoted(names: &[String]) -> String {
    let escaped = |name: &String| format!("`{name}` (\"{}\")", name.escape_default());
    names.iter().map(escaped).collect::<Vec<_>>().join(" or ")
}
