//! The way to the hub: proxy, server and certificate. One HEAD request, without the key.

use std::error::Error;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hubport_connectors::explain;
use reqwest::{Client, Proxy, StatusCode, redirect};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use rustls_platform_verifier::Verifier;
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::Url;
use x509_cert::der::Decode;

use super::{Check, Problem, Subject};
use crate::network;

const PROXY_WAIT: Duration = Duration::from_secs(4);
const HUB_WAIT: Duration = Duration::from_secs(8);

pub(super) async fn check(hub: &str, chosen_proxy: Option<&str>) -> [Check; 3] {
    let proxy = network::proxy_towards(chosen_proxy, hub);
    if let Some(proxy) = &proxy
        && let Err(why) = reach(proxy).await
    {
        return stopped_by_proxy(
            Problem::ProxyUnreachable,
            format!("{proxy} does not answer: {why}"),
        );
    }
    let seen = Arc::new(OnceLock::new());
    let answer = request(hub, chosen_proxy, seen.clone()).await.map_err(|why| explain(&*why));
    let proxy_refused = match &answer {
        Ok(status) => *status == StatusCode::PROXY_AUTHENTICATION_REQUIRED,
        // The HTTP library does not export the type of this error.
        Err(why) => why.contains("proxy authorization required"),
    };
    if proxy_refused {
        let detail = format!(
            "{} asks for a sign-in (407). Hubport cannot answer NTLM or Kerberos: ask your IT to \
             let {hub} through, or name a local relay with `hubport set proxy`.",
            proxy.as_deref().unwrap_or("A proxy"),
        );
        return stopped_by_proxy(Problem::ProxyNeedsSignIn, detail);
    }
    let certificate = match seen.get() {
        Some(Seen { issuer, fault: None }) => {
            Check::ok(Subject::Certificate, format!("Issued by {issuer}."))
        }
        Some(Seen { issuer, fault: Some(fault) }) => Check::failed(
            Subject::Certificate,
            Problem::CertificateUntrusted,
            format!("This computer does not trust the certificate issued by {issuer}: {fault}"),
        ),
        None => Check::skipped(Subject::Certificate, "None was presented."),
    };
    let server = match answer {
        Ok(status) if status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED => {
            Check::failed(Subject::Hub, Problem::HubUnreachable, format!("{hub} answers {status}."))
        }
        Ok(_) => Check::ok(Subject::Hub, format!("{hub} answers.")),
        Err(_) if certificate.problem.is_some() => {
            Check::skipped(Subject::Hub, "Not asked, because of its certificate.")
        }
        Err(why) => Check::failed(Subject::Hub, Problem::HubUnreachable, format!("{hub}: {why}")),
    };
    [Check::ok(Subject::Proxy, proxy.as_deref().unwrap_or("None is used.")), server, certificate]
}

fn stopped_by_proxy(problem: Problem, detail: String) -> [Check; 3] {
    let untried = |subject| Check::skipped(subject, "Not tried, because of the proxy.");
    [
        Check::failed(Subject::Proxy, problem, detail),
        untried(Subject::Hub),
        untried(Subject::Certificate),
    ]
}

type Failure = Box<dyn Error + Send + Sync>;

async fn reach(proxy: &str) -> Result<(), Failure> {
    let url = Url::parse(proxy)?;
    let (host, port) = url.host_str().zip(url.port_or_known_default()).ok_or("it has no port")?;
    timeout(PROXY_WAIT, TcpStream::connect(format!("{host}:{port}"))).await??;
    Ok(())
}

async fn request(
    hub: &str,
    chosen_proxy: Option<&str>,
    seen: Arc<OnceLock<Seen>>,
) -> Result<StatusCode, Failure> {
    let cryptography = network::cryptography();
    let system = Verifier::new(cryptography.clone())?;
    let tls = ClientConfig::builder_with_provider(cryptography)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Witness { system, seen }))
        .with_no_client_auth();
    let mut client = Client::builder()
        .tls_backend_preconfigured(tls)
        .redirect(redirect::Policy::none())
        .timeout(HUB_WAIT);
    if let Some(proxy) = chosen_proxy {
        client = client.proxy(Proxy::all(proxy)?);
    }
    Ok(client.build()?.head(hub).send().await?.status())
}

#[derive(Debug)]
struct Seen {
    issuer: String,
    fault: Option<String>,
}

/// Leaves every decision to the system's trust store, and notes who issued the certificate:
/// behind TLS inspection, that name is what tells IT which root is missing.
#[derive(Debug)]
struct Witness {
    system: Verifier,
    seen: Arc<OnceLock<Seen>>,
}

impl ServerCertVerifier for Witness {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let verdict = self.system.verify_server_cert(certificate, chain, name, ocsp, now);
        let issuer = issuer_of(certificate).unwrap_or_else(|| "an unknown authority".to_owned());
        let _ =
            self.seen.set(Seen { issuer, fault: verdict.as_ref().err().map(ToString::to_string) });
        verdict
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.system.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.system.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.system.supported_verify_schemes()
    }
}

fn issuer_of(certificate: &[u8]) -> Option<String> {
    let parsed = x509_cert::Certificate::from_der(certificate).ok()?;
    let issuer = parsed.tbs_certificate().issuer();
    let names = [issuer.common_name(), issuer.organization()].into_iter().flatten().flatten();
    names.map(String::from).reduce(|name, organisation| format!("{name} ({organisation})"))
}
