use std::io;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setpriority_process, setrlimit};
use rustix::time::{ClockId, clock_gettime};

/// Caps memory, and keeps a crash from leaving the document behind in a core dump.
pub fn confine(memory_bytes: u64) -> io::Result<()> {
    lower_limit(Resource::Core, 0)?;
    // macOS does not apply this limit to mapped memory; there the peak is watched instead.
    if cfg!(not(target_os = "macos")) {
        lower_limit(Resource::Data, memory_bytes)?;
    }
    Ok(())
}

pub fn lower_priority() {
    const LOWEST: i32 = 19;
    // At normal priority the work is still right.
    let _ = setpriority_process(None, LOWEST);
}

pub fn processor_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}

#[cfg(target_os = "macos")]
pub fn peak_memory() -> u64 {
    // SAFETY: rusage is plain numbers, and getrusage writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage
    };
    // In bytes on macOS.
    usage.ru_maxrss.unsigned_abs()
}

fn lower_limit(resource: Resource, value: u64) -> io::Result<()> {
    let value = Some(getrlimit(resource).current.map_or(value, |current| current.min(value)));
    Ok(setrlimit(resource, Rlimit { current: value, maximum: value })?)
}
