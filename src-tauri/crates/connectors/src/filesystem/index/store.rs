//! The index on disk: SQLite, with a full-text table that holds each file's runs of characters.

use std::ops::RangeInclusive;
use std::path::Path;

use hubport_documents::{Document, DocumentError, EXTRACTOR_VERSION};
use rusqlite::{Connection, OptionalExtension, params};

use crate::confine::{Kind, Stat};
use crate::storage::{StorageError, open_cache};

/// An index in another format is made anew.
const FORMAT_VERSION: u32 = 1000 + EXTRACTOR_VERSION;
const SCHEMA: &str = r##"
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL UNIQUE,
        fingerprint INTEGER NOT NULL,
        covered INTEGER NOT NULL,
        problem TEXT
    ) STRICT;
    CREATE INDEX exceptions ON files (path) WHERE NOT covered OR problem IS NOT NULL;
    CREATE TABLE documents (file INTEGER PRIMARY KEY, outcome TEXT NOT NULL, text TEXT NOT NULL) STRICT;
    CREATE TABLE state (complete INTEGER NOT NULL) STRICT;
    INSERT INTO state VALUES (0);
    CREATE VIRTUAL TABLE grams USING fts5(
        tokens, content = '', contentless_delete = 1, detail = none,
        tokenize = "ascii tokenchars '~_!#$%&()*+,-./:;<=>?@[]^{|}'"
    );
    INSERT INTO grams (grams, rank) VALUES ('hashsize', 25165824), ('automerge', 8);
"##;

pub type Extraction = Result<Document, DocumentError>;
type Outcome<T> = Result<T, StorageError>;

pub struct Store(Connection);

pub struct Record {
    pub path: String,
    /// 0 if it is to be read again.
    pub fingerprint: i64,
    /// `None` if every search must read the file itself.
    pub tokens: Option<String>,
    /// Why it has no text.
    pub problem: Option<String>,
    pub extraction: Option<Extraction>,
}

pub struct Known {
    pub id: i64,
    pub path: String,
    pub fingerprint: i64,
    /// It is no `Exception`.
    pub ordinary: bool,
}

/// A file that is not covered, or that has a problem.
pub struct Exception {
    pub path: String,
    pub problem: Option<String>,
}

/// The paths from `from` up to, not including, `to`.
pub struct Span {
    pub from: String,
    pub to: String,
}

impl Span {
    /// What a folder holds.
    pub fn inside(folder: &str) -> Span {
        match folder {
            "" => Span { from: String::new(), to: char::MAX.to_string().repeat(2) },
            folder => Span { from: format!("{folder}/"), to: format!("{folder}0") },
        }
    }

    pub fn starting_at(self, from: &str) -> Span {
        Span { from: self.from.max(from.to_owned()), ..self }
    }

    pub fn holds(&self, path: &str) -> bool {
        (self.from.as_str()..self.to.as_str()).contains(&path)
    }

    /// An entry, and what it holds if it is a folder.
    pub fn at(path: &str) -> [Span; 2] {
        [Span { from: path.to_owned(), to: format!("{path}\u{1}") }, Span::inside(path)]
    }
}

/// Stands for one version of the file at one path. Of a folder or link, only the name is kept.
pub fn fingerprint(path: &str, stat: &Stat) -> i64 {
    let version = if stat.kind == Kind::File { stat.stamp() } else { 0 };
    xxhash_rust::xxh3::xxh3_64_with_seed(path.as_bytes(), version) as i64
}

impl Store {
    pub fn open(file: &Path) -> Outcome<Store> {
        Ok(Store(open_cache(file, FORMAT_VERSION, SCHEMA)?))
    }

    /// Lets go of the file, so that it can be removed.
    pub fn close(&mut self) {
        if let Ok(nothing) = Connection::open_in_memory() {
            self.0 = nothing;
        }
    }

    pub fn is_complete(&self) -> Outcome<bool> {
        Ok(self.0.query_row("SELECT complete FROM state", [], |row| row.get(0))?)
    }

    /// Runs several reads on one state of the index.
    pub fn snapshot<T>(&self, read: impl FnOnce(&Store) -> Outcome<T>) -> Outcome<T> {
        let _transaction = self.0.unchecked_transaction()?;
        read(self)
    }

    /// The first entries in `span`, by path.
    pub fn known(
        &self,
        span: &Span,
        limit: Option<usize>,
        mut each: impl FnMut(Known),
    ) -> Outcome<()> {
        let sql = "SELECT id, path, fingerprint, covered AND problem IS NULL FROM files WHERE path >= ? AND path < ? ORDER BY path LIMIT ?";
        let mut select = self.0.prepare_cached(sql)?;
        let mut rows = select.query(params![span.from, span.to, sql_limit(limit)])?;
        while let Some(row) = rows.next()? {
            let (id, path, fingerprint, ordinary) = row.try_into()?;
            each(Known { id, path, fingerprint, ordinary });
        }
        Ok(())
    }

