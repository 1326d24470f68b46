//! One page of results in path order, gathered in any order by many threads in bounded memory.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use parking_lot::Mutex;
use serde::Serialize;

use crate::error::Error;

const REMEMBERED_SKIPS: usize = 1000;
const SHOWN_SKIPS: usize = 10;
const CURSOR_MARK: &str = "p";

pub struct Page<T> {
    /// The first path that may be on it.
    from: String,
    limit: usize,
    state: Mutex<State<T>>,
}

struct State<T> {
    items: BTreeMap<String, T>,
    /// The first path known not to fit, or not to have been looked at.
    end: Option<String>,
    out_of_time: bool,
    skipped: BTreeMap<String, Skipped>,
}

/// What was passed over for one reason.
#[derive(Debug, Serialize)]
pub struct Skipped {
    pub reason: String,
    pub count: usize,
    /// The first of them.
    pub paths: Vec<String>,
}

pub struct Finished<T> {
    pub items: Vec<(String, T)>,
    /// Where the next page starts.
    pub next: Option<String>,
    pub out_of_time: bool,
    pub skipped: Vec<Skipped>,
}

impl<T> Page<T> {
    pub fn new(from: String, limit: usize) -> Page<T> {
        let state = State {
            items: BTreeMap::new(),
            end: None,
            out_of_time: false,
            skipped: BTreeMap::new(),
        };
        Page { from, limit, state: Mutex::new(state) }
    }

    pub fn unlimited() -> Page<T> {
        Page::new(String::new(), usize::MAX)
    }

    pub fn start(&self) -> &str {
        &self.from
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().items.is_empty()
    }

    pub fn admits(&self, path: &str) -> bool {
        (self.from.is_empty() || path >= self.from.as_str()) && !self.ends_before(path)
    }

    /// Whether a path that starts with `prefix` may be on the page.
    pub fn admits_prefix(&self, prefix: &str) -> bool {
        (self.from.is_empty() || prefix >= self.from.as_str() || self.from.starts_with(prefix))
            && !self.ends_before(prefix)
    }

    pub fn ends_before(&self, path: &str) -> bool {
        self.state.lock().end.as_deref().is_some_and(|end| end <= path)
    }

    pub fn add(&self, path: String, item: T) {
        let mut state = self.state.lock();
        if state.end.as_ref().is_some_and(|end| *end <= path) {
            return;
        }
        state.items.insert(path, item);
        if state.items.len() > self.limit {
            state.end = state.items.pop_last().map(|(path, _)| path);
            state.out_of_time = false;
        }
    }

    /// Ends the page before `path` for want of time, unless the next would then start where this did.
    pub fn give_up_at(&self, path: &str) -> bool {
        if path <= self.from.as_str() {
            return false;
        }
        let mut state = self.state.lock();
        if state.end.as_deref().is_none_or(|end| path < end) {
            state.items.split_off(path);
            state.end = Some(path.to_owned());
            state.out_of_time = true;
        }
        true
    }

    pub fn skip(&self, path: &str, reason: String) {
        let mut state = self.state.lock();
        let skipped = state.skipped.entry(reason.clone()).or_insert(Skipped {
            reason,
            count: 0,
            paths: Vec::new(),
        });
        skipped.count += 1;
        if skipped.paths.len() < REMEMBERED_SKIPS {
            skipped.paths.push(path.to_owned());
        }
    }

    /// Takes what has been gathered so far.
    pub fn finish(&self) -> Finished<T> {
        let mut state = self.state.lock();
        Finished {
            items: std::mem::take(&mut state.items).into_iter().collect(),
            next: state.end.clone(),
            out_of_time: state.out_of_time,
            skipped: std::mem::take(&mut state.skipped).into_values().collect(),
        }
    }
}

impl<T> Finished<T> {
    /// Cuts the page where its items would pass `budget` bytes, and says if it did.
    pub fn fit(&mut self, budget: usize, size: impl Fn(&str, &T) -> usize) -> bool {
        let mut total = 0;
        let over = self.items.iter().position(|(path, item)| {
            total += size(path, item);
            total > budget
        });
        let Some(over) = over.filter(|&over| over > 0) else { return false };
        self.next = self.items.drain(over..).next().map(|(path, _)| path);
        true
    }

    /// The places of which the walk cannot say what they hold; `top` if they are too many to know.
    pub fn gaps(&self, top: &str) -> Vec<String> {
        if self.skipped.iter().any(|skipped| skipped.count > skipped.paths.len()) {
            return vec![top.to_owned()];
        }
        self.skipped.iter().flat_map(|skipped| skipped.paths.iter().cloned()).collect()
    }

    /// The skips as a result shows them.
    pub fn take_skipped(&mut self) -> Option<Vec<Skipped>> {
        for skipped in &mut self.skipped {
            skipped.paths.sort();
            skipped.paths.dedup();
            skipped.paths.truncate(SHOWN_SKIPS);
        }
        Some(std::mem::take(&mut self.skipped)).filter(|skipped| !skipped.is_empty())
    }
}

pub fn encode_cursor(position: &str) -> String {
    URL_SAFE_NO_PAD.encode([CURSOR_MARK, position].concat())
}

pub fn decode_cursor(cursor: &str) -> Result<String, Error> {
    let text = URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.and_then(|text| text.strip_prefix(CURSOR_MARK).map(String::from))
        .ok_or_else(foreign_cursor)
}

pub fn foreign_cursor() -> Error {
    Error::argument(
        "cursor",
        "is not one that this tool gave. Pass a `next_cursor` unchanged, or leave it out",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_join_up_to_the_whole_even_when_time_runs_out() {
        let mut random = fastrand::Rng::with_seed(35);
        for _ in 0..200 {
            let mut paths: Vec<_> = (0..random.usize(..40))
                .map(|number| format!("{}/{number}", random.lowercase()))
                .collect();
            let (mut from, mut seen) = (Some(String::new()), Vec::new());
            while let Some(start) = from {
                let page = Page::new(start, random.usize(1..9));
                random.shuffle(&mut paths);
                for path in paths.iter().filter(|path| page.admits(path)) {
                    if !(random.u8(..20) == 0 && page.give_up_at(path)) {
                        page.add(path.clone(), ());
                    }
                }
                let finished = page.finish();
                seen.extend(finished.items.into_iter().map(|(path, ())| path));
                from = finished.next.map(|next| decode_cursor(&encode_cursor(&next)).unwrap());
            }
            paths.sort();
            assert_eq!(seen, paths);
        }
    }
}
