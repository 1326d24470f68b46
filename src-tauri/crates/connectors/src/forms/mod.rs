//! The forms connector: named actions whose fields the assistant fills in.

mod claims;
mod error;
mod evaluator;
mod folder;
mod jobs;
mod launch;
mod overlap;
mod tools;

use std::sync::Arc;

use futures::FutureExt;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

pub use claims::Claim;
pub use overlap::{NamedConfig, check_overlap};

use crate::config::{ConfigError, FormsConfig};
use crate::connector::{Connector, Context, Pending, Tools};
use crate::error::Error;
use crate::gate::{Call, Proposal};
use crate::host::Host;
use crate::runner::Runner;
use crate::tool::Tool;
use error::FormsError;
use folder::Folder;
use jobs::Jobs;

/// Each takes a thread, and may take a JavaScript worker.
const MAX_RESOLVING: usize = 4;

pub struct Forms {
    host: Host,
    folder: Arc<Folder>,
    jobs: Arc<Jobs>,
    runner: Runner,
    resolving: Semaphore,
    user: String,
    hash_key: [u8; 32],
    retired: CancellationToken,
}

pub fn start(config: &FormsConfig, context: Context) -> Result<Arc<Forms>, ConfigError> {
    let mut hash_key = [0; 32];
    getrandom::fill(&mut hash_key)
        .map_err(|error| ConfigError::Unavailable { cause: error.to_string() })?;
    let retired = CancellationToken::new();
    let folder = Arc::new(Folder::new(config, &context, retired.clone()));
    let jobs = Arc::new(Jobs::new(context.host.data(), context.share, &config.forms));
    tokio::spawn(retired.clone().run_until_cancelled_owned(folder.clone().follow()));
    tokio::spawn(jobs.clone().clean_up());
    Ok(Arc::new(Forms {
        host: context.host.clone(),
        folder,
        jobs,
        runner: Runner::new(&context),
        resolving: Semaphore::new(MAX_RESOLVING),
        user: user_name(),
        hash_key,
        retired,
    }))
}

impl Connector for Forms {
    fn instructions(&self) -> &'static str {
        "Each form is one action that the owner of this computer has prepared. Find one with \
         list_forms, and call resolve_field until `complete` is true: it names what is missing and \
         gives each choice's options. Ask the user rather than guess a value. Then call launch_job \
         with the same values and the payloadHash, and get_job for the outcome."
    }

    fn retire(&self) {
        self.retired.cancel();
        self.runner.retire();
    }

    fn pause(&self) {
        self.runner.stop_all();
    }

    fn stop(&self, id: &str) {
        self.runner.stop(id);
    }

    fn propose(self: Arc<Self>, call: Arc<Call>) -> Pending<Proposal> {
        async move {
            if call.request.tool == tools::LAUNCH_JOB.name {
                return Ok(self.prepared(&call).await?.proposal());
            }
            // The owner has asked about a tool that only reads. Its values may hold passwords.
            let mut proposal = Proposal::of(&call.arguments);
            proposal.0.retain(|(name, _)| !matches!(*name, "values" | "parent"));
            Ok(proposal)
        }
        .boxed()
    }

    fn recast(&self, error: Error) -> Error {
        FormsError::around(error)
    }
}

impl Tools for Forms {
    const TOOLS: &'static [&'static Tool<Self>] = &[
        &tools::LIST_FORMS,
        &tools::GET_FORM,
        &tools::RESOLVE_FIELD,
        &tools::LAUNCH_JOB,
        &tools::GET_JOB,
    ];
}

/// The account that Hubport runs under.
fn user_name() -> String {
    let named = ["USER", "USERNAME", "LOGNAME"].iter().find_map(std::env::var_os);
    let of_home = || Some(std::env::home_dir()?.file_name()?.to_owned());
    named.or_else(of_home).unwrap_or_default().to_string_lossy().into_owned()
}
