//! The same content must read alike in every format.

use super::{Share, assert_holds, build, fixture, read_one};

#[test]
fn a_contract_reads_and_is_found_in_every_text_format() {
    for name in ["vertrag.pdf", "vertrag.docx", "vertrag.doc", "vertrag.odt", "vertrag.rtf"] {
        let mut share = Share::of(&[(name, fixture(name))]);
        let phrases = [
            "Rahmenvertrag über Wartung",
            "Müller_GmbH & Söhne*innen übernimmt die Verpflichtung",
            "alle Öfen der Bäckerei ab dem 01.03.2026 zweimal im Jahr gründlich zu prüfen",
            "binnen 24 Stunden",
            "Zahlbar ohne Abzug in Łódź.",
            "Kündigungsfrist drei Monate",
            "Kopfzeile Bäckerei",
            "Fußzeile Amtsgericht Köln",
            "Näheres regelt die Anlage.",
            "Kästchen am Rand",
        ];
        let table = "| Leistung | Größe | Preis |\n|---|---|---|\n\
            | Prüfung aller Brenner und Leitungen im laufenden Betrieb | groß | 1.250,00 € |\n\
            | Anfahrt | | 80,00 € |\n";
        let text = share.read(name);
        assert_holds(&text, &phrases);
        assert_holds(&text, &[table]);
        // Comments are not printed.
        assert_eq!(text.contains("Skonto klären"), name != "vertrag.pdf", "{name}");
        for phrase in phrases {
            share.find(&phrase.to_lowercase(), name);
        }
    }
}

#[test]
fn automatic_clause_numbers_are_part_of_the_text() {
    for name in ["vertrag.pdf", "vertrag.docx", "vertrag.rtf"] {
        assert_holds(&read_one(name, fixture(name)), &["§ 2 Gerichtsstand Düsseldorf"]);
    }
}

#[test]
fn a_match_in_a_pdf_names_its_page() {
    let mut share = Share::of(&[("Vertrag.PDF", fixture("vertrag.pdf"))]);
    assert_eq!(share.find("Gerichtsstand", "Vertrag.PDF")["location"], "page 2");
}

#[test]
fn all_sheets_keep_their_tables_dates_and_comments() {
    for name in ["umsatz.xlsx", "umsatz.xls", "umsatz.ods"] {
        let mut share = Share::of(&[(name, fixture(name))]);
        let first = "<!-- sheet Umsatz -->\n| Kunde | Fällig | Betrag |\n|---|---|---|\n\
            | Müller_GmbH | 2026-03-01 | 1250.5 |\n| Weiß & Söhne | 2026-12-24 09:30 | 80 |\n\
            | Summe | | 1330.5 |\n";
        let row =
            format!("| Dresden | {} | 7% |\n", if name == "umsatz.xls" { "1067" } else { "01067" });
        let second = format!("<!-- sheet Steuersätze -->\n{row}|---|---|---|\n{row}");
        assert_holds(&share.read(name), &[first, &second, "Skonto klären"]);
        assert_eq!(share.find("dresden", name)["location"], "sheet Steuersätze");
    }
}

#[test]
fn a_binary_workbook_reads_like_any_other() {
    let text = read_one("a.xlsb", build::xlsb());
    assert_holds(&text, &["<!-- sheet Umsatz -->\n| Müller_GmbH | 2026-03-01 | 1250.5 |\n"]);
}

#[test]
fn slides_keep_their_numbers_notes_and_tables() {
    for name in ["vortrag.pptx", "vortrag.ppt", "vortrag.odp"] {
        let mut share = Share::of(&[(name, fixture(name))]);
        let table = "| Filiale | Fläche |\n|---|---|\n| Düsseldorf | 120 m² |\n";
        assert_holds(&share.read(name), &["Jahresrückblick der Müller_GmbH", table]);
        assert_eq!(share.find("Gäste begrüßen", name)["location"], "slide 1");
        assert_eq!(share.find("eröffnung am 01.03.2026", name)["location"], "slide 3");
    }
}

