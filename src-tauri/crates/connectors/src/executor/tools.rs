//! `execute_terminal` and `execute_python`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use serde::Serialize;

use super::Executor;
use crate::error::Error;
use crate::gate::{Call, Proposal};
use crate::runner::{End, Launch, Output, check_line};
use crate::tool::{Effect, Parameter, Reply, Shape, Tool, optional, required, structured};
use crate::web::{Downloads, FILES, Locate, Missing, OUTPUT_FILE_PATHS, Offered};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_TIMEOUT_SECONDS: usize = 86_400;
/// So that the owner is always shown all of it.
const MAX_CODE_BYTES: usize = crate::gate::MAX_SHOWN_BYTES;

const WORKING_DIRECTORY: Parameter = optional(
    "working_directory",
    Shape::Path,
    "The folder to run in. Relative paths in files and output_file_paths start there too.",
);
const TIMEOUT: Parameter = optional(
    "timeout_seconds",
    Shape::Count,
    "When to end it, with all that it started. Default: 300, and none in the background",
);

pub static EXECUTE_TERMINAL: Tool<Executor> = Tool {
    name: "execute_terminal",
    title: "Run a shell command",
    description: if cfg!(windows) {
        "Runs one line with cmd /C on Windows, and gives its exit code and output. It cannot ask for input. Of long output, the start and the end are kept."
    } else {
        "Runs a command with /bin/sh -c, and gives its exit code and output. It cannot ask for input. Of long output, the start and the end are kept."
    },
    effect: Effect::Runs,
    parameters: &[
        required("command", Shape::Command, "The command"),
        optional(
            "is_background",
            Shape::Flag,
            "Return at once with a process_id for read_process_output and stop_process. Default: false",
        ),
        WORKING_DIRECTORY,
        FILES,
        OUTPUT_FILE_PATHS,
        TIMEOUT,
    ],
    run: |executor, call| Box::pin(execute_terminal(executor, call)),
};

pub static EXECUTE_PYTHON: Tool<Executor> = Tool {
    name: "execute_python",
    title: "Run Python code",
    description: "Runs Python 3 code, and gives its output with the value of its last expression. Variables and imports are kept from call to call. It cannot ask for input.",
    effect: Effect::Runs,
    parameters: &[
        required("code", Shape::Command, "The code"),
        WORKING_DIRECTORY,
        FILES,
        OUTPUT_FILE_PATHS,
        TIMEOUT,
    ],
    run: |executor, call| Box::pin(execute_python(executor, call)),
};

/// A call's arguments, checked.
pub struct Order<'a> {
    pub text: &'a str,
    pub folder: PathBuf,
    pub timeout: Option<Duration>,
    pub in_background: bool,
    pub outputs: Vec<String>,
    pub locate: Locate,
}

#[derive(Default, Serialize)]
pub struct Report<'a> {
    pub process_id: Option<&'a str>,
    pub command: Option<&'a str>,
    pub running: Option<bool>,
    exit_code: Option<i32>,
    stdout: String,
    stderr: String,
    truncated: bool,
    timed_out: bool,
    stopped: Option<bool>,
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_files: Vec<Missing>,
}

impl<'a> Order<'a> {
    fn of(executor: &Executor, call: &'a Call) -> Result<Order<'a>, Error> {
        let arguments = &call.arguments;
        let text = arguments.optional("command").unwrap_or_else(|| arguments.text("code"));
        if arguments.get("command").is_some() {
            check_line(text)?;
        } else if text.len() > MAX_CODE_BYTES {
            return Err(Error::argument("code", "is longer than 256 KiB. Send it in parts"));
        }
        let seconds = arguments.count("timeout_seconds");
        if seconds.is_some_and(|seconds| seconds > MAX_TIMEOUT_SECONDS) {
            let limit = format!("may be at most {MAX_TIMEOUT_SECONDS}");
            return Err(Error::argument("timeout_seconds", limit));
        }
        let in_background = arguments.flag("is_background");
        let timeout = seconds.map(|seconds| Duration::from_secs(seconds as u64));
        let folder = executor.site.folder(arguments.text("working_directory"));
        let outputs = arguments.records("output_file_paths").iter();
        Ok(Order {
            text,
            timeout: timeout.or((!in_background).then_some(DEFAULT_TIMEOUT)),
            in_background,
            outputs: outputs.filter_map(|path| Some(path.as_str()?.to_owned())).collect(),
            locate: executor.site.locator(&folder),
            folder,
        })
    }

    pub fn launch(&self, id: String) -> Launch<'a> {
        Launch { id, shown: self.text, timeout: self.timeout, in_background: self.in_background }
    }
}

