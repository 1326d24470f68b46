//! Searches in the Linux source. ripgrep's whole answer is what all others must match.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::search::{
    ALL, FIRST_PAGE, Paths, Search, ask_ripgrep, build_index, check_paths, first_lines,
};
use crate::Bench;
use crate::mcp::{paths_of, text_of};
use crate::programs::{Hubport, REFERENCE_SERVER, RUST_SERVER, folder_bytes};
use crate::race::Race;
use crate::report::Target;

const RARE_WORD: &str = "xfs_trans_roll";
const SMALL_FOLDER: &str = "usr";
const GLOB_ROW: &str = "tree-glob";
const INDEX_ROW: &str = "tree-index";

const UNINDEXED: Search = Search {
    target: Target::Level,
    ..Search::new("tree-scan", "Rare word in the source tree, before any index", RARE_WORD)
};
const INDEXED: [Search; 7] = [
    Search {
        target: Target::TimesFaster(20),
        ..Search::new("tree-rare", "Rare word in the source tree", RARE_WORD)
    },
    Search {
        target: Target::TimesFaster(2),
        folder: "fs",
        ..Search::new("tree-subfolder", "Word in a 2,000-file subfolder", RARE_WORD)
    },
    Search::new("tree-frequent", "Word in several hundred files", "kmem_cache_destroy"),
    Search { limit: FIRST_PAGE, ..Search::new("tree-common", "Common word, 100 files", "return") },
    Search {
        is_regex: true,
        ..Search::new("tree-regex", "Regex with literal parts", r"ext4_\w+_inode_(bitmap|table)")
    },
    Search {
        is_regex: true,
        ..Search::new("tree-classes", "Regex without literal parts", r"[g-z]{3}[0-9]{9}")
    },
    Search::new("tree-umlaut", "Word with an umlaut, in another case", "MÜLLER"),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    crate::fetch(&bench.programs.cache, "linux")?;
    let tree = bench.programs.cache.join("linux");
    if bench.wants(UNINDEXED.row) {
        race_search(bench, &tree, &UNINDEXED, &mut [])?;
    }
    let searches: Vec<_> = INDEXED.iter().filter(|search| bench.wants(search.row)).collect();
    if searches.is_empty() && !bench.wants(GLOB_ROW) && !bench.wants(INDEX_ROW) {
        return Ok(());
    }
    let size_limit = Some(("half the text", folder_bytes(&tree)? / 2));
    let standalone = build_index(bench, INDEX_ROW, &tree, SMALL_FOLDER, size_limit)?;
    let mut hubports = super::with_engine(bench, standalone, &tree, SMALL_FOLDER)?;
    for search in searches {
        race_search(bench, &tree, search, &mut hubports)?;
    }
    if bench.wants(GLOB_ROW) {
        race_glob(bench, &tree, &mut hubports)?;
    }
    Ok(())
}

fn race_search(
    bench: &mut Bench,
    tree: &Path,
    search: &Search,
    indexed: &mut [(&'static str, Hubport)],
) -> Result<()> {
    let ripgrep = || bench.programs.ripgrep(tree);
    let truth = Paths::from_iter(first_lines(search.add_to_ripgrep(&mut ripgrep()), usize::MAX)?.1);
    let mut server = bench.programs.peer(RUST_SERVER, tree)?;
    let mut race = Race::new();
    search.enter_hubport(&mut race, bench, tree, indexed, &truth);
    race.add("ripgrep", |_| {
        ask_ripgrep(search.add_to_ripgrep(&mut ripgrep()), &truth, search.limit)
    });
    // It has no limit to give, and the reference server cannot search contents at all.
    if search.limit == ALL {
        let arguments = json!({
            "path": tree.join(search.folder), "pattern": "*",
            "query": search.query, "is_regex": search.is_regex,
        });
        let truth = &truth;
        race.add(RUST_SERVER, move |_| {
            let (time, result) = server.call("search_files_content", &arguments)?;
            check_paths(paths_in(text_of(&result), tree), truth, ALL).map(|()| time)
        });
    }
    let standings = race.run();
    bench.report.add_race(search.row, search.job, search.target, standings);
    Ok(())
}

fn race_glob(
    bench: &mut Bench,
    tree: &Path,
    hubports: &mut [(&'static str, Hubport)],
) -> Result<()> {
    const NAMES: &str = "*_debugfs.c";
    let pattern = format!("**/{NAMES}");
    let ripgrep = || {
        let mut ripgrep = bench.programs.ripgrep(tree);
        ripgrep.args(["--files", "--glob", NAMES]);
        ripgrep
    };
    let truth = &Paths::from_iter(first_lines(&mut ripgrep(), usize::MAX)?.1);
    let mut race = Race::new();
    for (name, hubport) in hubports {
        let arguments = json!({"pattern": pattern});
        race.add(name, move |_| {
            let (time, result) = hubport.client.call("glob_files", &arguments)?;
            check_paths(paths_of(&result, "entries"), truth, ALL).map(|()| time)
        });
    }
    race.add("ripgrep", |_| ask_ripgrep(&mut ripgrep(), truth, ALL));
    for (peer, pattern) in [(RUST_SERVER, NAMES), (REFERENCE_SERVER, &pattern)] {
        let mut server = bench.programs.peer(peer, tree)?;
        let arguments = json!({"path": tree, "pattern": pattern});
        race.add(peer, move |_| {
            let (time, result) = server.call("search_files", &arguments)?;
            check_paths(paths_in(text_of(&result), tree), truth, ALL).map(|()| time)
        });
    }
    let standings = race.run();
    bench.report.add_race(GLOB_ROW, "Glob over the tree", Target::TimesFaster(2), standings);
    Ok(())
}

/// The peers answer with an absolute path on a line of its own for each file.
fn paths_in(text: &str, tree: &Path) -> Vec<String> {
    let paths = text.lines().filter_map(|line| Path::new(line).strip_prefix(tree).ok());
    paths.map(|path| path.display().to_string()).collect()
}
