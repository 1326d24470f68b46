//! From a complete form to a job that runs by itself.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hubport_forms::{Invocation, Job, Mask, check_program};
use tokio::time::timeout;

use super::Forms;
use super::error::FormsError;
use super::jobs::{Ending, Jobs, NewJob, Running};
use crate::error::Error;
use crate::gate::{Call, Proposal};
use crate::runner::{End, Launch, Process, RunError};

/// A job's output is stored this soon after its start, then less and less often.
const FIRST_SAVE: Duration = Duration::from_millis(100);
const SLOWEST_SAVE: Duration = Duration::from_secs(2);
const MAX_HASH_BYTES: usize = 100;
/// Around the runner's note on the middle of a long output.
const GAP_START: &str = "\n[… ";
const GAP_END: &str = " bytes left out …]\n";

/// All that a launch needs, fixed before the owner is asked.
pub struct Prepared {
    pub form: String,
    pub invocation: Invocation,
    pub warnings: Vec<String>,
    program: PathBuf,
    directory: PathBuf,
    verbose: bool,
}

impl Forms {
    pub(super) async fn prepared(
        self: &Arc<Self>,
        call: &Arc<Call>,
    ) -> Result<Arc<Prepared>, Error> {
        call.prepared(self.prepare(call)).await
    }

    /// Gives the job's number once its program has started.
    pub(super) async fn launch(&self, call: &Call, prepared: &Prepared) -> Result<i64, Error> {
        let Prepared { form, invocation, program, directory, verbose, .. } = prepared;
        let scripts = invocation.scripts.iter().map(|script| self.folder.path.join(script));
        self.folder.check_apart(scripts.chain([program.clone()]).collect()).await?;
        let mut command = self.runner.program(&program.to_string_lossy(), directory).await?;
        let job = self.jobs.begin(NewJob {
            form: form.clone(),
            job_type: if invocation.is_ansible { "ansible" } else { "command" },
            user: self.user.clone(),
            extravars: serde_json::to_string(&invocation.values).map_err(|_| Error::Internal)?,
        });
        let job = job.await?;
        let (id, values_file) = (job.id, job.values_file.to_string_lossy());
        command.args(invocation.arguments(&values_file, *verbose));
        command.envs(invocation.environment(&values_file));
        let start = || {
            // The owner may have said stop while the job was being recorded.
            if call.cancelled().now_or_never().is_some() {
                return Err(Error::Cancelled);
            }
            if invocation.has_values_file() {
                let values = invocation.values_file(&Job { id, verbose: *verbose });
                job.write_values(&values).map_err(RunError::Start)?;
            }
            let shown = &format!("{form} (job {id})");
            let timeout = Some(invocation.timeout);
            let launch = Launch { id: id.to_string(), shown, timeout, in_background: true };
            Ok(self.runner.start(command, launch)?)
        };
        match start() {
            Ok(process) => {
                let mask = invocation.mask.clone();
                tokio::spawn(record(self.jobs.clone(), job, process, mask, invocation.timeout));
                Ok(id)
            }
            Err(error) => {
                let ending = Ending { status: "failed", exit_code: None };
                self.jobs.update(id, format!("[{error}]\n"), Some(ending)).await;
                Err(error)
            }
        }
    }

    async fn prepare(self: &Arc<Self>, call: &Arc<Call>) -> Result<Prepared, Error> {
        let catalog = self.folder.catalog().await?;
        let form = catalog.form(call.arguments.text("form")).map_err(FormsError::from)?;
        if let Some(cause) = catalog.unsupported(form) {
            return Err(FormsError::Unsupported(cause).into());
        }
        let form = form.name.clone();
        let resolution = self.resolve(catalog, call).await?;
        let invocation = match (resolution.unsupported, resolution.invocation) {
            (Some(cause), _) => return Err(FormsError::Unsupported(cause).into()),
            (_, None) => {
                super::tools::check_size(&resolution.report.faults)?;
                return Err(FormsError::Incomplete(resolution.report.faults.into()).into());
            }
            (_, Some(invocation)) => invocation,
        };
        let expected = call.arguments.optional("expectedPayloadHash");
        if let Some(expected) = expected.filter(|&expected| expected != invocation.payload_hash) {
            let expected = expected[..expected.floor_char_boundary(MAX_HASH_BYTES)].to_owned();
            return Err(FormsError::Mismatch { expected, actual: invocation.payload_hash }.into());
        }
        let directory: PathBuf =
            self.folder.path.join(&invocation.directory).components().collect();
        let program = self.runner.find(&invocation.program, &directory).await?.into_iter().next();
        let program = program.ok_or_else(|| RunError::NoSuchProgram(invocation.program.clone()))?;
        check_program(&program.to_string_lossy(), invocation.has_placeholders())
            .map_err(FormsError::Unsupported)?;
        Ok(Prepared {
            form,
            invocation,
            warnings: resolution.report.warnings,
            program: program.components().collect(),
            directory,
            verbose: call.arguments.flag("verbose"),
        })
    }
}

impl Prepared {
    pub fn proposal(&self) -> Proposal {
        let invocation = &self.invocation;
        let values =
            invocation.has_values_file().then(|| serde_json::to_string_pretty(&invocation.values));
        let mut details = vec![
            ("command", invocation.shown_command(&self.program.to_string_lossy(), self.verbose)),
            ("form", self.form.clone()),
            ("working_directory", self.directory.display().to_string()),
            ("environment", invocation.shown_environment()),
            ("values", values.and_then(Result::ok).unwrap_or_default()),
        ];
        details.retain(|(_, text)| !text.is_empty());
        Proposal(details)
    }
}

/// Keeps the job's record current until the job ends.
async fn record(jobs: Arc<Jobs>, job: Running, process: Process, mask: Mask, limit: Duration) {
    let (mut pause, mut saved) = (FIRST_SAVE, String::new());
    let end = loop {
        if let Ok(end) = timeout(pause, process.wait()).await {
            break end;
        }
        pause = SLOWEST_SAVE.min(pause * 2);
        let output = masked_output(&process, &mask);
        if output != saved {
            saved.clone_from(&output);
            jobs.update(job.id, output, None).await;
        }
    };
    job.remove_values();
    let mut output = masked_output(&process, &mask);
    let (status, exit_code) = match end {
        End::Exited(0) => ("success", Some(0)),
        End::Exited(code) => ("failed", Some(code)),
        End::TimedOut => {
            output +=
                &format!("[The job was stopped at its time limit of {} s.]\n", limit.as_secs());
            ("failed", None)
        }
        End::Stopped => {
            output += "[The job was stopped by the owner, or because its share was.]\n";
            ("aborted", None)
        }
    };
    jobs.update(job.id, output, Some(Ending { status, exit_code })).await;
}

/// Standard output, then standard error. Each is masked whole, so how it arrived does not matter.
fn masked_output(process: &Process, mask: &Mask) -> String {
    let (output, mut masked) = (process.output(), String::new());
    let has_ended = matches!(output.end, Some(End::Exited(_)));
    for stream in [&output.stdout, &output.stderr] {
        for (position, part) in stream.split_inclusive(GAP_END).enumerate() {
            let gap = part.rfind(GAP_START).filter(|_| part.ends_with(GAP_END));
            let (text, note) = part.split_at(gap.unwrap_or(part.len()));
            masked += &mask.apply_to_part(text, position > 0, gap.is_some() || !has_ended);
            masked += &mask.apply(note);
        }
        masked.extend((!masked.is_empty() && !masked.ends_with('\n')).then_some('\n'));
    }
    masked
}
