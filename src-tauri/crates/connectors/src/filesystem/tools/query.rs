//! What a content search looks for, and the snippets that it finds.

use std::ops::Range;
use std::sync::OnceLock;

use hubport_documents::Document;
use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

use crate::confine::name::composed;
use crate::error::Error;
use crate::filesystem::content::Chunk;
use crate::text::without_nul;

const MAX_QUERY_BYTES: usize = 2048;
const MAX_SNIPPETS: usize = 5;
const CONTEXT_BYTES: usize = 100;

pub struct Query {
    /// As a regular expression, whether it was given as one or not.
    pub source: String,
    regex: Regex,
    /// In a document a space may have become a line end, so there it matches any white space.
    loose: Option<(String, OnceLock<Option<Regex>>)>,
    case_sensitive: bool,
}

#[derive(Default)]
pub struct Hits {
    pub snippets: Vec<Snippet>,
    pub more: bool,
}

#[derive(Serialize)]
pub struct Snippet {
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    pub text: String,
}

impl Query {
    pub fn new(content: &str, is_regex: bool, case_sensitive: bool) -> Result<Query, Error> {
        if content.len() > MAX_QUERY_BYTES {
            return Err(Error::argument(
                "content",
                format!("is longer than {MAX_QUERY_BYTES} bytes"),
            ));
        }
        let content = composed(content);
        let literal = |separator: &str, parts: &mut dyn Iterator<Item = &str>| {
            parts.map(regex::escape).collect::<Vec<_>>().join(separator)
        };
        let source = if is_regex {
            content.to_string()
        } else {
            // Nobody types the no-break spaces that text copied from elsewhere has.
            literal(r"\r?\n", &mut content.replace("\r\n", "\n").split('\n'))
                .replace(' ', "[ \u{a0}\u{202f}]")
        };
        let loose = (!is_regex && content.trim().contains(char::is_whitespace)).then(|| {
            let edge = |spaced: bool| if spaced { r"\s" } else { "" };
            let words = literal(r"\s+", &mut content.split_whitespace());
            (
                [
                    edge(content.starts_with(char::is_whitespace)),
                    &words,
                    edge(content.ends_with(char::is_whitespace)),
                ]
                .concat(),
                OnceLock::new(),
            )
        });
        let regex = compile(&source, case_sensitive).map_err(|cause| {
            Error::argument("content", format!("is not a valid regular expression: {cause}"))
        })?;
        Ok(Query { source, regex, loose, case_sensitive })
    }

    /// Adds the chunk's matching lines. Chunks overlap, so lines already seen are passed over.
    pub fn search(&self, chunk: &Chunk, hits: &mut Hits) {
        collect(&self.regex, chunk, hits, |_| None);
    }

    pub fn search_document(&self, document: &Document) -> Hits {
        let loose = self.loose.as_ref().and_then(|(source, regex)| {
            regex.get_or_init(|| compile(source, self.case_sensitive).ok()).as_ref()
        });
        let location = |offset: usize| {
            let sections = &document.sections
                [..document.sections.partition_point(|section| section.start <= offset)];
            sections.last().map(|section| section.label.clone())
        };
        let mut hits = Hits::default();
        collect(
            loose.unwrap_or(&self.regex),
            &Chunk { text: document.text.as_bytes(), line: 1, has_markers: true },
            &mut hits,
            location,
        );
        hits
    }
}

fn compile(source: &str, case_sensitive: bool) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).case_insensitive(!case_sensitive).multi_line(true).crlf(true).build()
}

fn collect(
    regex: &Regex,
    chunk: &Chunk,
    hits: &mut Hits,
    location: impl Fn(usize) -> Option<String>,
) {
    let text = chunk.text;
    let (mut from, mut line) = (0, chunk.line);
    while let Some(found) = regex
        .find_at(text, from)
        .filter(|found| found.start() < text.len() || !(text.is_empty() || text.ends_with(b"\n")))
    {
        let start =
            memchr::memrchr(b'\n', &text[from..found.start()]).map_or(from, |at| from + at + 1);
        let line_end =
            |at: usize| memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        let end = line_end(found.start());
        line += memchr::memchr_iter(b'\n', &text[from..start]).count();
        // The lines that mark pages are ours, not the document's.
        let is_marker = chunk.has_markers
            && text[start..end].starts_with(b"<!-- ")
            && text[start..end].ends_with(b" -->")
            && !text[start..end].starts_with(b"<!-- sheet ");
        if !is_marker && hits.snippets.last().is_none_or(|last| last.line < line) {
            if hits.snippets.len() == MAX_SNIPPETS {
                hits.more = true;
                return;
            }
            let lines = start..line_end(found.end().saturating_sub(1).max(found.start()));
            hits.snippets.push(Snippet {
                line,
                location: location(found.start()),
                text: excerpt(text, lines, found.range()),
            });
        }
        (from, line) = (end + 1, line + 1);
        if from >= text.len() {
            return;
        }
    }
}

fn excerpt(text: &[u8], lines: Range<usize>, found: Range<usize>) -> String {
    let starts_character =
        |at: &usize| text.get(*at).is_none_or(|byte| !(0x80..0xc0).contains(byte));
    let reach = |at: usize| (at..text.len()).find(starts_character).unwrap_or(text.len());
    let start = reach(found.start.saturating_sub(CONTEXT_BYTES).max(lines.start));
    let end =
        reach((found.end.min(found.start + 2 * CONTEXT_BYTES) + CONTEXT_BYTES).min(lines.end));
    let dots = |cut: bool| if cut { "…" } else { "" };
    without_nul(
        [
            dots(start > lines.start),
            String::from_utf8_lossy(&text[start..end]).trim(),
            dots(end < lines.end),
        ]
        .concat(),
    )
}
