//! Asking the hub for a file.

use std::time::Duration;

use reqwest::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode};
use url::Url;

use super::{Hub, ask, client, explain};
use crate::host::Host;

const MAX_REDIRECTS: usize = 5;
const SILENCE_WAIT: Duration = Duration::from_secs(60);

impl Hub {
    pub(super) async fn of(host: &Host) -> Result<Hub, String> {
        ask(host, |web| web.network.get().ok_or("no hub is set up")?.hub()).await
    }

    /// Assumed: `/f/<hash>` lies below the hub's address. `None` for anything else, so that the key
    /// opens no other part of the hub.
    pub(super) fn address_of(&self, file_ref: &str) -> Option<Url> {
        let base = self.url.trim_end_matches('/');
        let files = Url::parse(&format!("{base}/f/")).ok()?;
        let url = match file_ref.trim() {
            path if path.starts_with("/f/") => Url::parse(&format!("{base}{path}")).ok()?,
            whole => Url::parse(whole).ok()?,
        };
        let below = url.as_str().strip_prefix(files.as_str())?.split(['?', '#']).next()?;
        let below = percent_encoding::percent_decode_str(below).decode_utf8().ok()?;
        let climbs = below.split(['/', '\\', ';']).any(|part| part == "..");
        (!below.is_empty() && !climbs).then_some(url)
    }

    /// Assumed: the key is a bearer token. A redirect may lead to a storage service, but the key
    /// stays behind, even if the way leads back.
    pub(super) async fn open(&self, host: &Host, mut url: Url) -> Result<Response, String> {
        let (origin, mut is_home) = (url.origin(), true);
        for redirects in 0..=MAX_REDIRECTS {
            is_home &= url.origin() == origin;
            let client = client(host, &url).await.map_err(|why| why.to_string())?;
            let request = client.get(url.clone());
            let request = if is_home { request.bearer_auth(&self.key) } else { request };
            let response = patiently(request.send()).await?;
            let header = |name| response.headers().get(name).and_then(|it| it.to_str().ok());
            let is_page = header(CONTENT_TYPE).is_some_and(|it| it.starts_with("text/html"))
                && header(CONTENT_DISPOSITION).is_none();
            let next = match response.status() {
                StatusCode::OK if redirects > 0 && is_page => {
                    return Err("the hub led to a web page instead, such as its sign-in".into());
                }
                StatusCode::OK => return Ok(response),
                status if status.is_redirection() => {
                    header(LOCATION).and_then(|it| url.join(it).ok())
                }
                status => return Err(format!("the hub answered {status}")),
            };
            url = next
                .filter(|next| [url.scheme(), "https"].contains(&next.scheme()))
                .ok_or("the hub redirected to an address that is missing or not encrypted")?;
        }
        Err(format!("the hub redirected more than {MAX_REDIRECTS} times"))
    }
}

/// The address is left out of errors, as a redirect's may hold a signature.
pub async fn patiently<T>(step: impl Future<Output = reqwest::Result<T>>) -> Result<T, String> {
    let done = tokio::time::timeout(SILENCE_WAIT, step).await;
    done.map_err(|_| "the hub stopped answering")?.map_err(|why| explain(&why.without_url()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hubs_own_files_have_an_address() {
        let hub = Hub { url: "https://hub.example/ai/".into(), key: String::new() };
        for fine in ["/f/a1", " /f/a1 ", "https://HUB.example:443/ai/f/a1"] {
            assert_eq!(hub.address_of(fine).unwrap().as_str(), "https://hub.example/ai/f/a1");
        }
        for other in [
            "a1",
            "/f/",
            "/api/keys",
            "/f/../api",
            "/f/%2e%2e/api",
            "/f/..%2Fapi",
            "/f/..;/api",
            "/f/a\\..\\..\\api",
            "//other.example/f/a1",
            "http://hub.example/ai/f/a1",
            "https://hub.example:8443/ai/f/a1",
            "https://hub.example.other.example/ai/f/a1",
            "https://hub.example@other.example/ai/f/a1",
        ] {
            assert_eq!(hub.address_of(other), None, "{other}");
        }
    }
}
