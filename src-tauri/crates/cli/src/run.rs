//! `terminal-run` and `python-run`.

use hubport_connectors::{ConnectorConfig, Host, Once, run_once};
use hubport_engine::{Home, Policy};
use tokio::runtime::Builder;

use crate::terminal::print;

/// Ends this process with the command's exit code.
pub fn once(home: &Home, kind: Once, text: &str, folder: Option<String>) -> anyhow::Result<()> {
    let like =
        if kind == Once::Python { ConnectorConfig::Python } else { ConnectorConfig::Terminal };
    Policy::readable()?.check_connector(&like)?;
    let host = Host::new(home.places());
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let ran = runtime.block_on(run_once(&host, kind, text, &folder.unwrap_or_default()));
    host.shutdown();
    runtime.shutdown_background();
    match kind {
        Once::Detached => Ok(print(ran?)?),
        // On Windows, an exit code has more than a byte.
        Once::Terminal | Once::Python => std::process::exit(ran?),
    }
}
