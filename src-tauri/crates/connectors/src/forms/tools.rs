//! The five tools.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hubport_forms::{Catalog, Request, Resolution, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Forms;
use super::error::FormsError;
use super::evaluator::Javascript;
use crate::error::Error;
use crate::gate::Call;
use crate::job::blocking;
use crate::tool::{
    Effect, Parameter, Reply, Shape, Tool, optional, required, structured, structured_verbatim,
};

const MAX_VALUES_BYTES: usize = 1 << 20;
/// An answer holds this twice, once escaped.
const MAX_RESULT_BYTES: usize = 2560 << 10;
const DEFAULT_OPTIONS: usize = 200;
const MAX_OPTIONS: usize = 5000;
/// Many clients give up on a call after a minute.
const MAX_WAIT_SECONDS: usize = 50;
/// A job of another process does not announce its end.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

const FORM: Parameter = required("form", Shape::Command, "The form's name, from list_forms.");
const VALUES: Parameter = optional(
    "values",
    Shape::Object,
    "Field names with their values. A list takes plain rows: objects with its subform's fields.",
);

pub const LIST_FORMS: Tool<Forms> = Tool {
    name: "list_forms",
    title: "List forms",
    description: "Lists the forms. Each is one action on the owner's computer, with fields to fill in.",
    effect: Effect::Reads,
    parameters: &[],
    run: |forms, _| {
        async move { answer(json!({"forms": forms.folder.catalog().await?.summaries()})) }.boxed()
    },
};

pub const GET_FORM: Tool<Forms> = Tool {
    name: "get_form",
    title: "Read a form",
    description: "Gives a form's definition: its fields with their rules and what each depends on, \
                  its subforms, and whether it can be launched.",
    effect: Effect::Reads,
    parameters: &[required("name", Shape::Command, "The form's name, from list_forms.")],
    run: |forms, call| get_form(forms, call).boxed(),
};

pub const RESOLVE_FIELD: Tool<Forms> = Tool {
    name: "resolve_field",
    title: "Check a form's values",
    description: "Resolves a form with the values so far, and launches nothing. Gives each field's \
                  state, value and options, and what is missing, invalid or waiting. A complete form \
                  gets a payloadHash for launch_job.",
    effect: Effect::Reads,
    parameters: &[
        FORM,
        VALUES,
        optional("field", Shape::Text, "Resolve only this field and those that it depends on."),
        optional("subform", Shape::Text, "Resolve one row of this subform, or this wizard step."),
        optional(
            "parent",
            Shape::Object,
            "With `subform`: the values that it reads as __parent__.",
        ),
        optional("maxOptions", Shape::Count, "Options listed for a field: 200, or up to 5000."),
    ],
    run: |forms, call| {
        async move { answer(forms.resolve(forms.folder.catalog().await?, &call).await?.report) }
            .boxed()
    },
};

pub const LAUNCH_JOB: Tool<Forms> = Tool {
    name: "launch_job",
    title: "Launch a form",
    description: "Launches a complete form's action on the owner's computer, who may be asked first. \
                  Returns at once with the job's id for get_job. Confirm the values with the user.",
    effect: Effect::Runs,
    parameters: &[
        FORM,
        VALUES,
        optional("verbose", Shape::Flag, "Have a playbook print more."),
        optional(
            "expectedPayloadHash",
            Shape::Text,
            "From resolve_field. Nothing is launched if the values or the form have changed since.",
        ),
    ],
    run: |forms, call| launch_job(forms, call).boxed(),
};

pub const GET_JOB: Tool<Forms> = Tool {
    name: "get_job",
    title: "Read a job",
    description: "Gives a job's status (running, success, failed or aborted), values and output.",
    effect: Effect::Reads,
    parameters: &[
        required("id", Shape::Count, "From launch_job."),
        optional("tail", Shape::Count, "Give only this many lines from the end of the output."),
        optional("wait_seconds", Shape::Count, "Wait this long, at most 50, for the job to end."),
    ],
    run: |forms, call| get_job(forms, call).boxed(),
};

