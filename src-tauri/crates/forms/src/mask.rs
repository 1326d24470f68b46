//! Takes passwords out of text that a program or an expression wrote.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::value::MASK;

#[derive(Clone)]
pub struct Mask(Secrets);

#[derive(Clone)]
enum Secrets {
    None,
    Some(AhoCorasick),
    /// More than can be searched for, so nothing is shown.
    TooMany,
}

/// Masks a text that arrives in parts, wherever those are cut.
pub struct MaskedStream {
    mask: Mask,
    /// What may be the start of a secret.
    held: String,
}

impl Mask {
    /// Each line of a secret counts alone, as programs change line ends and indent what they quote.
    pub(crate) fn new(secrets: impl IntoIterator<Item = Arc<str>>) -> Mask {
        let mut spellings = BTreeSet::new();
        for secret in secrets {
            let lines = secret.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
            spellings.extend(lines.flat_map(spellings_of));
        }
        if spellings.is_empty() {
            return Mask(Secrets::None);
        }
        let built =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(spellings);
        Mask(built.map_or(Secrets::TooMany, Secrets::Some))
    }

    pub fn apply(&self, text: &str) -> String {
        self.up_to(text, text.len()).0
    }

    pub fn stream(&self) -> MaskedStream {
        MaskedStream { mask: self.clone(), held: String::new() }
    }

    /// Masks `text` as far as `end`, or to the start of a secret that spans it, and says how far.
    fn up_to(&self, text: &str, mut end: usize) -> (String, usize) {
        let secrets = match &self.0 {
            Secrets::None => return (text[..end].to_owned(), end),
            Secrets::Some(secrets) => secrets,
            Secrets::TooMany => return (MASK.to_owned(), text.len()),
        };
        // Secrets that overlap are masked as one. Matches come in the order of their ends.
        let mut spans: Vec<(usize, usize)> = Vec::new();
        for found in secrets.find_overlapping_iter(text) {
            let mut start = found.start();
            while let Some((earlier, _)) = spans.pop_if(|(_, end)| *end > start) {
                start = start.min(earlier);
            }
            spans.push((start, found.end()));
        }
        let (mut masked, mut done) = (String::new(), 0);
        for (start, after) in spans {
            if after > end {
                end = end.min(start);
                break;
            }
            masked.extend([&text[done..start], MASK]);
            done = after;
        }
        (masked + &text[done..end], end)
    }
}

impl MaskedStream {
    /// Gives what is safe to show by now.
    pub fn push(&mut self, text: &str) -> String {
        self.held.push_str(text);
        let longest = match &self.mask.0 {
            Secrets::Some(secrets) => secrets.max_pattern_len(),
            _ => 0,
        };
        let out_of_reach = self.held.floor_char_boundary(self.held.len().saturating_sub(longest));
        let whole_lines = self.held.rfind(['\r', '\n']).map_or(0, |at| at + 1);
        let (masked, end) = self.mask.up_to(&self.held, out_of_reach.max(whole_lines));
        self.held.drain(..end);
        masked
    }

    pub fn finish(&mut self) -> String {
        self.mask.apply(&std::mem::take(&mut self.held))
    }
}

/// As it is, in a JSON string with and without escapes beyond ASCII, and in a URL.
fn spellings_of(secret: &str) -> [String; 4] {
    let quoted = serde_json::Value::from(secret).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let ascii = json.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    let in_url = secret.bytes().map(|byte| match byte {
        b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    [secret.to_owned(), json.to_owned(), ascii.collect(), in_url.collect()]
}
