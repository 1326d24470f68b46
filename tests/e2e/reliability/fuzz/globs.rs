use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::super::{amount, seeded};
use super::{garble, serve, some_of};
use crate::support::Scratch;

const LETTERS: [&str; 6] = ["a", "ä", "Ä", "1", "+", "("];

/// A piece of a pattern for one name: as it is written, and what it takes from a name.
#[derive(Clone, Copy)]
enum Piece {
    Star,
    OneOf(&'static str, &'static [&'static str]),
}

const PIECES: [Piece; 12] = [
    Piece::Star,
    Piece::Star,
    Piece::OneOf("a", &["a"]),
    Piece::OneOf("Ä", &["ä"]),
    Piece::OneOf("a\u{308}", &["ä"]),
    Piece::OneOf("+", &["+"]),
    Piece::OneOf("(", &["("]),
    Piece::OneOf("?", &["a", "ä", "1", "+", "("]),
    Piece::OneOf("[aÄ]", &["a", "ä"]),
    Piece::OneOf("[!a-z]", &["ä", "1", "+", "("]),
    // The range holds `/`, which no piece may match.
    Piece::OneOf("[+-9]", &["+", "1"]),
    Piece::OneOf("{1,a{ä,+}}", &["1", "aä", "a+"]),
];

/// `None` is `**`.
type Level = Option<Vec<Piece>>;

#[test]
fn a_pattern_finds_what_a_plain_matcher_finds() {
    let (scratch, mut random) = (Scratch::new(), seeded());
    let mut files = BTreeSet::new();
    for _ in 0..150 {
        let names = (0..random.usize(1..4)).map(|_| some_of(&mut random, &LETTERS, 2));
        let path = names.collect::<Vec<_>>().join("/");
        let file = scratch.path().join("docs").join(&path);
        let made = std::fs::create_dir_all(file.parent().unwrap());
        files.extend(made.and_then(|()| std::fs::write(file, "")).ok().map(|()| path));
    }
    let (mut wire, mut matches) = (serve(&scratch), 0);
    let files_of = |result: Value| -> Vec<String> {
        let entries = result["structuredContent"]["entries"].as_array().unwrap().iter();
        let entries = entries.filter(|entry| entry["type"] == "file");
        entries.map(|entry| entry["path"].as_str().unwrap().to_owned()).collect()
    };
    for _ in 0..amount(250, 100_000) {
        let levels: Vec<Level> = (0..random.usize(1..4)).map(|_| level(&mut random)).collect();
        let pattern = levels.iter().map(write).collect::<Vec<_>>().join("/");
        let expected = files.iter().filter(|path| {
            let path = path.to_lowercase();
            let names: Vec<_> = path.split('/').collect();
            fits_path(&levels, if levels.len() == 1 { &names[names.len() - 1..] } else { &names })
        });
        let found = files_of(wire.call("glob_files", json!({"pattern": pattern})).done());
        assert_eq!(found, expected.cloned().collect::<Vec<_>>(), "{pattern}");
        matches += found.len();

        let garbled = garble(&mut random, &pattern);
        let found = wire.call("glob_files", json!({"pattern": garbled})).unless_refused();
        assert!(found.into_iter().flat_map(files_of).all(|it| files.contains(&it)), "{garbled:?}");
    }
    assert!(matches > 250);
}

fn level(random: &mut Rng) -> Level {
    let mut pieces: Vec<_> =
        (0..random.usize(1..4)).filter_map(|_| random.choice(PIECES)).collect();
    pieces.dedup_by(|one, other| matches!((one, other), (Piece::Star, Piece::Star)));
    Some(pieces).filter(|_| random.u8(..5) > 0)
}

fn write(level: &Level) -> String {
    let written = |piece: &Piece| if let Piece::OneOf(text, _) = piece { *text } else { "*" };
    level.as_ref().map_or("**".into(), |pieces| pieces.iter().map(written).collect())
}

fn fits_path(levels: &[Level], names: &[&str]) -> bool {
    match (levels, names) {
        ([], _) | (_, []) => levels.is_empty() && names.is_empty(),
        ([None], _) => true,
        ([None, rest @ ..], _) => {
            (0..names.len()).any(|skipped| fits_path(rest, &names[skipped..]))
        }
        ([Some(pieces), rest @ ..], [name, below @ ..]) => {
            fits(pieces, name) && fits_path(rest, below)
        }
    }
}

fn fits(pieces: &[Piece], name: &str) -> bool {
    match pieces {
        [] => name.is_empty(),
        [Piece::Star, rest @ ..] => {
            (0..=name.len()).filter_map(|at| name.get(at..)).any(|it| fits(rest, it))
        }
        [Piece::OneOf(_, texts), rest @ ..] => {
            texts.iter().filter_map(|text| name.strip_prefix(text)).any(|it| fits(rest, it))
        }
    }
}
