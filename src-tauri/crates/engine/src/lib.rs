//! Hubport's engine: what the owner wants, what is true, and the work that joins the two.

pub mod menu;
mod preferences;
mod snapshot;

pub use preferences::{HttpSettings, Pause, Preferences};
pub use snapshot::{Cause, HttpStatus, ShareState, ShareStatus, SignIn, Snapshot, Wrapper};
