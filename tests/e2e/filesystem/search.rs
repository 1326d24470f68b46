//! `search_files`, and that its index never changes an answer.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::office::{Office, paths, pick, search, tree, write};
use crate::support::{Client, wait_until};

/// Files younger than this are not indexed yet.
const AGING: Duration = Duration::from_millis(2300);
const WORDS: [&str; 14] = [
    "Kündigung",
    "KÜNDIGUNGSFRIST",
    "Ku\u{308}ndigung",
    "Miete",
    "mieten",
    "Straße",
    "STRASSE",
    "a_b",
    "AB-12",
    "ſchön",
    "Öl",
    "x",
    "€",
    "日本語の文書",
];

pub fn until_indexed(client: &mut Client) {
    wait_until("the index", || {
        client.call("search_files", json!({"content": "irgendein Wort"}))["indexed"] == true
    });
}

fn index_files(office: &Office) -> Vec<PathBuf> {
    let folder = office.scratch.home().join("cache").join("index");
    let files = fs::read_dir(folder)
        .unwrap()
        .flat_map(|share| fs::read_dir(share.unwrap().path()).unwrap());
    files
        .map(|file| file.unwrap().path())
        .filter(|file| file.extension().is_some_and(|extension| extension != "lock"))
        .collect()
}

#[test]
fn a_search_goes_by_content_name_type_and_folder() {
    let office = Office::new();
    office.put("Miete.txt", "Die Miete (kalt)\nnichts\ndie MIETE warm");
    office.put("2026/liste.csv", "Vermieter");
    office.put("2026/bild.png", b"\0Miete");
    let mut client = office.serve(&[]);
    let found = client.call("search_files", json!({"content": "miete", "recursive": false}));
    let snippets =
        json!([{"line": 1, "text": "Die Miete (kalt)"}, {"line": 3, "text": "die MIETE warm"}]);
    assert_eq!(
        found,
        json!({"matches": [{"path": "Miete.txt", "snippets": snippets}], "truncated": false, "indexed": false})
    );
    for _scan_then_index in 0..2 {
        let mut find = |arguments| paths(&client.call("search_files", arguments));
        assert_eq!(find(json!({"content": "miete"})), ["2026/liste.csv", "Miete.txt"]);
        assert_eq!(find(json!({"content": "miete", "case_sensitive": true})), ["2026/liste.csv"]);
        assert_eq!(find(json!({"content": "e (kalt"})), ["Miete.txt"]);
        assert_eq!(
            find(json!({"content": r"\bmiete\s+(warm|heiß)", "regex": true})),
            ["Miete.txt"]
        );
        assert_eq!(find(json!({"content": "miete", "path": "2026"})), ["2026/liste.csv"]);
        assert_eq!(find(json!({"content": "miete", "path": "Miete.txt"})), ["Miete.txt"]);
        assert_eq!(find(json!({"content": "miete", "pattern": "*.CSV"})), ["2026/liste.csv"]);
        assert_eq!(find(json!({"pattern": "LIST"})), ["2026/liste.csv"]);
        assert_eq!(find(json!({"mime_type": "image/*"})), ["2026/bild.png"]);
        until_indexed(&mut client);
    }
}

#[test]
fn snippets_are_short_and_say_when_there_are_more() {
    let office = Office::new();
    office.put("a.txt", format!("{0} Treffer {0}\n", "ü".repeat(5000)).repeat(9));
    let found =
        office.serve(&[]).call("search_files", json!({"content": "treffer"}))["matches"][0].take();
    assert_eq!(
        (found["snippets"].as_array().unwrap().len(), &found["more_snippets"]),
        (5, &json!(true))
    );
    assert_eq!(
        found["snippets"][4]["text"],
        format!("…{} Treffer {}…", "ü".repeat(49), "ü".repeat(50))
    );
}

