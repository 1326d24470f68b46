use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr;

use serde_json::{Map, Value};
use windows_registry::{Key, LOCAL_MACHINE, Type};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::UI::Shell::GetUserProfileDirectoryW;

use super::written::Written;

pub const PLACE: &str = r"HKEY_LOCAL_MACHINE\Software\Policies\Hubport";
const KEY: &str = r"Software\Policies\Hubport";
/// `ERROR_FILE_NOT_FOUND` as an HRESULT.
const NOT_FOUND: u32 = 0x8007_0002;
/// What `GetCurrentProcessToken`, an inline function, gives.
const OWN_TOKEN: HANDLE = ptr::without_provenance_mut(-4_isize as usize);

pub fn read() -> Result<Option<Written>, String> {
    let key = match LOCAL_MACHINE.open(KEY) {
        Err(error) if error.code().0 as u32 == NOT_FOUND => return Ok(None),
        opened => opened.map_err(|error| error.to_string())?,
    };
    let mut values = values_of(&key)?;
    for name in key.keys().map_err(|error| error.to_string())? {
        let inner = key.open(&name).map_err(|error| format!("{name}: {error}"))?;
        values.insert(name, values_of(&inner)?.into());
    }
    for (name, value) in &mut values {
        // The registry has numbers for switches.
        if let Some(number @ (0 | 1)) = value.as_u64().filter(|_| name != "Version") {
            *value = (number == 1).into();
        }
        // Alone first, so that the message can name it.
        let alone = Map::from_iter([(name.clone(), value.clone())]);
        serde_json::from_value::<Written>(alone.into()).map_err(|why| format!("{name}: {why}"))?;
    }
    serde_json::from_value(values.into()).map(Some).map_err(|error| error.to_string())
}

pub fn home_folder() -> Option<PathBuf> {
    let mut path = vec![0u16; 32 * 1024];
    let mut length = path.len() as u32;
    // SAFETY: the token is always valid, and the buffer is as long as stated.
    let found = unsafe { GetUserProfileDirectoryW(OWN_TOKEN, path.as_mut_ptr(), &mut length) };
    let text = path.split(|&unit| unit == 0).next().filter(|_| found != 0)?;
    Some(OsString::from_wide(text).into())
}

/// Any user can make a junction or map a drive letter, so none is followed.
pub fn past_system_links(folder: &Path) -> PathBuf {
    folder.to_owned()
}

fn values_of(key: &Key) -> Result<Map<String, Value>, String> {
    let convert = |(name, value): (String, windows_registry::Value)| {
        let converted = match value.ty() {
            Type::U32 | Type::U64 => u64::try_from(value).map(Value::from),
            Type::MultiString => Vec::<String>::try_from(value)
                .map(|lines| lines.into_iter().filter(|line| !line.is_empty()).collect()),
            _ => String::try_from(value).map(Value::from),
        };
        let converted = converted.map_err(|error| format!("{name}: {error}"))?;
        Ok((name, converted))
    };
    let values = key.values().map_err(|error| error.to_string())?;
    // Some tools write an empty default value into each key that they make.
    values
        .filter(|(name, value)| !name.is_empty() || value.iter().any(|&byte| byte != 0))
        .map(convert)
        .collect()
}
