//! Every change that the owner can make. Tray and CLI use the same code: save, then apply.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hubport_connectors::{Approval, ConfigError, ConnectorConfig, Gate, Host, Space, tools_of};
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;
use unicode_normalization::UnicodeNormalization;

use crate::credentials::Credentials;
use crate::home::short_hash;
use crate::keyring::{Keyring, Prompt};
use crate::policy::{folders_of, in_force};
use crate::settings::{MAX_SHARES, Settings, Share};
use crate::socket::{self, Request};
use crate::{Error, Home, HttpSettings, Pause, Policy, Preferences};
use crate::{check_share_name, http, pasted, wrapper};

const MAX_ALLOWANCES: usize = 1000;

/// Its methods block, and return once a running engine has applied the change.
#[derive(Clone)]
pub struct Store {
    home: Home,
    apply: Arc<dyn Fn() -> Result<(), Error> + Send + Sync>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, TS)]
pub struct HttpAccess {
    pub url: String,
    pub token: String,
}

impl Store {
    /// For a process other than the engine's.
    pub fn new(home: &Home) -> Self {
        let engine_home = home.clone();
        Self::with_apply(home, move || match socket::ask::<()>(&engine_home, Request::Reload) {
            Ok(()) | Err(Error::Stopped) => Ok(()),
            Err(why) => Err(Error::io(format_args!("saved, but not yet in effect: {why}"))),
        })
    }

    pub(crate) fn with_apply(
        home: &Home,
        apply: impl Fn() -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        Self { home: home.clone(), apply: Arc::new(apply) }
    }

    pub(crate) fn home(&self) -> &Home {
        &self.home
    }

    pub(crate) fn space(&self, share: &str) -> Space {
        Host::new(self.home.places()).space(share)
    }

    /// Has a running engine read what was saved.
    pub(crate) fn apply(&self) -> Result<(), Error> {
        (self.apply)()
    }

    /// The name as it is saved, for one that may differ in letter case.
    pub fn share_name(&self, name: &str) -> Result<String, Error> {
        Ok(self.share_in_force(name)?.name)
    }

    /// Checks an address before the user is asked for the key.
    pub fn check_address(address: &str) -> Result<String, Error> {
        let origin = pasted::hub_address(address)?;
        match Policy::readable()?.hub_url {
            Some(url) if pasted::hub_address(&url)? != origin => Err(Error::HubManaged { url }),
            _ => Ok(origin),
        }
    }

    pub fn sign_in(&self, address: &str, key: &str) -> Result<(), Error> {
        let credentials =
            Credentials { url: Self::check_address(address)?, key: pasted::key(key)? };
        Settings::load(&self.home)?;
        credentials.save(&self.home)?;
        self.set(|settings| settings.signed_in_at = Some(Timestamp::now()))
    }

    pub fn sign_out(&self) -> Result<(), Error> {
        let was_signed_in = self.update(|settings| Ok(settings.signed_in_at.take().is_some()))?;
        match Credentials::delete(&self.home) {
            Err(error) if was_signed_in => Err(error),
            _ => Ok(()),
        }
    }

    /// Without `approval`, the default of its kind of connector holds.
    pub fn add_share(
        &self,
        name: &str,
        connector: ConnectorConfig,
        approval: Option<Approval>,
    ) -> Result<(), Error> {
        approval.iter().try_for_each(|approval| check_approval(approval, &connector))?;
        let name: String = name.nfc().collect();
        check_share_name(&name)?;
        with_tracking(&self.home, &name, &connector).validate()?;
        let policy = Policy::readable()?;
        policy.admit(&connector)?;
        self.update(|settings| {
            if settings.position(&name).is_ok() || policy.preset(&name).is_some() {
                return Err(Error::ShareExists { name });
            }
            if settings.shares.len() >= MAX_SHARES as usize {
                return Err(Error::TooManyShares { limit: MAX_SHARES });
            }
            settings.shares.push(Share {
                name: name.clone(),
                enabled: true,
                connector,
                approval,
                http_token_hash: None,
                managed: false,
            });
            settings.check_overlap(&name, &self.home, &policy)
        })
    }

