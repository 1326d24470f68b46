//! What Hubport's tools do. Nothing here knows of settings, the engine or the window.

mod config;
mod confine;
mod connector;
mod error;
mod executor;
mod filesystem;
mod forms;
mod gate;
mod glob;
mod host;
mod job;
mod journal;
mod js;
mod knowledge;
mod page;
mod runner;
mod sandbox;
mod session;
mod status;
mod storage;
mod text;
mod time;
mod tool;
mod web;

pub use config::{
    ConfigError, ConnectorConfig, FilesystemConfig, FormsConfig, JsConfig, Permission, Profile,
    SandboxConfig, Volume, is_broad_folder,
};
pub use connector::tools_of;
pub use executor::{Once, OnceError, run_once};
pub use filesystem::{FileBatch, FileFeed, check_pattern};
pub use forms::{Claim, NamedConfig, check_overlap};
pub use gate::{Allowance, Approval, Caller, Closed, Detail, Gate, Question, Questions, visible};
pub use gate::{Chain, Errand, ErrandError, check_arguments};
pub use host::{Host, Places};
pub use hubport_documents::run_worker as run_document_worker;
pub use hubport_script::{DECLARATIONS as SCRIPT_DECLARATIONS, run_worker as run_script_worker};
pub use journal::{ActivityEntry, ActivityQuery, Journal, JournalError, Outcome, UndoError, Via};
pub use js::{Reach, Shares};
pub use knowledge::{Space, StoredEvent};
pub use session::{HANDSHAKE, ServeError, Session};
pub use status::{BrokenForm, IndexProgress, RootState, RootStatus, RunningCommand, ShareActivity};
pub use storage::{StorageError, create_private_dir, from_json, open_database};
pub use time::{TimeError, parse_time};
pub use tool::ToolInfo;
pub use web::{Hub, Network, cryptography, explain};
