//! Finds entries in the activity log. Only a search for words may have to read all of it.

use regex::{Regex, RegexBuilder};
use rusqlite::{Row, params};

use super::activity::{ActivityEntry, ActivityQuery, read_entry};
use super::{Journal, JournalError};
use crate::confine::name::composed;

const SEARCHED: &str = "SELECT id, activity.share, client, tool, paths, command";

// Each takes the id to start below, and the share if there is one.
const ALL: &str = "FROM activity WHERE id < ?1 AND ?2 IS NULL ORDER BY id DESC";
const OF_SHARE: &str = "
    FROM stretches CROSS JOIN activity ON id BETWEEN first AND min(first + 255, ?1 - 1)
    WHERE stretches.share = ?2 AND first < ?1 AND activity.share = ?2 ORDER BY first DESC, id DESC";
const CHANGES: &str = "
    FROM activity WHERE (?2 IS NULL OR share = ?2) AND id IN (
        SELECT id FROM changes WHERE id < ?1 AND id NOT IN (SELECT change FROM claims)
        UNION ALL SELECT id FROM activity INDEXED BY undone_activity WHERE undone AND id < ?1
    ) ORDER BY id DESC";

impl Journal {
    /// Newest first.
    pub fn activity(&self, query: &ActivityQuery) -> Result<Vec<ActivityEntry>, JournalError> {
        let words = query.text.iter().flat_map(|text| text.split_whitespace());
        // A word that is too long to compile is longer than anything in the log.
        let Ok(words) = words.map(in_any_case).collect::<Result<Vec<_>, _>>() else {
            return Ok(Vec::new());
        };
        let source = match query {
            ActivityQuery { changes_only: true, .. } => CHANGES,
            ActivityQuery { share: Some(_), .. } => OF_SHARE,
            _ => ALL,
        };
        self.flush();
        // A search must not hold up the calls that write to the log.
        let database = self.open()?;
        let mut select = database.prepare(&format!("{SEARCHED} {source}"))?;
        let mut rows = select.query(params![query.before.unwrap_or(i64::MAX), query.share])?;
        let (mut entries, mut text) = (Vec::new(), String::new());
        while entries.len() < query.limit as usize
            && let Some(row) = rows.next()?
        {
            if words.is_empty() || has_all(row, &words, &mut text) {
                entries.push(read_entry(&database, row.get(0)?)?);
            }
        }
        Ok(entries)
    }
}

fn in_any_case(word: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(&regex::escape(&composed(word))).case_insensitive(true).build()
}

fn has_all(row: &Row, words: &[Regex], text: &mut String) -> bool {
    text.clear();
    for column in 1..=5 {
        text.extend([row.get_ref_unwrap(column).as_str().unwrap_or_default(), " "]);
    }
    let text = composed(text);
    words.iter().all(|word| word.is_match(&text))
}
