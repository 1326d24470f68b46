//! `hubport connect`: a pipe between stdio and the engine, on two blocking threads.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use hubport_engine::{Home, SessionPipes, open_session};

const BUFFER_BYTES: usize = 256 * 1024;

pub fn pipe(home: &Home, share: &str) -> anyhow::Result<()> {
    static INPUT_ENDED: AtomicBool = AtomicBool::new(false);

    let SessionPipes { mut input, output } = open_session(home, share)?;
    thread::spawn(move || {
        let ended = copy(io::stdin().lock(), &mut input).is_ok();
        INPUT_ENDED.store(ended, Ordering::SeqCst);
    });
    // The engine closes the output once it has answered all that came before the end of input.
    copy(output, unbuffered_stdout()?)?;
    anyhow::ensure!(
        INPUT_ENDED.load(Ordering::SeqCst),
        "the session has ended: Hubport stopped, or the share was removed"
    );
    Ok(())
}

fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&buffer[..length])?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// `io::stdout` would search every block for a line end.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let stdout = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let stdout = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    stdout.map(File::from)
}
