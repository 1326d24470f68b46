//! Bytes to text and back, keeping what a file's other users rely on.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A NUL this early makes a file binary.
pub const HEAD_BYTES: usize = 8 << 10;
const SURVEY_BYTES: u64 = 1 << 20;

/// What the start of a text file says about all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    marked: Option<&'static Encoding>,
    /// The length of the byte order mark.
    pub start: usize,
}

impl Layout {
    pub const UTF_8: Layout = Layout { marked: Some(UTF_8), start: 0 };

    /// `None` for a binary file.
    pub fn of(head: &[u8]) -> Option<Layout> {
        match Encoding::for_bom(head) {
            Some((encoding, start)) => Some(Layout { marked: Some(encoding), start }),
            None => memchr::memchr(0, &head[..head.len().min(HEAD_BYTES)])
                .is_none()
                .then_some(Layout { marked: None, start: 0 }),
        }
    }

    pub fn encoding(self, bytes: &[u8]) -> &'static Encoding {
        self.marked.unwrap_or_else(|| hubport_documents::unmarked_encoding(bytes))
    }

    /// A line reads the same on whatever page it comes, even in a log that two programs wrote.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        let decode = |bytes| self.encoding(bytes).decode_without_bom_handling(bytes).0;
        match self.marked {
            Some(encoding) => encoding.decode_without_bom_handling(bytes).0,
            None => UTF_8
                .decode_without_bom_handling_and_without_replacement(bytes)
                .unwrap_or_else(|| {
                    bytes
                        .split_inclusive(|&byte| byte == b'\n')
                        .map(decode)
                        .collect::<String>()
                        .into()
                }),
        }
    }

    /// Like `decode`, but UTF-8 is passed on without a copy.
    pub fn decode_owned(self, bytes: Vec<u8>) -> String {
        match self.decode(&bytes) {
            Cow::Borrowed(text) if std::ptr::eq(text.as_bytes(), bytes.as_slice()) => {
                // SAFETY: these very bytes have just been borrowed as a `str`.
                unsafe { String::from_utf8_unchecked(bytes) }
            }
            text => text.into_owned(),
        }
    }

    /// The offsets just past each line feed.
    pub fn line_ends(self, bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
        memchr::memchr_iter(b'\n', bytes).filter_map(move |at| match self.high_byte() {
            None => Some(at + 1),
            Some(high) => (at % 2 != high && bytes.get(at ^ 1) == Some(&0)).then_some((at | 1) + 1),
        })
    }

    pub fn count_lines(self, bytes: &[u8]) -> usize {
        if self.high_byte().is_some() {
            self.line_ends(bytes).count()
        } else {
            memchr::memchr_iter(b'\n', bytes).count()
        }
    }

    /// The last offset up to `limit` that lies between two characters, whatever follows.
    pub fn boundary(self, bytes: &[u8], limit: usize) -> usize {
        if let Some(high) = self.high_byte() {
            let even = limit & !1;
            let splits_pair = even >= 2 && (0xd8..0xdc).contains(&bytes[even - 2 + high]);
            return if splits_pair { even - 2 } else { even };
        }
        // Cut before the last character, which may be incomplete or about to get an accent.
        let starts_character = |at: &usize| !matches!(bytes[*at], 0x80..=0xbf | 0xcc | 0xcd);
        (limit.saturating_sub(16)..limit)
            .rev()
            .find(starts_character)
            .filter(|&at| at > 0)
            .unwrap_or(limit)
    }

    /// Where to cut a buffer that more follows: after its last line, or else between characters.
    pub fn cut(self, bytes: &[u8]) -> usize {
        self.line_ends(bytes).next_back().unwrap_or_else(|| self.boundary(bytes, bytes.len()))
    }

    /// In UTF-16, which byte of a unit is the high one.
    fn high_byte(self) -> Option<usize> {
        self.marked
            .and_then(|encoding| [UTF_16BE, UTF_16LE].iter().position(|&wide| wide == encoding))
    }
}

/// How a file writes its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conventions {
    pub encoding: &'static Encoding,
    pub marked: bool,
    pub crlf: bool,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "is saved in {encoding}, which cannot hold the character `{character}`. Leave it out, or write a new file"
)]
pub struct Unencodable {
    encoding: &'static str,
    character: char,
}

