//! The state of all shares in one icon and one line.

use jiff::tz::TimeZone;
use serde::Serialize;
use ts_rs::TS;

use super::{Language, alerts};
use crate::{Pause, ShareState, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Summary {
    pub icon: Icon,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Icon {
    Off,
    Paused,
    Local,
    Connecting,
    Connected,
    Attention,
}

impl Summary {
    /// The worst state wins, so "connected" means that every share that is on is connected.
    pub fn of(snapshot: &Snapshot, language: Language, zone: &TimeZone) -> Self {
        if let Some(Pause { until }) = snapshot.pause {
            let text = match until {
                Some(until) => {
                    let time = zone.to_datetime(until).strftime("%H:%M").to_string();
                    language.fill("status.paused-until", &[("time", &time)])
                }
                None => language.text("status.paused"),
            };
            return Self { icon: Icon::Paused, text };
        }
        if let Some(alert) = alerts::of(snapshot, language).into_iter().next() {
            return Self { icon: Icon::Attention, text: alert.title };
        }
        let (icon, key) = [
            (ShareState::Retrying, Icon::Connecting, "status.retrying"),
            (ShareState::Connecting, Icon::Connecting, "status.connecting"),
            (ShareState::Connected, Icon::Connected, "status.connected"),
            (ShareState::Local, Icon::Local, "status.local"),
            (ShareState::Off, Icon::Off, "status.all-off"),
        ]
        .into_iter()
        .find(|(state, ..)| snapshot.shares.iter().any(|share| share.state == *state))
        .map_or((Icon::Off, "status.no-shares"), |(_, icon, key)| (icon, key));
        Self { icon, text: language.text(key) }
    }
}
