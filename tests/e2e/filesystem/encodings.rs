//! Text as people really save it.

use serde_json::json;

use super::listing::read_in_pages;
use super::office::{Office, read, refuses, search, write};

type Encode = fn(&str) -> Vec<u8>;

const ENCODINGS: [(&str, Encode); 5] = [
    ("utf-8.txt", |text| text.into()),
    ("utf-8-bom.txt", |text| format!("\u{feff}{text}").into()),
    ("utf-16le.txt", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("utf-16be.txt", |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
    }),
    ("windows-1252.txt", |text| {
        text.chars().map(|c| if c == '€' { 0x80 } else { u8::try_from(c).unwrap() }).collect()
    }),
];

#[test]
fn every_encoding_is_read_and_searched_alike() {
    let (office, text) = (Office::new(), "Größe;12 €\r\nStraße\nMÜLLER\r\n");
    ENCODINGS.iter().for_each(|(name, encode)| drop(office.put(name, encode(text))));
    let mut client = office.serve(&[]);
    for (name, _) in ENCODINGS {
        assert_eq!(read(&mut client, name), text);
        assert_eq!(
            client.call_text("read_file", json!({"path": name, "offset": 2, "limit": 1})),
            "Straße\n"
        );
        let found = client
            .call("search_files", json!({"pattern": name, "content": "^müller$", "regex": true}));
        assert_eq!(
            found["matches"][0]["snippets"],
            json!([{"line": 3, "text": "MÜLLER"}]),
            "{name}"
        );
    }
}

#[test]
fn edit_append_and_overwrite_keep_encoding_mark_and_line_ends() {
    let office = Office::new();
    let mut client = office.full();
    for (name, encode) in ENCODINGS {
        office.put(name, encode("Größe;12\r\nallein\nEnde\r\n"));
        let edits = json!([{"old_text": "12\nallein\nEnde", "new_text": "13\nallein\nEnde"}, {"old_text": "Größe", "new_text": "Kopf\nMaß"}]);
        let edited = client.call("edit_file", json!({"path": name, "edits": edits}));
        assert!(edited["diff"].as_str().unwrap().contains("-Größe;12\r\n+Kopf\r\n+Maß;13\r\n"));
        client.call("write_file", json!({"path": name, "content": "Müller €\n", "append": true}));
        assert_eq!(
            office.bytes(name),
            encode("Kopf\r\nMaß;13\r\nallein\nEnde\r\nMüller €\r\n"),
            "{name}"
        );
        write(&mut client, name, "Köln\nBonn\n");
        assert_eq!(office.bytes(name), encode("Köln\r\nBonn\r\n"), "{name}");
    }
}

#[test]
fn a_character_that_the_file_cannot_hold_is_refused() {
    let office = Office::new();
    // The first umlaut comes late, long after the file looked like plain ASCII.
    let bytes = ["Zeile\n".repeat(400_000).as_bytes(), b"Gr\xf6\xdfe\n"].concat();
    office.put("a.txt", &bytes);
    let mut client = office.full();
    refuses(
        &mut client,
        "write_file",
        json!({"path": "a.txt", "content": "Łódź", "append": true}),
        "windows-1252, which cannot hold the character `Ł`",
    );
    refuses(
        &mut client,
        "edit_file",
        json!({"path": "a.txt", "edits": [{"old_text": "Größe", "new_text": "→"}]}),
        "`→`",
    );
    assert_eq!(office.bytes("a.txt"), bytes);
}

#[test]
fn damaged_text_is_never_decoded_lossily_and_written_back() {
    let office = Office::new();
    office.put("a.txt", b"\xef\xbb\xbfeins \xff zwei");
    refuses(
        &mut office.full(),
        "edit_file",
        json!({"path": "a.txt", "edits": [{"old_text": "eins", "new_text": "1"}]}),
        "not valid UTF-8",
    );
}

#[test]
fn a_log_in_two_encodings_with_decomposed_umlauts_and_a_nul_is_readable() {
    let office = Office::new();
    office.put(
        "a.log",
        [&b"M\xfcller\n"[..], "Schro\u{308}der\n".as_bytes(), &[b'.'; 9000], b"\0 Ende"].concat(),
    );
    let mut client = office.serve(&[]);
    let text = read(&mut client, "a.log");
    assert!(text.starts_with("Müller\nSchro\u{308}der\n") && !text.contains('\0'));
    for word in ["mu\u{308}ller", "Schröder"] {
        assert_eq!(search(&mut client, word), ["a.log"]);
    }
    assert!(
        !client.call("search_files", json!({"content": "Ende"})).to_string().contains("\\u0000")
    );
}

#[test]
fn no_character_or_match_is_lost_where_pages_and_buffers_meet() {
    let office = Office::new();
    let mut client = office.serve(&[]);
    for (shift, (name, encode)) in ENCODINGS.into_iter().enumerate() {
        let line = "x".repeat(shift) + &"üß€".repeat(360_000);
        office.put(name, encode(&line));
        let (text, pages) = read_in_pages(&mut client, json!({"path": name}));
        assert!(text == line && pages > 1, "{name}");
    }
    for shift in 0..12 {
        office.put(
            &format!("grenze{shift:02}.txt"),
            "ü".repeat((128 << 10) - 6) + &"x".repeat(shift) + "Kündigung" + &"ü".repeat(9000),
        );
    }
    assert_eq!(search(&mut client, "KÜNDIGUNG").len(), 12);
    office.put(
        "zeilen.txt",
        (1..=90_000)
            .map(|line| if line % 21_800 == 0 { "Treffer\n" } else { "nur Füllung\n" })
            .collect::<String>(),
    );
    let found = client.call("search_files", json!({"content": "treffer"}));
    assert_eq!(
        found["matches"][0]["snippets"],
        json!(
            [21_800, 43_600, 65_400, 87_200].map(|line| json!({"line": line, "text": "Treffer"}))
        )
    );
}

#[test]
fn a_typed_space_finds_a_no_break_space() {
    let office = Office::new();
    ENCODINGS.iter().for_each(|(name, encode)| drop(office.put(name, encode("Herr\u{a0}Müller"))));
    assert_eq!(search(&mut office.serve(&[]), "herr müller").len(), ENCODINGS.len());
}

#[test]
fn a_new_csv_with_umlauts_gets_the_mark_that_excel_needs() {
    let office = Office::new();
    let mut client = office.full();
    for (name, content, mark) in [
        ("Kunden.CSV", "Köln;3,50", "\u{feff}"),
        ("schlicht.csv", "Bonn;3,50", ""),
        ("Notiz.txt", "Köln", ""),
    ] {
        write(&mut client, name, content);
        assert_eq!(
            (office.text(name), read(&mut client, name)),
            (format!("{mark}{content}"), content.into())
        );
    }
}
