//! RTF, in files and as the body of Outlook mail.

use std::collections::HashMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::rtf_tokens::{Token, Tokens};
use crate::DocumentError;
use crate::error::Result;
use crate::markdown::Markdown;

const MAX_GROUP_DEPTH: usize = 1024;

pub(super) fn read(source: &[u8], out: &mut Markdown) -> Result<()> {
    let mut parser = Parser {
        out,
        group: Group { fallback_length: 1, ..Group::default() },
        outer: Vec::new(),
        encoding: WINDOWS_1252,
        font_encodings: HashMap::new(),
        bytes: Vec::new(),
        high_surrogate: None,
        to_skip: 0,
        follows_star: false,
        footnotes: 0,
    };
    let start = memchr::memchr(b'{', source).unwrap_or(0);
    for token in Tokens::new(&source[start..]) {
        match token {
            Token::Text(bytes) => parser.bytes(bytes),
            Token::Byte(byte) => parser.bytes(&[byte]),
            Token::Control(word, parameter) => parser.control(word, parameter),
            Token::Open if parser.outer.len() >= MAX_GROUP_DEPTH => {
                return Err(DocumentError::nested_too_deeply());
            }
            Token::Open => parser.open_group(),
            Token::Close => {
                parser.close_group();
                if parser.outer.is_empty() {
                    return Ok(());
                }
            }
        }
    }
    Err(DocumentError::cut_off())
}

/// The settings that end with the group that made them.
#[derive(Clone, Copy, Default)]
struct Group {
    is_skipped: bool,
    is_hidden: bool,
    is_font_table: bool,
    is_in_cell: bool,
    started_aside: bool,
    font: i32,
    /// How many characters follow each `\u` for readers that lack Unicode.
    fallback_length: usize,
}

struct Parser<'a> {
    out: &'a mut Markdown,
    group: Group,
    outer: Vec<Group>,
    encoding: &'static Encoding,
    font_encodings: HashMap<i32, &'static Encoding>,
    /// Text that is not decoded yet, since a character may take several tokens.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    to_skip: usize,
    follows_star: bool,
    footnotes: u32,
}

impl Parser<'_> {
    fn open_group(&mut self) {
        self.flush();
        self.outer.push(self.group);
        self.group.started_aside = false;
    }

    fn close_group(&mut self) {
        self.flush();
        self.to_skip = 0;
        if self.group.started_aside {
            self.out.end_aside();
        }
        self.group = self.outer.pop().unwrap_or_default();
    }

    fn bytes(&mut self, bytes: &[u8]) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        if !self.group.is_skipped {
            self.bytes.extend_from_slice(&bytes[skipped..]);
        }
    }

    fn flush(&mut self) {
        if !self.bytes.is_empty() {
            let encoding = self.font_encodings.get(&self.group.font).unwrap_or(&self.encoding);
            let bytes = std::mem::take(&mut self.bytes);
            self.text(&encoding.decode_without_bom_handling(&bytes).0);
        }
    }

    fn text(&mut self, text: &str) {
        if !self.group.is_hidden {
            self.follow_table_state();
            self.out.text(text);
        }
    }

    /// RTF has no mark for a table's start or end: each paragraph says whether it is in one.
    fn follow_table_state(&mut self) {
        match (self.group.is_in_cell, self.out.is_in_table()) {
            (true, false) => self.out.start_table(),
            (false, true) => self.out.end_table(),
            _ => {}
        }
    }

    fn control(&mut self, word: &[u8], parameter: Option<i32>) {
        self.flush();
        self.to_skip = 0;
        let follows_star = std::mem::replace(&mut self.follows_star, word == b"*");
        let number = parameter.unwrap_or(1);
        match word {
            b"f" => self.group.font = number,
            b"fcharset" if self.group.is_font_table => {
                if let Some(encoding) = encoding_of_charset(number) {
                    self.font_encodings.insert(self.group.font, encoding);
                }
            }
            _ if self.group.is_skipped => {}
            b"fonttbl" => (self.group.is_font_table, self.group.is_skipped) = (true, true),
            b"colortbl" | b"stylesheet" | b"info" | b"pict" | b"nonshppict" | b"nonesttables"
            | b"shprslt" | b"sp" | b"xe" | b"tc" => self.group.is_skipped = true,
            b"header" | b"headerl" | b"headerr" | b"headerf" | b"footer" | b"footerl"
            | b"footerr" | b"footerf" | b"shptxt" => self.start_aside(None),
            b"annotation" => self.start_aside(Some("Comment:")),
            b"footnote" => {
                self.footnotes += 1;
                self.text(&format!("[^{}]", self.footnotes));
                self.start_aside(Some(&format!("[^{}]:", self.footnotes)));
            }
            b"shpinst" => {}
            // A star marks a group that readers may skip if they do not know it.
            _ if follows_star => self.group.is_skipped = true,
            b"ansicpg" => {
                self.encoding = codepage::to_encoding(number as u16).unwrap_or(WINDOWS_1252);
            }
            b"mac" => self.encoding = encoding_rs::MACINTOSH,
            b"uc" => self.group.fallback_length = number.max(0) as usize,
            b"u" => self.code_unit(number as u16),
            b"v" | b"deleted" => self.group.is_hidden = number != 0,
            b"plain" => self.group.is_hidden = false,
            _ => self.structure(word, number),
        }
    }

    fn structure(&mut self, word: &[u8], number: i32) {
        match word {
            b"par" | b"sect" | b"page" | b"nestrow" => self.out.end_marked_paragraph(),
            b"pard" => self.group.is_in_cell = false,
            b"intbl" | b"trowd" => self.group.is_in_cell = true,
            b"outlinelevel" if (0..9).contains(&number) => self.out.heading(number as usize + 1),
            b"cell" => {
                self.group.is_in_cell = true;
                self.follow_table_state();
                self.out.end_cell();
            }
            b"row" => self.out.end_row(),
            _ => {
                if let Some(text) = special_character(word) {
                    self.text(text);
                }
            }
        }
    }

    fn start_aside(&mut self, marker: Option<&str>) {
        if !std::mem::replace(&mut self.group.started_aside, true) {
            self.group.is_in_cell = false;
            self.out.start_aside();
        }
        if let Some(marker) = marker {
            self.out.list_item(0, marker);
        }
    }

    fn code_unit(&mut self, unit: u16) {
        self.to_skip = self.group.fallback_length;
        if (0xD800..0xDC00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return;
        }
        let units: Vec<u16> = self.high_surrogate.take().into_iter().chain([unit]).collect();
        self.text(&String::from_utf16_lossy(&units));
    }
}

fn special_character(word: &[u8]) -> Option<&'static str> {
    Some(match word {
        b"line" => "\n",
        b"tab" | b"~" | b"emspace" | b"enspace" | b"qmspace" => " ",
        b"nestcell" => "; ",
        b"_" => "-",
        b"endash" => "–",
        b"emdash" => "—",
        b"bullet" => "•",
        b"lquote" => "‘",
        b"rquote" => "’",
        b"ldblquote" => "“",
        b"rdblquote" => "”",
        _ => return None,
    })
}

fn encoding_of_charset(charset: i32) -> Option<&'static Encoding> {
    codepage::to_encoding(match charset {
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}
