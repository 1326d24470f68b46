//! Gets from FTS5 how often each chunk has a term, in one step. Row by row, SQL takes three times
//! as long as the index itself.

use std::ffi::{c_int, c_void};
use std::ptr;

use rusqlite::ffi::{self, Fts5Context, Fts5ExtensionApi, Fts5PhraseIter};
use rusqlite::{Connection, OptionalExtension};

use super::index::Key;

/// Calls `each` in the order of the keys. The connection must have been [`prepare`]d.
pub fn for_each(
    connection: &Connection,
    term: &str,
    mut each: impl FnMut(Key, f32),
) -> rusqlite::Result<()> {
    let phrase = format!("\"{}\"", term.replace('"', "\"\""));
    let mut select = connection
        .prepare_cached("SELECT postings(terms) FROM terms WHERE terms MATCH ? LIMIT 1")?;
    let read = select.query_row([phrase], |row| {
        let numbers = row.get_ref(0)?.as_blob()?.as_chunks().0;
        for [key, count] in numbers.as_chunks().0 {
            each(Key::from_ne_bytes(*key), i64::from_ne_bytes(*count) as f32);
        }
        Ok(())
    });
    read.optional().map(drop)
}

/// Adds the auxiliary function `postings`, for which rusqlite has no interface.
pub fn prepare(connection: &Connection) -> rusqlite::Result<()> {
    let (mut select, mut fts5) = (ptr::null_mut(), ptr::null_mut::<ffi::fts5_api>());
    // SAFETY: this is how FTS5 documents getting its interface, which lives as long as the
    // connection. SQLite takes a null statement as a misuse, without touching it.
    let code = unsafe {
        let sql = c"SELECT fts5(?)".as_ptr();
        ffi::sqlite3_prepare_v2(connection.handle(), sql, -1, &raw mut select, ptr::null_mut());
        ffi::sqlite3_bind_pointer(
            select,
            1,
            (&raw mut fts5).cast(),
            c"fts5_api_ptr".as_ptr(),
            None,
        );
        ffi::sqlite3_step(select);
        ffi::sqlite3_finalize(select);
        match fts5.as_ref().and_then(|fts5| fts5.xCreateFunction) {
            Some(create) => {
                create(fts5, c"postings".as_ptr(), ptr::null_mut(), Some(postings), None)
            }
            None => ffi::SQLITE_ERROR,
        }
    };
    match code {
        ffi::SQLITE_OK => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)),
    }
}

/// Its result is the key and the count of every row that has the query's first phrase.
unsafe extern "C" fn postings(
    api: *const Fts5ExtensionApi,
    query: *mut Fts5Context,
    result: *mut ffi::sqlite3_context,
    _: c_int,
    _: *mut *mut ffi::sqlite3_value,
) {
    let mut found = Vec::<[i64; 2]>::new();
    // SAFETY: FTS5's pointers are valid during the call, and SQLite copies the transient blob.
    unsafe {
        let run = (*api).xQueryPhrase;
        match run.map_or(ffi::SQLITE_ERROR, |run| run(query, 0, (&raw mut found).cast(), Some(add)))
        {
            ffi::SQLITE_OK => {
                let (start, bytes) = (found.as_ptr().cast(), size_of_val(&found[..]) as u64);
                ffi::sqlite3_result_blob64(result, start, bytes, ffi::SQLITE_TRANSIENT());
            }
            code => ffi::sqlite3_result_error_code(result, code),
        }
    }
}

unsafe extern "C" fn add(
    api: *const Fts5ExtensionApi,
    row: *mut Fts5Context,
    found: *mut c_void,
) -> c_int {
    // SAFETY: FTS5's pointers are valid during the call, and `found` is the list of `postings`.
    unsafe {
        let (Some(key), Some(first), Some(next)) =
            ((*api).xRowid, (*api).xPhraseFirst, (*api).xPhraseNext)
        else {
            return ffi::SQLITE_ERROR;
        };
        let mut places = Fts5PhraseIter { a: ptr::null(), b: ptr::null() };
        let (mut column, mut offset, mut count) = (-1, 0, 0);
        let code = first(row, 0, &raw mut places, &raw mut column, &raw mut offset);
        while code == ffi::SQLITE_OK && column >= 0 {
            count += 1;
            next(row, &raw mut places, &raw mut column, &raw mut offset);
        }
        (*found.cast::<Vec<[i64; 2]>>()).push([key(row), count]);
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_are_those_of_the_vocabulary_table() {
        let mut random = fastrand::Rng::with_seed(12);
        let connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(include_str!("schema.sql")).unwrap();
        prepare(&connection).unwrap();
        let terms = ["a_a", "a_ab", "or_or", "7_7", "ж_ж", "nie_nie"];
        for key in 1..300 {
            let text: Vec<_> = (0..random.usize(..9)).map(|_| terms[random.usize(..5)]).collect();
            let insert = "INSERT INTO terms (rowid, text) VALUES (?, ?)";
            connection.execute(insert, (key, text.join(" "))).unwrap();
            connection
                .execute("DELETE FROM terms WHERE rowid = ?", [random.i64(1..2 * key)])
                .unwrap();
        }
        let sql = "SELECT doc, count(*) FROM occurrences WHERE term = ? GROUP BY doc ORDER BY doc";
        let mut select = connection.prepare(sql).unwrap();
        for term in terms {
            let rows = select.query_map([term], |row| <(Key, f32)>::try_from(row)).unwrap();
            let (expected, mut found) = (rows.map(Result::unwrap).collect::<Vec<_>>(), Vec::new());
            for_each(&connection, term, |key, count| found.push((key, count))).unwrap();
            assert_eq!((found.is_empty(), found), (term == "nie_nie", expected));
        }
    }
}
