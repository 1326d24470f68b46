//! All that is true of the engine at one moment. Tray, window, CLI and tests read the same one.

use std::fmt;
use std::path::PathBuf;

use hubport_connectors::{Approval, ConnectorConfig, RootState, ShareActivity};
use serde::Serialize;
use ts_rs::TS;

use crate::{AutomationStatus, HttpSettings, Pause, Policy, Preferences, wrapper};

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct Snapshot {
    pub shares: Vec<ShareStatus>,
    pub automations: Vec<AutomationStatus>,
    /// Why the automations cannot be read. None runs meanwhile.
    pub automations_problem: Option<String>,
    pub sign_in: SignIn,
    pub wrapper: Wrapper,
    pub pause: Option<Pause>,
    pub proxy: Option<String>,
    pub http: HttpStatus,
    pub preferences: Preferences,
    /// Why the settings cannot be read. Nothing is shared meanwhile.
    pub settings_problem: Option<String>,
    /// The other fields show what is in force under it.
    pub policy: Policy,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ShareStatus {
    pub name: String,
    pub enabled: bool,
    /// Preset by the policy: the owner can switch it, but not edit or remove it.
    pub managed: bool,
    pub state: ShareState,
    pub cause: Option<Cause>,
    /// State and cause as an English sentence.
    pub detail: String,
    pub config: ConnectorConfig,
    pub approval: Approval,
    pub activity: ShareActivity,
    pub http_url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ShareState {
    Off,
    Paused,
    /// Served to clients on this machine; no hub is set up.
    Local,
    Connecting,
    /// An MCP request has arrived through the link.
    Connected,
    Retrying,
    Attention,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Cause {
    SignedOut,
    WrapperMissing,
    KeyringUnavailable {
        message: String,
    },
    BadSignIn {
        message: String,
    },
    /// The wrapper exists but cannot be started.
    WrapperFailed {
        message: String,
    },
    LinkEnded {
        exit_code: Option<i32>,
        last_words: String,
        /// It has failed for long enough to tell the owner.
        lasting: bool,
    },
    /// The share's other folders are still served.
    Folder {
        path: PathBuf,
        state: RootState,
    },
    BadConfig {
        message: String,
    },
    ConnectorForbidden,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum SignIn {
    #[default]
    SignedOut,
    /// Waiting for the keyring.
    Loading,
    SignedIn {
        url: String,
        from_environment: bool,
    },
    KeyringUnavailable {
        message: String,
    },
    Invalid {
        message: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Wrapper {
    /// The file that the owner picked.
    pub chosen: Option<PathBuf>,
    /// The file that links run.
    pub found: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct HttpStatus {
    pub settings: HttpSettings,
    pub listening: bool,
    pub problem: Option<String>,
}

impl ShareState {
    pub fn describe(self, cause: Option<&Cause>) -> String {
        if let Some(cause) = cause {
            return cause.to_string();
        }
        match self {
            Self::Off => "Switched off.",
            Self::Paused => "Paused by the owner.",
            Self::Local => "Served on this computer only.",
            Self::Connecting => "Waiting for the first request from AI Hub.",
            Self::Connected => "Connected to AI Hub.",
            Self::Retrying => "Trying again.",
            Self::Attention => "Needs attention.",
        }
        .to_owned()
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SignedOut => f.write_str(
                "Served on this computer only: not signed in to AI Hub. \
                 Sign in with `hubport login --url URL`.",
            ),
            Self::WrapperMissing => write!(f, "Served on this computer only: {}", wrapper::MISSING),
            Self::KeyringUnavailable { message } => {
                write!(f, "The sign-in cannot be read from the keyring yet: {message}")
            }
            Self::BadSignIn { message } => write!(f, "The sign-in cannot be used: {message}"),
            Self::WrapperFailed { message } => write!(f, "ai-hub-cli cannot be started: {message}"),
            Self::LinkEnded { exit_code, last_words, .. } => {
                f.write_str("ai-hub-cli ended")?;
                if let Some(code) = exit_code {
                    write!(f, " with exit code {code}")?;
                }
                f.write_str(" and will be started again.")?;
                if !last_words.is_empty() {
                    write!(f, " It said: {last_words}")?;
                }
                Ok(())
            }
            Self::Folder { path, state } => {
                write!(f, "The folder {} {}.", path.display(), describe_root(*state))
            }
            Self::BadConfig { message } => write!(f, "The share's settings are wrong: {message}"),
            Self::ConnectorForbidden => {
                f.write_str("Your organisation does not allow this kind of share.")
            }
        }
    }
}

fn describe_root(state: RootState) -> &'static str {
    match state {
        RootState::Ready => "can be read",
        RootState::Offline => "is missing, or its drive is not connected",
        RootState::Stalled => "does not answer",
        RootState::Denied => "may not be opened by this account",
        RootState::Forbidden => "lies outside those that your organisation allows",
        RootState::BlockedByMacos => {
            "is blocked by macOS; allow Hubport under Privacy & Security, Files and Folders"
        }
    }
}
