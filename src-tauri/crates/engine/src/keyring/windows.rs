use std::sync::Arc;

use keyring_core::CredentialStore;

pub type Silence = ();

/// By default a credential roams to the user's other computers.
pub const MODIFIERS: &[(&str, &str)] = &[("persistence", "Local")];

pub fn store() -> keyring_core::Result<Arc<CredentialStore>> {
    Ok(windows_native_keyring_store::Store::new()?)
}

/// The Credential Manager never prompts.
pub fn forbid_prompts() -> Result<Silence, String> {
    Ok(())
}
