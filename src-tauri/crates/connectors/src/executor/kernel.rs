//! A Python process that stays, so that state is kept and a call costs no start.

use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hubport_process::{Tree, exit_code};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::site::Site;
use super::tools::Order;
use crate::error::{Error, Fault};
use crate::runner::{Capture, DRAIN_WAIT, End, Output, READ_BYTES, Slot};

const PROGRAM: &str = include_str!("kernel.py");
const START_WAIT: Duration = Duration::from_secs(30);
const CODE_DIGITS: usize = 3;
/// Has the kernel exit after the code.
const LAST: &str = "-";

const LOST_NOW: &str = "Python has ended, and its variables are gone. The next call starts afresh.";
const LOST_EARLIER: &str = "Python was started afresh, so the variables of earlier calls are gone.";

#[derive(Default)]
pub struct Python {
    turn: tokio::sync::Mutex<()>,
    idle: Mutex<Option<Kernel>>,
    /// The caller takes it that variables are kept.
    has_state: AtomicBool,
}

/// The right to run code next. If it is dropped while the code runs, Python ends.
pub struct Turn<'a> {
    python: &'a Python,
    kernel: Option<Kernel>,
    is_fresh: bool,
    _held: tokio::sync::MutexGuard<'a, ()>,
}

pub struct Kernel {
    tree: Tree,
    requests: ChildStdin,
    stdout: Pipe<ChildStdout>,
    stderr: Pipe<ChildStderr>,
}

struct Pipe<R> {
    reader: R,
    /// Read, but not yet known to be output.
    held: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum PythonError {
    #[error(
        "Python 3 is not installed on this computer. Ask the user to install it, for instance from python.org."
    )]
    Missing,
    #[error(
        "Python 3 is not installed properly on this computer: `{0}` does not start. Ask the user to install it, for instance from python.org. It said: {1}"
    )]
    Broken(String, String),
}

impl Fault for PythonError {}

impl Python {
    pub async fn turn(&self, site: &Site, folder: &Path) -> Result<Turn<'_>, Error> {
        site.check_folder(folder).await?;
        let _held = self.turn.lock().await;
        let mut kept = self.idle.lock().take();
        kept.take_if(|kernel| !matches!(kernel.tree.child.try_wait(), Ok(None)));
        let is_fresh = kept.is_none();
        let kernel = match kept {
            Some(kernel) => kernel,
            None => Kernel::start(site, folder).await?,
        };
        Ok(Turn { python: self, kernel: Some(kernel), is_fresh, _held })
    }

    /// One that runs code ends with its call.
    pub fn end(&self) {
        *self.idle.lock() = None;
    }
}

impl Turn<'_> {
    /// Gives a note too if state was lost.
    pub async fn run(
        &mut self,
        order: &Order<'_>,
        mut slot: Slot,
    ) -> (Output, Option<&'static str>) {
        let had_state = self.python.has_state.swap(true, Relaxed);
        let (mut stdout, mut stderr) = (Capture::default(), Capture::default());
        let mut end = End::Stopped;
        if let Some(mut kernel) = self.kernel.take() {
            let mark = format!("{:x}", crate::time::now());
            let request = request(&mark, &order.folder, order.text);
            let (out, err) = (|it: &[u8]| stdout.push(it), |it: &[u8]| stderr.push(it));
            let answered = tokio::select! {
                answered = kernel.exchange(&request, &mark, out, err) => answered.map_err(End::Exited),
                end = slot.interrupted(order.timeout) => Err(end),
            };
            end = answered.map_or_else(|end| end, End::Exited);
            self.kernel = answered.is_ok().then_some(kernel);
        }
        let note = if self.kernel.is_none() {
            self.python.has_state.store(false, Relaxed);
            Some(LOST_NOW)
        } else {
            (had_state && self.is_fresh).then_some(LOST_EARLIER)
        };
        (Output::of(&stdout, &stderr, Some(end)), note)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.python.idle.lock() = self.kernel.take();
    }
}

