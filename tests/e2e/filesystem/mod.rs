//! The filesystem connector, run alone as `hubport filesystem-connector`.

mod changes;
mod confinement;
mod crashes;
#[cfg(target_os = "linux")]
pub mod drives;
mod encodings;
#[cfg(unix)]
mod links;
mod listing;
pub mod office;
mod resources;
mod search;
mod secrets;
mod tools;
mod undo;
#[cfg(windows)]
mod windows;
mod writing;
