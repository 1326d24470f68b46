//! Runs TypeScript and JavaScript in worker processes.
//!
//! A worker holds no authority. All that a script does outside its own memory is a call, which the
//! caller of [`Workers::run`] serves or refuses.

mod expressions;
mod failure;
mod help;
mod pool;
mod run;
mod source;
mod wire;
mod worker;

pub use expressions::{ExpressionError, Expressions};
pub use failure::{Failure, FailureKind};
pub use help::{DECLARATIONS, help};
pub use pool::Workers;
pub use run::{Answer, Refusal, Run, Script};
pub use worker::run_worker;

/// Of a script's source.
pub const MAX_CODE_BYTES: usize = 1 << 20;
/// Of a script's result and logs together, as JSON.
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_MEMORY_BYTES: usize = 512 << 20;
/// Of one call's arguments, as JSON. It has room for 32 MiB in base64.
const MAX_CALL_BYTES: usize = 48 << 20;
/// Further calls of the script wait in its own memory.
const MAX_OPEN_CALLS: usize = 16;
