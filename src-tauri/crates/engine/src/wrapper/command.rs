//! How the wrapper is called.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{ExitStatus, Stdio};

use tokio::process::Command;

use super::Found;
use crate::credentials::{Credentials, KEY_VARIABLE, URL_VARIABLE};
use crate::policy::in_force;
use crate::process::search_path;
use crate::{ConnectorKind, Error, Home, network, process};

/// All that it takes to register a server. A link is restarted when any of it changes.
#[derive(Clone, PartialEq)]
pub(crate) struct Registration {
    pub wrapper: Found,
    pub credentials: Credentials,
    pub proxy: Option<String>,
    pub proxy_is_managed: bool,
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
        for name in network::BYPASS_VARIABLES.iter().filter(|_| self.proxy_is_managed) {
            command.env_remove(name);
        }
        search_path::set(&mut command, &search_path::merged(&self.wrapper.extra_path));
        command
    }
}

/// Registers any stdio server with the saved sign-in, until the wrapper ends.
pub fn register_in_foreground(home: &Home, server: &[OsString]) -> Result<ExitStatus, Error> {
    let (policy, settings) = in_force(home)?;
    policy.check_kind(ConnectorKind::Mcp)?;
    let server = if policy.limits_files() { own_server(home, server)? } else { server.to_vec() };
    let credentials = Credentials::in_force(home, &policy, &settings)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let wrapper =
        runtime.map_err(Error::io)?.block_on(super::find(home, settings.wrapper.as_deref()));
    let wrapper = wrapper.ok_or_else(|| Error::io(super::MISSING))?;
    let registration = Registration {
        wrapper,
        credentials,
        proxy: settings.proxy,
        proxy_is_managed: policy.proxy.is_some(),
    };
    let mut command = registration.command(server);
    command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
    process::run_in_foreground(command).map_err(Error::at(&registration.wrapper.program))
}

/// Only Hubport keeps to the policy. It is named by its full path, whatever `PATH` says.
fn own_server(home: &Home, server: &[OsString]) -> Result<Vec<OsString>, Error> {
    let own = home.program();
    let is_own = |program: &OsStr| {
        [own.file_name(), own.file_stem()].contains(&Some(program))
            || Path::new(program)
                .canonicalize()
                .is_ok_and(|real| own.canonicalize().ok() == Some(real))
    };
    match server {
        [program, arguments @ ..] if is_own(program) => Ok([&[own.into()], arguments].concat()),
        _ => Err(Error::io(
            "your organisation limits what may be shared, so only `hubport` itself can be registered",
        )),
    }
}
