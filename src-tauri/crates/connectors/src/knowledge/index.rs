//! Keeps the search index in step with the chunks.

use std::collections::{BTreeMap, HashMap};

use rusqlite::{Connection, params};

use super::words::{self, Word};

const LENGTH_BITS: u32 = 8;
/// Length classes for each doubling of the length.
const CLASSES_PER_DOUBLING: f32 = 8.0;

/// A chunk's row: a serial number, and in the low bits roughly how many words it has. So ranking
/// needs nothing but the index.
pub type Key = i64;

pub struct Totals {
    pub chunks: i64,
    pub words: i64,
    last_serial: i64,
    removed: i64,
}

/// Gathers one transaction's changes. FTS5 flushes its buffer whenever another table is written,
/// so they are applied together at the end.
pub struct Changes {
    totals: Totals,
    /// By spelling, so that each is stemmed once.
    seen: HashMap<String, Word>,
    added: BTreeMap<Key, String>,
    removed: Vec<Key>,
}

pub fn length_of(key: Key) -> f32 {
    ((key & ((1 << LENGTH_BITS) - 1)) as f32 / CLASSES_PER_DOUBLING).exp2()
}

pub fn clear(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "INSERT INTO terms (terms) VALUES ('delete-all');
         INSERT INTO word_parts (word_parts) VALUES ('delete-all');
         DELETE FROM long_words;
         UPDATE totals SET chunks = 0, words = 0, removed = 0;",
    )
}

impl Totals {
    pub fn read(connection: &Connection) -> rusqlite::Result<Totals> {
        let (chunks, words, last_serial, removed) = connection
            .prepare_cached("SELECT chunks, words, last_serial, removed FROM totals")?
            .query_row([], |row| row.try_into())?;
        Ok(Totals { chunks, words, last_serial, removed })
    }
}

impl Changes {
    pub fn begin(connection: &Connection) -> rusqlite::Result<Changes> {
        let (seen, added, removed) = Default::default();
        Ok(Changes { totals: Totals::read(connection)?, seen, added, removed })
    }

    /// Gives the key for a chunk of this text, and its number of words.
    pub fn add(&mut self, text: &str) -> (Key, i64) {
        let (mut terms, mut count) = (String::with_capacity(2 * text.len()), 0_i64);
        words::for_each(text, |spelling| {
            match self.seen.get(spelling) {
                Some(word) => terms.push_str(&word.term),
                None => {
                    let word = Word::new(spelling);
                    terms.push_str(&word.term);
                    self.seen.insert(spelling.to_owned(), word);
                }
            }
            terms.push(' ');
            count += 1;
        });
        self.totals.chunks += 1;
        self.totals.words += count;
        self.totals.last_serial += 1;
        let class = ((count.max(1) as f32).log2() * CLASSES_PER_DOUBLING).round() as u8;
        let key = self.totals.last_serial << LENGTH_BITS | i64::from(class);
        self.added.insert(key, terms);
        (key, count)
    }

    pub fn remove(&mut self, key: Key, words: i64) {
        self.totals.chunks -= 1;
        self.totals.words -= words;
        self.totals.removed += 1;
        if self.added.remove(&key).is_none() {
            self.removed.push(key);
        }
    }

    pub fn apply(mut self, connection: &Connection) -> rusqlite::Result<()> {
        self.add_long_words(connection)?;
        self.removed.sort_unstable();
        let mut delete = connection.prepare_cached("DELETE FROM terms WHERE rowid = ?")?;
        self.removed.iter().try_for_each(|key| delete.execute([key]).map(drop))?;
        let mut insert =
            connection.prepare_cached("INSERT INTO terms (rowid, text) VALUES (?, ?)")?;
        self.added.iter().try_for_each(|row| insert.execute(row).map(drop))?;

        let Totals { chunks, words, last_serial, mut removed } = self.totals;
        if removed > chunks {
            sweep(connection)?;
            removed = 0;
        }
        connection
            .prepare_cached(
                "UPDATE totals SET (chunks, words, last_serial, removed) = (?, ?, ?, ?)",
            )?
            .execute([chunks, words, last_serial, removed])
            .map(drop)
    }

    fn add_long_words(&self, connection: &Connection) -> rusqlite::Result<()> {
        let mut insert =
            connection.prepare_cached("INSERT OR IGNORE INTO long_words VALUES (NULL, ?, ?)")?;
        let mut new = Vec::new();
        for word in self.seen.values().filter(|word| word.may_be_compound()) {
            if insert.execute([&word.term, &word.plain])? > 0 {
                new.push((connection.last_insert_rowid(), word));
            }
        }
        let mut index =
            connection.prepare_cached("INSERT INTO word_parts (rowid, plain) VALUES (?, ?)")?;
        new.into_iter().try_for_each(|(id, word)| index.execute(params![id, word.plain]).map(drop))
    }
}

/// Drops what only removed chunks held.
fn sweep(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "INSERT INTO terms (terms) VALUES ('optimize');
         DELETE FROM long_words
         WHERE NOT EXISTS (SELECT 1 FROM occurrences WHERE occurrences.term = long_words.term);
         INSERT INTO word_parts (word_parts) VALUES ('rebuild');",
    )
}
