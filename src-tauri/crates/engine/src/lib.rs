//! Hubport's engine: what the owner wants, what is true, and the work that joins the two.

mod activity;
mod approval;
#[cfg(test)]
mod approval_tests;
mod automation;
mod backoff;
mod clients;
mod commands;
mod credentials;
mod doctor;
mod engine;
mod error;
#[cfg(test)]
#[cfg(unix)]
mod forms_tests;
mod granted;
mod home;
mod http;
mod job;
mod keyring;
mod link;
mod logging;
pub mod menu;
mod network;
mod overlap;
mod pasted;
mod policy;
mod preferences;
mod remote;
mod settings;
mod share_name;
mod snapshot;
mod socket;
mod store;
mod supervisor;
mod support_file;
#[cfg(test)]
mod tests;
mod wrapper;

pub use activity::{CsvFormat, all_activity, write_csv};
pub use approval::Answer;
pub use automation::{
    Action, Automation, AutomationCause, AutomationError, AutomationState, AutomationStatus,
    DEFAULT_ATTEMPTS, Occasion, Run, RunOutcome, RunOutput, RunSummary, Trigger,
};
pub use clients::{Preview, PreviewEntry, TestCall, client_config, test_call};
pub use doctor::{Check, Problem, Subject, Verdict};
pub use engine::{Engine, Role, StartError};
pub use error::Error;
pub use granted::reach_saved_shares;
pub use home::{Home, HomeError};
use hubport_process as process;
pub use hubport_process::hide_key;
pub use logging::start_logging;
pub use overlap::keep_forms_apart;
pub use policy::{ConnectorKind, Policy, Preset};
pub use preferences::{HttpSettings, Pause, Preferences};
pub use remote::{current_snapshot, run_doctor};
pub use share_name::{check_share_name, suggest_share_name};
pub use snapshot::{Cause, HttpStatus, ShareState, ShareStatus, SignIn, Snapshot, Wrapper};
pub use socket::{SessionPipes, open_session};
pub use store::{HttpAccess, Store};
pub use support_file::write_support_file;
pub use wrapper::{WRAPPER_DOCS_URL, register_in_foreground};
