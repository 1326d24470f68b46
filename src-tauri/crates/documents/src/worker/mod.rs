//! The process that parses documents for a pool.

use hubport_process::limits;

use std::io::{self, BufWriter};
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{panic, thread};

use parking_lot::Mutex;

use crate::{DocumentError, Format, Priority, readers, wire};

const MAX_MEMORY_BYTES: u64 = 2 << 30;
pub(crate) const PARSER_STACK_BYTES: usize = 16 << 20;
/// Counted in processor time, so that a busy or sleeping machine fails no document.
const BASE_TIME: Duration = Duration::from_secs(15);
const TIME_PER_MIB: Duration = Duration::from_secs(3);
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

// A worker's last words on stderr. The first two are also what Rust's runtime prints.
const OUT_OF_MEMORY: &str = "memory allocation of";
const OUT_OF_STACK: &str = "overflowed its stack";
const OUT_OF_TIME: &str = "passed its time limit";

/// The processor time at which the current document's time is up.
static DEADLINE: Mutex<Option<Duration>> = Mutex::new(None);

/// Serves a pool on stdin and stdout. The process must end when this returns.
pub fn run_worker() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// The fault of the document that a dead worker's stderr tells of, if any.
pub(crate) fn cause_of_death(last_words: &str) -> Option<DocumentError> {
    [
        (OUT_OF_MEMORY, DocumentError::OutOfMemory),
        (OUT_OF_STACK, DocumentError::nested_too_deeply()),
        (OUT_OF_TIME, DocumentError::TimedOut),
    ]
    .into_iter()
    .find_map(|(words, error)| last_words.contains(words).then_some(error))
}

fn serve() -> io::Result<()> {
    let mut input = io::stdin().lock();
    // Before any thread starts, since threads inherit the priority.
    if wire::read_value::<Priority>(&mut input)? == Priority::Background {
        limits::lower_priority();
    }
    limits::confine(MAX_MEMORY_BYTES)?;
    // Nobody drains stderr while the worker lives, and a panic is reported in the reply.
    panic::set_hook(Box::new(|_| {}));

    let (requests, received) = mpsc::channel();
    thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(|| parse_requests(received))?;
    thread::Builder::new().spawn(watch_limits)?;
    // This thread only listens, so the worker ends with its parent even in mid-parse.
    while let Ok(request) = wire::read_request(&mut input) {
        requests.send(request).map_err(io::Error::other)?;
    }
    Ok(())
}

fn parse_requests(requests: Receiver<(Format, Vec<u8>)>) {
    let mut output = BufWriter::with_capacity(64 << 10, io::stdout());
    for (format, bytes) in requests {
        let allowed = BASE_TIME + TIME_PER_MIB * (bytes.len() >> 20) as u32;
        *DEADLINE.lock() = Some(limits::processor_time() + allowed);
        let outcome = panic::catch_unwind(|| readers::read(format, bytes))
            .unwrap_or_else(|_| Err(DocumentError::damaged("its structure is not valid")));
        *DEADLINE.lock() = None;
        if wire::write_reply(&mut output, outcome).is_err() {
            process::exit(1);
        }
    }
}

fn watch_limits() {
    loop {
        thread::sleep(WATCH_INTERVAL);
        if DEADLINE.lock().is_some_and(|deadline| limits::processor_time() > deadline) {
            give_up(OUT_OF_TIME);
        }
        #[cfg(target_os = "macos")]
        if limits::peak_memory() > MAX_MEMORY_BYTES {
            give_up(OUT_OF_MEMORY);
        }
    }
}

fn give_up(last_words: &str) -> ! {
    eprintln!("{last_words}");
    process::exit(1)
}
