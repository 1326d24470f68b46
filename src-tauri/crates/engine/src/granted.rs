//! The saved shares, for scripts that run outside the engine.

use std::collections::HashMap;

use hubport_connectors::{Closed, Gate, Host, Reach};
use parking_lot::Mutex;

use crate::policy::in_force;
use crate::socket::open_script_session;
use crate::store::with_tracking;
use crate::{Error, Home, SessionPipes};

struct SavedShares {
    home: Home,
    host: Host,
    gates: Mutex<HashMap<String, Gate>>,
}

/// Scripts go through the engine while one runs, so that the owner can be asked. Otherwise this
/// process serves the share as it is saved, and a call that needs approval is refused.
pub fn reach_saved_shares(home: &Home, host: &Host) {
    let saved = SavedShares { home: home.clone(), host: host.clone(), gates: Mutex::default() };
    host.shares().find_with(move |name| saved.reach(name).map_err(|why| why.to_string()));
}

impl SavedShares {
    fn reach(&self, name: &str) -> Result<Reach, Error> {
        match open_script_session(&self.home, name) {
            Ok(SessionPipes { input, output }) => {
                Ok(Reach::Session(Box::new(output), Box::new(input)))
            }
            Err(Error::Stopped) => self.open_gate(name).map(Reach::Gate),
            Err(other) => Err(other),
        }
    }

    fn open_gate(&self, name: &str) -> Result<Gate, Error> {
        let mut gates = self.gates.lock();
        let (policy, settings) = in_force(&self.home)?;
        let share = &settings.shares[settings.position(name)?];
        settings.wrapper.iter().for_each(|wrapper| self.host.protect(wrapper.clone()));
        // A share of forms launches nothing that another share could have written.
        let configs = settings.configs();
        self.host.know_saved_shares(move || configs.clone());

        let new = || Gate::new(&share.name, &self.host);
        let gate = gates.entry(share.name.clone()).or_insert_with(new);
        gate.set_approval(share.approval());
        let config = with_tracking(&self.home, &share.name, &share.connector);
        if !share.enabled {
            gate.close(Closed::Off);
        } else if policy.check_connector(&config).is_err() {
            gate.close(Closed::Forbidden);
        } else if settings.current_pause().is_some() {
            gate.pause_with(&config)?;
        } else {
            gate.open(&config)?;
        }
        Ok(gate.clone())
    }
}
