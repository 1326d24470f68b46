//! Commands that outlive their request.

use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::json;
use tokio::process::Command;

use super::Executor;
use super::tools::{Order, Report};
use crate::error::Error;
use crate::gate::Call;
use crate::runner::{Process, Runner};
use crate::tool::{Effect, Parameter, Reply, Shape, Tool, required, structured};
use crate::web::Locate;

/// How many that have ended can still be read.
const ENDED_KEPT: usize = 32;

const PROCESS_ID: Parameter = required("process_id", Shape::Text, "Such as bg_1");

pub static LIST_PROCESSES: Tool<Executor> = Tool {
    name: "list_processes",
    title: "List background processes",
    description: "Lists the commands that were started in the background and still run.",
    effect: Effect::Reads,
    parameters: &[],
    run: |executor, _| Box::pin(async move { executor.background.list() }),
};

pub static READ_PROCESS_OUTPUT: Tool<Executor> = Tool {
    name: "read_process_output",
    title: "Read a background process's output",
    description: "Gives a background command's output so far. After its end, also its exit code and its output files.",
    effect: Effect::Reads,
    parameters: &[PROCESS_ID],
    run: |executor, call| {
        Box::pin(async move { executor.background.find(&call)?.report(&executor).await })
    },
};

pub static STOP_PROCESS: Tool<Executor> = Tool {
    name: "stop_process",
    title: "Stop a background process",
    description: "Ends a background command with all that it started, and gives its output.",
    effect: Effect::Stops,
    parameters: &[PROCESS_ID],
    run: |executor, call| {
        Box::pin(async move {
            let entry = executor.background.find(&call)?;
            entry.process.stop();
            entry.process.gone().await;
            entry.report(&executor).await
        })
    },
};

#[derive(Default)]
pub struct Background(Mutex<Table>);

#[derive(Default)]
struct Table {
    started: u64,
    /// In the order of their start, or of their end once that has been noticed.
    running: Vec<Arc<Entry>>,
    ended: Vec<Arc<Entry>>,
}

struct Entry {
    id: String,
    command: String,
    process: Process,
    outputs: Vec<String>,
    locate: Locate,
}

impl Background {
    pub fn start(&self, runner: &Runner, command: Command, order: Order, call: &Call) -> Reply {
        let mut table = self.table();
        let id = format!("bg_{}", table.started + 1);
        let process = runner.start(command, order.launch(id.clone()))?;
        // The caller would never learn its id.
        if call.cancelled().now_or_never().is_some() {
            process.stop();
        }
        let reply = structured(json!({"process_id": id, "command": order.text}));
        let Order { text, outputs, locate, .. } = order;
        table.started += 1;
        table.running.push(Arc::new(Entry { id, command: text.into(), process, outputs, locate }));
        reply
    }

    fn list(&self) -> Reply {
        let table = self.table();
        let listed = |entry: &Arc<Entry>| json!({"process_id": entry.id, "command": entry.command});
        structured(json!({"processes": table.running.iter().map(listed).collect::<Vec<_>>()}))
    }

    fn find(&self, call: &Call) -> Result<Arc<Entry>, Error> {
        let (id, table) = (call.arguments.text("process_id").trim(), self.table());
        let unknown = "names no process that runs or has ended lately. See list_processes";
        let found = table.running.iter().chain(&table.ended).find(|entry| entry.id == id);
        found.cloned().ok_or_else(|| Error::argument("process_id", unknown))
    }

    fn table(&self) -> parking_lot::MutexGuard<'_, Table> {
        let mut table = self.0.lock();
        let Table { running, ended, .. } = &mut *table;
        ended.extend(running.extract_if(.., |entry| entry.process.is_gone()));
        ended.drain(..ended.len().saturating_sub(ENDED_KEPT));
        table
    }
}

impl Entry {
    async fn report(&self, executor: &Executor) -> Reply {
        let running = !self.process.is_gone();
        let mut report = Report::of(self.process.output());
        report.process_id = Some(&self.id);
        report.command = Some(&self.command);
        report.running = Some(running);
        let finished = if running { Vec::new() } else { self.outputs.clone() };
        report.with(executor.outputs.offer(finished, &self.locate).await)
    }
}
