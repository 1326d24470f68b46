use std::sync::Arc;

use keyring_core::CredentialStore;

pub const MODIFIERS: &[(&str, &str)] = &[];

pub fn store() -> keyring_core::Result<Arc<CredentialStore>> {
    Ok(apple_native_keyring_store::keychain::Store::new()?)
}

/// Any read of the keychain may open a dialog, so it is read only at start and on request.
pub fn is_locked() -> bool {
    true
}
