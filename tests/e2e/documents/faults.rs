//! Files that cannot be read say why, and harm nothing.

use hubport_documents::{DocumentError, Format, MAX_DOCUMENT_BYTES, Pool, Priority};

use super::{Share, assert_holds, build, fixture};
use crate::support::program;

const FIXTURES: [&str; 11] = [
    "vertrag.pdf",
    "vertrag.docx",
    "vertrag.doc",
    "vertrag.odt",
    "vertrag.rtf",
    "umsatz.xlsx",
    "umsatz.xls",
    "umsatz.ods",
    "vortrag.pptx",
    "vortrag.ppt",
    "vortrag.odp",
];

fn extract(format: Format, bytes: &[u8]) -> Result<String, DocumentError> {
    let pool = Pool::new(program().to_owned());
    pool.extract(format, bytes, Priority::Interactive, &|| true).map(|document| document.text)
}

#[test]
fn cut_off_files_are_called_damaged_and_counted_by_a_search() {
    let mut files = FIXTURES.map(|name| (name, fixture(name))).to_vec();
    for (_, bytes) in &mut files {
        bytes.truncate(bytes.len() * 2 / 3);
    }
    files.push(("whole.docx", fixture("vertrag.docx")));
    let mut share = Share::of(&files);
    for name in FIXTURES {
        assert_holds(&share.read_error(name), &["damaged"]);
    }
    let result = share.search("Müller");
    assert_eq!(result["matches"].as_array().unwrap().len(), 1, "{result}");
    let skipped = result["skipped"].as_array().unwrap().iter();
    assert_eq!(skipped.map(|kind| kind["count"].as_u64().unwrap()).sum::<u64>(), 11, "{result}");
}

#[test]
fn only_whole_files_pass_the_container_check() {
    let mut rng = fastrand::Rng::with_seed(1);
    for name in FIXTURES {
        let (format, bytes) = (Format::of_name(name).unwrap(), fixture(name));
        assert_eq!(format.check_container(&bytes), Ok(()), "{name}");
        assert!(format.check_container(b"Sehr geehrte Frau").is_err(), "{name}");
        let sectors = (0..bytes.len() - 3).step_by(512);
        for length in sectors.chain((0..200).map(|_| rng.usize(..bytes.len() - 3))) {
            assert!(format.check_container(&bytes[..length]).is_err(), "{name} cut at {length}");
        }
    }
    let mut with_gap = fixture("umsatz.xlsx");
    with_gap.drain(1000..1003);
    assert!(Format::Xlsx.check_container(&with_gap).is_err());
}

#[test]
fn passwords_are_named_as_the_cause() {
    let manifest = b"<manifest:manifest><manifest:encryption-data/></manifest:manifest>";
    let files = [
        ("a.pdf", fixture("geheim.pdf")),
        ("a.docx", build::compound(&[("EncryptedPackage", vec![1; 64])])),
        ("a.odt", build::zip(&[("content.xml", b"\x01"), ("META-INF/manifest.xml", manifest)])),
    ];
    let mut share = Share::of(&files);
    for (name, _) in files {
        assert_holds(&share.read_error(name), &["password-protected"]);
    }
}

#[test]
fn scanned_pages_are_told_from_blank_ones() {
    assert_eq!(
        extract(Format::Pdf, &build::pdf(&[build::IMAGE], &[])),
        Err(DocumentError::Scanned)
    );
    let mixed = build::pdf(&["BT /F 12 Tf 50 700 Td (Deckblatt) Tj ET", " ", build::IMAGE], &[]);
    assert_eq!(
        extract(Format::Pdf, &mixed).unwrap(),
        "<!-- page 1 -->\nDeckblatt\n\n<!-- page 2 -->\n<!-- page 3 -->\n<!-- an image with no text layer -->\n"
    );
}

