//! Documents that LibreOffice cannot write.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn compound(streams: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        if let Some((folder, _)) = path.rsplit_once('/') {
            file.create_storage_all(folder).unwrap();
        }
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn open_document(kind: &str, body: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><office:body><office:{kind}>{body}</office:{kind}>\
         </office:body></office:document-content>"
    );
    zip(&[("content.xml", content.as_bytes())])
}

/// A page for each content stream. They can use the font `/F`, and the forms as `/X0`, `/X1`, ….
pub fn pdf(pages: &[&str], forms: &[String]) -> Vec<u8> {
    let stream = |entries: &str, content: &str| {
        format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len())
    };
    let first_page = 4 + forms.len();
    let kids: Vec<_> = (0..pages.len()).map(|n| format!("{} 0 R", first_page + 2 * n)).collect();
    let names: Vec<_> = (0..forms.len()).map(|n| format!("/X{n} {} 0 R", 4 + n)).collect();
    let font = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {}>>", kids.join(" "), pages.len()),
        format!("<</Font<<{font}>>/XObject<<{}>>>>", names.concat()),
    ];
    let form = "/Subtype/Form/BBox[0 0 595 842]/Resources 3 0 R";
    objects.extend(forms.iter().map(|content| stream(form, content)));
    for content in pages {
        let page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources 3 0 R";
        objects.push(format!("<<{page}/Contents {} 0 R>>", objects.len() + 2));
        objects.push(stream("", content));
    }
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let trailer = format!("trailer\n<</Size {}/Root 1 0 R>>", objects.len() + 1);
    format!("{file}{table}{trailer}\nstartxref\n{}\n%%EOF\n", file.len()).into_bytes()
}

pub const IMAGE: &str = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI";

/// A few kilobytes whose forms draw one another a trillion times.
pub fn endless_pdf() -> Vec<u8> {
    let mut forms: Vec<_> = (1..=12).map(|next| format!("/X{next} Do ").repeat(10)).collect();
    forms.push("0 0 m 1 1 l S".to_owned());
    pdf(&["/X0 Do"], &forms)
}

/// A sheet `Umsatz` with one row: a text, a date and a number (MS-XLSB).
pub fn xlsb() -> Vec<u8> {
    let record = |kind: u16, fields: &[&[u8]]| {
        let mut bytes = match kind {
            ..0x80 => vec![kind as u8],
            _ => vec![kind as u8 | 0x80, (kind >> 7) as u8],
        };
        bytes.push(fields.concat().len() as u8);
        [bytes, fields.concat()].concat()
    };
    let number = u32::to_le_bytes;
    let string = |text: &str| [number(text.chars().count() as u32).to_vec(), utf16(text)].concat();
    let workbook = [
        record(0x83, &[]),
        record(0x8F, &[]),
        record(0x9C, &[&number(0), &number(1), &string("rId1"), &string("Umsatz")]),
        record(0x90, &[]),
        record(0x9D, &[&[0; 26]]),
        record(0x84, &[]),
    ];
    let cell_format = |number_format: u8| record(0x2F, &[&[0, 0, number_format, 0], &[0; 12]]);
    let styles =
        [record(0x269, &[&number(2)]), cell_format(0), cell_format(14), record(0x26A, &[])];
    let sheet = [
        record(0x81, &[]),
        record(0x94, &[&[0; 12], &number(2)]),
        record(0x91, &[]),
        record(0x00, &[&[0; 17]]),
        record(0x06, &[&number(0), &number(0), &string("Müller_GmbH")]),
        record(0x05, &[&number(1), &number(1), &46082_f64.to_le_bytes()]),
        record(0x05, &[&number(2), &number(0), &1250.5_f64.to_le_bytes()]),
        record(0x92, &[]),
        record(0x82, &[]),
    ];
    let relationships = |kind: &str, target: &str| {
        let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(
            r#"<Relationships><Relationship Id="rId1" Type="{types}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zip(&[
        ("_rels/.rels", relationships("officeDocument", "xl/workbook.bin").as_bytes()),
        (
            "xl/_rels/workbook.bin.rels",
            relationships("worksheet", "worksheets/sheet1.bin").as_bytes(),
        ),
        ("xl/workbook.bin", &workbook.concat()),
        ("xl/styles.bin", &styles.concat()),
        ("xl/worksheets/sheet1.bin", &sheet.concat()),
    ])
}
