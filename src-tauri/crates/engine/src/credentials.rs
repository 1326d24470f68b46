//! The hub's address and key: from the environment, else from the keyring.

use std::env;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use url::Url;

use crate::backoff::Backoff;
use crate::job::{Report, blocking};
use crate::keyring::{Keyring, Prompt};
use crate::settings::Settings;
use crate::{Cause, Error, Home, Policy, SignIn, pasted, process};

/// Assumed: `ai-hub-cli` reads these two variables.
pub(crate) const URL_VARIABLE: &str = "AI_HUB_URL";
pub(crate) use crate::process::KEY_VARIABLE;

pub(crate) const KEYRING_WAIT: Duration = Duration::from_secs(5);
const ENTRY: &str = "sign-in";

/// Has no `Debug` or `Serialize`, so that the key cannot slip into a log or the window.
#[derive(Clone, PartialEq)]
pub(crate) struct Credentials {
    pub url: String,
    pub key: String,
}

#[derive(Clone, Default)]
pub(crate) struct Account {
    pub status: SignIn,
    pub credentials: Option<Credentials>,
}

impl Credentials {
    /// Blocks on the keyring.
    pub fn in_force(home: &Home, policy: &Policy, settings: &Settings) -> Result<Self, Error> {
        let saved = settings.signed_in_at.is_some();
        let account = Account::load(home, saved, policy.hub_url.as_deref(), Prompt::Allowed);
        account.credentials.ok_or_else(|| match account.status {
            SignIn::KeyringUnavailable { message } => Error::Keyring { message },
            SignIn::Invalid { message } => Error::io(Cause::BadSignIn { message }),
            _ => Error::io("not signed in to AI Hub; run `hubport login --url URL`"),
        })
    }

    pub fn save(&self, home: &Home) -> Result<(), Error> {
        Keyring::open(home, Prompt::Allowed)?.set(ENTRY, &format!("{} {}", self.url, self.key))
    }

    /// A key for another hub goes neither there nor to `hub`.
    fn held_to(self, hub: Option<&str>) -> Result<Self, String> {
        let Some(url) = hub.map(str::to_owned) else { return Ok(self) };
        if pasted::hub_address(&url).ok() != pasted::hub_address(&self.url).ok() {
            return Err(format!("it is for {}, but {}", self.url, Error::HubManaged { url }));
        }
        Ok(Self { url, ..self })
    }

    pub fn delete(home: &Home) -> Result<(), Error> {
        Keyring::open(home, Prompt::Allowed)?.delete(ENTRY)
    }

    pub fn load(home: &Home, prompt: Prompt) -> Result<Option<Self>, Error> {
        let saved = Keyring::open(home, prompt)?.get(ENTRY)?;
        let pair = saved.as_ref().and_then(|saved| saved.split_once(' '));
        Ok(pair.map(|(url, key)| Self { url: url.to_owned(), key: key.to_owned() }))
    }
}

impl Account {
    pub fn without_credentials(status: SignIn) -> Self {
        Self { status, credentials: None }
    }

    /// Blocks on the keyring, which is read only if `saved` says that it holds a sign-in.
    /// `hub` is the only one that the policy allows.
    pub fn load(home: &Home, saved: bool, hub: Option<&str>, prompt: Prompt) -> Self {
        let [url, key] = [env::var(URL_VARIABLE).ok(), process::inherited_key()]
            .map(|value| value.filter(|value| !value.trim().is_empty()));
        let needs_keyring = saved && (url.is_none() || key.is_none());
        let stored = match needs_keyring.then(|| Credentials::load(home, prompt)).transpose() {
            Ok(stored) => stored.flatten(),
            Err(Error::Keyring { message }) => return Self::keyring_unavailable(message),
            Err(other) => return Self::keyring_unavailable(other.to_string()),
        };
        let from_environment = url.is_some() || key.is_some();
        let url = url.or(hub.filter(|_| stored.is_none()).map(str::to_owned));
        let combined = combine(url, key, stored);
        match combined.and_then(|found| found.map(|found| found.held_to(hub)).transpose()) {
            Ok(None) => Self::default(),
            Ok(Some(credentials)) => Self {
                status: SignIn::SignedIn { url: credentials.url.clone(), from_environment },
                credentials: Some(credentials),
            },
            Err(message) => Self::without_credentials(SignIn::Invalid { message }),
        }
    }

