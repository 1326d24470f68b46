//! Tells a client what has changed: tools, the list of files, and the files that it follows.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rmcp::model::{
    ResourceUpdatedNotification, ResourceUpdatedNotificationParam, ServerNotification,
};
use rmcp::service::SubscriptionSink;
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;

use crate::confine::name;
use crate::filesystem::resources::{Followed, Use};
use crate::filesystem::{Event, Filesystem, next_event};
use crate::gate::Gate;

/// Changes that come closer together make one notification.
const GATHER: Duration = Duration::from_millis(100);
const MIN_RESCAN_PAUSE: Duration = Duration::from_secs(2);
/// Rescans take at most this share of the time.
const RESCAN_SHARE: u32 = 20;
/// A subscription is acknowledged before it is set up; this much earlier, changes count.
const ACKNOWLEDGED_EARLIER: i64 = 20_000_000;

#[derive(Clone, Default)]
pub struct Interests {
    /// By URI, as the client spelled it.
    pub resources: BTreeMap<String, Followed>,
    /// Whether the client holds a list of resources that could go stale.
    pub listed: bool,
    since: Option<i64>,
}

pub enum Outlet {
    Peer(Peer<RoleServer>),
    Subscription(SubscriptionSink),
}

impl Interests {
    pub fn acknowledged(listed: bool) -> Interests {
        Interests {
            resources: BTreeMap::new(),
            listed,
            since: Some(crate::time::now() - ACKNOWLEDGED_EARLIER),
        }
    }
}

pub fn are_on() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| {
        let setting = std::env::var("AI_HUB_FS_RESOURCE_NOTIFICATIONS").unwrap_or_default();
        !matches!(
            setting.trim().to_lowercase().as_str(),
            "0" | "f" | "false" | "no" | "off" | "disabled"
        )
    });
    *ON
}

/// Runs until dropped.
pub async fn forward(gate: Gate, outlet: Outlet, interests: watch::Receiver<Interests>) {
    let mut states = gate.states();
    loop {
        let state = states.borrow_and_update().clone();
        let watched = state.connector().filter(|_| state.closed.is_none() && are_on());
        let following = async {
            if let Some(connector) = watched {
                let forwarder =
                    Forwarder { connector, outlet: &outlet, interests: interests.clone() };
                tokio::join!(forwarder.relay_events(), forwarder.catch_up(), forwarder.rescan());
            }
            std::future::pending().await
        };
        tokio::select! {
            _ = states.changed() => {}
            () = following => {}
        }
        outlet.send(ServerNotification::ToolListChangedNotification(Default::default())).await;
        if are_on() {
            outlet.list_changed().await;
        }
    }
}

struct Forwarder<'a> {
    connector: Arc<Filesystem>,
    outlet: &'a Outlet,
    interests: watch::Receiver<Interests>,
}

impl Forwarder<'_> {
    async fn relay_events(&self) {
        let mut events = self.connector.watch();
        while let Some(first) = next_event(&mut events).await {
            let (mut listing, mut uris) = (false, Vec::new());
            let mut note = |event: Event| {
                listing |= event.alters_listing;
                let path = crate::confine::absolute::folded_path(&event.path);
                for (uri, followed) in &self.interests.borrow().resources {
                    if name::overlap(&path, &followed.folded_path) && !uris.contains(uri) {
                        uris.push(uri.clone());
                    }
                }
            };
            note(first);
            let gathering = async {
                while let Some(event) = next_event(&mut events).await {
                    note(event);
                }
            };
            let _ = tokio::time::timeout(GATHER, gathering).await;
            self.announce(listing, uris).await;
        }
    }

    /// Reports what changed between a subscription's acknowledgement and the start of its watch.
    async fn catch_up(&self) {
        let (mut interests, mut seen) = (self.interests.clone(), 0);
        while interests.changed().await.is_ok() {
            let Interests { resources, since: Some(since), .. } =
                interests.borrow_and_update().clone()
            else {
                return;
            };
            let mut new: Vec<_> =
                resources.into_iter().filter(|(_, followed)| followed.at > seen).collect();
            seen = new.iter().map(|(_, followed)| followed.at).fold(seen, i64::max);
            new.retain(|(_, followed)| followed.changed >= since);
            self.announce(false, new.into_iter().map(|(uri, _)| uri).collect()).await;
        }
    }

    /// Looks again and again where the system sends no events, but only while the client cares.
    async fn rescan(&self) {
        let (mut interests, mut listing, mut contents) =
            (self.interests.clone(), None, BTreeMap::new());
        loop {
            let Ok(wanted) = interests
                .wait_for(|interests| interests.listed || !interests.resources.is_empty())
                .await
                .map(|wanted| wanted.clone())
            else {
                return;
            };
            self.connector.until_events_fail().await;
            let started = Instant::now();
            let now = if wanted.listed { self.connector.listing_fingerprint().await } else { None };
            let listing_changed = listing.is_some() && now.is_some() && listing != now;
            listing = now.or(listing);
            let mut uris = Vec::new();
            for (uri, followed) in wanted.resources {
                if let Some(now) = self.connector.fingerprint(&uri).await
                    && contents
                        .insert(uri.clone(), now)
                        .or(followed.fingerprint)
                        .is_some_and(|before| before != now)
                {
                    uris.push(uri);
                }
            }
            self.announce(listing_changed, uris).await;
            tokio::time::sleep(MIN_RESCAN_PAUSE.max(started.elapsed() * RESCAN_SHARE)).await;
        }
    }

    async fn announce(&self, listing: bool, uris: Vec<String>) {
        if listing && Use::List.check(&self.connector).is_ok() {
            self.outlet.list_changed().await;
        }
        // The share may have been narrowed since the client subscribed.
        let allowed = |uri: &String| {
            Use::Subscribe.check(&self.connector).is_ok() && self.connector.shows(uri)
        };
        for uri in uris.into_iter().filter(allowed) {
            let update =
                ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(uri));
            self.outlet.send(ServerNotification::ResourceUpdatedNotification(update)).await;
        }
    }
}

impl Outlet {
    async fn list_changed(&self) {
        self.send(ServerNotification::ResourceListChangedNotification(Default::default())).await;
    }

    /// A subscription refuses what it did not ask for, and a client that has gone needs nothing.
    async fn send(&self, notification: ServerNotification) {
        match self {
            Outlet::Peer(peer) => drop(peer.send_notification(notification).await),
            Outlet::Subscription(sink) => drop(sink.send(notification).await),
        }
    }
}