impl Forms {
    pub(super) async fn resolve(
        self: &Arc<Self>,
        catalog: Arc<Catalog>,
        call: &Arc<Call>,
    ) -> Result<Resolution, Error> {
        let max_options = call.arguments.count("maxOptions").unwrap_or(DEFAULT_OPTIONS);
        if max_options > MAX_OPTIONS {
            return Err(Error::argument("maxOptions", format!("may be {MAX_OPTIONS} at most")));
        }
        let abandoned = CancellationToken::new();
        let mut javascript = Javascript::new(&self.host, abandoned.clone());
        let _ends_with_the_call = abandoned.drop_guard();
        let (forms, own_call) = (self.clone(), call.clone());
        let resolve = move || -> Result<Resolution, Error> {
            let arguments = &own_call.arguments;
            let request = Request {
                form: catalog.form(arguments.text("form")).map_err(FormsError::from)?,
                values: values(&own_call, "values")?,
                field: arguments.optional("field"),
                subform: arguments.optional("subform"),
                parent: values(&own_call, "parent")?,
                max_options,
                user: &forms.user,
                hash_key: &forms.hash_key,
            };
            Ok(catalog.resolve(request, &mut javascript).map_err(FormsError::from)?)
        };
        let resolved = async {
            let _turn = self.resolving.acquire().await;
            blocking(resolve).await
        };
        tokio::select! {
            resolved = resolved => resolved,
            () = call.cancelled() => Err(Error::Cancelled),
        }
    }
}

async fn get_form(forms: Arc<Forms>, call: Arc<Call>) -> Reply {
    let catalog = forms.folder.catalog().await?;
    answer(catalog.describe(catalog.form(call.arguments.text("name")).map_err(FormsError::from)?))
}

async fn launch_job(forms: Arc<Forms>, call: Arc<Call>) -> Reply {
    let prepared = forms.prepared(&call).await?;
    structured(json!({
        "id": forms.launch(&call, &prepared).await?,
        "form": prepared.form,
        "payloadHash": prepared.invocation.payload_hash,
        "warnings": prepared.warnings,
    }))
}

async fn get_job(forms: Arc<Forms>, call: Arc<Call>) -> Reply {
    let id = call.arguments.count("id").unwrap_or_default();
    let wait = call.arguments.count("wait_seconds").unwrap_or_default().min(MAX_WAIT_SECONDS);
    let (deadline, mut ends) =
        (Instant::now() + Duration::from_secs(wait as u64), forms.jobs.ends.subscribe());
    let mut job = forms.jobs.get(id).await?;
    while job.is_running() && Instant::now() < deadline {
        tokio::select! {
            _ = timeout_at(deadline.min(Instant::now() + LOOK_AGAIN), ends.changed()) => {}
            () = call.cancelled() => return Err(Error::Cancelled),
        }
        job = forms.jobs.get(id).await?;
    }
    if let Some(lines) = call.arguments.count("tail") {
        let kept: usize = job.output.split_inclusive('\n').rev().take(lines).map(str::len).sum();
        job.output.drain(..job.output.len() - kept);
    }
    structured_verbatim(job)
}

fn values(call: &Call, name: &str) -> Result<Value, Error> {
    let Some(given) = call.arguments.get(name) else { return Ok(Value::default()) };
    if !fits(given, MAX_VALUES_BYTES) {
        return Err(Error::argument(name, format!("is over {} MiB", MAX_VALUES_BYTES >> 20)));
    }
    Value::deserialize(given).map_err(|_| Error::Internal)
}

fn answer(result: impl Serialize) -> Reply {
    check_size(&result)?;
    structured(result)
}

pub fn check_size(result: &impl Serialize) -> Result<(), FormsError> {
    fits(result, MAX_RESULT_BYTES).then_some(()).ok_or(FormsError::TooLarge)
}

/// As JSON. It stops at the limit, however large the value is.
fn fits(value: &impl Serialize, bytes: usize) -> bool {
    struct Room(usize);

    impl io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::FileTooLarge)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    serde_json::to_writer(Room(bytes), value).is_ok()
}
