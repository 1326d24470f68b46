//! Secrets in the operating system's keyring. There is no other place for them. All calls block.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use keyring_core::{CredentialStore, Entry};
use serde::{Deserialize, Serialize};

use crate::{Error, Home};

const FORMAT_VERSION: u32 = 1;
/// Windows stores 2,560 bytes in one entry, and JSON may double the length of a secret.
const PART_BYTES: usize = 1200;

pub(crate) struct Keyring {
    store: Arc<CredentialStore>,
    service: String,
    _silence: Option<platform::Silence>,
}

/// Whether the system may ask the user to unlock the keyring.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prompt {
    Allowed,
    Never,
}

/// Written last, so that an interrupted save leaves the old secret whole.
#[derive(Serialize, Deserialize)]
struct Head {
    version: u32,
    start: String,
    /// The entries that hold the rest of a long secret.
    rest: Vec<String>,
}

impl Keyring {
    /// Connects anew each time, as a keyring that was missing at login may have come up since.
    pub fn open(home: &Home, prompt: Prompt) -> Result<Self, Error> {
        let silence = (prompt == Prompt::Never).then(platform::forbid_prompts);
        let _silence = silence.transpose().map_err(failure)?;
        let service = home.id().map_or_else(|| "hubport".to_owned(), |id| format!("hubport-{id}"));
        Ok(Self { store: platform::store().map_err(failure)?, service, _silence })
    }

    pub fn get(&self, name: &str) -> Result<Option<String>, Error> {
        let Some(head) = self.head(name)? else { return Ok(None) };
        let mut secret = head.start.into_bytes();
        for part in &head.rest {
            secret.extend(self.entry(part)?.get_secret().map_err(failure)?);
        }
        String::from_utf8(secret).map(Some).map_err(|_| failure("Hubport's entry is damaged"))
    }

    pub fn set(&self, name: &str, secret: &str) -> Result<(), Error> {
        let old_parts = self.parts(name);
        let (start, rest) = secret.split_at(secret.floor_char_boundary(PART_BYTES));
        let mut head = Head { version: FORMAT_VERSION, start: start.to_owned(), rest: Vec::new() };
        for part in rest.as_bytes().chunks(2 * PART_BYTES) {
            let part_name = format!("{name}.{:08x}", fastrand::u32(..));
            self.entry(&part_name)?.set_secret(part).map_err(failure)?;
            head.rest.push(part_name);
        }
        let head = serde_json::to_vec(&head).map_err(failure)?;
        self.entry(name)?.set_secret(&head).map_err(failure)?;
        old_parts.iter().try_for_each(|part| self.delete_entry(part))
    }

    pub fn delete(&self, name: &str) -> Result<(), Error> {
        self.parts(name).iter().try_for_each(|part| self.delete_entry(part))?;
        self.delete_entry(name)
    }

    fn parts(&self, name: &str) -> Vec<String> {
        self.head(name).ok().flatten().map(|head| head.rest).unwrap_or_default()
    }

    fn head(&self, name: &str) -> Result<Option<Head>, Error> {
        let bytes = match self.entry(name)?.get_secret() {
            Err(keyring_core::Error::NoEntry) => return Ok(None),
            found => found.map_err(failure)?,
        };
        // The parser's own message could quote the secret.
        match serde_json::from_slice::<Head>(&bytes) {
            Ok(head) if head.version == FORMAT_VERSION => Ok(Some(head)),
            _ => Err(failure("Hubport's entry is damaged, or from a newer version")),
        }
    }

    fn delete_entry(&self, name: &str) -> Result<(), Error> {
        match self.entry(name)?.delete_credential() {
            Err(keyring_core::Error::NoEntry) => Ok(()),
            deleted => deleted.map_err(failure),
        }
    }

    fn entry(&self, name: &str) -> Result<Entry, Error> {
        let modifiers: HashMap<_, _> = platform::MODIFIERS.iter().copied().collect();
        self.store.build(&self.service, name, Some(&modifiers)).map_err(failure)
    }
}

fn failure(why: impl Display) -> Error {
    Error::Keyring { message: why.to_string() }
}
