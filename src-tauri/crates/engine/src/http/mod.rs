//! Streamable HTTP. The port is open only while some share has a token.

mod route;
mod sessions;
mod tls;

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use route::Routes;
pub(crate) use route::{Wanted, hash_token, new_token};
pub(crate) use tls::load_tls;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::job::blocking;
use crate::{Error, HttpSettings, HttpStatus};

const MAX_CONNECTIONS: usize = 128;
const HANDSHAKE_WAIT: Duration = Duration::from_secs(10);
/// For a request's headers, and so also for an idle connection.
const HEADER_WAIT: Duration = Duration::from_secs(30);
/// The supervisor waits for these files, and a stalled drive must not keep it from closing shares.
const CERTIFICATE_WAIT: Duration = Duration::from_secs(5);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Default)]
pub(crate) struct Server {
    settings: HttpSettings,
    listening: Option<Listening>,
    problem: Option<String>,
}

struct Listening {
    port: u16,
    routes: Arc<Routes>,
    task: JoinHandle<()>,
}

impl Server {
    pub async fn apply(&mut self, settings: &HttpSettings, shares: Vec<Wanted>) {
        if (shares.is_empty() || *settings != self.settings)
            && let Some(mut old) = self.listening.take()
        {
            // The port is free only once the task is gone.
            old.task.abort();
            let _ = (&mut old.task).await;
        }
        self.settings = settings.clone();
        self.problem = None;
        if !shares.is_empty() && self.listening.is_none() {
            match Listening::start(settings).await {
                Ok(listening) => self.listening = Some(listening),
                Err(error) => {
                    tracing::warn!(%error, "HTTP is not served");
                    self.problem = Some(error.to_string());
                }
            }
        }
        if let Some(listening) = &self.listening {
            listening.routes.set(shares);
        }
    }

    pub fn status(&self) -> HttpStatus {
        HttpStatus {
            settings: self.settings.clone(),
            listening: self.listening.is_some(),
            problem: self.problem.clone(),
        }
    }

    pub fn url(&self, share: &str) -> String {
        let port = self.listening.as_ref().map_or(self.settings.address.port(), |open| open.port);
        share_url(&self.settings, port, share)
    }
}

pub(crate) fn share_url(settings: &HttpSettings, port: u16, share: &str) -> String {
    let share = utf8_percent_encode(share, ESCAPED);
    format!("{}://{}:{port}/mcp/{share}", scheme(settings), hosts(settings)[0])
}

fn scheme(settings: &HttpSettings) -> &'static str {
    if settings.certificate.is_some() { "https" } else { "http" }
}

/// The names that a request may carry as `Host`, the one to show first.
fn hosts(settings: &HttpSettings) -> Vec<String> {
    let own = Some(settings.address.ip()).filter(|address| !address.is_unspecified());
    let named = settings.hosts.iter().cloned().chain(own.map(|address| address.to_string()));
    let bracketed = |host: String| match host.parse() {
        Ok(IpAddr::V6(address)) => format!("[{address}]"),
        _ => host,
    };
    named.chain(["localhost", "127.0.0.1", "::1"].map(String::from)).map(bracketed).collect()
}

impl Listening {
    async fn start(settings: &HttpSettings) -> Result<Self, Error> {
        let tls_settings = settings.clone();
        let tls = timeout(CERTIFICATE_WAIT, blocking(move || load_tls(&tls_settings))).await;
        let tls =
            tls.map_err(|_| Error::io("the drive with the certificate does not answer"))??;
        let failed = |why| Error::io(format_args!("cannot listen on {}: {why}", settings.address));
        let listener = TcpListener::bind(settings.address).await.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let hosts = hosts(settings);
        let origins = hosts.iter().map(|host| format!("{}://{host}:{port}", scheme(settings)));
        let routes = Arc::new(Routes::new(origins.collect(), hosts));
        tracing::info!(address = %settings.address.ip(), port, "serving HTTP");
        Ok(Self { port, task: tokio::spawn(accept(listener, tls, routes.clone())), routes })
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.task.abort();
        self.routes.set(Vec::new());
    }
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, routes: Arc<Routes>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(200)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        if connections.len() >= MAX_CONNECTIONS {
            continue;
        }
        let _ = stream.set_nodelay(true);
        let (tls, routes) = (tls.clone(), routes.clone());
        connections.spawn(async move {
            let Some(tls) = tls else { return serve(stream, &routes).await };
            if let Ok(Ok(stream)) = timeout(HANDSHAKE_WAIT, tls.accept(stream)).await {
                serve(stream, &routes).await;
            }
        });
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, routes: &Routes) {
    let answer = service_fn(|request| async { Ok::<_, Infallible>(routes.answer(request).await) });
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_WAIT)
        .serve_connection(TokioIo::new(stream), answer)
        .await;
}
