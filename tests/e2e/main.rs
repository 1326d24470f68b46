//! Tests of the real programs, in one binary so that they are linked once.
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod automation;
#[cfg(target_os = "linux")]
mod desktop;
mod documents;
mod engine;
mod filesystem;
mod forms;
mod js;
#[cfg(target_os = "linux")]
mod reliability;
mod terminal;

pub use hubport_tests as support;
