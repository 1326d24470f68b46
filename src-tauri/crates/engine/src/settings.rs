//! What the owner wants, and the file that holds it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use hubport_connectors::{Approval, ConnectorConfig};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::share_name::same_name;
use crate::{Error, Home, HttpSettings, Pause, Preferences, check_share_name};

pub(crate) const MAX_SHARES: u32 = 100;
const FORMAT_VERSION: u32 = 1;
const LOCK_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    version: u32,
    pub shares: Vec<Share>,
    /// By the name of a share that the policy presets.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub presets: BTreeMap<String, PresetChoices>,
    /// Says that the keyring holds a sign-in, and changes whenever that does.
    pub signed_in_at: Option<Timestamp>,
    pub pause: Option<Pause>,
    pub wrapper: Option<PathBuf>,
    pub proxy: Option<String>,
    pub http: HttpSettings,
    pub preferences: Preferences,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Share {
    pub name: String,
    pub enabled: bool,
    pub connector: ConnectorConfig,
    /// `None` is the default of its kind of connector.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
    /// The token itself is in the keyring. Checking and revoking it need only this.
    #[serde(default)]
    pub http_token_hash: Option<String>,
    /// It comes from the policy.
    #[serde(skip)]
    pub managed: bool,
}

/// What is left to the owner of a preset share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PresetChoices {
    pub off: bool,
    pub http_token_hash: Option<String>,
}

impl Share {
    pub fn approval(&self) -> Approval {
        self.approval.clone().unwrap_or_else(|| Approval::default_for(&self.connector))
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self, Error> {
        let _lock = lock(home)?;
        read(&home.settings_file())
    }

    /// Edits the file under a lock that all processes share, so that no edit is lost.
    pub fn update<T>(
        home: &Home,
        edit: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _lock = lock(home)?;
        let file = home.settings_file();
        let mut settings = read(&file)?;
        let outcome = edit(&mut settings)?;
        settings.version = FORMAT_VERSION;
        let text = serde_json::to_vec_pretty(&settings).map_err(Error::io)?;
        write_atomically(&file, |out| out.write_all(&text).map_err(Error::at(&file)))?;
        Ok(outcome)
    }

    /// Moves settings that cannot be read out of the way. Readable ones stay.
    pub fn set_aside_if_unreadable(home: &Home) -> Result<(), Error> {
        let _lock = lock(home)?;
        let file = home.settings_file();
        if read(&file).is_ok() {
            return Ok(());
        }
        let kept = format!("settings-unreadable-{}.json", Timestamp::now().as_millisecond());
        fs::rename(&file, file.with_file_name(kept)).map_err(Error::at(&file))
    }

    pub fn position(&self, name: &str) -> Result<usize, Error> {
        let found = self.shares.iter().position(|share| same_name(&share.name, name));
        found.ok_or_else(|| Error::NoSuchShare { name: name.to_owned() })
    }

    pub fn share(&mut self, name: &str) -> Result<&mut Share, Error> {
        let position = self.position(name)?;
        Ok(&mut self.shares[position])
    }

    pub fn current_pause(&self) -> Option<Pause> {
        self.pause.filter(|pause| pause.until.is_none_or(|until| until > Timestamp::now()))
    }
}

/// Leaves either the old file or the whole new one, also after a power cut.
pub(crate) fn write_atomically<T>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T, Error>,
) -> Result<T, Error> {
    let path = std::path::absolute(path).map_err(Error::at(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(Error::at(&path))?;
    let outcome = write(draft.as_file_mut())?;
    draft.as_file().sync_all().map_err(Error::at(&path))?;
    draft.persist(&path).map_err(|failure| Error::at(&path)(failure.error))?;
    #[cfg(unix)]
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(outcome)
}

/// `None` if someone else holds the lock. It is released when the file is closed.
pub(crate) fn try_lock(path: &Path) -> Result<Option<File>, Error> {
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.map_err(Error::at(path))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::at(path)(error)),
    }
}

fn lock(home: &Home) -> Result<File, Error> {
    let path = home.settings_file().with_extension("lock");
    home.create().map_err(Error::at(home.data()))?;
    let started = Instant::now();
    while started.elapsed() < LOCK_WAIT {
        if let Some(lock) = try_lock(&path)? {
            return Ok(lock);
        }
        thread::sleep(Duration::from_millis(fastrand::u64(1..10)));
    }
    Err(Error::io("another Hubport program keeps the settings locked"))
}

fn read(file: &Path) -> Result<Settings, Error> {
    let settings = match fs::read(file) {
        Ok(bytes) => parse(&bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Settings::default()),
        Err(error) => Err(error.to_string()),
    };
    settings.map_err(|why| Error::SettingsUnreadable {
        message: format!("the settings in {} cannot be read: {why}", file.display()),
    })
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed { Err("the file is not saved as UTF-8".to_owned()) } else { Ok(text) }
}

fn parse(bytes: &[u8]) -> Result<Settings, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }

    let text = decode(bytes)?;
    let Header { version } = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    if version != FORMAT_VERSION {
        return Err(format!("they have format {version}, which needs a newer Hubport"));
    }
    let settings: Settings = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    for (position, share) in settings.shares.iter().enumerate() {
        check_share_name(&share.name).map_err(|error| error.to_string())?;
        if settings.position(&share.name).ok() != Some(position) {
            return Err(format!("two shares are named {:?}", share.name));
        }
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &str = r#"{
        "version": 1,
        "shares": [{
            "name": "Verträge", "enabled": true, "http_token_hash": "00",
            "connector": {"kind": "filesystem", "path": "/srv/a", "permission": "full"}
        }],
        "signed_in_at": "2027-01-02T10:00:00Z",
        "pause": {"until": null},
        "wrapper": "/opt/ai-hub-cli",
        "proxy": "http://proxy.example:8080",
        "http": {"address": "127.0.0.1:7414", "hosts": [], "certificate": null, "private_key": null},
        "preferences": {"first_run_done": true, "close_hint_shown": true, "autostart": true, "language": "de"}
    }"#;

    #[test]
    fn format_1_opens_however_an_editor_saved_it() {
        let clean = parse(FORMAT_1.as_bytes()).unwrap();
        assert_eq!(clean.shares[0].name, "Verträge");
        let marked = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(marked.as_bytes()).unwrap(), clean);
        assert_eq!(parse(&utf16).unwrap(), clean);
        let (legacy, ..) = encoding_rs::WINDOWS_1252.encode(FORMAT_1);
        assert!(parse(&legacy).unwrap_err().contains("UTF-8"));
    }

    #[test]
    fn what_is_not_understood_is_refused_and_named() {
        for (from, to, named) in [
            ("\"version\": 1", "\"version\": 2", "newer Hubport"),
            ("\"pause\"", "\"puase\"", "puase"),
            ("\"permission\"", "\"permision\"", "permision"),
            ("Verträge", "--flag", "cannot name a share"),
        ] {
            let why = parse(FORMAT_1.replace(from, to).as_bytes()).unwrap_err();
            assert!(why.contains(named), "{why}");
        }
    }
}
