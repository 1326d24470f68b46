//! Connectors that run alone are in no settings, so each that matters to forms leaves a note. It
//! counts for as long as its process holds a lock on it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::ConnectorConfig;
use crate::storage::open_private;

const FORMAT_VERSION: u32 = 1;

pub struct Claim {
    path: PathBuf,
    _locked: File,
}

#[derive(Clone, Copy)]
pub enum Role {
    Forms,
    Writer,
}

/// Later formats may only add to it, as releases of different ages can run side by side.
#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    command: String,
    folders: Vec<PathBuf>,
}

impl Role {
    fn of(data: &Path, config: &ConnectorConfig) -> Option<Role> {
        match config {
            ConnectorConfig::Forms(_) => Some(Role::Forms),
            _ => (!config.writable_folders(data).is_empty()).then_some(Role::Writer),
        }
    }

    fn folder(self, data: &Path) -> PathBuf {
        data.join("running").join(match self {
            Role::Forms => "forms",
            Role::Writer => "writable",
        })
    }
}

impl Claim {
    pub fn is_needed_for(data: &Path, config: &ConnectorConfig) -> bool {
        Role::of(data, config).is_some()
    }

    /// `None` for a connector that neither has forms nor writes.
    pub fn new(data: &Path, config: &ConnectorConfig) -> io::Result<Option<Claim>> {
        let Some(role) = Role::of(data, config) else { return Ok(None) };
        let folders = match config {
            ConnectorConfig::Forms(config) => vec![config.forms.clone()],
            _ => config.writable_folders(data),
        };
        let note = Note { version: FORMAT_VERSION, command: config.command().into(), folders };
        // Reading clears away the notes of processes that were killed.
        notes(data, role);
        let draft =
            role.folder(data).join(format!("{}-{}", std::process::id(), crate::time::now()));
        let mut file = open_private(&draft)?;
        file.write_all(&serde_json::to_vec(&note)?)?;
        // Shared, since Windows lets no one read a file that is locked otherwise.
        file.lock_shared()?;
        let path = draft.with_extension("json");
        fs::rename(draft, &path)?;
        Ok(Some(Claim { path, _locked: file }))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Each claimed folder, with the command that claims it.
pub fn running(data: &Path, role: Role) -> Vec<(String, PathBuf)> {
    let claimed = |Note { command, folders, .. }| {
        folders.into_iter().map(move |folder| (command.clone(), folder))
    };
    notes(data, role).into_iter().flat_map(claimed).collect()
}

fn notes(data: &Path, role: Role) -> Vec<Note> {
    let entries = fs::read_dir(role.folder(data)).into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    let read = |path: PathBuf| {
        let file = File::open(&path).ok()?;
        if file.try_lock().is_ok() {
            let _ = fs::remove_file(&path);
            return None;
        }
        serde_json::from_slice(&fs::read(&path).ok()?).ok()
    };
    paths.filter(|path| path.extension().is_some()).filter_map(read).collect()
}
