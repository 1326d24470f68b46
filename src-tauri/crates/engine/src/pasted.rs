//! Addresses and keys as people paste them from a browser, a mail or a manual.

use url::{Host, Url};

use crate::Error;
use crate::credentials::{KEY_VARIABLE, URL_VARIABLE};

const MAX_KEY_BYTES: usize = 16 * 1024;

/// The hub's origin: the path of whichever page was open in the browser is dropped.
pub(crate) fn hub_address(pasted: &str) -> Result<String, Error> {
    let text = unwrap(pasted, URL_VARIABLE);
    let mut url = parse_with_default_scheme(&text, "https").ok_or(Error::BadAddress)?;
    if !text.contains("://") && is_loopback(&url) {
        url = parse_with_default_scheme(&text, "http").ok_or(Error::BadAddress)?;
    }
    check_hub_url(&url)?;
    Ok(url.origin().ascii_serialization())
}

pub(crate) fn check_hub_url(url: &Url) -> Result<(), Error> {
    if has_user(url) {
        return Err(Error::BadAddress);
    }
    match url.scheme() {
        "https" => Ok(()),
        "http" if is_loopback(url) => Ok(()),
        "http" => Err(Error::InsecureAddress),
        _ => Err(Error::BadAddress),
    }
}

pub(crate) fn key(pasted: &str) -> Result<String, Error> {
    let pasted = pasted.trim();
    let key = unwrap(pasted.split_once("Bearer ").map_or(pasted, |(_, key)| key), KEY_VARIABLE);
    let valid =
        (1..=MAX_KEY_BYTES).contains(&key.len()) && key.chars().all(|c| c.is_ascii_graphic());
    if valid { Ok(key) } else { Err(Error::BadKey) }
}

pub(crate) fn proxy(pasted: &str) -> Result<String, Error> {
    let url =
        parse_with_default_scheme(&unwrap(pasted, "HTTPS_PROXY"), "http").ok_or(Error::BadProxy)?;
    if has_user(&url) {
        return Err(Error::ProxyPassword);
    }
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::BadProxy);
    }
    Ok(url.origin().ascii_serialization())
}

/// Removes spaces, line breaks, invisible marks, quotes and a leading `VARIABLE=`.
fn unwrap(pasted: &str, variable: &str) -> String {
    let is_invisible =
        |c| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let text: String = pasted.chars().filter(|&c| !c.is_whitespace() && !is_invisible(c)).collect();
    let value = text.split_once(&format!("{variable}=")).map_or(&*text, |(_, value)| value);
    value.trim_matches(|c| "\"'`<>„“”‚‘’«»".contains(c)).to_owned()
}

fn parse_with_default_scheme(text: &str, scheme: &str) -> Option<Url> {
    let has_scheme = text.split_once("://").is_some_and(|(front, _)| !front.contains('/'));
    let url = if has_scheme { Url::parse(text) } else { Url::parse(&format!("{scheme}://{text}")) };
    // `https//hub` is a slip, not a machine named "https". URLs allow quotes in a name, but DNS does not.
    let is_name = |name: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        !matches!(name, "http" | "https") && name.chars().all(is_allowed)
    };
    url.ok().filter(|url| url.domain().is_none_or(is_name))
}

fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_addresses_are_understood() {
        for pasted in [
            "hub.example.com",
            "  https://hub.example.com/ \r\n",
            "HTTPS://Hub.Example.com:443/chat/12?x=1#top",
            "hub.example.com/login?next=https://other.example",
            "<https://hub.example.com>",
            "„https://hub.\u{200b}example.com“",
            "export AI_HUB_URL=\"https://hub.example.com\"",
        ] {
            assert_eq!(hub_address(pasted).unwrap(), "https://hub.example.com", "{pasted:?}");
        }
        assert_eq!(hub_address("hub.example.com:8443").unwrap(), "https://hub.example.com:8443");
        assert_eq!(hub_address("localhost:3000").unwrap(), "http://localhost:3000");
        assert_eq!(hub_address("http://[::1]:80/a").unwrap(), "http://[::1]");
    }

    #[test]
    fn plain_http_is_for_loopback_only() {
        for pasted in ["http://hub.example.com", "http://localhost.example.com", "http://192.0.2.1"]
        {
            assert!(matches!(hub_address(pasted), Err(Error::InsecureAddress)), "{pasted:?}");
        }
        for pasted in ["", "ftp://hub", "anna@example.com", "https://", "https//hub", "https:/hub"]
        {
            assert!(matches!(hub_address(pasted), Err(Error::BadAddress)), "{pasted:?}");
        }
    }

    #[test]
    fn pasted_keys_are_understood() {
        for pasted in [
            "sk-Ab/12==",
            "\u{feff} sk-Ab/12==\r\n",
            "sk-Ab\r\n/12==",
            "\"sk-Ab/12==\"",
            "Authorization: Bearer sk-Ab/12==",
            "$env:AI_HUB_API_KEY = 'sk-Ab/12=='",
        ] {
            assert_eq!(key(pasted).unwrap(), "sk-Ab/12==", "{pasted:?}");
        }
        for pasted in ["", " \n", "sk-Ab…", "••••", &"k".repeat(MAX_KEY_BYTES + 1)] {
            assert!(matches!(key(pasted), Err(Error::BadKey)), "{pasted:?}");
        }
    }

    #[test]
    fn a_proxy_needs_no_scheme_and_may_hold_no_password() {
        assert_eq!(proxy(" proxy.example:8080 ").unwrap(), "http://proxy.example:8080");
        assert!(matches!(proxy("http://anna:pw@proxy.example"), Err(Error::ProxyPassword)));
        assert!(matches!(proxy("socks5://proxy.example"), Err(Error::BadProxy)));
    }

    #[test]
    fn whatever_is_pasted_gives_a_safe_value_that_stays_as_it_is_or_a_refusal() {
        let seed = std::env::var("HUBPORT_SEED").map_or(1, |seed| seed.parse().unwrap());
        let rounds = if std::env::var_os("HUBPORT_LONG").is_some() { 2_000_000 } else { 10_000 };
        let mut random = fastrand::Rng::with_seed(seed);
        let pieces: Vec<_> = "https://|http://|://|hub.example|localhost|127.0.0.1|[::1]|0x7f.1|:80|:443|\
            /|\\|@|#|?|.|%2e|ü|\u{200b}|\u{3002}|\"|„|<|>| |\r\n|\0|Bearer |AI_HUB_URL=|AI_HUB_API_KEY=|sk-1"
            .split('|')
            .collect();
        for _ in 0..rounds {
            let pasted: String =
                (0..random.usize(1..7)).map(|_| *random.choice(&pieces).unwrap()).collect();
            if let Ok(origin) = hub_address(&pasted) {
                let url = Url::parse(&origin).unwrap();
                assert!(url.scheme() == "https" || is_loopback(&url), "{pasted:?}");
                assert!(!has_user(&url) && url.path() == "/", "{pasted:?}");
                // It is saved in front of the key, with a space between them.
                assert!(!origin.contains(' '), "{pasted:?}");
                assert_eq!(hub_address(&origin).ok(), Some(origin), "{pasted:?}");
            }
            if let Ok(address) = proxy(&pasted) {
                assert!(!address.contains('@'), "{pasted:?}");
                assert_eq!(proxy(&address).ok(), Some(address), "{pasted:?}");
            }
            if let Ok(found) = key(&pasted) {
                assert!(hyper::header::HeaderValue::from_str(&found).is_ok(), "{pasted:?}");
                assert!(!found.contains(char::is_whitespace), "{pasted:?}");
            }
        }
    }
}
