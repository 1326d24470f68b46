use super::unix::read_file;
pub use super::unix::{home_folder, past_system_links};
use super::written::Written;
use crate::settings::decode;

pub const PLACE: &str = "/etc/hubport/policy.json";

pub fn read() -> Result<Option<Written>, String> {
    let Some(bytes) = read_file(PLACE.as_ref())? else { return Ok(None) };
    let text = decode(&bytes)?;
    // Serde would take `[]` for a policy with nothing set.
    if !text.trim_start().starts_with('{') {
        return Err("it is not a JSON object".to_owned());
    }
    serde_json::from_str(&text).map(Some).map_err(|error| error.to_string())
}
