//! What the tray app can ask of the engine.

use std::path::PathBuf;
use std::time::Duration;

use hubport_connectors::{ActivityEntry, ActivityQuery, ConnectorConfig, Journal};
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::watch;

use crate::job::blocking;
use crate::settings::write_atomically;
use crate::share_name::same_name;
use crate::{Check, CsvFormat, Engine, Error, HttpAccess, HttpSettings, Preferences, Preview};
use crate::{ShareStatus, Store, TestCall, activity, clients, doctor, support_file};

impl Engine {
    /// Understands both as they are pasted. The keyring may ask the user to unlock it.
    pub async fn sign_in(&self, address: &str, key: &str) -> Result<(), Error> {
        let key = key.to_owned();
        self.edit_named(address, move |store, address| store.sign_in(address, &key)).await
    }

    pub async fn sign_out(&self) -> Result<(), Error> {
        self.edit(Store::sign_out).await
    }

    /// Tries again at once: the settings file, the keyring, the wrapper, the port and failed links.
    pub async fn retry(&self) -> Result<(), Error> {
        self.reload(true).await
    }

    pub async fn add_share(&self, name: &str, config: ConnectorConfig) -> Result<(), Error> {
        self.edit_named(name, |store, name| store.add_share(name, config, None)).await
    }

    pub async fn update_share(&self, name: &str, config: ConnectorConfig) -> Result<(), Error> {
        self.edit_named(name, |store, name| store.update_share(name, config)).await
    }

    pub async fn remove_share(&self, name: &str) -> Result<(), Error> {
        self.edit_named(name, Store::remove_share).await
    }

    pub async fn set_enabled(&self, name: &str, enabled: bool) -> Result<(), Error> {
        self.edit_named(name, move |store, name| store.set_enabled(name, enabled)).await
    }

    /// `None` pauses until `resume`.
    pub async fn pause(&self, duration: Option<Duration>) -> Result<(), Error> {
        self.edit(move |store| store.pause(duration)).await
    }

    pub async fn resume(&self) -> Result<(), Error> {
        self.edit(Store::resume).await
    }

    pub async fn set_wrapper(&self, path: Option<PathBuf>) -> Result<(), Error> {
        self.edit(|store| store.set_wrapper(path)).await
    }

    pub async fn set_proxy(&self, url: Option<String>) -> Result<(), Error> {
        self.edit(|store| store.set_proxy(url)).await
    }

    pub async fn set_preferences(&self, preferences: Preferences) -> Result<(), Error> {
        self.edit(|store| store.set_preferences(preferences)).await
    }

    /// Keeps unreadable settings under another name, and starts with none.
    pub async fn reset_settings(&self) -> Result<(), Error> {
        self.edit(Store::reset_settings).await
    }

    pub async fn configure_http(&self, settings: HttpSettings) -> Result<(), Error> {
        self.edit(|store| store.configure_http(settings)).await
    }

    /// Makes a token if the share has none, else gives the present one.
    pub async fn enable_http(&self, share: &str) -> Result<HttpAccess, Error> {
        self.http_access(share, self.edit_named(share, Store::enable_http).await?)
    }

    pub async fn renew_http_token(&self, share: &str) -> Result<HttpAccess, Error> {
        self.http_access(share, self.edit_named(share, Store::renew_http_token).await?)
    }

    pub async fn disable_http(&self, share: &str) -> Result<(), Error> {
        self.edit_named(share, Store::disable_http).await
    }

    pub async fn doctor(&self) -> Result<Vec<Check>, Error> {
        self.catch_up().await;
        let snapshot = self.snapshots().borrow().clone();
        Ok(doctor::examine(&self.home, Some(&snapshot)).await)
    }

    pub async fn write_support_file(&self, path: PathBuf) -> Result<(), Error> {
        let checks = self.doctor().await?;
        let snapshot = serde_json::to_value(&*self.snapshots().borrow()).map_err(Error::io)?;
        let home = self.home.clone();
        blocking(move || support_file::write_support_file(&home, snapshot, &checks, &path)).await
    }

    /// One level of the share as the assistant sees it; `""` is the top.
    pub async fn preview(&self, share: &str, folder: &str) -> Result<Preview, Error> {
        let share = self.status_of(share)?;
        self.snapshots().borrow().policy.check_connector(&share.config)?;
        clients::preview(&self.host, &share, folder).await
    }

    pub async fn test_call(&self, share: &str) -> Result<TestCall, Error> {
        clients::test_call(&self.home, share).await
    }

    pub async fn client_config(&self, share: &str) -> Result<String, Error> {
        Ok(clients::client_config(&self.home, &self.served(share)?.name))
    }

    pub async fn activity(&self, query: ActivityQuery) -> Result<Vec<ActivityEntry>, Error> {
        self.with_journal(move |journal| Ok(journal.activity(&query)?)).await
    }

    pub fn activity_updates(&self) -> watch::Receiver<()> {
        self.host.journal().updates()
    }

    pub async fn diff(&self, id: i64) -> Result<Option<String>, Error> {
        self.with_journal(move |journal| Ok(journal.diff(id)?)).await
    }

    pub async fn undo(&self, id: i64) -> Result<(), Error> {
        self.with_journal(move |journal| Ok(journal.undo(id)?)).await
    }

    pub async fn undo_since(&self, share: &str, since: Timestamp) -> Result<Vec<i64>, Error> {
        let share = share.to_owned();
        self.with_journal(move |journal| Ok(journal.undo_since(&share, since)?)).await
    }

    /// Writes every entry that matches, whatever the query's limit, and gives their number.
    pub async fn export_activity(
        &self,
        query: ActivityQuery,
        path: PathBuf,
        format: CsvFormat,
    ) -> Result<u32, Error> {
        self.with_journal(move |journal| {
            let entries = activity::all_activity(journal, query);
            write_atomically(&path, |file| activity::write_csv(entries, &format, file))
        })
        .await
    }

    fn status_of(&self, share: &str) -> Result<ShareStatus, Error> {
        let shares = self.snapshots().borrow().shares.clone();
        let found = shares.into_iter().find(|status| same_name(&status.name, share));
        found.ok_or_else(|| Error::NoSuchShare { name: share.to_owned() })
    }

    fn http_access(&self, share: &str, token: String) -> Result<HttpAccess, Error> {
        Ok(HttpAccess { url: self.status_of(share)?.http_url.unwrap_or_default(), token })
    }

    pub(crate) async fn edit<T: Send + 'static>(
        &self,
        edit: impl FnOnce(&Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (engine, runtime) = (self.clone(), Handle::current());
        let store = Store::with_apply(&self.home, move || runtime.block_on(engine.reload(false)));
        blocking(move || edit(&store)).await
    }

    pub(crate) async fn edit_named<T: Send + 'static>(
        &self,
        name: &str,
        edit: impl FnOnce(&Store, &str) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let name = name.to_owned();
        self.edit(move |store| edit(store, &name)).await
    }

    async fn with_journal<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Journal) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let journal = self.host.journal().clone();
        blocking(move || work(&journal)).await
    }
}
