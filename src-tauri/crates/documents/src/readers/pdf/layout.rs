//! Finds paragraphs and tables among the fragments of a page.
//!
//! Fragments below one another form a block, blocks beside one another a row, and rows of
//! several blocks that follow one another a table.

use super::fragments::{Fragment, SAME_LINE};
use crate::markdown::Markdown;

// Distances, in font sizes.
const MAX_LINE_SPACING: f64 = 1.65;
const MAX_ROW_SPACING: f64 = 4.0;
/// In a narrower block, such as an address, lines end on purpose.
const MIN_PROSE_WIDTH: f64 = 22.0;
/// A taller block is a column of text rather than a cell.
const MAX_CELL_LINES: usize = 12;

/// The lines of a paragraph or cell. Never empty.
type Block<'a> = &'a [Fragment];
type Row<'a> = Vec<Block<'a>>;

pub(super) fn write(fragments: &[Fragment], out: &mut Markdown) {
    let rows = find_rows(fragments);
    for group in rows.chunk_by(|above, below| continues_table(above, below)) {
        match group {
            [row] => write_row(row, out),
            rows => write_table(rows, out),
        }
    }
}

fn find_rows(fragments: &[Fragment]) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    let mut row: Row<'_> = Vec::new();
    let mut start = 0;
    for (index, next) in fragments.iter().enumerate().skip(1) {
        let block = &fragments[start..index];
        if let Some(first_line) = line_beside(&row, block, next) {
            // The lines above it belong to a paragraph that ends just before the row.
            let (paragraph, cell) = block.split_at(first_line);
            if !paragraph.is_empty() {
                rows.push(vec![paragraph]);
            }
            row.push(cell);
        } else if continues_block(&row, block, next) {
            continue;
        } else {
            row.push(block);
            rows.push(std::mem::take(&mut row));
        }
        start = index;
    }
    row.push(&fragments[start..]);
    rows.push(row);
    rows
}

/// If `next` starts a cell to the right of `block`, the line at which the block's own cell starts.
fn line_beside(row: &Row<'_>, block: Block<'_>, next: &Fragment) -> Option<usize> {
    let tolerance = SAME_LINE * next.size;
    let last = block.last().filter(|last| has_same_direction(last, next))?;
    if let Some(first_cell) = row.first() {
        let top = first_cell[0].baseline.min(block[0].baseline) - 2.0 * next.size;
        let lowest = bottom(first_cell).max(last.baseline) + tolerance;
        let is_beside = (top..lowest).contains(&next.baseline) && next.left > right(block);
        return is_beside.then_some(0);
    }
    if next.baseline > last.baseline + tolerance
        || next.baseline < block[0].baseline - 2.0 * next.size
    {
        return None;
    }
    let lines_to_the_left =
        block.iter().rev().take(MAX_CELL_LINES + 1).take_while(|line| line.right < next.left);
    let cell_lines = lines_to_the_left
        .take_while(|line| line.baseline > next.baseline - 1.5 * tolerance)
        .count();
    (1..=MAX_CELL_LINES).contains(&cell_lines).then(|| block.len() - cell_lines)
}

fn continues_block(row: &Row<'_>, block: Block<'_>, next: &Fragment) -> bool {
    block.last().is_some_and(|last| {
        let spacing = (next.baseline - last.baseline) / last.size;
        has_same_direction(last, next)
            && (SAME_LINE..MAX_LINE_SPACING).contains(&spacing)
            && (0.85..1.18).contains(&(next.size / last.size))
            && next.left < last.right
            && next.right > last.left - 2.0 * last.size
            && row.last().is_none_or(|cell| next.left > right(cell))
    })
}

fn continues_table(above: &Row<'_>, below: &Row<'_>) -> bool {
    let is_table_row = |row: &Row<'_>| {
        row.len() > 1 && !is_list_item(row) && row.iter().all(|cell| cell.len() <= MAX_CELL_LINES)
    };
    is_table_row(above) && is_table_row(below) && {
        let first = &below[0][0];
        let lowest = above.iter().map(|cell| bottom(cell)).fold(f64::MIN, f64::max);
        (0.0..MAX_ROW_SPACING).contains(&((first.baseline - lowest) / first.size))
    }
}

