//! Takes passwords out of text that a program or an expression wrote.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::value::MASK;

const MAX_SPELLED_BYTES: usize = 1 << 20;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

#[derive(Clone)]
pub struct Mask(Secrets);

#[derive(Clone)]
enum Secrets {
    None,
    Some(AhoCorasick),
    /// More than can be searched for, so nothing is shown.
    TooMany,
}

impl Mask {
    /// Each line of a secret counts alone, as programs change line ends and indent what they quote.
    pub(crate) fn new(secrets: impl IntoIterator<Item = Arc<str>>) -> Mask {
        let mut spellings = BTreeSet::new();
        for secret in secrets {
            let lines = secret.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty());
            spellings.extend(lines.flat_map(spellings_of));
        }
        if spellings.is_empty() {
            return Mask(Secrets::None);
        }
        if spellings.iter().map(String::len).sum::<usize>() > MAX_SPELLED_BYTES {
            return Mask(Secrets::TooMany);
        }
        let built =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(spellings);
        Mask(built.map_or(Secrets::TooMany, Secrets::Some))
    }

    pub fn apply(&self, text: &str) -> String {
        self.apply_to_part(text, false, false)
    }

    /// Where a text has been cut, part of a secret may be left, so the line's rest there is dropped.
    pub fn apply_to_part(&self, text: &str, cut_before: bool, cut_after: bool) -> String {
        let secrets = match &self.0 {
            Secrets::None => return text.to_owned(),
            Secrets::Some(secrets) => secrets,
            Secrets::TooMany => return MASK.to_owned(),
        };
        let (reach, mut done, mut end) = (secrets.max_pattern_len(), 0, text.len());
        if cut_before {
            done = text.find(LINE_ENDS).unwrap_or(end).min(text.ceil_char_boundary(reach));
        }
        if cut_after {
            let last_line = text.rfind(LINE_ENDS).map_or(0, |at| at + 1);
            end = last_line.max(text.floor_char_boundary(end.saturating_sub(reach)));
        }
        // Secrets that overlap are masked as one. Matches come in the order of their ends.
        let mut spans: Vec<(usize, usize)> = Vec::new();
        for found in secrets.find_overlapping_iter(text) {
            let mut start = found.start();
            while let Some((earlier, _)) = spans.pop_if(|(_, after)| *after > start) {
                start = start.min(earlier);
            }
            spans.push((start, found.end()));
        }
        let mut masked = String::new();
        for (start, after) in spans {
            if after > done && start < end {
                masked.extend([&text[done..start.max(done)], MASK]);
                done = after;
            }
        }
        masked + &text[done..end.max(done)]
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
