//! "Check connection": each thing that a share depends on, tried now.

mod hub;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hubport_connectors::RootState;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use ts_rs::TS;

use crate::credentials::{Account, Credentials, KEYRING_WAIT};
use crate::job::blocking;
use crate::keyring::Prompt;
use crate::policy::{folders_of, in_force};
use crate::settings::Settings;
use crate::{Cause, Error, Home, Policy, ShareState, ShareStatus, SignIn, Snapshot, wrapper};

const FOLDER_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Check {
    pub subject: Subject,
    pub verdict: Verdict,
    pub problem: Option<Problem>,
    /// In English.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Subject {
    Policy,
    Settings,
    Keyring,
    SignIn,
    Proxy,
    Hub,
    Certificate,
    Wrapper,
    Folder { share: String, path: PathBuf },
    Link { share: String },
    Http,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Ok,
    /// Not tried, or not needed as Hubport is set up.
    Skipped,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    PolicyUnreadable,
    ConnectorForbidden,
    SettingsUnreadable,
    KeyringUnavailable,
    SignedOut,
    BadSignIn,
    ProxyUnreachable,
    ProxyNeedsSignIn,
    HubUnreachable,
    CertificateUntrusted,
    WrapperMissing,
    FolderOffline,
    FolderStalled,
    FolderDenied,
    FolderForbidden,
    FolderBlockedByMacos,
    LinkDown,
    HttpDown,
}

impl Check {
    fn ok(subject: Subject, detail: impl ToString) -> Self {
        Self { subject, verdict: Verdict::Ok, problem: None, detail: detail.to_string() }
    }

    fn skipped(subject: Subject, detail: impl ToString) -> Self {
        Self { verdict: Verdict::Skipped, ..Self::ok(subject, detail) }
    }

    fn failed(subject: Subject, problem: Problem, detail: impl ToString) -> Self {
        Self { verdict: Verdict::Failed, problem: Some(problem), ..Self::ok(subject, detail) }
    }

    /// A fault in something that the owner does not use is shown, but fails nothing.
    fn excused_if(self, unused: bool) -> Self {
        if unused && self.verdict == Verdict::Failed {
            return Self { verdict: Verdict::Skipped, ..self };
        }
        self
    }
}

/// `snapshot` is the running engine's, if there is one.
pub(crate) async fn examine(home: &Home, snapshot: Option<&Snapshot>) -> Vec<Check> {
    let settings_home = home.clone();
    let (policy, settings) = match blocking(move || in_force(&settings_home)).await {
        Ok(both) => both,
        Err(why @ Error::PolicyUnreadable { .. }) => {
            return vec![Check::failed(Subject::Policy, Problem::PolicyUnreadable, why)];
        }
        Err(why) => {
            return vec![Check::failed(Subject::Settings, Problem::SettingsUnreadable, why)];
        }
    };
    let (connection, wrapper, folders) = tokio::join!(
        check_connection(home, &settings, policy.hub_url.clone()),
        wrapper::find(home, settings.wrapper.as_deref()),
        check_folders(&settings, &policy),
    );
    let signed_out = connection.iter().any(|check| check.problem == Some(Problem::SignedOut));

    let mut checks = vec![Check::ok(Subject::Settings, home.settings_file().display())];
    if policy != Policy::default() {
        checks.push(Check::ok(Subject::Policy, "Your organisation manages some settings."));
    }
    checks.extend(connection);
    checks.push(match wrapper {
        Some(found) => Check::ok(Subject::Wrapper, found.program.display()),
        None => Check::failed(Subject::Wrapper, Problem::WrapperMissing, wrapper::MISSING)
            .excused_if(signed_out),
    });
    checks.extend(folders);
    if let Some(snapshot) = snapshot {
        checks.extend(snapshot.shares.iter().filter_map(check_link));
        if let Some(problem) = &snapshot.http.problem {
            checks.push(Check::failed(Subject::Http, Problem::HttpDown, problem));
        } else if snapshot.http.listening {
            checks.push(Check::ok(Subject::Http, "Listening."));
        }
    }
    checks
}

