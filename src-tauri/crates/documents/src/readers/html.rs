//! HTML mail, and the HTML and Office 2003 XML that programs export as `.doc` or `.xls`.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::markdown::Markdown;

pub(super) fn read(html: &str, out: &mut Markdown) {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut walker =
        Walker { out, hidden_until: None, is_preformatted: false, lists: vec![], cells: vec![] };
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) if walker.hidden_until.is_none() => walker.start(&tag),
            Token::EndTag(tag) => walker.end(&tag.name),
            Token::String(text) => walker.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    while !walker.cells.is_empty() {
        walker.end(b"table");
    }
    out.end_marked_paragraph();
}

struct Walker<'a> {
    out: &'a mut Markdown,
    /// The name of the open element whose text is not shown.
    hidden_until: Option<Vec<u8>>,
    is_preformatted: bool,
    /// For each open list, the last number if it is numbered.
    lists: Vec<Option<u32>>,
    /// For each open table, the width of its open cell. End tags are optional in HTML.
    cells: Vec<Option<u32>>,
}

impl Walker<'_> {
    fn text(&mut self, text: &str) {
        match self.hidden_until {
            Some(_) => {}
            None if self.is_preformatted => self.out.text(text),
            None => self.out.text(&text.replace(['\n', '\r'], " ")),
        }
    }

    fn start(&mut self, tag: &StartTag<()>) {
        let attribute =
            |name: &[u8]| tag.attributes.get(name).map(|value| String::from_utf8_lossy(value));
        let number = |name| attribute(name).and_then(|value| value.trim().parse::<u32>().ok());
        match tag.name.as_slice() {
            b"style"
            | b"script"
            | b"title"
            | b"xml"
            | b"documentproperties"
            | b"o:documentproperties"
            | b"excelworkbook"
            | b"worksheetoptions"
            | b"w:bindata"
                if !tag.self_closing =>
            {
                self.hidden_until = Some(tag.name.to_vec());
            }
            b"br" | b"w:br" => self.out.text("\n"),
            b"ul" => self.lists.push(None),
            b"ol" => self.lists.push(Some(number(b"start").unwrap_or(1).saturating_sub(1))),
            b"li" => self.start_item(),
            [b'h', level @ b'1'..=b'6'] => {
                self.out.end_paragraph();
                self.out.heading(usize::from(level - b'0'));
            }
            b"worksheet" => {
                self.out.section(&format!("sheet {}", attribute(b"ss:name").unwrap_or_default()));
            }
            b"table" => {
                // In HTML, a table around a table is there for the layout.
                self.out.mark_table_as_layout();
                self.out.start_table();
                self.cells.push(None);
            }
            b"tr" | b"row" => {
                self.end_cell();
                self.out.end_row();
            }
            b"td" | b"th" | b"cell" => {
                self.end_cell();
                self.out.move_to_column(number(b"ss:index").unwrap_or(0).saturating_sub(1));
                let merged = number(b"ss:mergeacross").map(|more| more.saturating_add(1));
                if let Some(cell) = self.cells.last_mut() {
                    *cell = Some(number(b"colspan").or(merged).unwrap_or(1));
                }
            }
            name if is_block(name) => {
                self.out.end_paragraph();
                self.is_preformatted |= name == b"pre";
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8]) {
        if self.hidden_until.is_some() {
            self.hidden_until.take_if(|hidden| hidden == name);
            return;
        }
        match name {
            b"ul" | b"ol" => {
                self.lists.pop();
                self.out.end_marked_paragraph();
            }
            b"li" | [b'h', b'1'..=b'6'] => self.out.end_marked_paragraph(),
            b"table" if !self.cells.is_empty() => {
                self.cells.pop();
                self.out.end_table();
            }
            name if is_block(name) => {
                self.out.end_paragraph();
                self.is_preformatted &= name != b"pre";
            }
            _ => {}
        }
    }

    fn start_item(&mut self) {
        self.out.end_paragraph();
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => {
                *number = number.saturating_add(1);
                format!("{number}.")
            }
            _ => "-".to_owned(),
        };
        self.out.list_item(self.lists.len().saturating_sub(1), &marker);
    }

    fn end_cell(&mut self) {
        match self.cells.last_mut().and_then(Option::take) {
            Some(width) => {
                self.out.end_cell();
                self.out.skip_columns(width.saturating_sub(1));
            }
            None => self.out.end_paragraph(),
        }
    }
}

fn is_block(name: &[u8]) -> bool {
    const BLOCKS: &str = "p div pre blockquote hr dt dd caption address article section header \
                          footer center figcaption w:p";
    BLOCKS.split(' ').any(|block| block.as_bytes() == name)
}
