use std::path::{Path, PathBuf};
use std::{fmt, io};

use hubport_connectors::{ConfigError, JournalError, UndoError};
use serde::Serialize;
use ts_rs::TS;

use crate::{AutomationError, ConnectorKind};

/// Why a command failed. The window translates the code; the CLI prints the English text.
#[derive(Debug, thiserror::Error, Serialize, TS)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Error {
    #[error("that is not a web address; give one like https://hub.example.com")]
    BadAddress,
    #[error("the address must use https; plain http is allowed only for this computer")]
    InsecureAddress,
    #[error("the key is empty, too long, or has characters that no key has")]
    BadKey,
    #[error("that is not a proxy address; give one like http://proxy.example.com:8080")]
    BadProxy,
    #[error("the settings cannot hold a proxy's user or password; use HTTPS_PROXY for that")]
    ProxyPassword,
    #[error(
        "{name:?} cannot name a share: use up to 64 letters, digits, spaces, '-', '_' and '.', \
         starting with a letter or digit"
    )]
    BadShareName { name: String },
    #[error("a share named {name:?} already exists")]
    ShareExists { name: String },
    #[error("there is no share named {name:?}; `hubport share list` shows them")]
    NoSuchShare { name: String },
    #[error("there can be no more than {limit} shares")]
    TooManyShares { limit: u32 },
    #[error("{error}")]
    Config { error: ConfigError },
    #[error("{error}")]
    Undo { error: UndoError },
    #[error("{error}")]
    Automation { error: AutomationError },
    #[error("{} is not a program that can be started", path.display())]
    NotAProgram { path: PathBuf },
    #[error("listening beyond this computer needs a certificate and its private key")]
    TlsRequired,
    #[error("{message}")]
    Tls { message: String },
    #[error("the keyring cannot be used: {message}")]
    Keyring { message: String },
    #[error("{message}")]
    SettingsUnreadable { message: String },
    #[error("{message}")]
    PolicyUnreadable { message: String },
    #[error("your organisation allows only the hub {url}")]
    HubManaged { url: String },
    #[error("the proxy is managed by your organisation")]
    ProxyManaged,
    #[error("the share {name:?} is managed by your organisation; you can only switch it off")]
    ShareManaged { name: String },
    #[error("your organisation does not allow sharing {}; it allows {}", path.display(), list(allowed))]
    FolderForbidden { path: PathBuf, allowed: Vec<PathBuf> },
    #[error("your organisation does not allow `{}`", kind.command())]
    ConnectorForbidden { kind: ConnectorKind },
    #[error("your organisation does not allow serving over HTTP")]
    HttpForbidden,
    #[error("{message}")]
    Io { message: String },
    #[error("{message}")]
    Call { message: String },
    #[error("that call no longer waits for an answer")]
    QuestionGone,
    #[error("Hubport is not running; start the tray app or `hubport run`")]
    Stopped,
}

impl Error {
    pub(crate) fn io(error: impl fmt::Display) -> Self {
        Self::Io { message: error.to_string() }
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::io(format_args!("{}: {error}", path.display()))
    }
}

fn list(folders: &[PathBuf]) -> String {
    let names: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
    if names.is_empty() { "no folder".to_owned() } else { names.join(", ") }
}

impl From<ConfigError> for Error {
    fn from(error: ConfigError) -> Self {
        Self::Config { error }
    }
}

impl From<UndoError> for Error {
    fn from(error: UndoError) -> Self {
        Self::Undo { error }
    }
}

impl From<JournalError> for Error {
    fn from(error: JournalError) -> Self {
        Self::io(error)
    }
}
