//! Bytes that travel outside the model: the one HTTP client, files from the hub, and files for it.

mod downloads;
mod hub;
mod outputs;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{Client, Proxy, redirect};
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls_platform_verifier::BuilderVerifierExt;
use url::Url;

pub use downloads::{Downloads, FILES};
pub use outputs::{Missing, OUTPUT_FILE_PATHS, Offered, Outputs};

use crate::confine::{Intent, Place};
use crate::error::{Error, Fault};
use crate::host::Host;
use crate::journal::Outcome;

const CONNECT_WAIT: Duration = Duration::from_secs(20);
/// The keyring may be waiting to be unlocked.
const SETTINGS_WAIT: Duration = Duration::from_secs(30);

/// Finds where a path leads, as a caller spelled it. It may block.
pub type Locate = Arc<dyn Fn(&str, Intent) -> Result<Place, Error> + Send + Sync>;

type WithProxy = (Option<String>, Client);

/// What the owner has set. Both may block, and fail with the reason.
pub trait Network: Send + Sync + 'static {
    fn hub(&self) -> Result<Hub, String>;
    /// `None` is the system's.
    fn proxy(&self) -> Result<Option<String>, String>;
}

/// Has no `Debug`, so that the key cannot slip into a log.
pub struct Hub {
    pub url: String,
    pub key: String,
}

#[derive(Default)]
pub struct Web {
    network: OnceLock<Box<dyn Network>>,
    /// The direct one, and the one for the latest choice of proxy.
    clients: Mutex<[Option<WithProxy>; 2]>,
}

#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error("The network cannot be used: {0}.")]
    Unavailable(String),
    #[error("`{0}` is not a file of AI Hub. A file_ref looks like /f/<hash>. Nothing was run.")]
    NotOfTheHub(String),
    #[error("`{file_ref}` could not be downloaded, so nothing was run: {cause}.")]
    Download { file_ref: String, cause: String },
}

impl Fault for WebError {
    fn outcome(&self) -> Outcome {
        if matches!(self, WebError::NotOfTheHub(_)) { Outcome::Refused } else { Outcome::Failed }
    }
}

impl Web {
    pub fn set(&self, network: impl Network) {
        let _ = self.network.set(Box::new(network));
    }

    fn client(&self, direct: bool) -> Result<Client, String> {
        let network = self.network.get().filter(|_| !direct);
        let proxy = network.map_or(Ok(None), |network| network.proxy())?;
        let kept = &mut self.clients.lock()[usize::from(direct)];
        if let Some((_, client)) = kept.as_ref().filter(|(former, _)| *former == proxy) {
            return Ok(client.clone());
        }
        let client = build(proxy.as_deref(), direct).map_err(|why| explain(&*why))?;
        Ok(kept.insert((proxy, client)).1.clone())
    }
}

/// A client for `url` that trusts what the system trusts, and follows no redirect.
pub async fn client(host: &Host, url: &Url) -> Result<Client, WebError> {
    // To a proxy, this computer's own address means the proxy's.
    let direct = match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(url::Host::Domain("localhost")),
    };
    ask(host, move |web| web.client(direct)).await.map_err(WebError::Unavailable)
}

/// The innermost causes: the outer ones only say that a request failed.
pub fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let causes: Vec<String> = std::iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect();
    causes[causes.len().saturating_sub(2)..].join(": ")
}

#[expect(deprecated, reason = "the alternative, aws-lc, is a far larger C library")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

async fn ask<T: Send + 'static>(
    host: &Host,
    question: impl FnOnce(&Web) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let host = host.clone();
    let asked = tokio::task::spawn_blocking(move || question(host.web()));
    let answer = tokio::time::timeout(SETTINGS_WAIT, asked).await.ok().and_then(Result::ok);
    answer.ok_or("the keyring or the settings do not answer")?
}

fn build(proxy: Option<&str>, direct: bool) -> Result<Client, Box<dyn std::error::Error>> {
    let tls = ClientConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()?
        .with_platform_verifier()?
        .with_no_client_auth();
    let client = Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("hubport/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_WAIT);
    Ok(match proxy {
        Some(proxy) => client.proxy(Proxy::all(proxy)?),
        None if direct => client.no_proxy(),
        None => client,
    }
    .build()?)
}
