//! What the tray shows and announces, as plain data that is derived from a snapshot.

mod alerts;
mod language;
mod summary;
#[cfg(test)]
mod tests;

use hubport_connectors::ConnectorConfig;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

pub use alerts::{Alert, Announcer};
pub use language::Language;
pub use summary::{Icon, Summary};

use crate::{ShareStatus, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Menu {
    pub summary: Summary,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Text(String),
    Separator,
    Button { label: String, action: Action },
    Check { label: String, checked: bool, action: Action },
}

/// Says what to reach, not what to flip, so a click on an outdated menu cannot do the opposite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    SetEnabled { share: String, enabled: bool },
    PauseForAnHour,
    Pause,
    Resume,
    Open,
    Quit,
}

impl Menu {
    pub fn of(snapshot: &Snapshot, language: Language, zone: &TimeZone) -> Self {
        let summary = Summary::of(snapshot, language, zone);
        let button = |key, action| Item::Button { label: language.text(key), action };
        let pause = if snapshot.pause.is_some() {
            vec![button("menu.resume", Action::Resume)]
        } else if snapshot.shares.iter().any(|share| share.enabled) {
            vec![
                button("menu.pause-hour", Action::PauseForAnHour),
                button("menu.pause", Action::Pause),
            ]
        } else {
            Vec::new()
        };
        let mut groups = vec![
            vec![Item::Text(summary.text.clone())],
            snapshot.shares.iter().map(|share| share_item(share, language)).collect(),
            pause,
            vec![button("menu.open", Action::Open), button("menu.quit", Action::Quit)],
        ];
        groups.retain(|group| !group.is_empty());
        Self { summary, items: groups.join(&Item::Separator) }
    }
}

fn share_item(share: &ShareStatus, language: Language) -> Item {
    let name = match kind_of(&share.config).map(|key| language.text(key)) {
        Some(kind) if !share.name.starts_with(&kind) => format!("{} ({kind})", share.name),
        _ => share.name.clone(),
    };
    // What ails all shares alike stands once, in the first line.
    let label = match alerts::of_share(share, language).filter(|alert| alert.share.is_some()) {
        Some(alert) => {
            language.fill("menu.share-with-problem", &[("share", &name), ("problem", &alert.title)])
        }
        None => name,
    };
    let action = Action::SetEnabled { share: share.name.clone(), enabled: !share.enabled };
    Item::Check { label, checked: share.enabled, action }
}

/// Whatever its name, a share that is more than a folder must not pass for one.
fn kind_of(config: &ConnectorConfig) -> Option<&'static str> {
    Some(match config {
        ConnectorConfig::Filesystem(_) => return None,
        ConnectorConfig::Terminal => "kind.terminal",
        ConnectorConfig::Python => "kind.python",
        ConnectorConfig::Combined => "kind.combined",
        ConnectorConfig::Sandbox(_) => "kind.sandbox",
        ConnectorConfig::Js(_) => "kind.js",
        ConnectorConfig::Forms(_) => "kind.forms",
    })
}
