//! The context in which the expressions of forms run. It has no compiler, so `eval` and `Function`
//! throw however they are reached.

use std::collections::HashMap;

use rquickjs::context::intrinsic::{Date, Json, MapSet, Promise, Proxy, RegExp, TypedArrays};
use rquickjs::{Coerced, Context, Ctx, Function, Persistent};

use super::bytecode::Bytecode;
use super::{Outcome, new_runtime};
use crate::source::{Kind, compile, expression_as_function};
use crate::{Failure, FailureKind, MAX_OUTPUT_BYTES};

const EVALUATE: &str = include_str!("../../runtime/expression.ts");
const MAX_RESULT_BYTES: usize = 8 * MAX_OUTPUT_BYTES;

type Language = (Date, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);
type Kept = Persistent<Function<'static>>;

/// Its fields are dropped in this order, and values must go before their runtime.
pub struct Session {
    functions: HashMap<Vec<String>, Kept>,
    evaluate: Kept,
    context: Context,
    compiler: Context,
}

impl Session {
    pub fn new(prelude: &str) -> Result<Session, Failure> {
        let runtime = new_runtime().map_err(Failure::unavailable)?;
        let compiler = Context::full(&runtime).map_err(Failure::unavailable)?;
        let context = Context::custom::<Language>(&runtime).map_err(Failure::unavailable)?;
        let prelude = compile_in(&compiler, prelude)?;
        let evaluate = compile_in(&compiler, &compile(EVALUATE, Kind::Part)?.function)?;
        let evaluate = caught(&context, FailureKind::Unavailable, |ctx| {
            prelude.run(ctx)?;
            let evaluate: Function = evaluate.run(ctx)?.get::<Function>()?.call(())?;
            Ok(Persistent::save(ctx, evaluate))
        })?;
        Ok(Session { functions: HashMap::new(), evaluate, context, compiler })
    }

    /// Without `values`, it only compiles.
    pub fn evaluate(&mut self, pieces: &[String], values: &str) -> Outcome {
        if !self.functions.contains_key(pieces) {
            let bytecode = compile_in(&self.compiler, &expression_as_function(pieces)?)?;
            let function = caught(&self.context, FailureKind::Syntax, |ctx| {
                Ok(Persistent::save(ctx, bytecode.run(ctx)?.get::<Function>()?))
            })?;
            self.functions.insert(pieces.to_vec(), function);
        }
        if values.is_empty() {
            return Ok(None);
        }
        let json: Option<String> = caught(&self.context, FailureKind::Threw, |ctx| {
            let function = self.functions[pieces].clone().restore(ctx)?;
            self.evaluate.clone().restore(ctx)?.call((function, values))
        })?;
        if json.as_ref().is_some_and(|json| json.len() > MAX_RESULT_BYTES) {
            let cause = format!("its result is larger than {} MiB", MAX_RESULT_BYTES >> 20);
            return Err(Failure::new(FailureKind::TooMuchOutput, cause));
        }
        Ok(json)
    }
}

fn compile_in(compiler: &Context, source: &str) -> Result<Bytecode, Failure> {
    caught(compiler, FailureKind::Syntax, |ctx| Bytecode::compile(ctx, source))
}

fn caught<T>(
    context: &Context,
    kind: FailureKind,
    work: impl FnOnce(&Ctx) -> rquickjs::Result<T>,
) -> Result<T, Failure> {
    context.with(|ctx| {
        work(&ctx).map_err(|error| {
            let thrown = error.is_exception().then(|| ctx.catch().get::<Coerced<String>>().ok());
            Failure::new(kind, thrown.flatten().map_or_else(|| error.to_string(), |text| text.0))
        })
    })
}