    /// The first paths in `span` that are `wanted`.
    pub fn paths(
        &self,
        span: &Span,
        limit: usize,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Outcome<Vec<String>> {
        let mut select = self
            .0
            .prepare_cached("SELECT path FROM files WHERE path >= ? AND path < ? ORDER BY path")?;
        let (mut rows, mut paths) = (select.query([&span.from, &span.to])?, Vec::new());
        while let Some(row) = rows.next()?.filter(|_| paths.len() < limit) {
            let path = row.get_ref(0)?.as_str().map_err(rusqlite::Error::from)?;
            paths.extend(wanted(path).then(|| path.to_owned()));
        }
        Ok(paths)
    }

    /// The first ids within `ids` of the files that satisfy a condition, in order.
    pub fn matching(
        &self,
        condition: &str,
        ids: RangeInclusive<i64>,
        limit: Option<usize>,
    ) -> Outcome<Vec<i64>> {
        let sql = "SELECT rowid FROM grams WHERE grams MATCH ? AND rowid >= ? AND rowid <= ? ORDER BY rowid LIMIT ?";
        let values = params![condition, ids.start(), ids.end(), sql_limit(limit)];
        Ok(self
            .0
            .prepare_cached(sql)?
            .query_map(values, |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }

    pub fn path_of(&self, id: i64) -> Outcome<Option<String>> {
        Ok(self
            .0
            .prepare_cached("SELECT path FROM files WHERE id = ?")?
            .query_row([id], |row| row.get(0))
            .optional()?)
    }

    pub fn exceptions(&self, span: &Span) -> Outcome<Vec<Exception>> {
        let sql = "SELECT path, problem FROM files INDEXED BY exceptions
                   WHERE path >= ? AND path < ? AND (NOT covered OR problem IS NOT NULL)";
        let exception =
            |row: &rusqlite::Row| row.try_into().map(|(path, problem)| Exception { path, problem });
        Ok(self
            .0
            .prepare_cached(sql)?
            .query_map([&span.from, &span.to], exception)?
            .collect::<Result<_, _>>()?)
    }

    pub fn extraction(&self, path: &str, stat: &Stat) -> Outcome<Option<Extraction>> {
        let sql = "SELECT outcome, text FROM files JOIN documents ON file = id WHERE path = ? AND fingerprint = ?";
        let stored: Option<(String, String)> = self
            .0
            .prepare_cached(sql)?
            .query_row(params![path, fingerprint(path, stat)], |row| row.try_into())
            .optional()?;
        Ok(stored.and_then(|(outcome, text)| {
            Some(
                serde_json::from_str::<Extraction>(&outcome)
                    .ok()?
                    .map(|document| Document { text, ..document }),
            )
        }))
    }

    /// Removes and adds in one transaction. An older record of an added path must be among `removed`.
    pub fn update(&mut self, removed: &mut [i64], added: Vec<Record>) -> Outcome<()> {
        let transaction = self.0.transaction()?;
        // The full-text table buffers only while ids rise and nothing else is written.
        removed.sort_unstable();
        for table in [
            "DELETE FROM files WHERE id = ?",
            "DELETE FROM documents WHERE file = ?",
            "DELETE FROM grams WHERE rowid = ?",
        ] {
            let mut delete = transaction.prepare_cached(table)?;
            removed.iter().try_for_each(|id| delete.execute([id]).map(drop))?;
        }
        let mut all_tokens = Vec::new();
        for Record { path, fingerprint, tokens, problem, extraction } in added {
            let mut insert = transaction.prepare_cached(
                "INSERT INTO files (path, fingerprint, covered, problem) VALUES (?, ?, ?, ?)",
            )?;
            let id = insert.insert(params![
                path,
                fingerprint,
                tokens.is_some(),
                problem.filter(|_| tokens.is_some())
            ])?;
            all_tokens
                .extend(tokens.filter(|tokens| !tokens.is_empty()).map(|tokens| (id, tokens)));
            if let Some(mut extraction) = extraction {
                let text = extraction
                    .as_mut()
                    .map(|document| std::mem::take(&mut document.text))
                    .unwrap_or_default();
                let outcome = serde_json::to_string(&extraction).map_err(std::io::Error::from)?;
                transaction
                    .prepare_cached("INSERT INTO documents VALUES (?, ?, ?)")?
                    .execute(params![id, outcome, text])?;
            }
        }
        for (id, tokens) in all_tokens {
            transaction
                .prepare_cached("INSERT INTO grams (rowid, tokens) VALUES (?, ?)")?
                .execute(params![id, tokens])?;
        }
        Ok(transaction.commit()?)
    }

    /// Gives back the room that merges have freed, and notes that every file has been seen.
    pub fn complete(&self) -> Outcome<()> {
        self.0.execute("UPDATE state SET complete = 1", [])?;
        crate::storage::shrink(&self.0)?;
        Ok(self.0.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory;")?)
    }
}

fn sql_limit(limit: Option<usize>) -> i64 {
    limit.map_or(-1, |limit| limit as i64)
}
