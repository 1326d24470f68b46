//! What the owner must act on, and when to tell them.

use std::time::{Duration, Instant};

use hubport_connectors::RootState;

use super::Language;
use crate::{AutomationState, Cause, ShareStatus, Snapshot};

/// After a login or a wake, drives and the keyring need a while to come up by themselves.
pub(super) const GRACE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    pub title: String,
    pub body: String,
    /// `None` where the cause lies outside any one share.
    pub(super) share: Option<String>,
    key: &'static str,
    grace: Duration,
}

/// Announces each alert once, after it has outlasted its grace, and again only if it returns.
#[derive(Debug, Default)]
pub struct Announcer {
    /// With the time at which each is due, until it has been announced.
    standing: Vec<(Alert, Option<Instant>)>,
}

impl Announcer {
    /// Gives the alerts to show now. Call it on each snapshot and at `next_due`.
    pub fn due(&mut self, snapshot: &Snapshot, language: Language, now: Instant) -> Vec<Alert> {
        let earlier = std::mem::take(&mut self.standing);
        let mut ripe = Vec::new();
        for alert in of(snapshot, language) {
            let known = earlier.iter().find(|(known, _)| known.has_cause_of(&alert));
            let mut due = known.map_or(Some(now + alert.grace), |(_, due)| *due);
            if due.take_if(|due| *due <= now).is_some() {
                ripe.push(alert.clone());
            }
            self.standing.push((alert, due));
        }
        ripe
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.standing.iter().filter_map(|(_, due)| *due).min()
    }
}

impl Alert {
    fn new(key: &'static str, grace: Duration, language: Language) -> Self {
        let (title, body) = (language.text(key), language.text("notify.fix"));
        Self { title, body, share: None, key, grace }
    }

    fn has_cause_of(&self, other: &Self) -> bool {
        self.key == other.key && self.share == other.share
    }
}

/// One alert per cause.
pub(super) fn of(snapshot: &Snapshot, language: Language) -> Vec<Alert> {
    if snapshot.policy.problem.is_some() {
        return vec![Alert::new("cause.policy", Duration::ZERO, language)];
    }
    if snapshot.settings_problem.is_some() {
        return vec![Alert::new("cause.settings", Duration::ZERO, language)];
    }
    let mut alerts: Vec<Alert> = Vec::new();
    for alert in snapshot.shares.iter().filter_map(|share| of_share(share, language)) {
        if !alerts.iter().any(|known| known.has_cause_of(&alert)) {
            alerts.push(alert);
        }
    }
    if snapshot.http.problem.is_some() {
        alerts.push(Alert::new("cause.http", GRACE, language));
    }
    if snapshot.automations_problem.is_some() {
        alerts.push(Alert::new("cause.automations", GRACE, language));
    }
    if snapshot.automations.iter().any(|it| it.state == AutomationState::Attention) {
        alerts.push(Alert::new("cause.automation", GRACE, language));
    }
    alerts
}

pub(super) fn of_share(share: &ShareStatus, language: Language) -> Option<Alert> {
    let alert = |key| Alert::new(key, GRACE, language);
    let own = |key| Alert { share: Some(share.name.clone()), ..alert(key) };
    Some(match share.cause.as_ref()? {
        Cause::SignedOut | Cause::LinkEnded { lasting: false, .. } => return None,
        Cause::LinkEnded { .. } => Alert::new("cause.link-ended", Duration::ZERO, language),
        Cause::WrapperMissing => alert("cause.wrapper-missing"),
        Cause::WrapperFailed { .. } => alert("cause.wrapper-failed"),
        Cause::KeyringUnavailable { .. } => alert("cause.keyring-unavailable"),
        Cause::BadSignIn { .. } => alert("cause.bad-sign-in"),
        Cause::BadConfig { .. } => own("cause.bad-config"),
        Cause::ConnectorForbidden => own("cause.connector-forbidden"),
        Cause::Folder { path, state } => Alert {
            body: language.fill("notify.fix-folder", &[("path", &path.to_string_lossy())]),
            ..own(match state {
                RootState::Ready => return None,
                RootState::Offline => "cause.folder-offline",
                RootState::Stalled => "cause.folder-stalled",
                RootState::Denied => "cause.folder-denied",
                RootState::Forbidden => "cause.folder-forbidden",
                RootState::BlockedByMacos => "cause.folder-blocked-by-macos",
            })
        },
    })
}
