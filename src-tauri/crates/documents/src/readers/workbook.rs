//! XLSX, XLSB and XLS.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{
    Data, ExcelDateTime, Reader, SheetType, Xls, XlsError, Xlsb, Xlsx, open_workbook_from_rs,
};
use office_oxide::xls::XlsDocument;

use super::xml::{Node, Package, attribute};
use crate::DocumentError;
use crate::error::Result;
use crate::markdown::Markdown;

type Source<'a> = Cursor<&'a [u8]>;

pub(super) fn read_xlsx(bytes: &[u8], package: &mut Package<'_>, out: &mut Markdown) -> Result<()> {
    let mut workbook: Xlsx<_> =
        open_workbook_from_rs(Cursor::new(bytes)).map_err(DocumentError::damaged)?;
    for name in worksheet_names(&workbook) {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(DocumentError::damaged)?;
        let styles: Vec<_> = (cells.styles().iter())
            .map(|style| style.number_format.as_ref().map(|format| format.format_code.as_str()))
            .map(|code| NumberStyle::of(code.unwrap_or_default()))
            .collect();
        let mut sheet = Sheet::start(&name, out);
        while let Some((cell, style)) =
            cells.next_cell_with_style_id().map_err(DocumentError::damaged)?
        {
            let style = styles.get(style).copied().unwrap_or_default();
            sheet.cell(cell.get_position(), &cell.get_value().clone().into(), style)?;
        }
    }
    read_notes(package, out)
}

pub(super) fn read_xlsb(bytes: &[u8], out: &mut Markdown) -> Result<()> {
    let mut workbook: Xlsb<_> =
        open_workbook_from_rs(Cursor::new(bytes)).map_err(DocumentError::damaged)?;
    for name in worksheet_names(&workbook) {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(DocumentError::damaged)?;
        let mut sheet = Sheet::start(&name, out);
        while let Some(cell) = cells.next_cell().map_err(DocumentError::damaged)? {
            let value = cell.get_value().clone().into();
            sheet.cell(cell.get_position(), &value, NumberStyle::default())?;
        }
    }
    Ok(())
}

pub(super) fn read_xls(bytes: &[u8], out: &mut Markdown) -> Result<()> {
    let mut workbook: Xls<_> =
        open_workbook_from_rs(Cursor::new(bytes)).map_err(|error| match error {
            XlsError::Password => DocumentError::PasswordProtected,
            error => DocumentError::damaged(error),
        })?;
    // calamine tells dates from durations, but has neither number formats nor comments for XLS.
    let details = XlsDocument::from_reader(Cursor::new(bytes)).ok();
    for name in worksheet_names(&workbook) {
        let range = workbook.worksheet_range(&name).map_err(DocumentError::damaged)?;
        let details = details.iter().flat_map(|file| &file.sheets).find(|sheet| sheet.name == name);
        let (top, left) = range.start().unwrap_or_default();
        let mut sheet = Sheet::start(&name, out);
        for (row, column, value) in range.used_cells() {
            let (row, column) = (top as usize + row, left as usize + column);
            let style = details
                .filter(|_| matches!(value, Data::Float(_) | Data::Int(_)))
                .and_then(|details| details.display_text(row, column))
                .map(|shown| NumberStyle::of(&shown.replace(|c: char| c.is_ascii_digit(), "0")));
            sheet.cell((row as u32, column as u32), value, style.unwrap_or_default())?;
        }
        out.end_table();
        for comment in details.iter().flat_map(|details| &details.comments) {
            out.paragraph(&format!("Comment: {}", comment.text));
        }
    }
    Ok(())
}

/// Shortens `2026-03-01T00:00:00` to the date, and `2026-03-01T09:30:00` to `2026-03-01 09:30`.
pub(super) fn trim_time(iso: &str) -> String {
    match iso.split_once('T') {
        Some((date, "00:00:00")) => date.to_owned(),
        Some((date, time)) => format!("{date} {}", time.strip_suffix(":00").unwrap_or(time)),
        None => iso.to_owned(),
    }
}

fn worksheet_names<'a>(workbook: &impl Reader<Source<'a>>) -> Vec<String> {
    let sheets = workbook.sheets_metadata().iter();
    sheets
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .map(|sheet| sheet.name.clone())
        .collect()
}

