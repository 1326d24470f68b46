use std::io::{self, IsTerminal, Read};

use hubport_engine::{Error, Policy, Store};

use crate::terminal::{print, tell};

/// Far more than a key, so that an endless input is refused and not read.
const MAX_INPUT_BYTES: u64 = 256 * 1024;

pub fn login(store: &Store, url: Option<String>) -> anyhow::Result<()> {
    let Some(url) = url.or(Policy::readable()?.hub_url) else {
        let missing = "give the hub's address with --url <URL>\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, missing).exit();
    };
    let url = Store::check_address(&url)?;
    store.sign_in(&url, &read_key()?).map_err(|error| match error {
        Error::Keyring { .. } => {
            anyhow::anyhow!("{error}. Without one, set AI_HUB_URL and AI_HUB_API_KEY.")
        }
        other => other.into(),
    })?;
    print(format_args!("The key for {url} is saved in the keyring."))?;
    mention_environment();
    Ok(())
}

pub fn logout(store: &Store) -> anyhow::Result<()> {
    store.sign_out()?;
    mention_environment();
    Ok(())
}

fn read_key() -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password("API key: ");
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn mention_environment() {
    if std::env::var_os("AI_HUB_API_KEY").is_some_and(|key| !key.is_empty()) {
        tell("AI_HUB_API_KEY is set, and overrides the keyring");
    }
}
