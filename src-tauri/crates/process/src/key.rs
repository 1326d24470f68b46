//! A key that Hubport was started with, kept from the programs that it starts.

use std::env;
use std::sync::OnceLock;

pub const KEY_VARIABLE: &str = "AI_HUB_API_KEY";

static HIDDEN: OnceLock<String> = OnceLock::new();

pub fn inherited_key() -> Option<String> {
    HIDDEN.get().cloned().or_else(|| env::var(KEY_VARIABLE).ok())
}

/// Takes the key out of the environment, which other programs of the user can read.
///
/// # Safety
/// No other thread runs yet.
pub unsafe fn hide_key() {
    let Ok(key) = env::var(KEY_VARIABLE) else { return };
    // `/proc/PID/environ` and `ps -E` show the bytes that the process was started with.
    #[cfg(unix)]
    // SAFETY: the value lies in the process's own writable memory, and is as long as `key`.
    unsafe {
        libc::getenv(c"AI_HUB_API_KEY".as_ptr()).write_bytes(0, key.len());
    }
    // SAFETY: as the caller promised.
    unsafe { env::remove_var(KEY_VARIABLE) };
    let _ = HIDDEN.set(key);
}
