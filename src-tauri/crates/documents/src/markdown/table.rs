//! Collects a table's cells and writes them as Markdown.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::MAX_TEXT_BYTES;

/// Holds only the cells with text, so that a sparse sheet costs no more than its content.
#[derive(Default)]
pub(super) struct Table {
    text: String,
    cells: Vec<Cell>,
    /// For each finished row that has text, how many cells there are up to its end.
    row_ends: Vec<u32>,
    /// The column of the next cell.
    pub(super) column: u32,
    /// Whether the table only arranges other things on the page.
    pub(super) is_layout: bool,
}

/// Small, since a large sheet has millions.
struct Cell {
    column: u32,
    /// Where its text ends; it starts where the cell before it ends.
    end: u32,
}

impl Table {
    pub(super) fn push_cell(&mut self, text: &str) {
        if !text.is_empty() && !self.is_too_large() {
            self.text.push_str(text);
            self.cells.push(Cell { column: self.column, end: self.text.len() as u32 });
        }
        self.column = self.column.saturating_add(1);
    }

    pub(super) fn end_row(&mut self) {
        if !self.open_row().is_empty() {
            self.row_ends.push(self.cells.len() as u32);
        }
        self.column = 0;
    }

    /// Ends the row and writes it `count` times in all.
    pub(super) fn end_repeated_row(&mut self, count: u32) {
        let row: Vec<_> = (self.open_row())
            .map(|index| (self.cells[index].column, self.text_of(index).to_owned()))
            .collect();
        self.end_row();
        for _ in 1..count {
            if row.is_empty() || self.is_too_large() {
                return;
            }
            for (column, text) in &row {
                self.column = *column;
                self.push_cell(text);
            }
            self.end_row();
        }
    }

    pub(super) fn is_too_large(&self) -> bool {
        // Each cell also takes the three bytes that part it from the next.
        (self.text.len() + 3 * self.cells.len()) as u64 > MAX_TEXT_BYTES
    }

    /// Leaves out empty rows and columns. A single column is written as paragraphs.
    pub(super) fn write(&self, out: &mut String) {
        let columns: Vec<u32> = self
            .cells
            .iter()
            .map(|cell| cell.column)
            .fold(BTreeSet::new(), insert)
            .into_iter()
            .collect();
        if self.is_layout || columns.len() < 2 {
            for index in 0..self.cells.len() {
                out.push_str(self.text_of(index));
                out.push_str("\n\n");
            }
            return;
        }
        for row in self.rows() {
            let is_header = row.start == 0;
            let mut written = 0;
            out.push('|');
            for index in row {
                let cell = &self.cells[index];
                while columns.get(written).is_some_and(|column| *column < cell.column) {
                    out.push_str(" |");
                    written += 1;
                }
                out.push(' ');
                push_on_one_line(out, self.text_of(index));
                out.push_str(" |");
                written += 1;
            }
            // Only the header must be as wide as the table.
            if is_header {
                out.push_str(&" |".repeat(columns.len().saturating_sub(written)));
                out.push_str("\n|");
                out.push_str(&"---|".repeat(columns.len()));
            }
            out.push('\n');
            if out.len() as u64 > MAX_TEXT_BYTES {
                break;
            }
        }
        out.push('\n');
    }

    /// For a table inside a cell, which Markdown cannot show: a paragraph for each row.
    pub(super) fn write_flat(&self, out: &mut String) {
        for row in self.rows() {
            for index in row.clone() {
                out.push_str(self.text_of(index));
                out.push_str(if index + 1 == row.end { "\n\n" } else { "; " });
            }
        }
    }

    /// The cells of each row that has text.
    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        let ends = self.row_ends.iter().map(|&end| end as usize).chain([self.cells.len()]);
        ends.map(move |end| std::mem::replace(&mut start, end)..end).filter(|row| !row.is_empty())
    }

    fn open_row(&self) -> Range<usize> {
        self.row_ends.last().map_or(0, |&end| end as usize)..self.cells.len()
    }

    fn text_of(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.cells[before].end);
        &self.text[start as usize..self.cells[index].end as usize]
    }
}

/// Collecting into a set would first copy and sort every cell's column.
fn insert(mut set: BTreeSet<u32>, column: u32) -> BTreeSet<u32> {
    set.insert(column);
    set
}

fn push_on_one_line(out: &mut String, text: &str) {
    if memchr::memchr2(b'\n', b'|', text.as_bytes()).is_none() {
        out.push_str(text);
    } else {
        out.push_str(&text.replace("\n\n", "<br>").replace('\n', " ").replace('|', r"\|"));
    }
}
