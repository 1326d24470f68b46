//! Runs one script, in a runtime that no other has used.

use rquickjs::context::EvalOptions;
use rquickjs::function::IntoArgs;
use rquickjs::{Context, Ctx, FromJs, Function, Object, Persistent, Value};

use super::{Outcome, native, new_runtime, receive};
use crate::source::{Compiled, Kind, compile};
use crate::wire::{Form, ToWorker};
use crate::{Failure, FailureKind, MAX_OUTPUT_BYTES};

/// What stack traces call the script.
const FILE_NAME: &str = "script.js";

/// Its fields are dropped in this order, and values must go before their runtime.
pub struct Realm {
    /// `driver` of `runtime/core.ts`.
    driver: Persistent<Object<'static>>,
    context: Context,
}

struct Running<'js, 'a> {
    ctx: Ctx<'js>,
    driver: Object<'js>,
    compiled: &'a Compiled,
}

impl Realm {
    pub fn new() -> Result<Realm, Failure> {
        let runtime = new_runtime().map_err(Failure::unavailable)?;
        let context = Context::full(&runtime).map_err(Failure::unavailable)?;
        let driver = context.with(|ctx| {
            let core: Function = native::part(ctx.clone(), "core".into())?.get()?;
            let driver: Object = core.call((native::functions(&ctx)?,))?;
            Ok::<_, rquickjs::Error>(Persistent::save(&ctx, driver))
        });
        Ok(Realm { driver: driver.map_err(Failure::unavailable)?, context })
    }

    pub fn run(&self, setting: &str, code: &str) -> Outcome {
        let compiled = compile(code, Kind::Script)?;
        let tracked = self.driver.clone();
        self.context.runtime().set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                track(&tracked, ctx, promise, reason, is_handled)
            },
        )));
        let outcome = self.context.with(|ctx| {
            let driver = self.driver.clone().restore(&ctx).map_err(Failure::unavailable)?;
            Running { ctx, driver, compiled: &compiled }.run(setting)
        });
        self.context.runtime().set_host_promise_rejection_tracker(None);
        outcome
    }
}

fn track<'js>(
    driver: &Persistent<Object<'static>>,
    ctx: Ctx<'js>,
    promise: Value<'js>,
    reason: Value<'js>,
    is_handled: bool,
) {
    let tracked = driver.clone().restore(&ctx).and_then(|driver| {
        driver.get::<_, Function>("track")?.call::<_, ()>((promise, reason, is_handled))
    });
    // Only when the stack is full, and that error is on its way up.
    if tracked.is_err() {
        ctx.catch();
    }
}

impl<'js> Running<'js, '_> {
    fn run(&self, setting: &str) -> Outcome {
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some(FILE_NAME.into()));
        let script: Function = self
            .ctx
            .eval_with_options(self.compiled.function.as_str(), options)
            .map_err(|error| self.failure(FailureKind::Syntax, error))?;
        self.drive::<()>("start", (script, setting))?;
        loop {
            if let Err(failed) = self.ctx.drain_jobs() {
                let thrown = failed.into_value(&self.ctx).map_err(Failure::unavailable)?;
                return Err(self.failure(FailureKind::Threw, self.ctx.throw(thrown)));
            }
            if self.drive("isDone", ())? {
                break;
            }
            match receive() {
                (ToWorker::Answer { call, form: Form::Json }, body) => {
                    self.drive::<()>("answerJson", (call, body))?;
                }
                (ToWorker::Answer { call, form: Form::Text }, body) => {
                    self.drive::<()>("answer", (call, body))?;
                }
                (ToWorker::Answer { call, form: Form::Refusal }, body) => {
                    self.drive::<()>("refuse", (call, body))?;
                }
                (ToWorker::Wake, _) => self.drive("wake", ())?,
                _ => return Err(Failure::unavailable("it was asked to run two scripts")),
            }
        }
        let json: Option<String> = self.drive("result", ())?;
        if json.as_ref().is_some_and(|json| json.len() > MAX_OUTPUT_BYTES) {
            return Err(Failure::too_much_output());
        }
        Ok(json)
    }

    fn drive<T: FromJs<'js>>(&self, name: &str, given: impl IntoArgs<'js>) -> Result<T, Failure> {
        self.call(name, given).map_err(|error| self.failure(FailureKind::Threw, error))
    }

    fn call<T: FromJs<'js>>(&self, name: &str, given: impl IntoArgs<'js>) -> rquickjs::Result<T> {
        self.driver.get::<_, Function>(name)?.call(given)
    }

    fn failure(&self, kind: FailureKind, error: rquickjs::Error) -> Failure {
        if !error.is_exception() {
            return Failure::new(kind, error);
        }
        match self.call::<Vec<String>>("describe", (self.ctx.catch(),)).as_deref() {
            Ok([message, stack]) => Failure::new(kind, message).at(self.origin(stack)),
            _ => Failure::new(kind, "The script threw a value that cannot be shown."),
        }
    }

    /// The innermost place in the stack trace that is the caller's.
    fn origin(&self, stack: &str) -> Option<(u32, u32)> {
        stack.split(FILE_NAME).skip(1).find_map(|place| {
            let mut numbers = place.split([':', ')', '\n']).skip(1).map(str::parse);
            let line = numbers.next()?.ok()?;
            self.compiled.origin_of(line, numbers.next().and_then(Result::ok).unwrap_or(1))
        })
    }
}
