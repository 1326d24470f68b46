//! The head and the tail of a stream of any length.

use std::collections::VecDeque;

use super::platform;
use crate::text::{Layout, without_nul};

/// Of the head, and again of the tail.
const KEPT_BYTES: usize = 64 << 10;
/// As much as a pipe holds.
pub const READ_BYTES: usize = 64 << 10;

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        let excess = (self.tail.len() + rest.len()).saturating_sub(KEPT_BYTES);
        let from_tail = excess.min(self.tail.len());
        self.tail.drain(..from_tail);
        self.tail.extend(&rest[excess - from_tail..]);
        self.dropped += excess as u64;
    }

    pub fn is_truncated(&self) -> bool {
        self.dropped > 0
    }

    pub fn text(&self) -> String {
        let marked = Layout::of(&self.head).filter(|layout| layout.start > 0);
        let decode = |bytes: &[u8]| {
            without_nul(
                marked.map_or_else(|| platform::decode(bytes), |it| it.decode(bytes).into()),
            )
        };
        let head = &self.head[marked.map_or(0, |layout| layout.start)..];
        let (older, newer) = self.tail.as_slices();
        if !self.is_truncated() {
            return decode(&[head, older, newer].concat());
        }
        let tail = [older, newer].concat();
        // Half a character would have its whole line taken for another encoding.
        let is_utf16 = marked.is_some_and(|layout| layout.start == 2);
        let (cut_off, skipped) = match head.utf8_chunks().last() {
            Some(last) if !is_utf16 => (last.invalid().len(), continuations(&tail)),
            _ => (0, (self.dropped % 2) as usize),
        };
        let dropped = self.dropped + (cut_off + skipped) as u64;
        let (head, tail) = (decode(&head[..head.len() - cut_off]), decode(&tail[skipped..]));
        format!("{head}\n[… {dropped} bytes left out …]\n{tail}")
    }
}

/// How many bytes at the start belong to a character that began earlier.
fn continuations(bytes: &[u8]) -> usize {
    bytes.iter().take(3).take_while(|&&byte| byte & 0xc0 == 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn however_text_arrives_its_head_and_tail_stay_whole_and_the_rest_is_counted() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..40 {
            let pieces = (0..random.usize(..12)).map(|_| {
                ["a", "ö", "€", "😀", "\n"][random.usize(..5)].repeat(random.usize(..20_000))
            });
            let whole: String = pieces.collect();
            let mut capture = Capture::default();
            whole.as_bytes().chunks(random.usize(1..200_000)).for_each(|part| capture.push(part));
            assert_eq!(capture.is_truncated(), whole.len() > 2 * KEPT_BYTES);
            let expected = if capture.is_truncated() {
                let end = whole.floor_char_boundary(KEPT_BYTES);
                let start = whole.ceil_char_boundary(whole.len() - KEPT_BYTES);
                let (head, tail) = (&whole[..end], &whole[start..]);
                format!("{head}\n[… {} bytes left out …]\n{tail}", start - end)
            } else {
                whole
            };
            assert!(capture.text() == expected);
        }
    }
}
