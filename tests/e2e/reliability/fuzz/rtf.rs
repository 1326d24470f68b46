use fastrand::Rng;
use hubport_documents::{Format, Pool, Priority};

use super::super::{amount, mutate, seeded};
use crate::support::program;

/// RTF and the text that it shows.
const PIECES: [(&str, &str); 20] = [
    ("Wort", "Wort"),
    ("7", "7"),
    (r"\'e4", "ä"),
    (r"\'80", "€"),
    (r"\u246?", "ö"),
    (r"\u252\'fc", "ü"),
    (r"\u-10179?\u-8704?", "😀"),
    (r"{\uc2\u223 ss}", "ß"),
    (r"{\uc0\u937 }", "Ω"),
    (r"{\f1\'c4\'e0}", "Да"),
    (r"\{\}", "{}"),
    (r"\endash ", "–"),
    ("\r\n", ""),
    (r"\b ", ""),
    (r"\fs-24 ", ""),
    (r"\par ", ""),
    (r"{\v versteckt}", ""),
    (r"{\*\unbekannt{\b nichts}}", ""),
    (r"{\pict\bin4 }{\}}", ""),
    (r"{\info{\title Titel}}", ""),
];
const STRUCTURE: [&str; 10] = [
    r"\intbl ",
    r"\cell ",
    r"\row ",
    r"\pard ",
    r"\footnote ",
    r"\header ",
    r"\outlinelevel2 ",
    r"\bin2147483647 ",
    r"\uc2147483647\u0 ",
    r"\ansicpg-1 ",
];

#[test]
fn rtf_gives_the_text_that_it_was_made_from_and_garbled_never_crashes_its_reader() {
    let (pool, mut random) = (Pool::new(program().to_owned()), seeded());
    let read = |bytes: &[u8]| pool.extract(Format::Rtf, bytes, Priority::Interactive, &|| true);
    for _ in 0..amount(1000, 500_000) {
        let (mut source, mut shown) = (String::new(), String::from("Anfang"));
        write_group(&mut random, 4, &mut source, &mut shown);
        let mut source = format!(
            r"{{\rtf1\ansi\ansicpg1252{{\fonttbl{{\f0 Arial;}}{{\f1\fcharset204 Arial;}}}}Anfang{source}}}"
        );
        let text = read(source.as_bytes()).unwrap().text;
        assert_eq!(text.split_whitespace().collect::<String>(), shown, "{source}");

        for _ in 0..random.usize(..8) {
            source.insert_str(random.usize(6..source.len()), random.choice(STRUCTURE).unwrap());
        }
        let garbled = mutate(&mut random, source.as_bytes());
        let source = String::from_utf8_lossy(&garbled);
        match read(&garbled) {
            Ok(document) => assert!(!document.text.contains(['\0', '\r']), "{source}"),
            Err(error) => assert!(
                error.is_lasting() && !error.to_string().contains("its structure is not valid"),
                "{error}: {source}"
            ),
        }
    }
}

fn write_group(random: &mut Rng, depth: u8, source: &mut String, shown: &mut String) {
    source.push('{');
    for _ in 0..random.usize(..8) {
        if depth > 0 && random.u8(..5) == 0 {
            write_group(random, depth - 1, source, shown);
        }
        let (written, text) = random.choice(PIECES).unwrap();
        source.push_str(written);
        shown.push_str(text);
    }
    source.push('}');
}
