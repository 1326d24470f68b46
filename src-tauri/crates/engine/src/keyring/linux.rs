use std::sync::Arc;

use keyring_core::CredentialStore;
use secret_service::EncryptionType;
use secret_service::blocking::SecretService;

pub type Silence = ();

pub const MODIFIERS: &[(&str, &str)] = &[];

pub fn store() -> keyring_core::Result<Arc<CredentialStore>> {
    Ok(zbus_secret_service_keyring_store::Store::new()?)
}

/// The store opens a password dialog whenever it meets a locked item, so this looks first.
pub fn forbid_prompts() -> Result<Silence, String> {
    let locked = SecretService::connect(EncryptionType::Plain)
        .and_then(|service| service.get_default_collection()?.is_locked());
    if locked.unwrap_or(false) { Err("it is locked".to_owned()) } else { Ok(()) }
}
