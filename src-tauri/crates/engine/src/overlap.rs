//! Tells the rule that keeps forms out of writable folders which shares there are.

use std::io;
use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use hubport_connectors::{Claim, ConnectorConfig, Host, NamedConfig, check_overlap};

use crate::settings::Settings;
use crate::{Error, Home, Policy};

/// What the others have to know of a connector that runs alone.
pub struct Announcement {
    data: PathBuf,
    config: ConnectorConfig,
}

impl Announcement {
    /// It holds until the result is dropped. No start need wait for it, since forms are checked
    /// again at each launch.
    pub fn publish(self) -> JoinHandle<io::Result<Option<Claim>>> {
        thread::spawn(move || Claim::new(&self.data, &self.config))
    }
}

/// For a connector that runs alone. Fails if it would let an assistant write forms.
pub fn keep_forms_apart(
    home: &Home,
    host: &Host,
    policy: &Policy,
    config: &ConnectorConfig,
) -> Result<Option<Announcement>, Error> {
    if !Claim::is_needed_for(home.data(), config) {
        return Ok(None);
    }
    let own_home = home.clone();
    // Settings that cannot be read share nothing.
    let saved = move |policy: &Policy| {
        let settings = own_home.settings_file().exists().then(|| Settings::load(&own_home));
        policy.over(settings.and_then(Result::ok).unwrap_or_default()).configs()
    };
    check_overlap(home.data(), &(config.command().to_owned(), config.clone()), &saved(policy))?;
    host.know_saved_shares(move || saved(&Policy::load()));
    Ok(Some(Announcement { data: home.data().to_owned(), config: config.clone() }))
}

impl Settings {
    /// Shares that are off count too, as one click turns them on.
    pub(crate) fn configs(&self) -> Vec<NamedConfig> {
        self.shares.iter().map(|share| (share.name.clone(), share.connector.clone())).collect()
    }

    /// For a share that has just been added or edited.
    pub(crate) fn check_overlap(
        &self,
        name: &str,
        home: &Home,
        policy: &Policy,
    ) -> Result<(), Error> {
        let in_force = policy.over(self.clone());
        let configs = in_force.configs();
        Ok(check_overlap(home.data(), &configs[in_force.position(name)?], &configs)?)
    }
}
