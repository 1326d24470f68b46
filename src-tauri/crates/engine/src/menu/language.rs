//! The strings that the tray shares with the window.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Serialize;
use ts_rs::TS;

use crate::Preferences;

type Strings = HashMap<String, String>;

static GERMAN: LazyLock<Strings> =
    LazyLock::new(|| parse(include_str!("../../../../../ui/src/locales/de/shared.json")));
static ENGLISH: LazyLock<Strings> =
    LazyLock::new(|| parse(include_str!("../../../../../ui/src/locales/en/shared.json")));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub enum Language {
    #[serde(rename = "de")]
    German,
    #[serde(rename = "en")]
    English,
}

impl Language {
    /// The owner's choice, else the system's.
    pub fn of(preferences: &Preferences) -> Self {
        Self::first_known(preferences.language.clone().into_iter().chain(sys_locale::get_locales()))
    }

    pub fn text(self, key: &str) -> String {
        self.fill(key, &[])
    }

    /// Replaces each `{name}` in one pass, so that braces in a value stay as they are.
    pub fn fill(self, key: &str, values: &[(&str, &str)]) -> String {
        let strings = match self {
            Self::German => &GERMAN,
            Self::English => &ENGLISH,
        };
        debug_assert!(strings.contains_key(key), "no string for {key}");
        let template = strings.get(key).map_or(key, String::as_str);
        let value_of = |name| values.iter().find(|(known, _)| *known == name).map(|pair| pair.1);
        template
            .split(['{', '}'])
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { part } else { value_of(part).unwrap_or(part) })
            .collect()
    }

    pub(super) fn first_known(tags: impl IntoIterator<Item = String>) -> Self {
        let known = |tag: String| match tag.split('-').next() {
            Some("de" | "gsw") => Some(Self::German),
            Some("en") => Some(Self::English),
            _ => None,
        };
        tags.into_iter().find_map(known).unwrap_or(Self::English)
    }
}

fn parse(json: &str) -> Strings {
    serde_json::from_str(json).unwrap_or_default()
}
