//! One run of a script, seen from the worker's parent.

use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use crate::wire::{Form, FromWorker, ToWorker};
use crate::{Failure, FailureKind, MAX_CODE_BYTES, MAX_OPEN_CALLS, MAX_OUTPUT_BYTES, Workers};

pub struct Script<'a> {
    pub code: &'a str,
    /// A `Setting` of `runtime/core.ts`.
    pub setting: Value,
    pub timeout: Duration,
    /// Another script waits for this one.
    pub is_nested: bool,
}

pub struct Run {
    /// As JSON, or `None` for `undefined`.
    pub result: Result<Option<String>, Failure>,
    pub logs: Vec<String>,
}

/// What a script's call resolves to.
pub enum Answer {
    Json(String),
    /// A string, spared the way through JSON.
    Text(String),
}

/// What a script's call throws.
#[derive(Serialize)]
pub struct Refusal {
    pub message: String,
    /// As in Node.js, such as `ENOENT`.
    pub code: Option<&'static str>,
}

impl Workers {
    /// `serve` is given each call as the JSON `{"operation": arguments}`. Dropping the future kills
    /// the worker.
    pub async fn run<Serving: Future<Output = Result<Answer, Refusal>>>(
        &self,
        script: Script<'_>,
        cancelled: impl Future<Output = ()>,
        serve: impl Fn(String) -> Serving,
    ) -> Run {
        let mut logs = Vec::new();
        let run = async {
            if script.code.len() > MAX_CODE_BYTES {
                let limit = MAX_CODE_BYTES >> 20;
                return Err(Failure::syntax(format_args!("the code is longer than {limit} MiB")));
            }
            let _turn = if script.is_nested {
                let busy = |_| Failure::unavailable("too many scripts call other scripts at once");
                self.0.nested_scripts.try_acquire().map_err(busy)?
            } else {
                self.0.scripts.acquire().await.map_err(Failure::unavailable)?
            };
            let attended = timeout(script.timeout, self.attend(&script, serve, &mut logs)).await;
            attended.map_err(|_| Failure::timed_out(script.timeout))?
        };
        let result = tokio::select! {
            biased;
            () = cancelled => Err(Failure::new(FailureKind::Cancelled, "The script was cancelled.")),
            result = run => result,
        };
        Run { result, logs }
    }

    async fn attend<Serving: Future<Output = Result<Answer, Refusal>>>(
        &self,
        script: &Script<'_>,
        serve: impl Fn(String) -> Serving,
        logs: &mut Vec<String>,
    ) -> Result<Option<String>, Failure> {
        let mut worker = self.take()?;
        worker.send(&ToWorker::Run { setting: script.setting.to_string().into() }, script.code);
        let mut calls = FuturesUnordered::new();
        let (mut alarm, mut is_alarm_set) = (pin!(sleep(Duration::ZERO)), false);
        let mut output_bytes = 0;
        loop {
            let received = tokio::select! {
                biased;
                Some((call, outcome)) = calls.next() => {
                    let (form, body) = answer(outcome);
                    worker.send(&ToWorker::Answer { call, form }, &body);
                    continue;
                }
                () = &mut alarm, if is_alarm_set => {
                    is_alarm_set = false;
                    worker.send(&ToWorker::Wake, "");
                    continue;
                }
                received = worker.receive() => received,
            };
            let (header, body) = match received {
                Ok(frame) => frame,
                Err(error) => return Err(worker.cause_of_death(error).await),
            };
            if !matches!(header, FromWorker::Call { .. }) {
                output_bytes += body.len();
            }
            if output_bytes > MAX_OUTPUT_BYTES {
                return Err(Failure::too_much_output());
            }
            match header {
                FromWorker::Call { .. } if calls.len() == MAX_OPEN_CALLS => {
                    return Err(Failure::unavailable("it made too many calls at once"));
                }
                FromWorker::Call { call } => {
                    let serving = serve(body);
                    calls.push(async move { (call, serving.await) });
                }
                FromWorker::Log => {
                    logs.push(serde_json::from_str(&body).map_err(Failure::unavailable)?);
                }
                FromWorker::Alarm { milliseconds } => {
                    alarm
                        .as_mut()
                        .reset(Instant::now() + Duration::from_millis(milliseconds.into()));
                    is_alarm_set = true;
                }
                FromWorker::Done { failure, is_bloated } => {
                    if !is_bloated {
                        self.keep(worker);
                    }
                    return failure.map_or(Ok(Some(body).filter(|json| !json.is_empty())), Err);
                }
            }
        }
    }
}

fn answer(outcome: Result<Answer, Refusal>) -> (Form, String) {
    match outcome {
        Ok(Answer::Json(json)) => (Form::Json, json),
        Ok(Answer::Text(text)) => (Form::Text, text),
        Err(refusal) => (Form::Refusal, serde_json::to_string(&refusal).unwrap_or_default()),
    }
}
