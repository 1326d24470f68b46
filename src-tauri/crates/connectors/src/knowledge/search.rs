//! Ranks chunks for a query by BM25. FTS5 only says where a term occurs, since its own ranking
//! would count each compound and inflection as a word of its own.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde_json::{Map, Value};

use super::index::{Key, Totals, length_of};
use super::words::{self, MIN_PART_LETTERS, Word};
use super::{Space, chunks, postings};
use crate::error::Error;
use crate::storage::from_json;

const MAX_QUERY_BYTES: usize = 4 << 10;
/// For one word of the query, the shortest first.
const MAX_COMPOUNDS: usize = 2000;
/// What an occurrence counts for, beside 1 for the word as it was asked for.
const INFLECTED: f32 = 0.7;
const IN_COMPOUND: f32 = 0.3;
const IN_TWO_PARTS: f32 = 0.2;
/// BM25's k1 and b.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;

pub struct Search {
    pub query: String,
    /// By metadata key: a value, or a list of which one must match.
    pub filter: Map<String, Value>,
    pub skip: usize,
    pub limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    id: String,
    source_id: String,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Value>,
    added_automatically: bool,
    score: f64,
}

type Weights = Vec<(Key, f32)>;

impl Space {
    /// The best first, and whether more follow.
    pub(super) async fn search(&self, search: Search) -> Result<(Vec<Hit>, bool), Error> {
        if search.query.len() > MAX_QUERY_BYTES {
            let problem = format!("is longer than {} KiB", MAX_QUERY_BYTES >> 10);
            return Err(Error::argument("query", problem));
        }
        let run = move |connection: &mut Connection| Ok(search.run(&*connection.transaction()?)?);
        self.in_turn(|database| database.through(&database.searcher, run)).await
    }
}

impl Search {
    fn run(&self, connection: &Connection) -> rusqlite::Result<(Vec<Hit>, bool)> {
        // Scores are positive, and such floats sort as their bits do.
        let ranked = scores(connection, &self.query)?.into_iter();
        let mut ranked: BinaryHeap<_> =
            ranked.map(|(key, score)| (score.to_bits(), Reverse(key))).collect();
        let (mut hits, mut bytes, mut skip) = (Vec::new(), 0, self.skip);
        while let Some((score, Reverse(key))) = ranked.pop() {
            if !self.admits(connection, key)? {
                continue;
            }
            if skip > 0 {
                skip -= 1;
                continue;
            }
            let hit = read(connection, key, f32::from_bits(score))?;
            bytes += chunks::json_length(&hit);
            if hits.len() == self.limit || (bytes > chunks::MAX_CHUNK_BYTES && !hits.is_empty()) {
                return Ok((hits, true));
            }
            hits.push(hit);
        }
        Ok((hits, false))
    }

    fn admits(&self, connection: &Connection, key: Key) -> rusqlite::Result<bool> {
        fn each(value: &Value) -> &[Value] {
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
        }
        if self.filter.is_empty() {
            return Ok(true);
        }
        let metadata: String = connection
            .prepare_cached("SELECT coalesce(metadata, '{}') FROM chunks WHERE key = ?")?
            .query_row([key], |row| row.get(0))?;
        let metadata: Value = from_json(&metadata)?;
        Ok(self.filter.iter().all(|(name, wanted)| {
            each(wanted).iter().any(|wanted| each(&metadata[name]).contains(wanted))
        }))
    }
}

fn scores(connection: &Connection, query: &str) -> rusqlite::Result<Weights> {
    let mut spellings = BTreeSet::new();
    words::for_each(query, |spelling| _ = spellings.insert(spelling.to_owned()));
    if !spellings.iter().all(|spelling| words::is_stop_word(spelling)) {
        spellings.retain(|spelling| !words::is_stop_word(spelling));
    }
    let totals = Totals::read(connection)?;
    let usual_length = totals.words.max(1) as f32 / totals.chunks.max(1) as f32;
    let mut scores = Weights::new();
    for spelling in &spellings {
        let found = occurrences(connection, spelling)?;
        let rarity = ((totals.chunks as f32 + 1.0) / (found.len() as f32 + 0.5)).ln().max(1e-6);
        scores.extend(found.into_iter().map(|(key, count)| {
            let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length_of(key) / usual_length;
            (key, rarity * count * (SATURATION + 1.0) / (count + SATURATION * length))
        }));
        sum_by_chunk(&mut scores);
    }
    Ok(scores)
}

