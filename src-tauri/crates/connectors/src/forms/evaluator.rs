//! Runs a form's JavaScript in a worker, for code on a blocking thread.

use std::time::{Duration, Instant};

use hubport_forms::{Evaluator, Failure, HELPERS};
use hubport_script::{ExpressionError, Expressions};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::host::Host;

/// For all expressions of a call. Each has a limit of its own too.
const TIME_PER_CALL: Duration = Duration::from_secs(20);

pub struct Javascript {
    expressions: Expressions,
    limits: Limits,
}

struct Limits {
    runtime: Handle,
    cancelled: CancellationToken,
    deadline: Instant,
}

impl Javascript {
    /// Starts no worker until one is needed.
    pub fn new(host: &Host, cancelled: CancellationToken) -> Javascript {
        let limits = Limits {
            runtime: Handle::current(),
            cancelled,
            deadline: Instant::now() + TIME_PER_CALL,
        };
        Javascript { expressions: host.scripts().expressions(HELPERS), limits }
    }
}

impl Evaluator for Javascript {
    fn check(&mut self, pieces: &[String]) -> Result<(), Failure> {
        self.limits.run(self.expressions.check(pieces))
    }

    fn evaluate(
        &mut self,
        pieces: &[String],
        values: &[Option<&str>],
    ) -> Result<Option<String>, Failure> {
        self.limits.run(self.expressions.evaluate(pieces, values))
    }

    fn matches(&mut self, pattern: &str, text: &str) -> Result<bool, Failure> {
        self.limits.run(self.expressions.matches(pattern, text))
    }
}

impl Limits {
    fn run<T>(&self, work: impl Future<Output = Result<T, ExpressionError>>) -> Result<T, Failure> {
        if Instant::now() > self.deadline {
            let seconds = TIME_PER_CALL.as_secs();
            return Err(Failure::Failed(format!("the form's expressions took over {seconds} s")));
        }
        match self.runtime.block_on(self.cancelled.run_until_cancelled(work)) {
            Some(Ok(result)) => Ok(result),
            Some(Err(error @ ExpressionError::Invalid(_))) => {
                Err(Failure::Invalid(error.to_string()))
            }
            Some(Err(error)) => Err(Failure::Failed(error.to_string())),
            None => Err(Failure::Failed("the call was cancelled".into())),
        }
    }
}
