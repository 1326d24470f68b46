use hubport_engine::{Home, HttpSettings, Store};
use serde_json::json;

use crate::args::{AccessFlags, HttpCommand};
use crate::status::readable_snapshot;
use crate::terminal::{print, text};

pub fn run(home: &Home, command: HttpCommand) -> anyhow::Result<()> {
    let store = Store::new(home);
    match command {
        HttpCommand::Enable(flags) => show_access(home, &store.enable_http(&flags.name)?, &flags)?,
        HttpCommand::Renew(flags) => {
            show_access(home, &store.renew_http_token(&flags.name)?, &flags)?
        }
        HttpCommand::Disable { name } => return Ok(store.disable_http(&name)?),
        HttpCommand::Listen { address, host, certificate, private_key } => {
            store.configure_http(HttpSettings {
                address,
                hosts: host,
                certificate,
                private_key,
            })?;
        }
    }
    match readable_snapshot(home)?["http"]["problem"].as_str() {
        Some(problem) => anyhow::bail!("saved, but not served: {problem}"),
        None => Ok(()),
    }
}

fn show_access(home: &Home, token: &str, flags: &AccessFlags) -> anyhow::Result<()> {
    let name = Store::new(home).share_name(&flags.name)?;
    let snapshot = readable_snapshot(home)?;
    let share =
        snapshot["shares"].as_array().into_iter().flatten().find(|share| share["name"] == name);
    let url = share.map(|share| text(&share["http_url"])).unwrap_or_default();
    if flags.json {
        return Ok(print(format_args!("{:#}", json!({"url": url, "token": token})))?);
    }
    Ok(print(format_args!("{url}\nAuthorization: Bearer {token}"))?)
}
