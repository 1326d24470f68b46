//! ODT, ODS and ODP.

use quick_xml::events::BytesStart;

use super::workbook::trim_time;
use super::xml::{Node, Package, attribute};
use crate::DocumentError;
use crate::error::Result;
use crate::markdown::Markdown;

/// Elements whose text is not part of what the document shows.
const SKIPPED: [&str; 12] = [
    "office:automatic-styles",
    "office:binary-data",
    "office:font-face-decls",
    "office:forms",
    "office:scripts",
    "office:styles",
    "dc:date",
    "meta:creator-initials",
    "svg:desc",
    "svg:title",
    "table:content-validations",
    "text:tracked-changes",
];

pub(super) fn read(package: &mut Package<'_>, out: &mut Markdown) -> Result<()> {
    if package.has("META-INF/manifest.xml") {
        package.walk("META-INF/manifest.xml", |node| match node {
            Node::End("manifest:encryption-data") => Err(DocumentError::PasswordProtected),
            _ => Ok(()),
        })?;
    }
    if !package.has("content.xml") {
        return Err(DocumentError::damaged("its content is missing"));
    }
    let mut walker = Walker::new(out);
    package.walk("content.xml", |node| walker.visit(node))?;
    // Headers and footers are kept with the page styles.
    if walker.kind == Kind::Text && package.has("styles.xml") {
        package.walk("styles.xml", |node| walker.visit(node))?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Spreadsheet,
    Presentation,
}

struct Walker<'a> {
    out: &'a mut Markdown,
    kind: Kind,
    /// What to do at the end of each open element.
    open: Vec<Closing>,
    /// How many elements deep the walk is inside a skipped one.
    skipped_depth: usize,
    paragraph_depth: usize,
    list_depth: usize,
    slides: usize,
    note_mark: String,
    /// Whether the open cell's value is written already, so that its display is not needed.
    has_cell_value: bool,
}

enum Closing {
    Nothing,
    Paragraph,
    List,
    NoteMark,
    Aside { had_cell_value: bool },
    Table,
    Row { count: u32 },
    Cell { count: u32 },
}

impl<'a> Walker<'a> {
    fn new(out: &'a mut Markdown) -> Self {
        Self {
            out,
            kind: Kind::Text,
            open: Vec::new(),
            skipped_depth: 0,
            paragraph_depth: 0,
            list_depth: 0,
            slides: 0,
            note_mark: String::new(),
            has_cell_value: false,
        }
    }

    fn visit(&mut self, node: Node<'_>) -> Result<()> {
        match node {
            Node::Start(element) if self.skipped_depth > 0 || self.skips(element.name().0) => {
                self.skipped_depth += 1;
            }
            Node::End(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
            Node::Start(element) => {
                let closing = self.start(element);
                self.open.push(closing);
            }
            Node::End(_) => {
                self.end();
                self.out.check()?;
            }
            Node::Text(_) if self.skipped_depth > 0 || self.paragraph_depth == 0 => {}
            Node::Text(text) if matches!(self.open.last(), Some(Closing::NoteMark)) => {
                self.note_mark.push_str(text);
            }
            // Line ends in the source are only white space.
            Node::Text(text) if text.contains('\n') => self.out.text(&text.replace('\n', " ")),
            Node::Text(text) => self.out.text(text),
        }
        Ok(())
    }

    fn skips(&self, name: &str) -> bool {
        SKIPPED.contains(&name) || (self.has_cell_value && name == "text:p")
    }

    fn start(&mut self, element: &BytesStart<'_>) -> Closing {
        let number = |name| attribute(element, name).and_then(|value| value.parse().ok());
        match element.name().0 {
            "office:spreadsheet" => self.kind = Kind::Spreadsheet,
            "office:presentation" | "office:drawing" => self.kind = Kind::Presentation,
            "text:s" | "text:tab" => self.out.text(" "),
            "text:line-break" => self.out.text("\n"),
            "text:list-item" => self.out.list_item(self.list_depth.saturating_sub(1), "-"),
            "text:note-citation" => return Closing::NoteMark,
            "text:list" => {
                self.list_depth += 1;
                return Closing::List;
            }
            name @ ("text:p" | "text:h" | "dc:creator") => {
                if name == "text:h" {
                    self.out.heading(number("text:outline-level").unwrap_or(1) as usize);
                }
                self.paragraph_depth += 1;
                return Closing::Paragraph;
            }
            "text:note-body" => {
                let mark = format!("[^{}]", std::mem::take(&mut self.note_mark));
                return self.start_aside(&format!("{mark}:"));
            }
            "office:annotation" | "officeooo:annotation" => return self.start_aside("Comment:"),
            "presentation:notes" => return self.start_aside("Notes:"),
            "draw:page" => {
                self.slides += 1;
                self.out.section(&format!("slide {}", self.slides));
            }
            // A shape that is anchored in a sentence or on a sheet.
            name if name.starts_with("draw:") && name != "draw:a" && self.is_anchored() => {
                return self.start_aside("");
            }
            "table:table" => {
                if self.kind == Kind::Spreadsheet && self.open.len() <= 3 {
                    let name = attribute(element, "table:name").unwrap_or_default();
                    self.out.section(&format!("sheet {name}"));
                }
                self.out.start_table();
                return Closing::Table;
            }
            "table:table-row" => {
                return Closing::Row { count: number("table:number-rows-repeated").unwrap_or(1) };
            }
            "table:table-cell" | "table:covered-table-cell" => return self.start_cell(element),
            _ => {}
        }
        Closing::Nothing
    }

    fn is_anchored(&self) -> bool {
        self.paragraph_depth > 0 || self.kind == Kind::Spreadsheet
    }

    fn start_aside(&mut self, marker: &str) -> Closing {
        if marker.starts_with("[^") {
            self.out.text(marker.trim_end_matches(':'));
        }
        self.out.start_aside();
        if !marker.is_empty() {
            self.out.list_item(0, marker);
        }
        Closing::Aside { had_cell_value: std::mem::take(&mut self.has_cell_value) }
    }

    fn start_cell(&mut self, element: &BytesStart<'_>) -> Closing {
        let mut count = 1;
        for attribute in element.attributes().with_checks(false).flatten() {
            match attribute.key.0 {
                "table:number-columns-repeated" => count = attribute.value.parse().unwrap_or(1),
                // The display of a date is ambiguous; numbers are kept as they are shown.
                "office:date-value" if self.kind == Kind::Spreadsheet => {
                    self.out.text(&trim_time(&attribute.value));
                    self.has_cell_value = true;
                }
                _ => {}
            }
        }
        Closing::Cell { count }
    }

    fn end(&mut self) {
        match self.open.pop() {
            None | Some(Closing::Nothing | Closing::NoteMark) => {}
            Some(Closing::Paragraph) => {
                self.paragraph_depth -= 1;
                self.out.end_marked_paragraph();
            }
            Some(Closing::List) => self.list_depth -= 1,
            Some(Closing::Aside { had_cell_value }) => {
                self.has_cell_value = had_cell_value;
                self.out.end_aside();
            }
            Some(Closing::Table) => self.out.end_table(),
            Some(Closing::Row { count }) => self.out.end_repeated_row(count),
            Some(Closing::Cell { count }) => {
                self.has_cell_value = false;
                self.out.end_repeated_cell(count);
            }
        }
    }
}