#[test]
fn deeply_nested_files_leave_the_connector_working() {
    const DEPTH: usize = 100_000;
    let nest = |open: &str, close: &str| open.repeat(DEPTH) + &close.repeat(DEPTH);
    let pdf = format!(
        "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages {}>>\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF",
        nest("[", "]")
    );
    let mail = "Content-Type: message/rfc822\n\n".repeat(DEPTH / 100) + "Subject: x\n\ny";
    let files = [
        ("a.pdf", pdf.into_bytes()),
        ("a.odt", build::open_document("text", &nest("<table:table>", "</table:table>"))),
        ("a.rtf", format!(r"{{\rtf1 {}}}", nest("{", "}")).into_bytes()),
        ("a.xls", nest("<table><tr><td>", "</table>").into_bytes()),
        ("a.eml", mail.into_bytes()),
        ("whole.pdf", fixture("vertrag.pdf")),
    ];
    let mut share = Share::of(&files);
    for (name, _) in &files[..5] {
        assert_holds(&share.read_error(name), &["damaged"]);
    }
    share.find("Gerichtsstand", "whole.pdf");
}

#[test]
fn a_small_file_that_expands_without_end_is_refused() {
    let body = format!(
        r#"<table:table><table:table-row table:number-rows-repeated="1000000">
        <table:table-cell table:number-columns-repeated="1000"><text:p>{}</text:p></table:table-cell>
        </table:table-row></table:table>"#,
        "x".repeat(1000)
    );
    let file = build::open_document("spreadsheet", &body);
    assert_eq!(extract(Format::Ods, &file), Err(DocumentError::TooMuchText));
}

#[test]
fn a_file_that_asks_for_too_much_memory_is_stopped() {
    // The header of this compressed RTF announces 4 GiB.
    let mut body = compressed_rtf::compress_rtf(r"{\rtf1 x}").unwrap();
    body[4..8].fill(0xFF);
    let streams = [("__properties_version1.0", vec![0; 32]), ("__substg1.0_10090102", body)];
    let outcome = extract(Format::Msg, &build::compound(&streams));
    // Elsewhere, memory that is asked for but never used may not count.
    if cfg!(target_os = "linux") {
        assert_eq!(outcome, Err(DocumentError::OutOfMemory));
    } else {
        assert!(matches!(outcome, Ok(_) | Err(DocumentError::OutOfMemory)), "{outcome:?}");
    }
}

#[test]
fn a_file_that_takes_for_ever_is_stopped() {
    assert_eq!(extract(Format::Pdf, &build::endless_pdf()), Err(DocumentError::TimedOut));
}

#[test]
fn a_file_over_the_size_limit_is_refused_without_a_worker() {
    let pool = Pool::new("no such program".into());
    let ask = |bytes: &[u8]| pool.extract(Format::Pdf, bytes, Priority::Interactive, &|| true);
    let too_large = ask(&vec![0; MAX_DOCUMENT_BYTES as usize + 1]);
    assert_eq!(too_large, Err(DocumentError::TooLarge { limit: MAX_DOCUMENT_BYTES }));
    assert!(!ask(b"%PDF-").unwrap_err().is_lasting());
}

#[test]
fn random_damage_gives_well_formed_text_or_a_lasting_error() {
    let pool = Pool::new(program().to_owned());
    let mut rng = fastrand::Rng::with_seed(2);
    for name in FIXTURES {
        for _ in 0..12 {
            let mut bytes = fixture(name);
            for _ in 0..rng.usize(1..20) {
                let position = rng.usize(..bytes.len());
                bytes[position] = rng.u8(..);
            }
            match pool.extract(
                Format::of_name(name).unwrap(),
                &bytes,
                Priority::Interactive,
                &|| true,
            ) {
                Ok(document) => {
                    assert!(!document.text.contains(['\0', '\r']), "{name}");
                    for section in document.sections {
                        let marker = format!("<!-- {} -->\n", section.label);
                        assert!(document.text[section.start..].starts_with(&marker), "{name}");
                    }
                }
                Err(error) => assert!(error.is_lasting(), "{name}: {error}"),
            }
        }
    }
}
