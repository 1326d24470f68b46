//! From a request to a share: the token, then `Host` and `Origin`, then the share's gate.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hubport_connectors::{Caller, Session, Via};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Method, Request, StatusCode};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use rmcp::transport::streamable_http_server::session::SessionId;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::sessions::Sessions;
use crate::Error;
use crate::supervisor::Served;

const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;
const SESSION_HEADER: &str = "mcp-session-id";

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

pub(crate) struct Wanted {
    pub share: Served,
    pub token_hash: String,
}

pub(super) struct Routes {
    origins: Vec<String>,
    hosts: Vec<String>,
    by_share: Mutex<HashMap<String, Arc<Route>>>,
}

struct Route {
    token_hash: String,
    service: StreamableHttpService<Session, LocalSessionManager>,
    sessions: Sessions,
    revoked: CancellationToken,
}

pub(crate) fn new_token() -> Result<String, Error> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(Error::io)?;
    Ok(format!("hubport_{}", blake3::Hash::from(random).to_hex()))
}

pub(crate) fn hash_token(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

impl Routes {
    pub fn new(origins: Vec<String>, hosts: Vec<String>) -> Self {
        Self { origins, hosts, by_share: Mutex::default() }
    }

    /// Sessions and streams of a token that is no longer wanted end at once.
    pub fn set(&self, shares: Vec<Wanted>) {
        let mut routes = self.by_share.lock();
        routes.retain(|name, route| {
            let stays = (shares.iter())
                .any(|wanted| wanted.share.name == *name && wanted.token_hash == route.token_hash);
            if !stays {
                route.revoke();
            }
            stays
        });
        for wanted in shares {
            routes.entry(wanted.share.name.clone()).or_insert_with(|| Arc::new(self.route(wanted)));
        }
    }

    pub async fn answer(&self, request: Request<Incoming>) -> Response {
        // An unknown share gets the same answer as a wrong token, so names cannot be probed.
        let Some(route) = self.authorized(&request) else { return unauthorized() };
        let answer = route.revoked.run_until_cancelled(route.answer(request)).await;
        answer.unwrap_or_else(unauthorized)
    }

    fn authorized(&self, request: &Request<Incoming>) -> Option<Arc<Route>> {
        let share = request.uri().path().strip_prefix("/mcp/")?.trim_end_matches('/');
        let route =
            self.by_share.lock().get(&*percent_decode_str(share).decode_utf8().ok()?)?.clone();
        let (scheme, token) =
            request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        // Hashes are compared, so the time that takes says nothing of the token.
        (scheme.eq_ignore_ascii_case("bearer") && hash_token(token.trim()) == route.token_hash)
            .then_some(route)
    }

    fn route(&self, Wanted { share, token_hash }: Wanted) -> Route {
        let revoked = CancellationToken::new();
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(&self.hosts)
            .with_allowed_origins(&self.origins)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            .with_cancellation_token(revoked.clone());
        let sessions = Sessions::new();
        let session = move || Ok(share.gate.session(Caller { via: Via::Http, on_request: None }));
        let service = StreamableHttpService::new(session, sessions.manager(), config);
        Route { token_hash, service, sessions, revoked }
    }
}

impl Route {
    async fn answer(&self, request: Request<Incoming>) -> Response {
        let in_use = session_of(request.headers()).and_then(|id| self.sessions.enter(id));
        let is_call = in_use.is_some() && request.method() == Method::POST;
        let response = self.service.handle(request).await;
        if let Some(new) = session_of(response.headers()).map(SessionId::from) {
            self.sessions.admit(new).await;
        }
        if is_call {
            return as_json(response).await;
        }
        // A session is in use for as long as its event stream is open.
        response.map(|body| {
            let held = move |frame| {
                let _ = &in_use;
                frame
            };
            body.map_frame(held).boxed()
        })
    }

    fn revoke(&self) {
        self.revoked.cancel();
        self.sessions.close_all();
    }
}

fn session_of(headers: &HeaderMap) -> Option<&str> {
    headers.get(SESSION_HEADER)?.to_str().ok()
}

/// rmcp answers a call within a session as an event stream, and some clients refuse an event over
/// 1 MiB. They take any size as plain JSON. The stream ends with the result.
async fn as_json(response: Response) -> Response {
    if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != "text/event-stream") {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let Ok(events) = body.collect().await.map(|body| body.to_bytes());
    let result = (events.rsplit(|&byte| byte == b'\n'))
        .find_map(|line| line.strip_prefix(b"data:"))
        .filter(|data| !data.trim_ascii().is_empty());
    let Some(result) = result else {
        return plain(StatusCode::GONE, "The request was cancelled, or its session has ended.");
    };
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Response::from_parts(head, Full::new(events.slice_ref(result.trim_ascii())).boxed())
}

fn unauthorized() -> Response {
    let mut response = plain(StatusCode::UNAUTHORIZED, "This needs the share's bearer token.");
    response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response
}

fn plain(status: StatusCode, text: &'static str) -> Response {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    response
}
