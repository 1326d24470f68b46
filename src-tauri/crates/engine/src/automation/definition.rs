//! What the owner wants done, and when. These types are part of the stored format.

use hubport_connectors::{ConnectorConfig, check_arguments, check_pattern, tools_of};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;
use unicode_normalization::UnicodeNormalization;

use super::placeholders;
use super::schedule::Schedule;
use crate::settings::{Settings, Share};
use crate::{Error, check_share_name};

pub const DEFAULT_ATTEMPTS: u32 = 8;
pub(super) const MAX_AUTOMATIONS: u32 = 100;
/// The space of the JS connectors that run alone, which needs no share.
pub(super) const ALONE: &str = "js-executor";
const MAX_ATTEMPTS: u32 = 20;
const MAX_BYTES: u32 = 256 << 10;
const MAX_TIMEOUT_SECONDS: u32 = 3600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Automation {
    pub name: String,
    pub enabled: bool,
    pub trigger: Trigger,
    pub action: Action,
    /// How often a run is tried before it is given up.
    pub attempts: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Trigger {
    Every {
        seconds: u32,
    },
    /// In local time.
    Cron {
        expression: String,
    },
    Event {
        share: String,
        #[serde(rename = "type")]
        event_type: String,
    },
    Files {
        share: String,
        pattern: Option<String>,
        /// The files that are there already count as created.
        existing: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[ts(rename = "AutomationAction")]
pub enum Action {
    Script {
        share: String,
        code: String,
        timeout_seconds: Option<u32>,
    },
    Tool {
        share: String,
        tool: String,
        #[ts(type = "Record<string, unknown>")]
        arguments: Map<String, Value>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS, thiserror::Error)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum AutomationError {
    #[error(
        "an automation's name has up to 64 letters, digits, spaces, '-', '_' and '.', and starts with a letter or digit"
    )]
    BadName,
    #[error("an automation named {name:?} already exists")]
    Exists { name: String },
    #[error("there is no such automation; `hubport automation list` shows them")]
    NotFound,
    #[error("there can be no more than {limit} automations")]
    TooMany { limit: u32 },
    #[error("the interval must be at least one second")]
    BadInterval,
    #[error("that is not a schedule like `30 7 * * MON-FRI`: {message}")]
    BadCron { message: String },
    #[error("the event's type is empty or too long")]
    BadEventType,
    #[error("that is not a file pattern: {message}")]
    BadPattern { message: String },
    #[error("the share {share:?} is not a js-executor, so it has neither scripts nor events")]
    NotAScriptShare { share: String },
    #[error("the share {share:?} is not a filesystem-connector, so it has no files to follow")]
    NotAFolderShare { share: String },
    #[error("the share {share:?} has no tool named `{tool}`")]
    UnknownTool { tool: String, share: String },
    #[error("{message}")]
    BadArguments { message: String },
    #[error("the script is empty")]
    NoCode,
    #[error("a script, or a tool's arguments, may have at most {} KiB", limit >> 10)]
    TooLarge { limit: u32 },
    #[error("the number of attempts must be from 1 to {limit}")]
    BadAttempts { limit: u32 },
    #[error("the time limit must be from 1 to {limit} seconds")]
    BadTimeout { limit: u32 },
    #[error("sharing is paused; resume it first")]
    Paused,
    #[error("the share {share:?} is switched off, or cannot be served")]
    ShareClosed { share: String },
    #[error("the automations cannot be read or saved: {message}")]
    Storage { message: String },
}

impl Automation {
    /// Checks it against the shares in force, and spells their names as they are saved.
    pub(super) fn checked(mut self, settings: &Settings) -> Result<Self, Error> {
        self.name = self.name.nfc().collect();
        check_share_name(&self.name).map_err(|_| AutomationError::BadName)?;
        if !(1..=MAX_ATTEMPTS).contains(&self.attempts) {
            return Err(AutomationError::BadAttempts { limit: MAX_ATTEMPTS }.into());
        }
        self.trigger.check(settings)?;
        self.action.check(settings)?;
        Ok(self)
    }
}

impl Trigger {
    /// Where its events or files are.
    pub(super) fn share(&self) -> Option<&str> {
        match self {
            Trigger::Every { .. } | Trigger::Cron { .. } => None,
            Trigger::Event { share, .. } | Trigger::Files { share, .. } => Some(share),
        }
    }

    /// Whether it goes on where `former` had got to.
    pub(super) fn continues(&self, former: &Trigger) -> bool {
        match (self, former) {
            (Trigger::Files { existing, .. }, Trigger::Files { existing: had_them, .. }) => {
                self.share() == former.share() && existing <= had_them
            }
            _ => self == former,
        }
    }

    fn check(&mut self, settings: &Settings) -> Result<(), Error> {
        match self {
            Trigger::Every { .. } | Trigger::Cron { .. } => drop(Schedule::of(self)?),
            Trigger::Event { share, event_type } => {
                *event_type = event_type.trim().to_owned();
                if event_type.is_empty() || event_type.len() > 1024 {
                    return Err(AutomationError::BadEventType.into());
                }
                if share != ALONE {
                    require_js(find(settings, share)?)?;
                }
            }
            Trigger::Files { share, pattern, .. } => {
                if find(settings, share)?.connector.filesystem().is_none() {
                    return Err(AutomationError::NotAFolderShare { share: share.clone() }.into());
                }
                pattern.take_if(|pattern| pattern.trim().is_empty());
                let checked = pattern.as_deref().map_or(Ok(()), check_pattern);
                checked.map_err(|message| AutomationError::BadPattern { message })?;
            }
        }
        Ok(())
    }
}

impl Action {
    pub(super) fn share(&self) -> &str {
        let (Action::Script { share, .. } | Action::Tool { share, .. }) = self;
        share
    }

    fn check(&mut self, settings: &Settings) -> Result<(), Error> {
        let bytes = match self {
            Action::Script { share, code, timeout_seconds } => {
                require_js(find(settings, share)?)?;
                if code.trim().is_empty() {
                    return Err(AutomationError::NoCode.into());
                }
                if timeout_seconds.is_some_and(|it| !(1..=MAX_TIMEOUT_SECONDS).contains(&it)) {
                    return Err(AutomationError::BadTimeout { limit: MAX_TIMEOUT_SECONDS }.into());
                }
                code.len()
            }
            Action::Tool { share, tool, arguments } => {
                if tools_of(&find(settings, share)?.connector).iter().all(|it| it.name != tool) {
                    let (tool, share) = (tool.clone(), share.clone());
                    return Err(AutomationError::UnknownTool { tool, share }.into());
                }
                let bad = |message| AutomationError::BadArguments { message };
                // A placeholder's type is known only when it runs.
                if !placeholders::occur_in(arguments).map_err(bad)? {
                    check_arguments(tool, arguments.clone()).map_err(bad)?;
                }
                serde_json::to_vec(arguments).map_or(0, |json| json.len())
            }
        };
        if bytes > MAX_BYTES as usize {
            return Err(AutomationError::TooLarge { limit: MAX_BYTES }.into());
        }
        Ok(())
    }
}

fn find<'a>(settings: &'a Settings, name: &mut String) -> Result<&'a Share, Error> {
    let share = &settings.shares[settings.position(name)?];
    name.clone_from(&share.name);
    Ok(share)
}

fn require_js(share: &Share) -> Result<(), AutomationError> {
    match share.connector {
        ConnectorConfig::Js(_) => Ok(()),
        _ => Err(AutomationError::NotAScriptShare { share: share.name.clone() }),
    }
}

impl AutomationError {
    pub(super) fn storage(cause: impl ToString) -> Self {
        Self::Storage { message: cause.to_string() }
    }
}

impl From<rusqlite::Error> for AutomationError {
    fn from(error: rusqlite::Error) -> Self {
        Self::storage(error)
    }
}

impl From<AutomationError> for Error {
    fn from(error: AutomationError) -> Self {
        Self::Automation { error }
    }
}
