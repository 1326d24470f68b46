//! Hashes of JSON.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// `sha256:` and the hash of `key` and the JSON with its keys sorted. Hashing twice keeps anyone
/// without the key from extending it.
pub fn digest(key: &[u8], value: impl Serialize) -> String {
    let mut sorted = serde_json::to_value(value).unwrap_or_default();
    sorted.sort_all_objects();
    let keyed = |bytes: &[u8]| Sha256::new().chain_update(key).chain_update(bytes).finalize();
    let hash = keyed(&keyed(sorted.to_string().as_bytes()));
    format!("sha256:{}", hex::encode(hash))
}