    /// Reports the account, and tries again for as long as the keyring is locked or missing.
    pub async fn keep_loading(home: Home, saved: bool, hub: Option<String>, report: Report<Self>) {
        let mut backoff = Backoff::default();
        let mut prompt = Prompt::Allowed;
        loop {
            let (home, hub) = (home.clone(), hub.clone());
            let attempt = blocking(move || Ok(Self::load(&home, saved, hub.as_deref(), prompt)));
            tokio::pin!(attempt);
            let account = match timeout(KEYRING_WAIT, &mut attempt).await {
                Ok(account) => account,
                Err(_) => {
                    report.set(Self::keyring_unavailable("it is waiting to be unlocked".into()));
                    attempt.await
                }
            };
            let account = account.unwrap_or_else(|why| Self::keyring_unavailable(why.to_string()));
            let try_again = matches!(account.status, SignIn::KeyringUnavailable { .. });
            report.set(account);
            if !try_again {
                return;
            }
            prompt = Prompt::Never;
            sleep(backoff.next_wait()).await;
        }
    }

    fn keyring_unavailable(message: String) -> Self {
        Self::without_credentials(SignIn::KeyringUnavailable { message })
    }
}

fn combine(
    url: Option<String>,
    key: Option<String>,
    stored: Option<Credentials>,
) -> Result<Option<Credentials>, String> {
    let url = url.map(|url| check_url(url.trim())).transpose();
    let url = url.map_err(|why| format!("{URL_VARIABLE}: {why}"))?;
    let key = key.map(|key| pasted::key(&key)).transpose();
    let key = key.map_err(|why| format!("{KEY_VARIABLE}: {why}"))?;
    match (url, key, stored) {
        (Some(url), Some(key), _) => Ok(Some(Credentials { url, key })),
        (None, Some(key), Some(stored)) => Ok(Some(Credentials { key, ..stored })),
        (Some(url), None, Some(stored)) => {
            if pasted::hub_address(&url).is_ok_and(|origin| origin == stored.url) {
                return Ok(Some(Credentials { url, ..stored }));
            }
            Err(format!(
                "{URL_VARIABLE} names another hub than the saved key is for; set {KEY_VARIABLE} too"
            ))
        }
        (None, None, stored) => Ok(stored),
        (_, _, None) => Ok(None),
    }
}

/// Unlike a pasted address, one from the environment keeps its path.
pub(crate) fn check_url(text: &str) -> Result<String, Error> {
    match Url::parse(text) {
        Ok(url) if url.has_host() => pasted::check_hub_url(&url).map(|()| text.to_owned()),
        _ => pasted::hub_address(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn combined(url: Option<&str>, key: Option<&str>) -> Result<String, String> {
        let stored = Credentials { url: "https://saved.example".into(), key: "saved".into() };
        let found = combine(url.map(Into::into), key.map(Into::into), Some(stored))?.unwrap();
        Ok(format!("{} {}", found.url, found.key))
    }

    #[test]
    fn the_environment_overrides_the_saved_sign_in() {
        assert_eq!(combined(None, None).unwrap(), "https://saved.example saved");
        assert_eq!(combined(None, Some("k")).unwrap(), "https://saved.example k");
        assert_eq!(
            combined(Some("https://b.example/x"), Some("k")).unwrap(),
            "https://b.example/x k"
        );
    }

    #[test]
    fn the_saved_key_goes_to_no_other_hub_and_never_in_the_clear() {
        assert!(combined(Some("https://b.example"), None).unwrap_err().contains(KEY_VARIABLE));
        assert!(combined(Some("https://saved.example/"), None).is_ok());
        assert!(combined(Some("http://b.example"), Some("k")).unwrap_err().contains("https"));
    }
}