/// The comments and text boxes of all sheets.
fn read_notes(package: &mut Package<'_>, out: &mut Markdown) -> Result<()> {
    let mut has_section = false;
    let prefixes = ["xl/comments", "xl/drawings/drawing"];
    for part in prefixes.map(|prefix| package.parts_starting_with(prefix)).concat() {
        let mut note = String::new();
        let mut is_in_text = false;
        package.walk(&part, |node| {
            match node {
                Node::Start(element) if element.name().0 == "comment" => {
                    note =
                        format!("Comment on {}: ", attribute(element, "ref").unwrap_or_default());
                }
                Node::Start(element) => is_in_text = element.local_name().as_ref() == "t",
                Node::Text(text) if is_in_text => note.push_str(text),
                Node::End("comment" | "a:p") if !note.is_empty() => {
                    if !std::mem::replace(&mut has_section, true) {
                        out.section("notes");
                    }
                    out.paragraph(&std::mem::take(&mut note));
                }
                Node::End(_) => is_in_text = false,
                Node::Text(_) => {}
            }
            out.check()
        })?;
    }
    Ok(())
}

struct Sheet<'a> {
    out: &'a mut Markdown,
    row: u32,
    buffer: String,
}

impl<'a> Sheet<'a> {
    fn start(name: &str, out: &'a mut Markdown) -> Self {
        out.section(&format!("sheet {name}"));
        out.start_table();
        Self { out, row: 0, buffer: String::new() }
    }

    fn cell(&mut self, (row, column): (u32, u32), value: &Data, style: NumberStyle) -> Result<()> {
        if row != self.row {
            self.row = row;
            self.out.end_row();
        }
        self.buffer.clear();
        match value {
            Data::Empty => return Ok(()),
            Data::String(text) => self.out.text(text),
            Data::Float(number) => style.write(*number, &mut self.buffer),
            Data::Int(number) => style.write(*number as f64, &mut self.buffer),
            Data::DateTime(time) => self.buffer = describe_time(time),
            Data::DateTimeIso(iso) => self.buffer = trim_time(iso),
            Data::Bool(value) => self.out.text(if *value { "TRUE" } else { "FALSE" }),
            other => self.buffer = other.to_string(),
        }
        self.out.text(&self.buffer);
        self.out.move_to_column(column);
        self.out.end_cell();
        self.out.check()
    }
}

fn describe_time(time: &ExcelDateTime) -> String {
    const SECONDS_PER_DAY: f64 = 86_400.0;
    // Serial numbers are inexact: 09:30 may be stored as 09:29:59.9997.
    let seconds = (time.as_f64().abs() * SECONDS_PER_DAY).round() as u64;
    let clock = |seconds: u64| {
        let text = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        text.strip_suffix(":00").unwrap_or(&text).to_owned()
    };
    if time.is_duration() || time.as_f64() < 1.0 {
        return format!("{}{}", if time.as_f64() < 0.0 { "-" } else { "" }, clock(seconds));
    }
    let (year, month, day, ..) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match seconds % SECONDS_PER_DAY as u64 {
        0 => date,
        seconds => format!("{date} {}", clock(seconds)),
    }
}

/// The parts of a number format that change what people call the number. Nothing is rounded.
#[derive(Clone, Copy, Default)]
struct NumberStyle {
    is_percentage: bool,
    /// As in postal codes, which keep their leading zeros.
    min_digits: usize,
    min_decimals: usize,
}

impl NumberStyle {
    fn of(code: &str) -> Self {
        let code = code.split(';').next().unwrap_or_default();
        let decimals = code.split_once("0.").map_or("", |(_, decimals)| decimals);
        Self {
            is_percentage: code.contains("0%") || code.contains(r"0\ %") || code.contains("0 %"),
            min_digits: if code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 },
            min_decimals: decimals.bytes().take_while(|byte| *byte == b'0').count(),
        }
    }

    fn write(self, number: f64, out: &mut String) {
        // Excel shows no more digits than this; the rest is the noise of binary fractions.
        const SIGNIFICANT_DIGITS: usize = 15;
        let number = if self.is_percentage { number * 100.0 } else { number };
        let width = self.min_digits;
        let _ = write!(out, "{number:0width$}");
        if out.len() > SIGNIFICANT_DIGITS + 1 {
            let rounded = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse().unwrap_or(number);
            *out = format!("{rounded:0width$}");
        }
        let decimals = out.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        if decimals == 0 && self.min_decimals > 0 {
            out.push('.');
        }
        out.extend(std::iter::repeat_n('0', self.min_decimals.saturating_sub(decimals)));
        if self.is_percentage {
            out.push('%');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_meaning_and_all_their_digits() {
        for (number, code, expected) in [
            (0.1 + 0.2, "General", "0.3"),
            (0.07, "0%", "7%"),
            (1067.0, "00000", "01067"),
            (1234.5, r##"#,##0.00\ "€";[Red]-#,##0.00"##, "1234.50"),
            (-2.345, "0.0", "-2.345"),
        ] {
            let mut text = String::new();
            NumberStyle::of(code).write(number, &mut text);
            assert_eq!(text, expected);
        }
    }
}
