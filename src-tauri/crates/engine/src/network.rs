//! The one choice of proxy.

use std::env;

pub(crate) use hubport_connectors::cryptography;
use hubport_connectors::{Hub, Network};
use hyper_util::client::proxy::matcher::Matcher;

use crate::Home;
use crate::credentials::Credentials;
use crate::policy::in_force;

pub(crate) const PROXY_VARIABLES: [&str; 4] =
    ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"];

/// Ways around a proxy that the policy sets.
pub(crate) const BYPASS_VARIABLES: [&str; 4] = ["NO_PROXY", "no_proxy", "ALL_PROXY", "all_proxy"];

/// The proxy on the way to `hub`, without any password: the owner's, else the system's.
pub(crate) fn proxy_towards(chosen: Option<&str>, hub: &str) -> Option<String> {
    if let Some(chosen) = chosen {
        return Some(chosen.to_owned());
    }
    let found = Matcher::from_system().intercept(&hub.parse().ok()?)?;
    Some(found.uri().to_string().trim_end_matches('/').to_owned())
}

/// Console programs seldom read the system's proxy settings, so the link is told through its
/// environment. Variables that the user has set are inherited as they are, password included.
pub(crate) fn proxy_for_link(chosen: Option<&str>, hub: &str) -> Option<String> {
    let inherited = PROXY_VARIABLES.iter().chain(&["ALL_PROXY", "all_proxy"]);
    if chosen.is_none() && inherited.filter_map(env::var_os).any(|value| !value.is_empty()) {
        return None;
    }
    proxy_towards(chosen, hub)
}

/// Read anew at each use, so that a connector needs no restart after a sign-in.
impl Network for Home {
    fn hub(&self) -> Result<Hub, String> {
        let found = in_force(self)
            .and_then(|(policy, settings)| Credentials::in_force(self, &policy, &settings));
        found.map(|Credentials { url, key }| Hub { url, key }).map_err(|why| why.to_string())
    }

    fn proxy(&self) -> Result<Option<String>, String> {
        in_force(self).map(|(_, settings)| settings.proxy).map_err(|why| why.to_string())
    }
}