#[test]
fn the_index_gives_what_a_scan_gives_under_random_changes() {
    let (office, mut random) = (Office::new(), fastrand::Rng::with_seed(4));
    (0..80).for_each(|_| change_from_outside(&office, &mut random, 0));
    office.put("a/kaputt.pdf", "%PDF-1.4 abgeschnitten");
    fs::hard_link(office.put("verknüpft.txt", "Miete"), office.scratch.path().join("zwilling.txt"))
        .unwrap();
    std::thread::sleep(AGING);
    let mut indexed = office.full();
    until_indexed(&mut indexed);
    // With a file in the place of its cache, this one can only scan.
    office.scratch.write("ohne/cache", "");
    let mut scanning =
        Client::start(office.command(&[]).env("HUBPORT_HOME", office.scratch.path().join("ohne")));
    let mut matches = 0;
    for round in 0..24 {
        match round % 4 {
            0 => (0..8).for_each(|_| {
                let (tool, arguments) = super::undo::random_change(
                    &mut random,
                    &office.tree().keys().map(String::as_str).collect::<Vec<_>>(),
                );
                indexed.call_raw(tool, arguments);
            }),
            1 => {
                (0..8).for_each(|_| change_from_outside(&office, &mut random, 6));
                office.scratch.write("zwilling.txt", pick(&mut random, &WORDS));
                // Events come in order, so all of the above are in once this one is.
                office.put("zuletzt.txt", format!("Runde{round}"));
                wait_until("the last event", || {
                    search(&mut indexed, &format!("Runde{round}")) == ["zuletzt.txt"]
                });
            }
            2 if round % 8 == 2 => {
                drop(indexed);
                (0..8).for_each(|_| change_from_outside(&office, &mut random, 6));
                indexed = office.full();
            }
            3 if round % 8 == 3 => std::thread::sleep(AGING * 2),
            _ => {}
        }
        for (pattern, path) in [("*", ""), ("*.txt", ""), ("**/b/**", ""), ("[bc]", "a")] {
            let glob = json!({"pattern": pattern, "path": path});
            assert_eq!(
                indexed.call_raw("glob_files", glob.clone()),
                scanning.call_raw("glob_files", glob),
                "round {round}: {pattern}"
            );
        }
        for _ in 0..15 {
            let query = random_query(&mut random);
            let (mut got, mut expected) = (
                indexed.call_raw("search_files", query.clone()),
                scanning.call_raw("search_files", query.clone()),
            );
            if expected["isError"] != true {
                assert_eq!(
                    (
                        got["structuredContent"]["indexed"].take(),
                        expected["structuredContent"]["indexed"].take()
                    ),
                    (json!(true), json!(false))
                );
                matches += paths(&expected["structuredContent"]).len();
            }
            assert_eq!(
                got["structuredContent"], expected["structuredContent"],
                "round {round}: {query}"
            );
        }
    }
    assert!(matches > 500, "only {matches} matches were compared");
}

/// With `kinds` 0 it only writes.
fn change_from_outside(office: &Office, random: &mut fastrand::Rng, kinds: u8) {
    let mut path = || {
        (0..random.usize(1..4))
            .map(|_| pick(random, &["a", "b", "c", "d.txt", "e.txt", "f.eml"]))
            .collect::<Vec<_>>()
            .join("/")
    };
    let (one, other) = (office.at(&path()), office.at(&path()));
    let text: String = (0..random.usize(..8))
        .flat_map(|_| [pick(random, &WORDS), pick(random, &[" ", "\n", "", ", "])])
        .collect();
    // Many of these make no sense, such as a file inside a file, and fail.
    let _ = match random.u8(..=kinds) {
        4 => fs::rename(one, other),
        5 => fs::remove_file(one),
        6 if one.components().count() > office.root.components().count() + 1 => {
            fs::remove_dir_all(one)
        }
        _ if one.extension().is_none() => fs::create_dir_all(one),
        _ => fs::create_dir_all(one.parent().unwrap())
            .and_then(|()| fs::write(one, format!("Subject: Post\n\n{text}"))),
    };
}

fn random_query(random: &mut fastrand::Rng) -> Value {
    let mut piece = || {
        let word: Vec<char> = pick(random, &[&WORDS[..], &["Text ä"]].concat()).chars().collect();
        let start = random.usize(..word.len().div_ceil(2));
        word[start..word.len() - random.usize(..(word.len() - start).min(3))]
            .iter()
            .collect::<String>()
    };
    let (one, other) = (piece(), piece());
    let (content, regex) = match random.u8(..8) {
        0 => (format!("{one}|{other}"), true),
        1 => (format!(r"({one})?\W*{other}+"), true),
        2 => (format!("{one} {other}"), false),
        3 => (one.to_uppercase(), false),
        _ => (one, false),
    };
    json!({"content": content, "regex": regex, "case_sensitive": random.u8(..5) == 0, "path": pick(random, &["", "", "", "a"]), "limit": 1000})
}