async fn check_connection(home: &Home, settings: &Settings, hub: Option<String>) -> Vec<Check> {
    let saved = settings.signed_in_at.is_some();
    let keyring_home = home.clone();
    let read = blocking(move || Credentials::load(&keyring_home, Prompt::Allowed).map(drop));
    let no_answer = || Err(Error::Keyring { message: "it is waiting to be unlocked".to_owned() });
    let keyring = timeout(KEYRING_WAIT, read).await.unwrap_or_else(|_| no_answer());

    let (account_home, readable) = (home.clone(), saved && keyring.is_ok());
    let account = blocking(move || {
        Ok(Account::load(&account_home, readable, hub.as_deref(), Prompt::Allowed))
    });
    let status = account.await.unwrap_or_default().status;
    let needs_keyring = saved && !matches!(status, SignIn::SignedIn { .. });
    let mut checks = vec![match &keyring {
        Ok(()) => Check::ok(Subject::Keyring, "It can be read."),
        Err(why) => Check::failed(Subject::Keyring, Problem::KeyringUnavailable, why)
            .excused_if(!needs_keyring),
    }];
    match status {
        SignIn::SignedIn { url, .. } => {
            checks.push(Check::ok(Subject::SignIn, &url));
            checks.extend(hub::check(&url, settings.proxy.as_deref()).await);
            return checks;
        }
        SignIn::Invalid { message } => {
            checks.push(Check::failed(Subject::SignIn, Problem::BadSignIn, message));
        }
        _ if saved && keyring.is_err() => {
            checks.push(Check::skipped(Subject::SignIn, "It is in the keyring."));
        }
        _ => checks.push(
            Check::failed(Subject::SignIn, Problem::SignedOut, Cause::SignedOut).excused_if(true),
        ),
    }
    let untried = [Subject::Proxy, Subject::Hub, Subject::Certificate];
    checks.extend(untried.map(|subject| Check::skipped(subject, "Not tried without a sign-in.")));
    checks
}

async fn check_folders(settings: &Settings, policy: &Policy) -> Vec<Check> {
    let mut running = Vec::new();
    for share in &settings.shares {
        for path in folders_of(&share.connector) {
            let check = check_folder(share.name.clone(), path, policy.clone());
            running.push((tokio::spawn(check), share.enabled));
        }
    }
    let mut checks = Vec::new();
    for (check, enabled) in running {
        checks.extend(check.await.map(|check| check.excused_if(!enabled)));
    }
    checks
}

async fn check_folder(share: String, path: PathBuf, policy: Policy) -> Check {
    let folder = path.clone();
    let state = timeout(FOLDER_WAIT, blocking(move || Ok(folder_state(&folder, &policy)))).await;
    let state = state.ok().and_then(Result::ok).unwrap_or(RootState::Stalled);
    let detail = Cause::Folder { path: path.clone(), state };
    let subject = Subject::Folder { share, path };
    let problem = match state {
        RootState::Ready => return Check::ok(subject, detail),
        RootState::Offline => Problem::FolderOffline,
        RootState::Stalled => Problem::FolderStalled,
        RootState::Denied => Problem::FolderDenied,
        RootState::Forbidden => Problem::FolderForbidden,
        RootState::BlockedByMacos => Problem::FolderBlockedByMacos,
    };
    Check::failed(subject, problem, detail)
}

fn folder_state(folder: &Path, policy: &Policy) -> RootState {
    let first_entry = fs::read_dir(folder).and_then(|mut entries| entries.next().transpose());
    match first_entry {
        Ok(_) if policy.allows_folder(folder) => RootState::Ready,
        Ok(_) => RootState::Forbidden,
        Err(error) => RootState::from(&error),
    }
}

fn check_link(share: &ShareStatus) -> Option<Check> {
    let subject = Subject::Link { share: share.name.clone() };
    let cause = match (share.state, share.cause.clone()) {
        (ShareState::Connected, _) => return Some(Check::ok(subject, &share.detail)),
        (ShareState::Connecting, _) => return Some(Check::skipped(subject, &share.detail)),
        (_, Some(cause @ Cause::ConnectorForbidden)) => {
            return Some(Check::failed(subject, Problem::ConnectorForbidden, cause));
        }
        // Checks go into the support file, and the wrapper's words do not.
        (_, Some(Cause::LinkEnded { exit_code, lasting, .. })) => {
            Cause::LinkEnded { exit_code, last_words: String::new(), lasting }
        }
        (_, Some(cause @ (Cause::WrapperFailed { .. } | Cause::BadConfig { .. }))) => cause,
        _ => return None,
    };
    Some(Check::failed(subject, Problem::LinkDown, cause))
}
