//! One share at work: its gate and its link.

use std::sync::Arc;

use hubport_connectors::{Closed, ConnectorConfig, Gate, Host, RootState, ShareActivity};
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::activity::last_use;
use crate::job::{Job, blocking};
use crate::link::{CurrentRun, Link, LinkState};
use crate::settings::Share;
use crate::store::{forget_share, with_tracking};
use crate::wrapper::Registration;
use crate::{Cause, Home, ShareState, ShareStatus, http};

/// What a client's session needs of a share.
#[derive(Clone)]
pub(crate) struct Served {
    pub name: String,
    pub gate: Gate,
    pub link: CurrentRun,
    pub removed: CancellationToken,
}

pub(super) struct RunningShare {
    pub saved: Share,
    /// The policy forbids its kind of connector.
    pub forbidden: bool,
    served: Served,
    /// What the gate was last set to.
    gate: Option<GateSetting>,
    config_problem: Option<String>,
    link: Option<Link>,
    /// The last use before this engine started. The job also passes on changes of activity.
    earlier_use: Job<Option<Timestamp>>,
}

#[derive(PartialEq)]
enum GateSetting {
    Closed(Closed),
    Paused(ConnectorConfig),
    Open(ConnectorConfig),
}

impl RunningShare {
    pub fn new(saved: &Share, host: &Host, changed: &Arc<Notify>) -> Self {
        let gate = Gate::new(&saved.name, host);
        host.shares().register(&saved.name, &gate);
        let mut activity = gate.activity();
        let (journal, name) = (host.journal().clone(), saved.name.clone());
        let earlier_use = Job::start(None, changed, |report| async move {
            let earlier = blocking(move || last_use(&journal, name)).await.unwrap_or_default();
            report.set(earlier);
            while activity.changed().await.is_ok() {
                report.set(earlier);
            }
        });
        Self {
            saved: saved.clone(),
            forbidden: false,
            served: Served {
                name: saved.name.clone(),
                gate,
                link: CurrentRun::default(),
                removed: CancellationToken::new(),
            },
            gate: None,
            config_problem: None,
            link: None,
            earlier_use,
        }
    }

    pub fn served(&self) -> Served {
        self.served.clone()
    }

    pub fn http_route(&self) -> Option<http::Wanted> {
        Some(http::Wanted { share: self.served(), token_hash: self.saved.http_token_hash.clone()? })
    }

    pub fn set_gate(&mut self, home: &Home, paused: bool) {
        self.served.gate.set_approval(self.saved.approval());
        let config = || with_tracking(home, &self.saved.name, &self.saved.connector);
        let wanted = match (self.is_on(), paused) {
            (false, _) if self.saved.enabled => GateSetting::Closed(Closed::Forbidden),
            (false, _) => GateSetting::Closed(Closed::Off),
            (true, true) => GateSetting::Paused(config()),
            (true, false) => GateSetting::Open(config()),
        };
        if self.gate.as_ref() == Some(&wanted) {
            return;
        }
        let gate = &self.served.gate;
        let outcome = match &wanted {
            GateSetting::Closed(why) => {
                gate.close(*why);
                Ok(())
            }
            GateSetting::Paused(config) => gate.pause_with(config),
            GateSetting::Open(config) => gate.open(config).map(|()| gate.start_indexing()),
        };
        self.config_problem = outcome.err().map(|error| error.to_string());

        let open = matches!(wanted, GateSetting::Open(_));
        tracing::info!(
            share = self.saved.name,
            open,
            paused,
            problem = self.config_problem,
            "share set"
        );
        self.gate = Some(wanted);
    }

    /// Has the next `set_gate` apply the configuration again.
    pub fn forget_gate_setting(&mut self) {
        self.gate = None;
    }

    /// Has the next `set_gate` start afresh, and so look at each folder again.
    pub fn close_gate(&mut self) {
        self.served.gate.close(Closed::Off);
        self.forget_gate_setting();
    }

    /// The link stays during a pause, so that the assistant can be told of it.
    pub fn set_link(
        &mut self,
        home: &Home,
        registration: Option<&Registration>,
        changed: &Arc<Notify>,
    ) {
        let wanted = registration.filter(|_| self.is_on() && self.config_problem.is_none());
        if self.link.as_ref().map(|link| &link.registration) == wanted {
            return;
        }
        self.link = wanted.map(|registration| {
            let current = self.served.link.clone();
            Link::start(home, &self.saved.name, registration.clone(), current, changed)
        });
    }

    pub fn has_link(&self) -> bool {
        self.link.is_some()
    }

    pub fn end_link(&mut self) {
        self.link = None;
    }

    pub fn retry(&self) {
        self.link.iter().for_each(Link::retry);
    }

    pub fn forget(self, home: &Home) {
        tracing::info!(share = self.saved.name, "share removed");
        forget_share(home, &self.saved.name, &self.served.gate);
    }

    /// `unlinked` is the state of a share that is on while no link can be started.
    pub fn status(
        &self,
        paused: bool,
        unlinked: Option<&(ShareState, Option<Cause>)>,
        http_url: Option<String>,
    ) -> ShareStatus {
        let mut activity = self.served.gate.activity().borrow().clone();
        activity.last_used = activity.last_used.or(self.earlier_use.get());
        let (state, cause) = (self.own_state(paused, &activity))
            .or_else(|| unlinked.cloned())
            .unwrap_or_else(|| self.link_state());
        ShareStatus {
            name: self.saved.name.clone(),
            enabled: self.saved.enabled,
            managed: self.saved.managed,
            state,
            detail: state.describe(cause.as_ref()),
            cause,
            config: self.saved.connector.clone(),
            approval: self.saved.approval(),
            activity,
            http_url,
        }
    }

    fn is_on(&self) -> bool {
        self.saved.enabled && !self.forbidden
    }

    /// The states that matter more than the link's.
    fn own_state(
        &self,
        paused: bool,
        activity: &ShareActivity,
    ) -> Option<(ShareState, Option<Cause>)> {
        if !self.saved.enabled {
            return Some((ShareState::Off, None));
        }
        if self.forbidden {
            return Some((ShareState::Attention, Some(Cause::ConnectorForbidden)));
        }
        if let Some(message) = self.config_problem.clone().or(activity.problem.clone()) {
            return Some((ShareState::Attention, Some(Cause::BadConfig { message })));
        }
        if paused {
            return Some((ShareState::Paused, None));
        }
        let root = activity.roots.iter().find(|root| root.state != RootState::Ready)?;
        let cause = Cause::Folder { path: root.path.clone(), state: root.state };
        Some((ShareState::Attention, Some(cause)))
    }

    fn link_state(&self) -> (ShareState, Option<Cause>) {
        match self.link.as_ref().map_or(LinkState::Connecting, Link::state) {
            LinkState::Connecting => (ShareState::Connecting, None),
            LinkState::Connected => (ShareState::Connected, None),
            LinkState::Down(cause @ Cause::LinkEnded { .. }) => (ShareState::Retrying, Some(cause)),
            LinkState::Down(cause) => (ShareState::Attention, Some(cause)),
        }
    }
}

impl Drop for RunningShare {
    fn drop(&mut self) {
        self.served.gate.close(Closed::Off);
        self.served.removed.cancel();
    }
}
