//! Which calls wait for the owner, and what the owner is shown of them.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::config::ConnectorConfig;
use crate::tool::{Arguments, Signature};

/// Commands and code are limited to less, so only a file's content is ever cut.
pub const MAX_SHOWN_BYTES: usize = 256 << 10;
const SUMMARY_CHARACTERS: usize = 200;

/// Part of the settings format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    pub ask: bool,
    /// The tools to ask about. `None` is all that change or run something.
    #[serde(default)]
    pub only: Option<Vec<String>>,
    #[serde(default)]
    pub always_allowed: Vec<Allowance>,
}

/// One exact call that needs no further asking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// SHA-256 over the tool and all that was proposed.
    pub digest: String,
    pub tool: String,
    /// The start of what the owner saw.
    pub summary: String,
}

/// What a call would do, as named values with the most telling first.
#[derive(Default)]
pub struct Proposal(pub Vec<(&'static str, String)>);

/// One value of a proposal, fit to be shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Detail {
    /// An argument's name, such as `command`, `working_directory` or `path`.
    pub name: &'static str,
    /// Characters that show nothing, or reorder others, are spelled out.
    pub text: String,
    pub omitted_bytes: usize,
}

impl Approval {
    pub fn default_for(config: &ConnectorConfig) -> Approval {
        Approval { ask: config.runs_programs(), ..Approval::default() }
    }

    pub(super) fn covers(&self, tool: &Signature) -> bool {
        let is_named = |only: &Vec<String>| only.iter().any(|name| name == tool.name);
        self.ask && self.only.as_ref().map_or(tool.acts(), is_named)
    }

    pub(super) fn allows(&self, allowance: &Allowance) -> bool {
        self.always_allowed.iter().any(|allowed| allowed.digest == allowance.digest)
    }
}

impl Proposal {
    /// Every argument as it was given.
    pub fn of(arguments: &Arguments) -> Proposal {
        let text = |value: &Value| value.as_str().map_or_else(|| format!("{value:#}"), Into::into);
        Proposal(arguments.all().map(|(name, value)| (name, text(value))).collect())
    }

    pub(super) fn allowance(&self, tool: &str) -> Allowance {
        let mut digest = Sha256::new();
        let texts = self.0.iter().flat_map(|(name, text)| [*name, text]);
        for text in std::iter::once(tool).chain(texts) {
            digest.update((text.len() as u64).to_le_bytes());
            digest.update(text);
        }
        let first = self.0.first().map_or("", |(_, text)| text);
        let mut summary: String = first.chars().take(SUMMARY_CHARACTERS).collect();
        summary.extend((summary.len() < first.len()).then_some('…'));
        Allowance {
            digest: hex::encode(digest.finalize()),
            tool: tool.to_owned(),
            summary: visible(&summary),
        }
    }

    pub(super) fn details(&self) -> Vec<Detail> {
        let detail = |(name, text): &(&'static str, String)| {
            let shown = text.floor_char_boundary(MAX_SHOWN_BYTES);
            Detail { name, text: visible(&text[..shown]), omitted_bytes: text.len() - shown }
        };
        self.0.iter().map(detail).collect()
    }
}

/// A line end is marked and kept. So no part of a command can hide or pose as another.
pub fn visible(text: &str) -> String {
    // Letters and marks that draw nothing, which `escape_debug` takes for printable.
    const BLANK: [char; 5] = ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{ffa0}'];
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => shown.push_str("↵\n"),
            ' '..='~' => shown.push(character),
            _ if character.escape_debug().len() == 1 && !BLANK.contains(&character) => {
                shown.push(character);
            }
            _ => shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(character))),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_shows_nothing_is_spelled_out() {
        assert_eq!(visible("echo \"Größe\" '€' \\"), "echo \"Größe\" '€' \\");
        assert_eq!(
            visible("a\r\n\u{1b}[2K\u{202e}\u{200b}\u{a0}\u{3164}\u{e0041}\u{fe0f}\u{2028}"),
            "a⟨U+000D⟩↵\n⟨U+001B⟩[2K⟨U+202E⟩⟨U+200B⟩⟨U+00A0⟩⟨U+3164⟩⟨U+E0041⟩⟨U+FE0F⟩⟨U+2028⟩"
        );
    }

    #[test]
    fn an_allowance_fits_one_exact_call() {
        let digest = |tool, values: &[(&'static str, &str)]| {
            let values = values.iter().map(|&(name, text)| (name, text.to_owned()));
            Proposal(values.collect()).allowance(tool).digest
        };
        let long = "x".repeat(MAX_SHOWN_BYTES);
        let mut all = vec![
            digest("a", &[("command", "ls"), ("folder", "/")]),
            digest("b", &[("command", "ls"), ("folder", "/")]),
            digest("a", &[("command", "ls"), ("folder", "/tmp")]),
            digest("a", &[("command", "lsfolder/")]),
            digest("a", &[("command", &format!("{long}1"))]),
            digest("a", &[("command", &format!("{long}2"))]),
        ];
        assert_eq!(all[0], digest("a", &[("command", "ls"), ("folder", "/")]));
        all.sort();
        all.dedup();
        assert_eq!(all.len(), 6);
    }
}
