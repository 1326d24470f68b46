//! What Hubport's tools do. Nothing here knows of settings, the engine or the window.

mod config;
mod status;

pub use config::{ConnectorConfig, FilesystemConfig, Permission, Volume};
pub use status::{IndexProgress, RootState, RootStatus, ShareActivity};
