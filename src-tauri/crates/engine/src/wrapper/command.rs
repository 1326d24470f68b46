//! How the wrapper is called.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{ExitStatus, Stdio};

use tokio::process::Command;

use super::Found;
use crate::credentials::{Account, Credentials, KEY_VARIABLE, URL_VARIABLE};
use crate::keyring::Prompt;
use crate::settings::Settings;
use crate::{Cause, Error, Home, SignIn, network, process};

/// All that it takes to register a server. A link is restarted when any of it changes.
#[derive(Clone, PartialEq)]
pub(crate) struct Registration {
    pub wrapper: Found,
    pub credentials: Credentials,
    pub proxy: Option<String>,
}

impl Registration {
    /// Assumed: the wrapper takes any program as the server, and passes its environment on to it.
    pub fn command(&self, server: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = process::command(&self.wrapper.program);
        command.arg("mcp").args(server);
        command.env(URL_VARIABLE, &self.credentials.url).env(KEY_VARIABLE, &self.credentials.key);
        if let Some(proxy) = network::proxy_for_link(self.proxy.as_deref(), &self.credentials.url) {
            command.envs(network::PROXY_VARIABLES.map(|name| (name, &proxy)));
        }
        let mut path: Vec<_> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
        for folder in &self.wrapper.extra_path {
            if !path.contains(folder) {
                path.push(folder.clone());
            }
        }
        if let Ok(path) = env::join_paths(path) {
            command.env("PATH", path);
        }
        if cfg!(windows)
            && !env::var("PATHEXT").is_ok_and(|all| all.to_uppercase().contains(".EXE"))
        {
            command.env("PATHEXT", ".COM;.EXE;.BAT;.CMD");
        }
        command
    }
}

/// Registers any stdio server with the saved sign-in, until the wrapper ends.
pub fn register_in_foreground(home: &Home, server: &[OsString]) -> Result<ExitStatus, Error> {
    let settings = Settings::load(home)?;
    let account = Account::load(home, settings.signed_in_at.is_some(), Prompt::Allowed);
    let credentials = account.credentials.ok_or_else(|| match account.status {
        SignIn::KeyringUnavailable { message } => Error::Keyring { message },
        SignIn::Invalid { message } => Error::io(Cause::BadSignIn { message }),
        _ => Error::io("not signed in to AI Hub; run `hubport login --url URL`"),
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let wrapper =
        runtime.map_err(Error::io)?.block_on(super::find(home, settings.wrapper.as_deref()));
    let wrapper = wrapper.ok_or_else(|| Error::io(super::MISSING))?;
    let registration = Registration { wrapper, credentials, proxy: settings.proxy };
    let mut command = registration.command(server);
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    process::run_in_foreground(command).map_err(Error::at(&registration.wrapper.program))
}
