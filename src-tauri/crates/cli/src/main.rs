//! `hubport`, the console program.

mod activity;
mod args;
mod automation;
mod connect;
mod http;
mod run;
mod serve;
mod shares;
mod sign_in;
mod status;
mod terminal;

use std::io;
use std::process::ExitCode;

use args::{Command, Setting};
use hubport_connectors::Once;
use hubport_engine::{Home, Policy, Store};

// The unwinder is linked in, so that the program needs no shared library but the C library.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() -> ExitCode {
    // SAFETY: no other thread runs yet.
    unsafe { hubport_engine::hide_key() };
    match run(args::parse()) {
        Ok(code) => code,
        // The reader has all it wants, as in `hubport activity | head`.
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    let home = || anyhow::Ok(Home::locate_for(std::env::current_exe()?)?);
    let store = || anyhow::Ok(Store::new(&home()?));
    match command {
        Command::DocumentWorker => return Ok(hubport_connectors::run_document_worker()),
        Command::ScriptWorker => return Ok(hubport_connectors::run_script_worker()),
        Command::JsTypes => terminal::print(hubport_connectors::SCRIPT_DECLARATIONS.trim_end())?,
        Command::Connector(connector) => serve::connector(&home()?, connector.into())?,
        Command::TerminalRun { background, working_dir, command } => {
            let kind = if background { Once::Detached } else { Once::Terminal };
            run::once(&home()?, kind, &command, working_dir)?;
        }
        Command::PythonRun { working_dir, code } => {
            run::once(&home()?, Once::Python, &code, working_dir)?
        }
        Command::Run => serve::engine(home()?)?,
        Command::Connect { name } => connect::pipe(&home()?, &name)?,
        Command::Mcp { command } => {
            let status = hubport_engine::register_in_foreground(&home()?, &command)?;
            std::process::exit(status.code().unwrap_or(1));
        }
        Command::Share(command) => shares::run(&home()?, command)?,
        Command::Automation(command) => automation::run(&home()?, command)?,
        Command::Login { url } => sign_in::login(&store()?, url)?,
        Command::Logout => sign_in::logout(&store()?)?,
        Command::Status { json } => status::show(&home()?, json)?,
        Command::Policy => terminal::print(serde_json::to_string_pretty(&Policy::readable()?)?)?,
        Command::Doctor { json, support_file } => {
            return status::doctor(&home()?, json, support_file.as_deref());
        }
        Command::Pause { duration } => store()?.pause(duration)?,
        Command::Resume => store()?.resume()?,
        Command::Activity(flags) => activity::show(&home()?, flags)?,
        Command::Undo(flags) => activity::undo(&home()?, flags)?,
        Command::Http(command) => http::run(&home()?, command)?,
        Command::Set(Setting::Wrapper { file }) => store()?.set_wrapper(file)?,
        Command::Set(Setting::Proxy { url }) => store()?.set_proxy(url)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
