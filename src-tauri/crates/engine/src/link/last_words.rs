//! The end of what a wrapper printed, fit to be shown.

use std::collections::HashSet;

use regex::Regex;
use tokio::io::{AsyncRead, AsyncReadExt};

const KEPT_BYTES: usize = 2048;
const SHOWN_LINES: usize = 5;
/// Any piece of the key this long is hidden, so a cut or escaped key does not show either.
const KEY_PIECE: usize = 10;

#[derive(Default)]
pub(super) struct Tail {
    bytes: Vec<u8>,
}

impl Tail {
    /// Reads to the end, so that the writer never blocks, and keeps only the last bytes.
    pub async fn follow(&mut self, pipe: Option<impl AsyncRead + Unpin>) {
        let Some(mut pipe) = pipe else { return };
        let mut chunk = vec![0; 8 * 1024];
        while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
            self.bytes.extend(&chunk[..length]);
            self.bytes.drain(..self.bytes.len().saturating_sub(KEPT_BYTES + KEY_PIECE));
        }
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    pub fn without(self, key: &str) -> String {
        let hidden = hide(&self.bytes, key.as_bytes());
        let mut text = String::from_utf8_lossy(&hidden).into_owned();
        if let Ok(terminal_codes) = Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x09\x0b-\x1f\x7f]") {
            text = terminal_codes.replace_all(&text, " ").into_owned();
        }
        let lines: Vec<String> = (text.lines())
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|line| !line.is_empty())
            .collect();
        lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
    }
}

fn hide(text: &[u8], key: &[u8]) -> Vec<u8> {
    let length = key.len().clamp(1, KEY_PIECE);
    let pieces: HashSet<&[u8]> = key.windows(length).collect();
    let mut secret = vec![false; text.len()];
    for (at, _) in text.windows(length).enumerate().filter(|(_, piece)| pieces.contains(piece)) {
        secret[at..at + length].fill(true);
    }
    // The first bytes of a full buffer may be the end of a key, too short to be recognised.
    let start = text.len().saturating_sub(KEPT_BYTES);
    let mut shown = Vec::new();
    for at in start..text.len() {
        if !secret[at] {
            shown.push(text[at]);
        } else if at == start || !secret[at - 1] {
            shown.extend(b"[key]");
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn last_words(printed: &str, key: &str) -> String {
        let mut tail = Tail::default();
        tail.follow(Some(printed.as_bytes())).await;
        tail.without(key)
    }

    #[tokio::test]
    async fn the_last_lines_are_shown_as_plain_text() {
        let printed = "1\n2\n3\r\n\n4\n5\n\x1b[31merror:\x1b[0m key abc was refused\n";
        assert_eq!(last_words(printed, "abc").await, "2\n3\n4\n5\nerror: key [key] was refused");
    }

    #[tokio::test]
    async fn no_part_of_the_key_shows_wherever_the_output_is_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        for filler in KEPT_BYTES - 80..KEPT_BYTES + 20 {
            let key: String = (0..random.usize(1..4000)).map(|_| random.uppercase()).collect();
            let shown = last_words(&format!("sent {key} {}", "x".repeat(filler)), &key).await;
            assert!(!shown.contains(char::is_uppercase), "{shown}");
        }
    }
}
