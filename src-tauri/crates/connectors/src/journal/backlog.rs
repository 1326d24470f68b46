//! Entries on their way to the disk, so that no call waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::activity::{clip, insert, set_outcome};
use super::{Journal, JournalError, Outcome, Request, in_transaction};

/// Entries held in memory while the log cannot be written.
const MAX_BACKLOG: usize = 20_000;
/// After a write, entries gather for this long, so that a burst of calls costs few commits.
const GATHER: Duration = Duration::from_millis(2);

#[derive(Default)]
pub struct Backlog(Mutex<Waiting>);

/// The id of an entry that still lacks its outcome, once the entry is written.
#[derive(Clone, Default)]
pub struct Started(Arc<AtomicI64>);

#[derive(Default)]
struct Waiting {
    notes: Vec<Note>,
    has_had_notes: bool,
    writer: Option<SyncSender<()>>,
}

enum Note {
    Whole(Request, Outcome, Option<String>),
    Start(Request, Started),
    End(Started, Outcome, Option<String>),
}

impl Journal {
    /// Has the log opened while the first call runs, rather than after it.
    pub(crate) fn open_ahead(&self) {
        let mut waiting = self.0.backlog.0.lock();
        if waiting.writer.is_none() {
            let _ = waiting.writer.insert(self.start_writer()).try_send(());
        }
    }

    pub(crate) async fn log(&self, request: Request, outcome: Outcome, detail: Option<String>) {
        self.note_and_open(Note::Whole(request.clipped(), outcome, detail.map(clip))).await;
    }

    pub(super) fn log_now(&self, request: Request, outcome: Outcome, detail: Option<String>) {
        self.note(Note::Whole(request.clipped(), outcome, detail.map(clip)));
    }

    /// For a call that may outlast this process.
    pub(crate) async fn start(&self, request: Request) -> Started {
        let started = Started::default();
        self.note_and_open(Note::Start(request.clipped(), started.clone())).await;
        started
    }

    pub(crate) fn finish(&self, started: Started, outcome: Outcome, detail: Option<String>) {
        self.note(Note::End(started, outcome, detail.map(clip)));
    }

    pub(crate) fn flush(&self) {
        let idle = self.0.backlog.0.lock().writer.is_none();
        if let Some(Err(error)) = (!idle).then(|| self.with_database(|_| Ok(()))) {
            tracing::warn!(%error, "activity could not be logged");
        }
    }

    /// Fails only if the database is damaged.
    pub(super) fn write_backlog(&self, database: &mut Connection) -> Result<(), JournalError> {
        let mut notes = std::mem::take(&mut self.0.backlog.0.lock().notes);
        if notes.is_empty() {
            return Ok(());
        }
        match in_transaction(database, |database| {
            notes.iter().try_for_each(|it| it.write(database))
        }) {
            Ok(()) => self.0.updates.send_replace(()),
            Err(error) => {
                tracing::warn!(%error, "activity could not be logged, and is kept for later");
                let mut waiting = self.0.backlog.0.lock();
                notes.append(&mut waiting.notes);
                notes.truncate(MAX_BACKLOG);
                waiting.notes = notes;
                if error.is_corruption() {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Waits only for the first: opening the log takes a while, and a short-lived process may be
    /// ended before that.
    async fn note_and_open(&self, note: Note) {
        if self.note(note) {
            let journal = self.clone();
            let _ = tokio::task::spawn_blocking(move || journal.flush()).await;
        }
    }

    /// Says if it is the first.
    fn note(&self, note: Note) -> bool {
        let mut waiting = self.0.backlog.0.lock();
        let is_first = !std::mem::replace(&mut waiting.has_had_notes, true);
        if waiting.notes.len() < MAX_BACKLOG {
            waiting.notes.push(note);
        }
        let _ = waiting.writer.get_or_insert_with(|| self.start_writer()).try_send(());
        is_first
    }

    fn start_writer(&self) -> SyncSender<()> {
        let (wake, woken) = mpsc::sync_channel(1);
        let journal = Arc::downgrade(&self.0);
        std::thread::spawn(move || {
            while let Some(journal) = woken.recv().ok().and_then(|()| journal.upgrade()) {
                Journal(journal).flush();
                std::thread::sleep(GATHER);
            }
        });
        wake
    }
}

impl Note {
    fn write(&self, database: &Connection) -> Result<(), JournalError> {
        match self {
            Note::Whole(request, outcome, detail) => {
                insert(database, request, *outcome, detail.as_deref()).map(drop)
            }
            Note::Start(request, Started(id)) => {
                insert(database, request, Outcome::Started, None).map(|new| id.store(new, Relaxed))
            }
            Note::End(Started(id), outcome, detail) => {
                set_outcome(database, id.load(Relaxed), *outcome, detail.clone())
            }
        }
    }
}
