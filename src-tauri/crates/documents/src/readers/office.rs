//! DOCX, DOC, PPTX and PPT.

use std::collections::HashMap;
use std::io::Cursor;

use office_oxide::doc::DocError;
use office_oxide::ir::{Element, InlineContent, List, ListStyle, Note, Section, Table};
use office_oxide::ppt::PptError;
use office_oxide::pptx::layout::MASTER_TEXT_SECTION_TITLE;
use office_oxide::{Document, DocumentFormat, OfficeError};

use crate::DocumentError;
use crate::error::Result;
use crate::markdown::Markdown;

pub(super) fn read(format: DocumentFormat, bytes: Vec<u8>, out: &mut Markdown) -> Result<()> {
    let document =
        Document::from_reader(Cursor::new(bytes), format).map_err(|error| match error {
            OfficeError::Doc(DocError::Encrypted) | OfficeError::Ppt(PptError::Encrypted) => {
                DocumentError::PasswordProtected
            }
            error => DocumentError::damaged(error),
        })?;
    let content = document.to_ir();
    let has_slides = matches!(format, DocumentFormat::Pptx | DocumentFormat::Ppt);
    let mut margins = Vec::new();
    for (index, section) in content.sections.iter().enumerate() {
        if has_slides && section.title.as_deref() == Some(MASTER_TEXT_SECTION_TITLE) {
            out.section("slide master");
        } else if has_slides {
            out.section(&format!("slide {}", index + 1));
        }
        write_elements(&section.elements, out);
        if let Some(notes) = &section.speaker_notes {
            out.list_item(0, "Notes:");
            write_elements(notes, out);
            out.end_marked_paragraph();
        }
        for margin in headers_and_footers(section) {
            if !margins.contains(&margin) {
                margins.push(margin);
            }
        }
    }
    for margin in margins {
        write_elements(margin, out);
    }
    if content.metadata.text_truncated {
        out.notice("part of this document is damaged and could not be read");
    }
    Ok(())
}

fn headers_and_footers(section: &Section) -> impl Iterator<Item = &[Element]> {
    [
        &section.first_page_header,
        &section.header,
        &section.even_page_header,
        &section.first_page_footer,
        &section.footer,
        &section.even_page_footer,
    ]
    .into_iter()
    .flatten()
    .map(|margin| margin.content.as_slice())
}

fn write_elements(elements: &[Element], out: &mut Markdown) {
    for element in elements {
        match element {
            Element::Heading(heading) => {
                out.heading(heading.level.into());
                write_inlines(&heading.content, out);
                out.end_marked_paragraph();
            }
            Element::Paragraph(paragraph) => write_inlines(&paragraph.content, out),
            Element::Table(table) => write_table(table, out),
            Element::List(list) => write_list(list, &mut Vec::new(), out),
            Element::TextBox(text_box) => write_elements(&text_box.content, out),
            Element::Footnote(note) => write_note(&format!("[^{}]:", note.id), note, out),
            // Comments come as endnotes with an author.
            Element::Endnote(note) => match &note.author {
                Some(author) => write_note(&format!("Comment: {author}:"), note, out),
                None => write_note(&format!("[^e{}]:", note.id), note, out),
            },
            Element::CodeBlock(code) => out.preformatted(&code.content),
            Element::Image(image) => {
                if let Some(description) = image.alt_text.as_ref().filter(|text| !text.is_empty()) {
                    out.paragraph(&format!("[image: {description}]"));
                }
            }
            _ => {}
        }
    }
}

fn write_inlines(inlines: &[InlineContent], out: &mut Markdown) {
    for inline in inlines {
        match inline {
            InlineContent::Text(span) => out.text(&span.text),
            InlineContent::LineBreak => out.text("\n"),
            InlineContent::FootnoteRef(note) => out.text(&format!("[^{}]", note.note_id)),
            InlineContent::EndnoteRef(note) => out.text(&format!("[^e{}]", note.note_id)),
            _ => {}
        }
    }
    out.end_paragraph();
}

fn write_note(marker: &str, note: &Note, out: &mut Markdown) {
    out.list_item(0, marker);
    write_elements(&note.content, out);
    out.end_marked_paragraph();
}

fn write_table(table: &Table, out: &mut Markdown) {
    // By its first column, the row before which a merged cell ends, and its width.
    let mut merged: HashMap<u32, (usize, u32)> = HashMap::new();
    out.start_table();
    for (index, row) in table.rows.iter().enumerate() {
        let mut column = 0_u32;
        for cell in &row.cells {
            while let Some((_, width)) = merged.get(&column).filter(|(end, _)| *end > index) {
                column += width;
            }
            let width = cell.col_span.clamp(1, 1024);
            if cell.row_span > 1 {
                merged.insert(column, (index + cell.row_span as usize, width));
            }
            write_elements(&cell.content, out);
            out.move_to_column(column);
            out.end_cell();
            column += width;
        }
        out.end_row();
    }
    out.end_table();
}

/// `numbers` holds the numbers of the items that this list is nested in.
fn write_list(list: &List, numbers: &mut Vec<String>, out: &mut Markdown) {
    for (number, item) in (list.start_number.unwrap_or(1)..).zip(&list.items) {
        numbers.push(format_number(number, list.style.as_ref()));
        out.list_item(numbers.len() - 1, &marker(list, numbers));
        write_elements(&item.content, out);
        out.end_marked_paragraph();
        if let Some(nested) = &item.nested {
            write_list(nested, numbers, out);
        }
        numbers.pop();
    }
}

/// Fills a pattern such as `§ %1` or `%1.%2`, in which `%n` is the number at level n.
fn marker(list: &List, numbers: &[String]) -> String {
    let own = numbers.last().map_or("", String::as_str);
    match &list.marker_pattern {
        _ if !list.ordered => "-".to_owned(),
        None => format!("{own}."),
        Some(pattern) => {
            let unknown_levels = (usize::from(list.level) + 1).saturating_sub(numbers.len());
            (0..9_usize).fold(pattern.clone(), |marker, level| {
                let number = level.checked_sub(unknown_levels).and_then(|level| numbers.get(level));
                let placeholder = format!("%{}", level + 1);
                match number {
                    Some(number) => marker.replace(&placeholder, number),
                    None => {
                        marker.replace(&format!("{placeholder}."), "").replace(&placeholder, "")
                    }
                }
            })
        }
    }
}

fn format_number(number: u32, style: Option<&ListStyle>) -> String {
    let letters = || {
        let index = number.saturating_sub(1);
        char::from(b'a' + (index % 26) as u8).to_string().repeat((index as usize / 26 + 1).min(9))
    };
    match style {
        Some(ListStyle::LowerAlpha) => letters(),
        Some(ListStyle::UpperAlpha) => letters().to_uppercase(),
        Some(ListStyle::LowerRoman) if number < 100 => roman(number),
        Some(ListStyle::UpperRoman) if number < 100 => roman(number).to_uppercase(),
        _ => number.to_string(),
    }
}

fn roman(number: u32) -> String {
    const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
    const ONES: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    [TENS[number as usize / 10], ONES[number as usize % 10]].concat()
}