#[test]
fn content_decides_over_a_wrong_extension() {
    for (name, wrong_name) in [
        ("vertrag.rtf", "a.doc"),
        ("vertrag.docx", "a.doc"),
        ("vertrag.doc", "a.docx"),
        ("vertrag.pdf", "a.docx"),
        ("vertrag.odt", "a.docx"),
        ("umsatz.xlsx", "a.xls"),
        ("umsatz.xls", "a.xlsx"),
        ("vortrag.pptx", "a.ppt"),
    ] {
        assert_eq!(read_one(wrong_name, fixture(name)), read_one(name, fixture(name)));
    }
}

#[test]
fn exports_that_only_claim_to_be_workbooks_are_read() {
    let table = "| Kunde | Ort | Betrag |\n|---|---|---|\n| Müller & Söhne | | 80 |\n";
    let html = b"<html><style>td {}</style><TABLE><tr><th>Kunde<th>Ort<th>Betrag\r\n\
        <tr><td colspan=2>M\xFCller &amp; <b>S&ouml;h</b>ne<td>80</table>";
    assert_eq!(read_one("a.xls", html), table);

    let cell = |attribute, text| format!("<Cell{attribute}><Data>{text}</Data></Cell>");
    let xml = format!(
        r#"<?xml version="1.0"?><Workbook><Worksheet ss:Name="März"><Table><Row>{}</Row><Row>{}{}</Row></Table></Worksheet></Workbook>"#,
        ["Kunde", "Ort", "Betrag"].map(|text| cell("", text)).concat(),
        cell("", "Müller &amp; Söhne"),
        cell(r#" ss:Index="3""#, "80"),
    );
    assert_eq!(read_one("a.xls", xml), format!("<!-- sheet März -->\n{table}"));

    let csv = b"Kunde\tOrt\tBetrag\r\nM\xFCller & S\xF6hne\t\t80\r\n";
    assert_eq!(read_one("a.xls", csv), "Kunde\tOrt\tBetrag\nMüller & Söhne\t\t80\n");
}

#[test]
fn words_that_a_pdf_splits_or_draws_twice_are_whole() {
    let page =
        r"BT /F 12 Tf 14 TL 50 700 Td (Die Kündi-) Tj (gung gilt für Ein-) ' (und Ausgang per E-) '
        (Mail.) ' ET BT /F 12 Tf 50 500 Td (Fett) Tj 0.3 0 Td (Fett) Tj ET
        BT /F 12 Tf 3 Tr 50 400 Td [(Unsicht) -20 (bare) -300 (Schicht)] TJ ET"
            .replace('ü', r"\374");
    assert_eq!(
        read_one("a.pdf", build::pdf(&[&page], &[])),
        "<!-- page 1 -->\nDie Kündigung gilt für Ein- und Ausgang per E-Mail.\n\nFett\n\nUnsichtbare Schicht\n"
    );
}

#[test]
fn the_pages_of_a_long_pdf_keep_their_order_and_their_numbers() {
    let is_scan = |page: &usize| page.is_multiple_of(17);
    let content = |page| match is_scan(&page) {
        true => build::IMAGE.to_owned(),
        false => format!("BT /F 12 Tf 50 700 Td (Seite {page}) Tj ET"),
    };
    let pages: Vec<_> = (1..=101).map(content).collect();
    let expected = (1..=101).map(|page| match is_scan(&page) {
        true => format!("<!-- page {page} -->\n<!-- an image with no text layer -->\n"),
        false => format!("<!-- page {page} -->\nSeite {page}\n"),
    });
    let file = build::pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    assert_eq!(read_one("a.pdf", file), expected.collect::<Vec<_>>().join("\n"));
}

#[test]
fn rtf_is_decoded_by_its_code_page_fonts_and_escapes() {
    let source = br"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}
{\*\generator Programm}M\'fcl\-ler {\f1\'c4\'e0} \u8364?{\uc0 \u-10179\u-8704}{\v versteckt} \{1\}\par}";
    assert_eq!(read_one("a.rtf", source), "Müller Да €😀 {1}\n");
}
