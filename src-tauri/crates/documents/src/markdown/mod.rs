//! The one writer that all readers feed.
//!
//! It writes structure (headings, lists, tables, markers) but no emphasis and no escapes, so
//! that a search for a word or phrase finds it as the document shows it.

mod clean;
mod table;

use std::mem;

use self::clean::{Spacing, push_clean};
use self::table::Table;
use crate::error::Result;
use crate::{Document, DocumentError, MAX_TEXT_BYTES, Section};

/// How deep tables and asides may nest.
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub(crate) struct Markdown {
    /// Where text goes now: the body, a cell or an aside.
    flow: Flow,
    /// The flows that the current one interrupts, outermost first.
    outer: Vec<Flow>,
    /// Finished asides, which follow the text of their section.
    asides: String,
    sections: Vec<Section>,
    failure: Option<DocumentError>,
}

#[derive(Default)]
struct Flow {
    blocks: String,
    paragraph: String,
    /// The heading or list marker of the paragraph to come.
    prefix: String,
    /// Set if this flow fills the cells of a table.
    table: Option<Table>,
}

impl Markdown {
    /// Continues the paragraph. `\n` breaks the line.
    pub(crate) fn text(&mut self, text: &str) {
        self.flow.paragraph.push_str(text);
    }

    /// Makes the open paragraph a heading.
    pub(crate) fn heading(&mut self, level: usize) {
        if self.flow.table.is_none() {
            self.flow.prefix = "#".repeat(level.clamp(1, 6)) + " ";
        }
    }

    /// Makes the open paragraph a list item; the outermost list has depth 0.
    pub(crate) fn list_item(&mut self, depth: usize, marker: &str) {
        self.flow.prefix = "  ".repeat(depth.min(8));
        push_clean(&mut self.flow.prefix, marker, Spacing::Collapse);
        self.flow.prefix.push(' ');
    }

    pub(crate) fn end_paragraph(&mut self) {
        self.end_block(Spacing::Collapse);
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.text(text);
        self.end_paragraph();
    }

    /// Plain text whose spacing carries meaning.
    pub(crate) fn preformatted(&mut self, text: &str) {
        self.text(text);
        self.end_block(Spacing::Keep);
    }

    /// Starts a page, sheet or slide.
    pub(crate) fn section(&mut self, name: &str) {
        self.end_section();
        let mut label = String::new();
        push_clean(&mut label, &name.replace(['\n', '\r'], " "), Spacing::Collapse);
        let start = self.flow.blocks.len();
        self.flow.blocks.push_str(&format!("<!-- {label} -->\n"));
        self.sections.push(Section { start, label });
    }

    /// A remark that is not the document's own text.
    pub(crate) fn notice(&mut self, notice: &str) {
        self.end_paragraph();
        self.paragraph(&format!("<!-- {notice} -->"));
    }

    pub(crate) fn start_table(&mut self) {
        self.end_paragraph();
        self.enter(Some(Table::default()));
    }

    pub(crate) fn is_in_table(&self) -> bool {
        self.flow.table.is_some()
    }

    /// Has the open table's cells written one after the other, with the tables in them intact.
    pub(crate) fn mark_table_as_layout(&mut self) {
        self.with_table(|table| table.is_layout = true);
    }

    /// Puts the next cell in this column, counted from 0.
    pub(crate) fn move_to_column(&mut self, column: u32) {
        self.with_table(|table| table.column = table.column.max(column));
    }

    pub(crate) fn skip_columns(&mut self, count: u32) {
        self.with_table(|table| table.column = table.column.saturating_add(count));
    }

    pub(crate) fn end_cell(&mut self) {
        self.end_repeated_cell(1);
    }

    pub(crate) fn end_repeated_cell(&mut self, count: u32) {
        self.end_paragraph();
        let Flow { blocks, table: Some(table), .. } = &mut self.flow else { return };
        let text = blocks.trim();
        let mut left = count;
        while left > 0 && !text.is_empty() && !table.is_too_large() {
            table.push_cell(text);
            left -= 1;
        }
        blocks.clear();
        self.skip_columns(left);
    }

    pub(crate) fn end_row(&mut self) {
        self.with_table(Table::end_row);
    }

    pub(crate) fn end_repeated_row(&mut self, count: u32) {
        self.with_table(|table| table.end_repeated_row(count));
    }

    pub(crate) fn end_table(&mut self) {
        if self.is_in_table() {
            self.leave();
        }
    }

    /// Starts a footnote, comment, header or the like, which must not split the sentence that
    /// it is anchored in.
    pub(crate) fn start_aside(&mut self) {
        self.enter(None);
    }

    pub(crate) fn end_aside(&mut self) {
        while self.is_in_table() {
            self.leave();
        }
        self.leave();
    }

    /// Fails once a limit is passed, so that a long-running reader can stop early.
    pub(crate) fn check(&self) -> Result<()> {
        let is_too_large = self.flow.blocks.len() as u64 > MAX_TEXT_BYTES
            || self.flow.table.as_ref().is_some_and(Table::is_too_large);
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None if is_too_large => Err(DocumentError::TooMuchText),
            None => Ok(()),
        }
    }

    pub(crate) fn finish(mut self) -> Result<Document> {
        self.end_section();
        self.check()?;
        let mut text = self.flow.blocks;
        if text.ends_with("\n\n") {
            text.pop();
        }
        Ok(Document { text, sections: self.sections, scanned_pages: 0 })
    }

    fn end_block(&mut self, spacing: Spacing) {
        let Flow { blocks, paragraph, prefix, .. } = &mut self.flow;
        if paragraph.is_empty() {
            return;
        }
        let start = blocks.len();
        blocks.push_str(prefix);
        push_clean(blocks, paragraph, spacing);
        if blocks.len() == start + prefix.len() {
            blocks.truncate(start);
        } else {
            blocks.push_str("\n\n");
            prefix.clear();
        }
        paragraph.clear();
    }

    /// Ends a heading or list item, whose marker must not pass on if it had no text.
    pub(crate) fn end_marked_paragraph(&mut self) {
        self.end_paragraph();
        self.flow.prefix.clear();
    }

    fn end_section(&mut self) {
        while !self.outer.is_empty() {
            self.leave();
        }
        self.end_marked_paragraph();
        self.flow.blocks.push_str(&mem::take(&mut self.asides));
    }

    fn enter(&mut self, table: Option<Table>) {
        if self.outer.len() >= MAX_DEPTH {
            self.failure = Some(DocumentError::nested_too_deeply());
            return;
        }
        self.outer.push(mem::replace(&mut self.flow, Flow { table, ..Flow::default() }));
    }

    fn leave(&mut self) {
        self.end_cell();
        self.failure = self.check().err();
        let Some(outer) = self.outer.pop() else { return };
        let inner = mem::replace(&mut self.flow, outer);
        let is_in_cell = self.flow.table.as_ref().is_some_and(|table| !table.is_layout);
        match inner.table {
            Some(table) if is_in_cell => table.write_flat(&mut self.flow.blocks),
            Some(table) => table.write(&mut self.flow.blocks),
            None => self.asides.push_str(&inner.blocks),
        }
    }

    fn with_table(&mut self, change: impl FnOnce(&mut Table)) {
        if let Some(table) = &mut self.flow.table {
            change(table);
        }
    }
}