/// How often each chunk has the word in any form.
fn occurrences(connection: &Connection, spelling: &str) -> rusqlite::Result<Weights> {
    let word = Word::new(spelling);
    let mut found = inflections(connection, &word)?;
    for term in compounds(connection, &word)? {
        postings::for_each(connection, &term, |key, count| found.push((key, count * IN_COMPOUND)))?;
    }
    if word.may_be_compound() {
        found.extend(both_parts(connection, spelling)?.into_iter().map(|key| (key, IN_TWO_PARTS)));
    }
    sum_by_chunk(&mut found);
    Ok(found)
}

fn inflections(connection: &Connection, word: &Word) -> rusqlite::Result<Weights> {
    // A backquote is what follows the underscore in ASCII.
    let (mut from, last) = (format!("{}_", word.stem), format!("{}`", word.stem));
    let mut first_term = connection
        .prepare_cached("SELECT term FROM occurrences WHERE term BETWEEN ? AND ? LIMIT 1")?;
    let mut found = Weights::new();
    while let Some(term) = first_term.query_row([&from, &last], |row| row.get(0)).optional()? {
        from = term;
        let weight = if from == word.term { 1.0 } else { INFLECTED };
        postings::for_each(connection, &from, |key, count| found.push((key, count * weight)))?;
        from.push(' ');
    }
    Ok(found)
}

/// The terms that have `word` as a part.
fn compounds(connection: &Connection, word: &Word) -> rusqlite::Result<Vec<String>> {
    let Some(part) = word.as_part() else { return Ok(Vec::new()) };
    let (own, mut terms) = (format!("{}_", word.stem), Vec::new());
    // A part is nothing but letters, so it holds no wildcard.
    let mut statement =
        connection.prepare_cached("SELECT plain, term FROM word_parts WHERE plain GLOB ?")?;
    for row in statement.query_map([format!("*{part}*")], |row| row.try_into())? {
        let (plain, term): (String, String) = row?;
        if !term.starts_with(&own) && words::is_part_of(part, &plain) {
            terms.push(term);
        }
    }
    terms.sort_by_key(String::len);
    terms.truncate(MAX_COMPOUNDS);
    Ok(terms)
}

/// The chunks that have a compound's two parts as words: "Vertrag über die Miete".
fn both_parts(connection: &Connection, spelling: &str) -> rusqlite::Result<BTreeSet<Key>> {
    let mut keys = BTreeSet::new();
    for cut in MIN_PART_LETTERS..=spelling.len() - MIN_PART_LETTERS {
        let (left, right) = spelling.split_at(cut);
        if words::is_stop_word(left) || words::is_stop_word(right) {
            continue;
        }
        let mut rights = inflections(connection, &Word::new(right))?;
        if !rights.is_empty() {
            sum_by_chunk(&mut rights);
            let lefts = inflections(connection, &Word::new(left))?.into_iter().map(|(key, _)| key);
            keys.extend(lefts.filter(|key| rights.binary_search_by_key(key, |it| it.0).is_ok()));
        }
    }
    Ok(keys)
}

/// The stable sort merges the sorted runs that the index gives.
fn sum_by_chunk(weights: &mut Weights) {
    weights.sort_by_key(|(key, _)| *key);
    weights.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        if is_same {
            kept.1 += later.1;
        }
        is_same
    });
}

fn read(connection: &Connection, key: Key, score: f32) -> rusqlite::Result<Hit> {
    let (id, source_id, text, url, metadata, added_automatically) = connection
        .prepare_cached(
            "SELECT id, source_id, text, url, metadata, added_automatically FROM chunks WHERE key = ?",
        )?
        .query_row([key], |row| <(_, _, _, _, Option<String>, _)>::try_from(row))?;
    let metadata = metadata.as_deref().map(from_json).transpose()?;
    let score = (f64::from(score) * 1e6).ceil() / 1e6;
    Ok(Hit { id, source_id, text, url, metadata, added_automatically, score })
}
