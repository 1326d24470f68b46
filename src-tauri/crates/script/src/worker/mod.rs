//! The process that runs scripts for a pool.
//!
//! It never interrupts a script, since QuickJS cannot do that inside a built-in function. The pool
//! kills it instead.

mod bytecode;
mod expression;
mod memory;
mod native;
mod script;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod seccomp;

use std::cell::RefCell;
use std::io::{self, BufReader, StdinLock, Write};
use std::process::{self, ExitCode};
use std::thread;

use hubport_process::limits;
use rquickjs::Runtime;

use self::expression::Session;
use self::script::Realm;
use crate::wire::{self, FromWorker, ToWorker};
use crate::{Failure, MAX_MEMORY_BYTES};

const THREAD_STACK_BYTES: usize = 32 << 20;
const SCRIPT_STACK_BYTES: usize = 8 << 20;

// A worker's last words on stderr, as Rust's runtime prints them.
const OUT_OF_MEMORY: &str = "memory allocation of";
const OUT_OF_STACK: &str = "overflowed its stack";

thread_local! {
    static INPUT: RefCell<BufReader<StdinLock<'static>>> =
        RefCell::new(BufReader::with_capacity(64 << 10, io::stdin().lock()));
    static UNSENT: RefCell<Vec<u8>> = RefCell::default();
}

/// A result's JSON, or `None` for `undefined`.
type Outcome = Result<Option<String>, Failure>;

/// Serves a pool on stdin and stdout. The process must end when this returns.
pub fn run_worker() -> ExitCode {
    // The parser and the copies of messages need room beside the script.
    let started = limits::confine(2 * MAX_MEMORY_BYTES as u64)
        .and_then(|()| thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(serve));
    if let Ok(Ok(failure)) = started.map(|serving| serving.join()) {
        eprintln!("{failure}");
    }
    ExitCode::FAILURE
}

/// The fault of the script that a dead worker's stderr tells of, if any.
pub(crate) fn cause_of_death(last_words: &str) -> Option<Failure> {
    if last_words.contains(OUT_OF_MEMORY) {
        return Some(Failure::out_of_memory());
    }
    last_words.contains(OUT_OF_STACK).then(|| Failure::syntax("the code is nested too deeply"))
}

fn serve() -> Failure {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    seccomp::forbid_all_but_computing();
    let (mut realm, mut session) = (None, None);
    loop {
        match receive() {
            (ToWorker::Run { setting }, code) => {
                session = None;
                let used = match realm.take().map_or_else(Realm::new, Ok) {
                    Ok(fresh) => fresh,
                    Err(failure) => return failure,
                };
                finish(used.run(&setting, &code));
                // While nobody waits.
                drop(used);
                realm = Realm::new().ok();
            }
            (ToWorker::Prelude, prelude) => {
                let started = Session::new(&prelude).map(|started| session = Some(started));
                finish(started.map(|()| None));
            }
            (ToWorker::Evaluate { pieces }, values) => match &mut session {
                Some(session) => finish(session.evaluate(&pieces, &values)),
                None => return Failure::unavailable("there is no prelude"),
            },
            // For a script that has ended meanwhile.
            (ToWorker::Answer { .. } | ToWorker::Wake, _) => {}
        }
    }
}

fn new_runtime() -> rquickjs::Result<Runtime> {
    let runtime = Runtime::new_with_alloc(memory::Capped)?;
    runtime.set_max_stack_size(SCRIPT_STACK_BYTES);
    Ok(runtime)
}

fn finish(outcome: Outcome) {
    let (failure, json) = match outcome {
        Ok(json) => (None, json.unwrap_or_default()),
        Err(failure) => (Some(failure), String::new()),
    };
    send(&FromWorker::Done { failure, is_bloated: memory::is_bloated() }, &json);
}

/// Ends the process once the pool has gone, as does `flush`.
fn receive() -> (ToWorker<'static>, String) {
    INPUT.with_borrow_mut(|input| {
        if input.buffer().is_empty() {
            flush();
        }
        wire::read(input).unwrap_or_else(|_| process::exit(0))
    })
}

/// Calls go out together, before the next wait.
fn send_soon(header: &FromWorker, body: &str) {
    UNSENT.with_borrow_mut(|unsent| wire::encode(unsent, header, body));
}

fn send(header: &FromWorker, body: &str) {
    send_soon(header, body);
    flush();
}

fn flush() {
    let mut output = io::stdout().lock();
    if output.write_all(&UNSENT.take()).and_then(|()| output.flush()).is_err() {
        process::exit(0);
    }
}