    pub fn update_share(&self, name: &str, mut connector: ConnectorConfig) -> Result<(), Error> {
        with_tracking(&self.home, name, &connector).validate()?;
        let policy = Policy::readable()?;
        // Only new folders are checked, so that forbidden ones can be taken out one by one.
        let (before, mut added) =
            (folders_of(&self.own_share(name)?.connector), folders_of(&connector));
        added.retain(|folder| !before.contains(folder));
        policy.check_folders(added)?;
        self.update(|settings| {
            let saved = &mut settings.share(name)?.connector;
            // Its approval was chosen for the kind that it has.
            if saved.command() != connector.command() {
                return Err(Error::io("a share keeps its kind of connector; add a new share"));
            }
            // The edit was made to what is in force, and the policy's part must not be saved.
            if let (ConnectorConfig::Filesystem(edited), Some(saved), true) =
                (&mut connector, saved.filesystem(), policy.read_only)
            {
                edited.permission = saved.permission;
            }
            *saved = connector;
            settings.check_overlap(name, &self.home, &policy)
        })
    }

    pub fn edit_approval(&self, name: &str, edit: impl FnOnce(&mut Approval)) -> Result<(), Error> {
        self.own_share(name)?;
        self.update(|settings| {
            let share = settings.share(name)?;
            let mut approval = share.approval();
            edit(&mut approval);
            check_approval(&approval, &share.connector)?;
            share.approval = Some(approval);
            Ok(())
        })
    }

    pub fn set_enabled(&self, name: &str, enabled: bool) -> Result<(), Error> {
        match self.share_in_force(name)? {
            Share { managed: true, name, .. } => {
                self.set(|settings| settings.presets.entry(name).or_default().off = !enabled)
            }
            _ => self.update(|settings| settings.share(name).map(|share| share.enabled = enabled)),
        }
    }

    /// The share's activity and undo copies stay. Call it within a tokio runtime.
    pub fn remove_share(&self, name: &str) -> Result<(), Error> {
        self.own_share(name)?;
        let share = self.update(|settings| Ok(settings.shares.remove(settings.position(name)?)))?;
        if !socket::engine_holds_lock(&self.home)? {
            forget_share(
                &self.home,
                &share.name,
                &Gate::new(&share.name, &Host::new(self.home.places())),
            );
        }
        if share.http_token_hash.is_some() {
            self.discard_token(&share);
        }
        // Only here: a share that a policy hides, or that drops out of the file, may come back.
        if let ConnectorConfig::Js(_) = share.connector {
            self.space(&share.name).clear().map_err(Error::io)?;
        }
        Ok(())
    }

    /// `None` pauses until `resume`.
    pub fn pause(&self, duration: Option<Duration>) -> Result<(), Error> {
        let until = duration.map(|duration| Timestamp::now().checked_add(duration)).transpose();
        let until = until.map_err(|_| Error::io("that pause is too long"))?;
        self.set(|settings| settings.pause = Some(Pause { until }))
    }

    pub fn resume(&self) -> Result<(), Error> {
        self.set(|settings| settings.pause = None)
    }

    pub fn set_wrapper(&self, path: Option<PathBuf>) -> Result<(), Error> {
        match path {
            Some(path) if !wrapper::is_program(&path) => Err(Error::NotAProgram { path }),
            path => self.set(|settings| settings.wrapper = path),
        }
    }

    pub fn set_proxy(&self, url: Option<String>) -> Result<(), Error> {
        if Policy::readable()?.proxy.is_some() {
            return Err(Error::ProxyManaged);
        }
        let url = url.filter(|url| !url.trim().is_empty());
        let proxy = url.as_deref().map(pasted::proxy).transpose()?;
        self.set(|settings| settings.proxy = proxy)
    }

    pub fn set_preferences(&self, preferences: Preferences) -> Result<(), Error> {
        self.set(|settings| settings.preferences = preferences)
    }

    pub fn reset_settings(&self) -> Result<(), Error> {
        Settings::set_aside_if_unreadable(&self.home)?;
        (self.apply)()
    }

    pub fn configure_http(&self, http: HttpSettings) -> Result<(), Error> {
        Policy::readable()?.check_http()?;
        http::load_tls(&http)?;
        self.set(|settings| settings.http = http)
    }