impl Report<'_> {
    pub fn of(Output { stdout, stderr, truncated, end }: Output) -> Self {
        Report {
            exit_code: end.map(|end| if let End::Exited(code) = end { code } else { -1 }),
            stdout,
            stderr,
            truncated,
            timed_out: end == Some(End::TimedOut),
            stopped: (end == Some(End::Stopped)).then_some(true),
            ..Report::default()
        }
    }

    pub fn with(self, Offered { links, missing }: Offered) -> Reply {
        let mut reply = structured(Report { missing_files: missing, ..self })?;
        reply.content.extend(links);
        Ok(reply)
    }
}

/// The folder is always named, and the time-out never: it does not change what a command does.
pub fn propose(executor: &Executor, call: &Call) -> Result<Proposal, Error> {
    let name = match ["command", "code"].into_iter().find(|it| call.arguments.get(it).is_some()) {
        Some(name) => name,
        None => return Ok(Proposal::of(&call.arguments)),
    };
    let order = Order::of(executor, call)?;
    let files = Downloads::wanted(call).into_iter().map(|(from, to)| format!("{from} → {to}"));
    let mut details = vec![
        (name, order.text.to_owned()),
        ("working_directory", order.folder.display().to_string()),
        ("files", lines("files", files.collect())?),
        ("output_file_paths", lines("output_file_paths", order.outputs)?),
        ("is_background", if order.in_background { "true" } else { "" }.to_owned()),
    ];
    details.retain(|(_, text)| !text.is_empty());
    Ok(Proposal(details))
}

/// The owner must see each entry, and see it as one.
fn lines(name: &str, entries: Vec<String>) -> Result<String, Error> {
    let text = entries.join("\n");
    if text.len() > MAX_CODE_BYTES || entries.iter().any(|entry| entry.contains('\n')) {
        return Err(Error::argument(name, "is too long to show, or has a line end in a path"));
    }
    Ok(text)
}

async fn execute_terminal(executor: Arc<Executor>, call: Arc<Call>) -> Reply {
    let order = Order::of(&executor, &call)?;
    let command = executor.site.shell(order.text, &order.folder).await?;
    executor.downloads.fetch(&call, &order.locate).await?;
    if call.cancelled().now_or_never().is_some() {
        return Err(Error::Cancelled);
    }
    if order.in_background {
        return executor.background.start(&executor.runner, command, order, &call);
    }
    let process = executor.runner.start(command, order.launch(executor.next_id()))?;
    let report = Report::of(process.finish(call.cancelled()).await);
    answer(&executor, &call, order, report).await
}

async fn execute_python(executor: Arc<Executor>, call: Arc<Call>) -> Reply {
    let order = Order::of(&executor, &call)?;
    let running = async {
        // The files of a call that waits must not replace those of the one that runs.
        let mut turn = executor.python.turn(&executor.site, &order.folder).await?;
        executor.downloads.fetch(&call, &order.locate).await?;
        let slot = executor.runner.reserve(&order.launch(executor.next_id()))?;
        let (output, note) = turn.run(&order, slot).await;
        Ok::<_, Error>((turn, Report { note, ..Report::of(output) }))
    };
    let (_turn, report) = tokio::select! {
        biased;
        () = call.cancelled() => return Err(Error::Cancelled),
        ran = running => ran?,
    };
    answer(&executor, &call, order, report).await
}

async fn answer(executor: &Executor, call: &Call, order: Order<'_>, report: Report<'_>) -> Reply {
    if call.cancelled().now_or_never().is_some() {
        return Err(Error::Cancelled);
    }
    report.with(executor.outputs.offer(order.outputs, &order.locate).await)
}
