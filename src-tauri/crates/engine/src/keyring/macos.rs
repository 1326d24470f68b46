use std::sync::Arc;

use keyring_core::CredentialStore;
use security_framework::os::macos::keychain::{KeychainUserInteractionLock, SecKeychain};

/// The keychain opens no dialog while this lives.
pub type Silence = KeychainUserInteractionLock;

pub const MODIFIERS: &[(&str, &str)] = &[];

pub fn store() -> keyring_core::Result<Arc<CredentialStore>> {
    Ok(apple_native_keyring_store::keychain::Store::new()?)
}

pub fn forbid_prompts() -> Result<Silence, String> {
    SecKeychain::disable_user_interaction().map_err(|error| error.to_string())
}
