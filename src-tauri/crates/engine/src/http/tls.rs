use std::fmt::Display;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::{Error, HttpSettings, network};

/// Checks the settings and reads their files. `None` is plain HTTP, which only loopback may use.
pub(crate) fn load_tls(settings: &HttpSettings) -> Result<Option<TlsAcceptor>, Error> {
    let is_host = |host: &&String| host.parse::<IpAddr>().is_ok() || url::Host::parse(host).is_ok();
    if let Some(host) = settings.hosts.iter().find(|host| !is_host(host) || !host.is_ascii()) {
        return Err(Error::io(format_args!(
            "{host:?} is not a host name; give it in ASCII, without scheme or port"
        )));
    }
    let (certificate, key) = match (&settings.certificate, &settings.private_key) {
        (Some(certificate), Some(key)) => (certificate, key),
        (None, None) if settings.address.ip().is_loopback() => return Ok(None),
        (None, None) => return Err(Error::TlsRequired),
        _ => {
            return Err(Error::Tls {
                message: "give both a certificate and its private key".into(),
            });
        }
    };
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .map_err(|why| unusable("certificate", certificate, why))?;
    // The parser's own message could quote a line of the key.
    let private_key = PrivateKeyDer::from_pem_file(key)
        .map_err(|_| unusable("private key", key, "it is not a readable, unencrypted PEM file"))?;
    let config = ServerConfig::builder_with_provider(network::cryptography())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, private_key))
        .map_err(|why| unusable("certificate", certificate, why))?;
    Ok(Some(TlsAcceptor::from(Arc::new(config))))
}

fn unusable(what: &str, path: &Path, why: impl Display) -> Error {
    Error::Tls { message: format!("the {what} {} cannot be used: {why}", path.display()) }
}
