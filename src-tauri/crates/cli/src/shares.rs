use std::time::Duration;

use hubport_connectors::ConnectorConfig;
use hubport_engine::{Home, Policy, Store, client_config, test_call};
use serde_json::{Value, json};
use tokio::runtime::Builder;

use crate::args::ShareCommand;
use crate::serve::{admit, warn_in_background};
use crate::status::readable_snapshot;
use crate::terminal::{plain, print, print_table, tell, text};

const WARNINGS_WAIT: Duration = Duration::from_secs(3);

pub fn run(home: &Home, command: ShareCommand) -> anyhow::Result<()> {
    let store = Store::new(home);
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    match command {
        ShareCommand::Add { name, approval, connector } => {
            let config = ConnectorConfig::from(connector);
            store.add_share(&name, config.clone(), approval.into())?;
            if let ConnectorConfig::Js(js) = &config {
                for unknown in js.uses.iter().filter(|used| store.share_name(used).is_err()) {
                    tell(format_args!("warning: there is no share named `{unknown}` to use"));
                }
            }
            let config = admit(&Policy::readable()?, &config)?;
            let _ = warn_in_background(config).recv_timeout(WARNINGS_WAIT);
            if readable_snapshot(home)?["running"] == false {
                tell("saved; it is served once the tray app or `hubport run` is started");
            }
        }
        ShareCommand::List { json } => list(home, json)?,
        ShareCommand::Enable { name } => store.set_enabled(&name, true)?,
        ShareCommand::Disable { name } => store.set_enabled(&name, false)?,
        ShareCommand::Remove { name } => store.remove_share(&name)?,
        ShareCommand::ClientConfig { name } => {
            print(client_config(home, &store.share_name(&name)?))?
        }
        ShareCommand::Test { name } => {
            let call = runtime.block_on(test_call(home, &name))?;
            print(format_args!("Answered in {} ms.", call.milliseconds))?;
            print(format_args!("Tools: {}", call.tools.join(", ")))?;
            print(format_args!("First entries: {}", plain(&call.sample.join(", "))))?;
        }
    }
    Ok(())
}

fn list(home: &Home, json: bool) -> anyhow::Result<()> {
    let snapshot = readable_snapshot(home)?;
    let shares = snapshot["shares"].as_array().into_iter().flatten();
    if json {
        let saved = |share: &Value| json!({"name": share["name"], "enabled": share["enabled"], "managed": share["managed"], "connector": share["config"], "approval": share["approval"]});
        return Ok(print(format_args!("{:#}", shares.map(saved).collect::<Value>()))?);
    }
    let row = |share: &Value| {
        let switch = if share["enabled"] == true { "on" } else { "off" };
        let config = &share["config"];
        let mark = if share["managed"] == true { " (managed)" } else { "" };
        [
            text(&share["name"]),
            switch.to_owned(),
            text(config.get("permission").unwrap_or(&config["kind"])),
            folders(config) + mark,
        ]
    };
    Ok(print_table(&shares.map(row).collect::<Vec<_>>())?)
}

fn folders(config: &Value) -> String {
    let volumes = config["volumes"].as_array().into_iter().flatten().map(|volume| {
        let mark = if volume["read_only"] == true { ":ro" } else { "" };
        format!("{}={}{mark}", text(&volume["name"]), text(&volume["path"]))
    });
    let primary = ["path", "workspace", "forms"]
        .iter()
        .find_map(|&key| config[key].as_str())
        .map(str::to_owned);
    primary.into_iter().chain(volumes).collect::<Vec<_>>().join(", ")
}
