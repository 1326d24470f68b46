//! `fetch`, to the hosts that the owner has listed and to no other.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Response, StatusCode};
use serde::{Deserialize, Serialize};
use url::Url;

use super::JsError;
use crate::config::ConfigError;
use crate::error::Error;
use crate::host::Host;
use crate::web;

const MAX_REDIRECTS: usize = 10;
const MAX_BODY_BYTES: usize = 32 << 20;
/// They would lead to another site on the same address, or belong to the connection.
const RESERVED_HEADERS: [HeaderName; 5] = [
    header::HOST,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];
/// Any other header may hold a key, and does not follow a redirect to another origin.
const HARMLESS_HEADERS: [HeaderName; 3] =
    [header::ACCEPT, header::ACCEPT_LANGUAGE, header::CONTENT_TYPE];

pub struct Hosts(Vec<Listed>);

struct Listed {
    /// As URLs spell it: in lower case, and in Punycode.
    name: String,
    /// It was listed as `*.name`.
    only_below: bool,
    port: Option<u16>,
}

#[derive(Deserialize)]
pub struct Request {
    url: String,
    method: Option<String>,
    headers: Vec<(String, String)>,
    base64: Option<String>,
    #[serde(default)]
    redirect: Redirect,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Redirect {
    #[default]
    Follow,
    Manual,
    Error,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fetched {
    status: u16,
    status_text: &'static str,
    url: String,
    redirected: bool,
    headers: Vec<(String, String)>,
    base64: String,
}

impl Hosts {
    pub fn parse(hosts: &[String]) -> Result<Hosts, ConfigError> {
        let parse = |host: &String| {
            Listed::parse(host.trim()).ok_or_else(|| ConfigError::BadFlag {
                flag: "--allow-host".into(),
                cause: format!(
                    "`{host}` is not a host. Write api.example.com, *.example.com or example.com:8443"
                ),
            })
        };
        hosts.iter().map(parse).collect::<Result<_, _>>().map(Hosts)
    }

    fn check(&self, url: &Url) -> Result<(), Error> {
        let refusal = if !matches!(url.scheme(), "http" | "https") {
            "fetch takes only http and https addresses.".into()
        } else if self.0.iter().any(|listed| listed.covers(url)) {
            return Ok(());
        } else {
            format!(
                "The host `{}` is not listed for this share. Only its owner can add it (--allow-host).",
                &url[url::Position::BeforeHost..url::Position::AfterPort]
            )
        };
        Err(JsError::Refused(refusal).into())
    }
}

impl Listed {
    fn parse(host: &str) -> Option<Listed> {
        let below = host.strip_prefix("*.");
        let host = below.unwrap_or(host);
        let (name, port) = match host.rsplit_once(':').filter(|_| !host.ends_with(']')) {
            Some((name, port)) => (name, Some(port.parse().ok()?)),
            None => (host, None),
        };
        let name = url::Host::parse(name).ok()?;
        let fits = match &name {
            url::Host::Domain(domain) => !domain.contains(['*', ',', ';']),
            _ => below.is_none(),
        };
        fits.then(|| Listed { name: name.to_string(), only_below: below.is_some(), port })
    }

    fn covers(&self, url: &Url) -> bool {
        let before = url.host_str().and_then(|host| host.strip_suffix(&self.name));
        before.is_some_and(|it| if self.only_below { it.ends_with('.') } else { it.is_empty() })
            && (self.port.is_none() || self.port == url.port_or_known_default())
    }
}

pub async fn fetch(host: &Host, hosts: &Hosts, request: Request) -> Result<Fetched, Error> {
    let mut url = Url::parse(&request.url)
        .map_err(|why| Error::argument("url", format!("is not an address: {why}")))?;
    let method = request.method.as_deref().unwrap_or("GET").to_uppercase();
    let mut method = Method::from_bytes(method.as_bytes())
        .ok()
        .filter(|method| method != Method::CONNECT)
        .ok_or_else(|| Error::argument("method", "is not one that fetch can send"))?;
    let mut headers = header_map(&request.headers)?;
    let body = request.base64.map(|text| STANDARD.decode(text)).transpose();
    let mut body = body.map_err(|_| Error::Internal)?;

    for redirects in 0..=MAX_REDIRECTS {
        hosts.check(&url)?;
        let client = web::client(host, &url).await?;
        let mut sending = client.request(method.clone(), url.clone()).headers(headers.clone());
        if let Some(body) = &body {
            sending = sending.body(body.clone());
        }
        let response = sending.send().await.map_err(|why| failed(&url, explain(why)))?;
        let next = match location(&url, &response) {
            Some(_) if request.redirect == Redirect::Error => {
                return Err(failed(&url, "it redirects"));
            }
            Some(next) if request.redirect == Redirect::Follow => next,
            _ => return read(response, url, redirects > 0).await,
        };
        let becomes_get = match response.status() {
            StatusCode::SEE_OTHER => method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => method == Method::POST,
            _ => false,
        };
        if becomes_get {
            (method, body) = (Method::GET, None);
            headers.remove(header::CONTENT_TYPE);
        }
        if next.origin() != url.origin() {
            let kept = |name: HeaderName| Some((name.clone(), headers.remove(name)?));
            headers = HARMLESS_HEADERS.into_iter().filter_map(kept).collect();
        }
        url = next;
    }
    Err(failed(&url, format!("it redirects more than {MAX_REDIRECTS} times")))
}

fn header_map(pairs: &[(String, String)]) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        let wrong = || Error::argument("headers", format!("cannot hold this `{name}`"));
        let name = HeaderName::try_from(name).map_err(|_| wrong())?;
        let value = HeaderValue::try_from(value.trim()).map_err(|_| wrong())?;
        if !RESERVED_HEADERS.contains(&name) {
            headers.try_append(name, value).map_err(|_| wrong())?;
        }
    }
    Ok(headers)
}

fn location(from: &Url, response: &Response) -> Option<Url> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let target = response.headers().get(header::LOCATION).filter(|_| is_redirect)?;
    from.join(&String::from_utf8_lossy(target.as_bytes())).ok()
}

async fn read(mut response: Response, url: Url, redirected: bool) -> Result<Fetched, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|why| failed(&url, explain(why)))? {
        if body.len() + chunk.len() > MAX_BODY_BYTES {
            let cause = format!("its answer is larger than {} MiB", MAX_BODY_BYTES >> 20);
            return Err(failed(&url, cause));
        }
        body.extend_from_slice(&chunk);
    }
    let pair = |(name, value): (&HeaderName, &HeaderValue)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    Ok(Fetched {
        status: response.status().as_u16(),
        status_text: response.status().canonical_reason().unwrap_or_default(),
        url: url.into(),
        redirected,
        headers: response.headers().iter().map(pair).collect(),
        base64: STANDARD.encode(body),
    })
}

/// An address may hold a key, and errors are kept in an automation's runs.
fn explain(error: reqwest::Error) -> String {
    web::explain(&error.without_url())
}

fn failed(url: &Url, cause: impl std::fmt::Display) -> Error {
    let host = url.host_str().unwrap_or_default();
    JsError::Failed(format!("The request to `{host}` failed: {cause}.")).into()
}
