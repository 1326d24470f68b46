//! Documents that other people made, in the folder that `HUBPORT_TEST_DOCUMENTS` names.

use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value, json};

use super::{Share, assert_holds};

#[test]
fn outside_documents_give_what_their_list_expects() {
    let Some(folder) = env::var_os("HUBPORT_TEST_DOCUMENTS") else {
        eprintln!("skipped: HUBPORT_TEST_DOCUMENTS is not set");
        return;
    };
    let read = |name: &str| fs::read(Path::new(&folder).join(name)).unwrap();
    let expected: Map<String, Value> = serde_json::from_slice(&read("expected.json")).unwrap();
    let files: Vec<_> = expected.keys().map(|name| (name.as_str(), read(name))).collect();
    let mut share = Share::of(&files);

    for (name, expected) in &expected {
        if let Some(words) = expected["words"].as_array() {
            let text = share.read(name);
            for word in words.iter().filter_map(Value::as_str) {
                assert_holds(&text, &[word]);
                share.find(word, name);
            }
            continue;
        }
        let (answer, cause) = if expected["error"].is_string() {
            (share.read_error(name), "password-protected")
        } else {
            let result = share.client.call_raw("read_file", json!({"path": name}));
            (result["content"].to_string(), "no text layer")
        };
        assert_holds(&answer, &[cause]);
        assert_holds(&share.search("anything")["skipped"].to_string(), &[name, cause]);
    }
}