fn is_list_item(row: &Row<'_>) -> bool {
    matches!(row.as_slice(), [[first], _] if is_marker(&first.text))
}

fn is_marker(text: &str) -> bool {
    text.chars().count() <= 4
        && (text.ends_with(['.', ')']) || !text.contains(char::is_alphanumeric))
}

fn write_row(row: &Row<'_>, out: &mut Markdown) {
    for block in row {
        write_block(block, out);
        // Justified text and tab stops leave wide gaps inside a line.
        if block.len() == 1 { out.text(" ") } else { out.end_paragraph() }
    }
    out.end_paragraph();
}

fn write_table(rows: &[Row<'_>], out: &mut Markdown) {
    let starts = column_starts(rows);
    out.start_table();
    for row in rows {
        for cell in row {
            let left = cell[0].left;
            out.move_to_column(
                starts.partition_point(|start| *start <= left).saturating_sub(1) as u32
            );
            write_block(cell, out);
            out.end_cell();
        }
        out.end_row();
    }
    out.end_table();
}

/// Columns are parted where the fullest rows leave a gap; other rows may have merged cells.
fn column_starts(rows: &[Row<'_>]) -> Vec<f64> {
    let most = rows.iter().map(Vec::len).max().unwrap_or(0);
    let fullest = rows.iter().filter(|row| row.len() == most).flatten();
    let mut spans: Vec<_> = fullest.map(|cell| (cell[0].left, right(cell))).collect();
    spans.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut starts = Vec::new();
    let mut reach = f64::MIN;
    for (left, right) in spans {
        if left > reach {
            starts.push(left.midpoint(reach));
        }
        reach = reach.max(right);
    }
    starts
}

/// Joins the lines that were only wrapped, so that a phrase is found across them.
fn write_block(block: Block<'_>, out: &mut Markdown) {
    let edge = right(block);
    let is_justified = block.iter().filter(|line| edge - line.right < 0.1 * line.size).count() > 1;
    for (line, next) in block.iter().zip(&block[1..]) {
        let word = next.text.split(' ').next().unwrap_or_default();
        let before_hyphen = line.text.strip_suffix(['-', '\u{2010}', '\u{AD}']);
        match before_hyphen.filter(|text| text.ends_with(char::is_alphanumeric)) {
            // As in "Ein- und Ausgang".
            Some(stem) if ["und", "oder", "bzw.", "sowie", "and", "or"].contains(&word) => {
                out.text(stem);
                out.text("- ");
            }
            Some(stem)
                if stem.ends_with(char::is_alphabetic) && word.starts_with(char::is_lowercase) =>
            {
                out.text(stem);
            }
            Some(_) => out.text(&line.text),
            None => {
                let width = (edge - line.left) / line.size;
                let is_prose = width > MIN_PROSE_WIDTH
                    || (width > MIN_PROSE_WIDTH / 2.0
                        && (is_justified || word.starts_with(char::is_lowercase)));
                // The next word would not have fitted, going by the width of an average letter.
                let letter = (next.right - next.left) / next.text.len() as f64;
                let is_full = line.right + letter * (word.len() + 2) as f64 + line.size > edge;
                let starts_item = is_marker(word)
                    && (line.text.ends_with(['.', ':', ';']) || word.starts_with(['•', '-']));
                out.text(&line.text);
                out.text(if is_prose && is_full && !starts_item { " " } else { "\n" });
            }
        }
    }
    out.text(block.last().map_or("", |last| &last.text));
}

fn has_same_direction(one: &Fragment, other: &Fragment) -> bool {
    one.direction.dot(other.direction) > 0.99
}

fn right(block: Block<'_>) -> f64 {
    block.iter().map(|line| line.right).fold(f64::MIN, f64::max)
}

fn bottom(block: Block<'_>) -> f64 {
    block.last().map_or(f64::MIN, |last| last.baseline)
}