    /// The share's token, made now if it has none.
    pub fn enable_http(&self, name: &str) -> Result<String, Error> {
        Policy::readable()?.check_http()?;
        let share = self.share_in_force(name)?;
        let keyring = Keyring::open(&self.home, Prompt::Allowed)?;
        let entry = token_entry(&share);
        if let Some(token) = keyring.get(&entry)?
            && share.http_token_hash == Some(http::hash_token(&token))
        {
            return Ok(token);
        }
        let token = http::new_token()?;
        keyring.set(&entry, &token)?;
        self.replace_token_hash(&share, Some(http::hash_token(&token)))?;
        Ok(token)
    }

    pub fn renew_http_token(&self, name: &str) -> Result<String, Error> {
        Policy::readable()?.check_http()?;
        self.disable_http(name)?;
        self.enable_http(name)
    }

    pub fn disable_http(&self, name: &str) -> Result<(), Error> {
        let share = self.share_in_force(name)?;
        if self.replace_token_hash(&share, None)?.is_some() {
            self.discard_token(&share);
        }
        Ok(())
    }

    fn share_in_force(&self, name: &str) -> Result<Share, Error> {
        let (_, mut settings) = in_force(&self.home)?;
        settings.share(name).cloned()
    }

    fn own_share(&self, name: &str) -> Result<Share, Error> {
        let share = self.share_in_force(name)?;
        if share.managed { Err(Error::ShareManaged { name: share.name }) } else { Ok(share) }
    }

    /// Gives the former one.
    fn replace_token_hash(
        &self,
        share: &Share,
        hash: Option<String>,
    ) -> Result<Option<String>, Error> {
        self.update(|settings| {
            let saved = if share.managed {
                &mut settings.presets.entry(share.name.clone()).or_default().http_token_hash
            } else {
                &mut settings.share(&share.name)?.http_token_hash
            };
            Ok(std::mem::replace(saved, hash))
        })
    }

    /// The token opens nothing any more, so a locked keyring is no reason to fail or to prompt.
    fn discard_token(&self, share: &Share) {
        let _ = Keyring::open(&self.home, Prompt::Never)
            .and_then(|keyring| keyring.delete(&token_entry(share)));
    }

    fn set(&self, edit: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        self.update(|settings| {
            edit(settings);
            Ok(())
        })
    }

    fn update<T>(&self, edit: impl FnOnce(&mut Settings) -> Result<T, Error>) -> Result<T, Error> {
        let outcome = Settings::update(&self.home, edit)?;
        (self.apply)()?;
        Ok(outcome)
    }
}

/// A share offers `list_changes` without the owner having to name a file for it.
pub(crate) fn with_tracking(home: &Home, share: &str, config: &ConnectorConfig) -> ConnectorConfig {
    let mut config = config.clone();
    if let ConnectorConfig::Filesystem(filesystem) = &mut config {
        filesystem.change_tracking_file.get_or_insert_with(|| home.tracking_file(share));
    }
    config
}

/// A misspelt tool would run unasked.
fn check_approval(approval: &Approval, connector: &ConnectorConfig) -> Result<(), ConfigError> {
    if approval.always_allowed.len() > MAX_ALLOWANCES {
        return Err(ConfigError::TooMany {
            flag: "\"Always allow\"".into(),
            limit: MAX_ALLOWANCES,
        });
    }
    let tools: Vec<_> = tools_of(connector).iter().map(|tool| tool.name).collect();
    match approval.only.iter().flatten().find(|name| !tools.contains(&name.as_str())) {
        Some(name) => Err(ConfigError::BadFlag {
            flag: "--approve-only".into(),
            cause: format!("there is no tool named `{name}`. The tools are {}", tools.join(", ")),
        }),
        None => Ok(()),
    }
}

pub(crate) fn forget_share(home: &Home, share: &str, gate: &Gate) {
    gate.forget();
    let _ = std::fs::remove_file(home.tracking_file(share));
}

/// A preset share leaves the token of the owner's share of that name alone.
fn token_entry(share: &Share) -> String {
    let kind = if share.managed { "preset-http-token" } else { "http-token" };
    format!("{kind}-{}", short_hash(share.name.as_bytes()))
}
