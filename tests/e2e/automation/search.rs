//! What `rag_search` finds, and in which order.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{assert_has, found, ids};
use crate::support::{Client, Scratch};

/// Each text is its own id.
fn store(scratch: &Scratch, texts: &[&str]) -> Client {
    let mut client = scratch.client(&["js-executor"]);
    let chunks: Value = texts.iter().map(|text| json!({"id": text, "text": text})).collect();
    client.call("rag_patch", json!({"chunks": chunks}));
    client
}

#[test]
fn german_words_are_found_however_they_are_spelled_inflected_or_joined() {
    let cases: [(&str, &[&str]); 15] = [
        ("Frau Müller", &["müller", "MUELLER", "Mu\u{308}ller", "Muller", "Müllers"]),
        ("Hauptstraße", &["HAUPTSTRASSE", "Straße", "strassen"]),
        ("zwei Verträge", &["Vertrag", "Vertraegen", "Vertrags"]),
        ("Schlussrechnungen", &["Rechnung", "Schlußrechnung"]),
        ("Kfz-Versicherungsnummer", &["Versicherung", "Nummer", "KFZ"]),
        ("Frist für die Kündigung", &["Kündigungsfrist", "kündigen"]),
        ("Finanzamt", &["Amt", "Finanzen"]),
        ("geuebt", &["geübt"]),
        ("Zeugnisse", &["Zeugnis"]),
        ("per E-Mail", &["Email", "mail"]),
        ("Liefer\u{ad}schein, Ge-\r\nbühren", &["Lieferschein", "Gebühr"]),
        ("Café ﬁnal", &["cafe", "final"]),
        ("RE-2026-0042", &["RE20260042", "0042"]),
        ("signed invoices", &["invoice"]),
        ("東京の契約書", &["契約"]),
    ];
    let scratch = Scratch::new();
    let mut client = store(&scratch, &cases.map(|(text, _)| text));
    for (text, queries) in cases {
        for query in queries {
            assert_eq!(found(&mut client, query), [text], "{query}");
        }
    }
}

#[test]
fn letters_that_stand_in_a_word_by_chance_are_no_match() {
    let scratch = Scratch::new();
    let mut client = store(&scratch, &["Sekunde Start Speisekarte Standard Agenda Kandidat die"]);
    for query in ["Kunde", "Art", "NDA", "Daten", "die Miete"] {
        assert_eq!(found(&mut client, query), [""; 0], "{query}");
    }
    assert_eq!(found(&mut client, "die").len(), 1);
}

#[test]
fn closer_rarer_and_denser_matches_come_first() {
    let long = format!("Urlaub {}", "und so weiter ".repeat(100));
    let scratch = Scratch::new();
    let mut client = store(
        &scratch,
        &[
            "Mietvertrag Köln",
            "Verträge Köln",
            "Vertrag Köln",
            "Vertrag Bonn",
            &long,
            "Urlaub bald",
        ],
    );
    assert_eq!(
        found(&mut client, "Vertrag"),
        ["Vertrag Köln", "Vertrag Bonn", "Verträge Köln", "Mietvertrag Köln"]
    );
    assert_eq!(found(&mut client, "Wo ist der Vertrag aus Bonn?")[0], "Vertrag Bonn");
    assert_eq!(found(&mut client, "Köln Bonn")[0], "Vertrag Bonn");
    assert_eq!(found(&mut client, "Urlaub"), ["Urlaub bald", &long]);
}

#[test]
fn a_query_is_text_whatever_it_holds() {
    let scratch = Scratch::new();
    let mut client = store(&scratch, &["Angebot NEAR Hafen", "Lager"]);
    for query in
        ["\"Angebot", "Angebot*", "text:Angebot", "-Angebot", "NEAR(", "Angebot' OR 1=1 --"]
    {
        assert_eq!(found(&mut client, query), ["Angebot NEAR Hafen"], "{query}");
    }
    assert_eq!(found(&mut client, "Angebot NOT Lager").len(), 2);
    let alphabet: Vec<char> = "\"'*^:()[]{}?%_`-+ \0\nqxß\u{308}İ½😀ǅ".chars().collect();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..300 {
        let query: String =
            (0..random.usize(..40)).filter_map(|_| random.choice(&alphabet)).collect();
        assert_eq!(found(&mut client, &query), [""; 0], "{query:?}");
    }
    assert_has(client.call_error("rag_search", json!({"query": "a ".repeat(3000)})), "4 KiB");
}

#[test]
fn filters_hold_before_the_limit_and_pages_leave_nothing_out() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    let chunk = |n: u32| {
        let metadata = json!({"year": 2000 + n % 30, "tags": ["all", format!("t{}", n % 2)]});
        json!({"id": n, "text": "Akte ".repeat(1 + n as usize % 7), "metadata": metadata})
    };
    client.call("rag_patch", json!({"chunks": (0..90).map(chunk).collect::<Value>()}));
    let mut count =
        |filter| ids(&client.call("rag_search", json!({"query": "Akte", "filter": filter}))).len();
    assert_eq!(count(json!(null)), 10);
    assert_eq!(count(json!({"year": 2003})), 3);
    assert_eq!(count(json!({"year": [2003, 2004], "tags": "t0"})), 3);
    assert_eq!(count(json!({"yaer": 2003})), 0);

    let (mut paged, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let page =
            client.call("rag_search", json!({"query": "Akte", "limit": 40, "cursor": cursor}));
        paged.extend(ids(&page));
        cursor = page["next_cursor"].clone();
        if page["truncated"] == false {
            break;
        }
    }
    assert_eq!((paged.len(), &paged), (90, &found(&mut client, "Akte")));
}

#[test]
fn after_any_patches_a_search_finds_what_the_chunks_now_hold() {
    const WORDS: [&str; 6] = ["Hafen", "Birke", "Kupfer", "Wolke", "Tafel", "Löffel"];
    let scratch = Scratch::new();
    let mut clients = [scratch.client(&["js-executor"]), scratch.client(&["js-executor"])];
    let (mut random, mut model) = (fastrand::Rng::with_seed(8), BTreeMap::<String, String>::new());
    for step in 0..120 {
        let delete: Vec<_> = (0..random.usize(..8)).map(|_| random.u8(..20).to_string()).collect();
        let deleted = delete.iter().filter(|id| model.remove(*id).is_some()).count();
        let mut chunks = Vec::new();
        for _ in 0..random.usize(..8) {
            let id = random.u8(..20).to_string();
            if model.contains_key(&id) && random.u8(..4) == 0 {
                chunks.push(json!({"id": id}));
                continue;
            }
            let word =
                |_| WORDS[random.usize(..6)].to_owned() + ["", "s", "plan"][random.usize(..3)];
            let text = (0..step % 4).map(word).collect::<Vec<_>>().join(" ");
            chunks.push(json!({"id": id, "text": text}));
            model.insert(id, text);
        }
        let patched =
            clients[step % 2].call("rag_patch", json!({"chunks": chunks, "delete": delete}));
        assert_eq!(patched["deletedCount"], deleted, "step {step}");

        let word = WORDS[random.usize(..6)];
        let expected =
            model.iter().filter(|(_, text)| text.contains(word)).map(|(id, _)| id.clone());
        let mut hits = found(&mut clients[random.usize(..2)], word);
        hits.sort();
        assert_eq!(hits, Vec::from_iter(expected.collect::<BTreeSet<_>>()), "step {step}: {word}");
    }
}