impl Conventions {
    pub fn for_new_file(name: &str, text: &str) -> Conventions {
        // Excel reads a CSV file as UTF-8 only if it starts with the mark.
        let csv = name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("csv"));
        Conventions {
            encoding: UTF_8,
            marked: text.starts_with('\u{feff}') || (csv && !text.is_ascii()),
            crlf: false,
        }
    }

    pub fn of(layout: Layout, body: &[u8]) -> Conventions {
        let encoding = layout.encoding(body);
        let text = encoding.decode_without_bom_handling(body).0;
        let count = |ending: &str| memchr::memmem::find_iter(text.as_bytes(), ending).count();
        Conventions {
            encoding,
            marked: layout.start > 0,
            crlf: count("\r\n") * 2 >= count("\n").max(1),
        }
    }

    /// Reads only as far as it takes to know how `text` is to be written. `None` for a binary file.
    pub fn of_file(file: &File, text: &str) -> io::Result<Option<Conventions>> {
        let mut buffer = Vec::new();
        read_range(file, 0, HEAD_BYTES as u64, &mut buffer)?;
        let Some(layout) = Layout::of(&buffer) else { return Ok(None) };
        let mut offset = layout.start as u64;
        loop {
            let ended = read_range(file, offset, SURVEY_BYTES, &mut buffer)?;
            let body = if ended { &buffer[..] } else { &buffer[..layout.cut(&buffer)] };
            if ended || layout.start > 0 || text.is_ascii() || !body.is_ascii() {
                return Ok(Some(Conventions::of(layout, body)));
            }
            offset += body.len() as u64;
        }
    }

    /// Text with its own CRLFs is taken to mean each line end as it stands.
    pub fn line_ends(self, text: &str) -> Cow<'_, str> {
        if self.crlf && !text.contains("\r\n") {
            text.replace('\n', "\r\n").into()
        } else {
            text.into()
        }
    }

    /// A whole file, with its mark.
    pub fn encode_file(self, text: &str) -> Result<Vec<u8>, Unencodable> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mark = if self.marked { self.encode("\u{feff}")? } else { Vec::new() };
        Ok([mark, self.encode(text)?].concat())
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>, Unencodable> {
        // encoding_rs writes no UTF-16.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        let text =
            if self.encoding == UTF_8 { text.into() } else { crate::confine::name::composed(text) };
        let (bytes, _, lossy) = self.encoding.encode(&text);
        let unfit = |character: &char| self.encoding.encode(character.encode_utf8(&mut [0; 4])).2;
        match text.chars().filter(|_| lossy).find(unfit) {
            Some(character) => Err(Unencodable { encoding: self.encoding.name(), character }),
            None => Ok(bytes.into_owned()),
        }
    }
}

/// Fills `buffer` with up to `length` bytes from `offset`, and says if the file ends there.
pub fn read_range(
    mut file: impl Read + Seek,
    offset: u64,
    length: u64,
    buffer: &mut Vec<u8>,
) -> io::Result<bool> {
    buffer.clear();
    // Without room, the reads start at 32 bytes.
    buffer.reserve(HEAD_BYTES.min(length as usize) + 1);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length + 1).read_to_end(buffer)?;
    let ended = buffer.len() as u64 <= length;
    buffer.truncate(length as usize);
    Ok(ended)
}

/// Databases behind the assistant reject NUL in text.
pub fn without_nul(text: String) -> String {
    if memchr::memchr(0, text.as_bytes()).is_some() { text.replace('\0', "\u{fffd}") } else { text }
}

/// A unified diff, cut with a note if it would flood a message.
pub fn diff(path: &str, old: &str, new: &str) -> String {
    const MAX_DIFF_BYTES: usize = 256 << 10;
    let lines = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(2))
        .diff_lines(old, new);
    let mut diff = lines.unified_diff().header(path, path).to_string();
    if diff.len() > MAX_DIFF_BYTES {
        diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
        diff.push_str("\n\\ The diff is cut here.\n");
    }
    without_nul(diff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_german_text_in_windows_1252_is_read_right() {
        let mut random = fastrand::Rng::with_seed(18);
        let words = [
            "Größe",
            "Müller",
            "12 €",
            "§ 5",
            "„groß“",
            "Ä",
            "Öl",
            "Übung",
            "Café",
            "m²",
            "20°C",
            "–",
            "ß",
            "STRAßE",
            "a",
            "½",
            "µm",
            "Ø",
        ];
        for _ in 0..3000 {
            let separator = [";", " ", "\r\n"][random.usize(..3)];
            let text = (0..random.usize(1..5))
                .map(|_| words[random.usize(..words.len())])
                .collect::<Vec<_>>()
                .join(separator);
            let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
            assert_eq!(Layout::of(&bytes).unwrap().decode(&bytes), text);
        }
    }

    #[test]
    fn no_cut_breaks_a_character() {
        let text = "aü😀\nu\u{308}€\u{0a0a}\r\n😀😀üüa".repeat(3);
        for encoding in [UTF_8, UTF_16LE, UTF_16BE] {
            let bytes =
                Conventions { encoding, marked: true, crlf: false }.encode_file(&text).unwrap();
            let layout = Layout::of(&bytes).unwrap();
            let body = &bytes[layout.start..];
            assert_eq!(layout.line_ends(body).count(), 6);
            for limit in 6..body.len() {
                for at in [layout.cut(&body[..limit]), layout.boundary(body, limit)] {
                    assert_eq!(
                        [layout.decode(&body[..at]), layout.decode(&body[at..])].concat(),
                        text
                    );
                }
            }
        }
    }
}
