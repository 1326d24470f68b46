//! `rag_search` over 100,000 chunks, against a scan of the same text.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::Bench;
use crate::mcp::Client;
use crate::programs::{self, HUBPORT, folder_bytes};
use crate::race::Race;
use crate::report::{Target, describe_bytes, describe_time};

const CHUNKS: usize = 100_000;
const WORDS_PER_CHUNK: usize = 120;
const VOCABULARY: usize = 60_000;
const CHUNKS_PER_CALL: usize = 2000;
const SMALL_WORDS: [&str; 8] = ["der", "die", "und", "mit", "für", "von", "ist", "nach"];
/// Each of these is in every so many chunks.
const PLANTED: [(usize, &str); 7] = [
    (4999, "Zeppelinwerft"),
    (199, "Kündigungsfrist"),
    (251, "Mietverträge"),
    (331, "Mietvertrag"),
    (20, "Rechnung"),
    (50, "Schlussrechnung"),
    (70, "Rechnungsnummern"),
];
/// Row, job, query, and what a scan looks for to find the same chunks.
const SEARCHES: [(&str, &str, &str, &str); 3] = [
    ("rag-rare", "a word in 20 of 100,000 chunks", "Zeppelinwerft", "zeppelinwerft"),
    (
        "rag-question",
        "a question that 1,200 of them bear on",
        "Welche Kuendigungsfrist hat der Mietvertrag?",
        "kündigungsfrist|mietvertr[aä]g",
    ),
    ("rag-common", "a word in 7,000 of them, with its compounds", "Rechnung", "rechnung"),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let (home, folder) = (bench.programs.scratch()?, bench.programs.scratch()?);
    let texts = texts();
    fs::write(folder.path().join("chunks.txt"), texts.join("\n"))?;
    let mut client = Client::start(&mut bench.programs.hubport(home.path(), &["js-executor"]))?;
    let mut adding = Duration::ZERO;
    for (call, batch) in texts.chunks(CHUNKS_PER_CALL).enumerate() {
        let chunk = |(n, text)| json!({"id": format!("{call}-{n}"), "text": text});
        let chunks: Value = batch.iter().enumerate().map(chunk).collect();
        adding += client.call("rag_patch", &json!({"chunks": chunks}))?.0;
    }
    let size = describe_bytes(texts.iter().map(|text| text.len() as u64).sum());
    let what = format!("Adding 100,000 chunks ({size} of text)");
    bench.report.add_cost("rag-add", &what, describe_time(adding), None);
    let stored = describe_bytes(folder_bytes(home.path())?);
    bench.report.add_cost("rag-size", "Their store, text included", stored, None);

    for (row, job, query, pattern) in SEARCHES {
        if !bench.wants(row) {
            continue;
        }
        let mut race = Race::new();
        race.add(HUBPORT, |_| {
            let (time, result) = client.call("rag_search", &json!({"query": query}))?;
            let hits =
                result["structuredContent"]["chunks"].as_array().cloned().unwrap_or_default();
            let is_planted = |hit: &Value| {
                PLANTED.iter().any(|(_, word)| hit["text"].as_str().unwrap_or("").contains(word))
            };
            ensure!(hits.len() == 10 && hits.iter().all(is_planted), "wrong chunks were found");
            Ok(time)
        });
        // It only counts the lines, and ranks nothing.
        race.add("ripgrep", |_| {
            let (mut ripgrep, started) = (bench.programs.ripgrep(folder.path()), Instant::now());
            let count = programs::run(ripgrep.args(["--count", "-i", pattern, "chunks.txt"]))?;
            let time = started.elapsed();
            ensure!(count.trim().parse::<usize>()? >= 10, "too few lines were found");
            Ok(time)
        });
        let standings = race.run();
        bench.report.add_race(
            row,
            &format!("`rag_search`: {job}"),
            Target::TimesFaster(10),
            standings,
        );
    }
    Ok(())
}

/// Made-up German words, of which a few are common and most are rare, as in real text.
fn texts() -> Vec<String> {
    const STARTS: [&str; 16] =
        ["b", "d", "f", "g", "h", "k", "l", "m", "n", "r", "s", "t", "w", "sch", "st", "pf"];
    const VOWELS: [&str; 9] = ["a", "e", "i", "o", "u", "ä", "ü", "ei", "au"];
    const ENDS: [&str; 8] = ["", "n", "r", "l", "s", "ng", "ld", "tz"];
    let mut rng = Rng::with_seed(8);
    let mut syllable =
        || [STARTS[rng.usize(..16)], VOWELS[rng.usize(..9)], ENDS[rng.usize(..8)]].concat();
    let vocabulary: Vec<String> =
        (0..VOCABULARY).map(|rank| (0..2 + rank % 3).map(|_| syllable()).collect()).collect();
    let text = |number: usize| {
        let mut word = |_| match rng.usize(..3 * SMALL_WORDS.len()) {
            small if small < SMALL_WORDS.len() => SMALL_WORDS[small],
            _ => &vocabulary[(VOCABULARY as f64).powf(rng.f64()) as usize - 1],
        };
        let mut words: Vec<&str> = (0..WORDS_PER_CHUNK).map(&mut word).collect();
        for (_, planted) in PLANTED.iter().filter(|(every, _)| number.is_multiple_of(*every)) {
            words.insert(rng.usize(..words.len()), planted);
        }
        words.join(" ")
    };
    (1..=CHUNKS).map(text).collect()
}