#[test]
fn a_word_in_thousands_of_files_is_found_in_all_of_them_page_by_page() {
    let office = Office::new();
    let name = |number: usize| format!("{}/{number:04}.txt", number / 500);
    (0..4200).for_each(|number| {
        drop(office.put(&name(number), if number % 3 == 0 { "Pacht" } else { "Miete" }))
    });
    std::thread::sleep(AGING);
    let mut client = office.scratch.client(&[
        "filesystem-connector",
        "--permission",
        "full",
        "-v",
        &office.volume("v", "Ablage"),
    ]);
    until_indexed(&mut client);
    write(&mut client, "v/8/4101.txt", "Miete");
    let expected: Vec<_> = (0..4200)
        .filter(|number| number % 3 != 0 || *number == 4101)
        .map(|number| format!("v/{}", name(number)))
        .collect();
    assert_eq!(search(&mut client, "miete"), expected);
    assert_eq!(
        super::listing::in_pages(
            &mut client,
            "search_files",
            json!({"content": "miete", "limit": 700})
        ),
        expected
    );
}

#[test]
fn our_own_write_shows_at_once() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.serve(&["--permission", "full", "-v", &office.volume("v", "Ablage")]);
    until_indexed(&mut client);
    for round in 0..20 {
        write(&mut client, "a.txt", &format!("Fassung{round:02}"));
        assert_eq!(search(&mut client, &format!("fassung{round:02}")), ["a.txt", "v/a.txt"]);
    }
}

#[test]
fn a_damaged_index_is_rebuilt_and_never_gives_a_wrong_answer() {
    let office = Office::new();
    (0..300).for_each(|number| {
        drop(office.put(&format!("{number}.txt"), format!("Vertrag Nummer{number}x")))
    });
    std::thread::sleep(AGING);
    // The header, then only what follows it, which shows no sooner than at a query.
    for spared in [0, 4096] {
        let mut client = office.serve(&[]);
        until_indexed(&mut client);
        drop(client);
        for file in index_files(&office) {
            let mut bytes = fs::read(&file).unwrap();
            bytes.iter_mut().skip(spared).for_each(|byte| *byte = 0x55);
            fs::write(file, bytes).unwrap();
        }
        let mut client = office.serve(&[]);
        assert_eq!(search(&mut client, "nummer17x"), ["17.txt"]);
        until_indexed(&mut client);
        assert_eq!(search(&mut client, "vertrag").len(), 300);
    }
}

#[test]
#[cfg(unix)]
fn clearing_the_cache_under_a_running_connector_changes_no_answer() {
    let office = Office::with(&["a.txt"]);
    std::thread::sleep(AGING);
    let mut client = office.full();
    until_indexed(&mut client);
    fs::remove_dir_all(office.scratch.home().join("cache")).unwrap();
    write(&mut client, "a.txt", "Pacht");
    std::thread::sleep(AGING * 3);
    assert_eq!(search(&mut client, "pacht"), ["a.txt"]);
}

#[test]
fn the_index_holds_nothing_that_has_been_excluded() {
    let office = Office::new();
    office.put("Personal/Abmahnung.eml", "Subject: Post\n\nVERTRAULICH");
    office.put(".env", "VERTRAULICH");
    std::thread::sleep(AGING);
    let stored = |word: &str| {
        index_files(&office)
            .iter()
            .any(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(word))
    };
    until_indexed(&mut office.serve(&[]));
    assert!(stored("Abmahnung") && stored("VERTRAULICH") && !stored(".env"));
    until_indexed(&mut office.serve(&["--exclude", "Personal"]));
    assert!(!stored("Abmahnung") && !stored("VERTRAULICH"));
}

#[test]
fn a_share_of_the_engine_is_indexed_unasked_and_its_index_goes_with_it() {
    let office = Office::with(&["a.txt"]);
    let _engine = office.scratch.start_engine();
    office.scratch.run(&[
        "share",
        "add",
        "ablage",
        "filesystem-connector",
        "--path",
        office.root.to_str().unwrap(),
    ]);
    let cache = office.scratch.home().join("cache").join("index");
    wait_until("the index", || cache.exists() && !index_files(&office).is_empty());
    office.scratch.run(&["share", "remove", "ablage"]);
    wait_until("its removal", || index_files(&office).is_empty());
    assert_eq!(tree(&office.root).len(), 1);
}
