//! Searching and reading the office documents. The corpus's sources say what must be found.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::search::{FIRST_PAGE, Paths, Search, ask_ripgrep, build_index, first_lines};
use crate::mcp::text_of;
use crate::office_corpus::{
    self, COMMON_WORD, Corpus, Document, ORDER_PATTERN, RARE_WORD, UMLAUT_WORD,
};
use crate::programs::Hubport;
use crate::race::Race;
use crate::report::Target;
use crate::{Bench, bench_folder};

const SMALL_FOLDER: &str = "Ablage 00/Rechnung 0000.pdf";
const READ_ROW: &str = "docs-read";
const INDEX_ROW: &str = "docs-index";

/// Each search with the text that marks the sources of its matches.
const UNINDEXED: (Search, &str) = (
    Search {
        target: Target::TimesFaster(3),
        ..Search::new("docs-scan", "Word in 2,000 documents, before any index", RARE_WORD)
    },
    RARE_WORD,
);
const INDEXED: [(Search, &str); 4] = [
    (
        Search {
            target: Target::TimesFaster(500),
            ..Search::new("docs-rare", "Word in 2,000 documents", RARE_WORD)
        },
        RARE_WORD,
    ),
    (
        Search {
            limit: FIRST_PAGE,
            ..Search::new("docs-common", "Common word, 100 documents", COMMON_WORD)
        },
        COMMON_WORD,
    ),
    (
        Search { is_regex: true, ..Search::new("docs-regex", "Regex in documents", ORDER_PATTERN) },
        "QX",
    ),
    (Search::new("docs-umlaut", "Word with umlauts in documents", "übergrößenträger"), UMLAUT_WORD),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let corpus = office_corpus::make(&bench.programs.cache)?;
    if bench.wants(UNINDEXED.0.row) {
        race_search(bench, &corpus, &UNINDEXED, &mut []);
    }
    if bench.wants(READ_ROW) {
        race_read(bench, &corpus)?;
    }
    let searches: Vec<_> = INDEXED.iter().filter(|(search, _)| bench.wants(search.row)).collect();
    if searches.is_empty() && !bench.wants(INDEX_ROW) {
        return Ok(());
    }
    let standalone = build_index(bench, INDEX_ROW, &corpus.folder, SMALL_FOLDER, None)?;
    let mut hubports = super::with_engine(bench, standalone, &corpus.folder, SMALL_FOLDER)?;
    for search in searches {
        race_search(bench, &corpus, search, &mut hubports);
    }
    Ok(())
}

fn race_search(
    bench: &mut Bench,
    corpus: &Corpus,
    (search, mark): &(Search, &str),
    indexed: &mut [(&'static str, Hubport)],
) {
    let mark = mark.to_lowercase();
    let matching = corpus.documents.iter().filter(|one| one.source.to_lowercase().contains(&mark));
    let truth: Paths = matching.map(|document| document.path.clone()).collect();
    let mut race = Race::new();
    search.enter_hubport(&mut race, bench, &corpus.folder, indexed, &truth);
    race.add("ripgrep with pdftotext and unzip", |_| {
        let mut ripgrep = bench.programs.ripgrep(&corpus.folder);
        ripgrep.arg("--pre").arg(bench_folder().join("document-text.sh"));
        ask_ripgrep(search.add_to_ripgrep(&mut ripgrep), &truth, search.limit)
    });
    let standings = race.run();
    bench.report.add_race(search.row, search.job, search.target, standings);
}

/// Each round reads another file, so the standalone connector has seen none of them before.
fn race_read(bench: &mut Bench, corpus: &Corpus) -> Result<()> {
    let is_wanted = |document: &&Document| document.pages == 3 && document.path.ends_with(".pdf");
    let pdfs: &Vec<_> = &corpus.documents.iter().filter(is_wanted).collect();
    let check = |text: &str, round: usize| {
        let document = pdfs[round];
        let is_whole = document.words().all(|word| text.contains(word));
        ensure!(is_whole, "words of {} are missing", document.path);
        Ok(())
    };
    let standalone = bench.programs.standalone(&corpus.folder)?;
    let mut hubports = super::with_engine(bench, standalone, &corpus.folder, SMALL_FOLDER)?;
    let mut race = Race::with_rounds(pdfs.len() - 1);
    for (name, hubport) in &mut hubports {
        race.add(name, move |round| {
            let (time, result) =
                hubport.client.call("read_file", &json!({"path": pdfs[round].path}))?;
            check(text_of(&result), round).map(|()| time)
        });
    }
    race.add("pdftotext", |round| {
        let mut command = Command::new("pdftotext");
        command.arg(corpus.folder.join(&pdfs[round].path)).arg("-");
        let (time, lines) = first_lines(&mut command, usize::MAX)?;
        check(&lines.join("\n"), round).map(|()| time)
    });
    let standings = race.run();
    bench.report.add_race(READ_ROW, "Read a 3-page PDF", Target::TimesFaster(2), standings);
    Ok(())
}
