//! What Hubport's tools do. Nothing here knows of settings, the engine or the window.

mod config;
mod confine;
mod error;
mod filesystem;
mod gate;
mod glob;
mod host;
mod job;
mod journal;
mod page;
mod session;
mod status;
mod storage;
mod text;
mod time;
mod tool;

pub use config::{
    ConfigError, ConnectorConfig, FilesystemConfig, Permission, Volume, is_broad_folder,
};
pub use filesystem::filesystem_tools;
pub use gate::{Caller, Closed, Gate};
pub use host::{Host, Places};
pub use hubport_documents::run_worker as run_document_worker;
pub use journal::{ActivityEntry, ActivityQuery, Journal, JournalError, Outcome, UndoError, Via};
pub use session::{ServeError, Session};
pub use status::{IndexProgress, RootState, RootStatus, ShareActivity};
pub use time::{TimeError, parse_time};
pub use tool::ToolInfo;