impl Kernel {
    /// Takes the first Python that answers.
    pub async fn start(site: &Site, folder: &Path) -> Result<Kernel, Error> {
        let mut failure = None;
        for file in site.pythons().await? {
            let mut command = site.program(&file, folder).await?;
            // One line, since the program may be a batch file that passes it on.
            let load = format!("import sys; exec(sys.stdin.buffer.read({}))", PROGRAM.len());
            command.args(["-c", &load]).env("MPLBACKEND", "Agg").stdin(Stdio::piped());
            let mut words = Capture::default();
            match site.runner.spawn(&mut command).map(Kernel::around) {
                Ok(Some(mut kernel)) => {
                    let greeting =
                        kernel.exchange(PROGRAM.as_bytes(), "ready", |_| {}, |it| words.push(it));
                    if let Ok(Ok(_)) = timeout(START_WAIT, greeting).await {
                        return Ok(kernel);
                    }
                }
                Ok(None) => {}
                Err(why) => words.push(why.to_string().as_bytes()),
            }
            let words = words.text().trim().lines().last().unwrap_or("nothing").to_owned();
            failure.get_or_insert(PythonError::Broken(file, words));
        }
        Err(failure.unwrap_or(PythonError::Missing).into())
    }

    /// Runs `code` as a program would, with its exit handlers, and gives the exit code.
    pub async fn run_to_end(
        mut self,
        code: &str,
        folder: &Path,
        stdout: impl FnMut(&[u8]),
        stderr: impl FnMut(&[u8]),
    ) -> i32 {
        let request = request(LAST, folder, code);
        self.exchange(&request, "never sent", stdout, stderr).await.unwrap_or_else(|code| code)
    }

    fn around(mut tree: Tree) -> Option<Kernel> {
        let child = &mut tree.child;
        let (stdout, stderr) = (Pipe::new(child.stdout.take()?), Pipe::new(child.stderr.take()?));
        Some(Kernel { requests: child.stdin.take()?, stdout, stderr, tree })
    }

    /// The code's exit code, or as the error that of Python itself.
    async fn exchange(
        &mut self,
        request: &[u8],
        mark: &str,
        stdout: impl FnMut(&[u8]),
        stderr: impl FnMut(&[u8]),
    ) -> Result<i32, i32> {
        let mark = [b"\0", mark.as_bytes()].concat();
        let talking = async {
            let send = async {
                self.requests.write_all(request).await?;
                self.requests.flush().await
            };
            let (_, code, _) = tokio::join!(
                send,
                self.stdout.until(&mark, stdout),
                self.stderr.until(&mark, stderr)
            );
            code
        };
        tokio::pin!(talking);
        let status = tokio::select! {
            biased;
            code = &mut talking => match code {
                Some(code) => return Ok(code),
                None => self.tree.wait().await,
            },
            status = self.tree.wait() => {
                let _ = timeout(DRAIN_WAIT, talking).await;
                status
            }
        };
        Err(status.map_or(-1, exit_code))
    }
}

impl<R: AsyncRead + Unpin> Pipe<R> {
    fn new(reader: R) -> Self {
        Pipe { reader, held: Vec::with_capacity(READ_BYTES) }
    }

    /// Passes on what comes before `mark`, and gives the number after it. `None` at the pipe's end.
    async fn until(&mut self, mark: &[u8], mut output: impl FnMut(&[u8])) -> Option<i32> {
        let whole = mark.len() + CODE_DIGITS;
        loop {
            let held = &self.held;
            let may_begin = |&at: &usize| mark.starts_with(&held[at..]);
            let mut near_end = held.len().saturating_sub(mark.len())..held.len();
            let found = memchr::memmem::find(held, mark).or_else(|| near_end.find(may_begin));
            let before = found.unwrap_or(held.len());
            output(&held[..before]);
            self.held.drain(..before);
            if self.held.len() >= whole {
                let ending: Vec<u8> = self.held.drain(..whole).collect();
                return str::from_utf8(&ending[mark.len()..]).ok()?.parse().ok();
            }
            if !self.reader.read_buf(&mut self.held).await.is_ok_and(|length| length > 0) {
                output(&std::mem::take(&mut self.held));
                return None;
            }
        }
    }
}

fn request(mark: &str, folder: &Path, code: &str) -> Vec<u8> {
    let folder = folder.to_string_lossy();
    format!("{mark} {} {}\n{folder}{code}", folder.len(), code.len()).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_mark_is_found_wherever_the_reads_divide_it() {
        let stream = b"a\0\0ma\0mark007b\0mark255\0m";
        for size in 1..stream.len() {
            let (mut writer, reader) = tokio::io::duplex(size);
            tokio::spawn(async move { writer.write_all(stream).await });
            let mut pipe = Pipe::new(reader);
            for expected in [(&b"a\0\0ma"[..], Some(7)), (b"b", Some(255)), (b"\0m", None)] {
                let mut output = Vec::new();
                let code = pipe.until(b"\0mark", |it| output.extend_from_slice(it)).await;
                assert_eq!((&output[..], code), expected);
            }
        }
    }
}
