//! The files that configuration profiles produce. The preferences API cannot list what is forced,
//! so it would pass over a misspelt name.

use std::path::Path;

use plist::Dictionary;

use super::unix::{account, read_file};
pub use super::unix::{home_folder, past_system_links};
use super::written::Written;

pub const PLACE: &str = "the managed preferences of app.hubport.tray";
const FOLDER: &str = "/Library/Managed Preferences";
const FILE: &str = "app.hubport.tray.plist";

pub fn read() -> Result<Option<Written>, String> {
    let computer = Path::new(FOLDER);
    if !computer.try_exists().map_err(|error| error.to_string())? {
        return Ok(None);
    }
    let (user, _) = account().ok_or("this account's name cannot be looked up")?;
    let mut values = Dictionary::new();
    // The computer's values replace the user's.
    for file in [computer.join(user).join(FILE), computer.join(FILE)] {
        let Some(bytes) = read_file(&file)? else { continue };
        let found: Dictionary = plist::from_bytes(&bytes).map_err(|error| error.to_string())?;
        for (name, value) in found {
            // A profile's own bookkeeping.
            if !name.starts_with("Payload") && !name.starts_with('_') {
                values.insert(name, value);
            }
        }
    }
    plist::from_value(&values.into()).map(Some).map_err(|error| error.to_string())
}
