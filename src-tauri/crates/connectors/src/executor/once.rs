//! `terminal-run` and `python-run`: one command for the person at the keyboard, whose output is
//! passed on whole and as it comes.

use std::io::{self, Write};
use std::process::Stdio;

use hubport_process::{Tree, exit_code, spawn_detached};
use tokio::sync::watch;

use super::kernel::Kernel;
use super::site::Site;
use crate::config::ConnectorConfig;
use crate::connector::Context;
use crate::error::Error;
use crate::host::Host;
use crate::journal::{Outcome, Request, Via};
use crate::runner::{RunError, Runner};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Once {
    Terminal,
    /// A command that runs on after this process.
    Detached,
    Python,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OnceError(String);

/// Gives the exit code, or the process id of a detached command.
pub async fn run_once(host: &Host, kind: Once, text: &str, folder: &str) -> Result<i32, OnceError> {
    let (share, tool) = match kind {
        Once::Python => ("python-run", "execute_python"),
        Once::Terminal | Once::Detached => ("terminal-run", "execute_terminal"),
    };
    let request = Request {
        time: crate::time::now(),
        share: share.into(),
        via: Via::Owner,
        client: String::new(),
        tool: tool.into(),
        paths: (!folder.is_empty()).then(|| folder.to_owned()).into_iter().collect(),
        command: Some(text.to_owned()),
    };
    let context = Context { share, host, activity: &watch::Sender::default() };
    // The command does not wait for the log to open.
    let (started, ran) =
        tokio::join!(host.journal().start(request), run(context, kind, text, folder));
    let failure = ran.as_ref().err();
    let outcome = failure.map_or(Outcome::Ok, Error::outcome);
    host.journal().finish(started, outcome, failure.map(Error::detail));
    ran.map_err(|error| OnceError(error.to_string()))
}

async fn run(context: Context<'_>, kind: Once, text: &str, folder: &str) -> Result<i32, Error> {
    let site = Site::new(&ConnectorConfig::Combined, &context, &Runner::new(&context));
    let site = site.map_err(|_| Error::Internal)?;
    // A profile may take half a second to load.
    if std::env::var_os("SHLVL").is_some() {
        site.runner.skip_login_shell().await?;
    }
    let folder = site.folder(folder);
    if kind == Once::Python {
        let kernel = Kernel::start(&site, &folder).await?;
        return Ok(kernel.run_to_end(text, &folder, pass(io::stdout()), pass(io::stderr())).await);
    }
    let mut command = site.shell(text, &folder).await?;
    if kind == Once::Detached {
        return Ok(spawn_detached(command).map_err(RunError::Start)? as i32);
    }
    command.stdout(Stdio::inherit()).stderr(Stdio::inherit());
    let mut tree = Tree::spawn_attached(&mut command).map_err(RunError::Start)?;
    let status = tree.wait().await.map_err(RunError::Start)?;
    tree.release();
    Ok(exit_code(status))
}

/// Ends this process once the reader has gone, as a closed pipe would end Python itself.
fn pass(mut stream: impl Write) -> impl FnMut(&[u8]) {
    const BROKEN_PIPE: i32 = 141;
    move |bytes| {
        let written = stream.write_all(bytes).and_then(|()| stream.flush());
        if written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            std::process::exit(BROKEN_PIPE);
        }
    }
}
