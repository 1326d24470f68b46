//! The state of things as another process, the CLI, sees it, whether or not an engine runs.

use serde_json::Value;

use crate::settings::Settings;
use crate::socket::{self, Request};
use crate::{Check, Error, Home, HttpStatus, Policy, ShareState, ShareStatus, Snapshot, Wrapper};
use crate::{doctor, http};

/// The engine's [`Snapshot`] as JSON, with one more field: `running`.
pub fn current_snapshot(home: &Home) -> Result<Value, Error> {
    let (mut snapshot, running) = match socket::ask::<Value>(home, Request::Snapshot) {
        Err(Error::Stopped) => (serde_json::to_value(at_rest(home)).map_err(Error::io)?, false),
        answer => (answer?, true),
    };
    snapshot["running"] = running.into();
    Ok(snapshot)
}

/// A running engine does the checks itself, as its environment is the one that matters.
pub fn run_doctor(home: &Home) -> Result<Vec<Check>, Error> {
    match socket::ask(home, Request::Doctor) {
        Err(Error::Stopped) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(Error::io)?;
            let checks = runtime.block_on(doctor::examine(home, None));
            // A stalled drive or keyring may still hold a thread.
            runtime.shutdown_background();
            Ok(checks)
        }
        answer => answer,
    }
}

fn at_rest(home: &Home) -> Snapshot {
    let policy = Policy::load();
    let settings = match Settings::load(home) {
        Ok(settings) => policy.over(settings),
        Err(why) => {
            return Snapshot {
                settings_problem: Some(why.to_string()),
                policy,
                ..Snapshot::default()
            };
        }
    };
    let shares = settings.shares.iter().map(|share| ShareStatus {
        approval: share.approval(),
        name: share.name.clone(),
        enabled: share.enabled,
        managed: share.managed,
        state: ShareState::Off,
        cause: None,
        detail: if share.enabled {
            format!("{}.", Error::Stopped)
        } else {
            ShareState::Off.describe(None)
        },
        config: share.connector.clone(),
        activity: Default::default(),
        http_url: (share.http_token_hash.as_ref())
            .map(|_| http::share_url(&settings.http, settings.http.address.port(), &share.name)),
    });
    let (automations, automations_problem) = crate::automation::at_rest(home);
    Snapshot {
        shares: shares.collect(),
        automations,
        automations_problem,
        pause: settings.current_pause(),
        wrapper: Wrapper { chosen: settings.wrapper, found: None },
        proxy: settings.proxy,
        http: HttpStatus { settings: settings.http, listening: false, problem: None },
        preferences: settings.preferences,
        policy,
        ..Snapshot::default()
    }
}
