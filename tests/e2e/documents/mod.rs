//! Reading and searching documents.

pub mod build;
mod faults;
mod formats;
mod mail;
mod outside;
#[cfg(target_os = "linux")]
mod workers;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Scratch, repository};

/// A connector on a folder that holds the given files.
struct Share {
    client: Client,
    _scratch: Scratch,
}

impl Share {
    fn of(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let mut scratch = Scratch::new();
        scratch.set("AI_HUB_API_KEY", "secret-of-the-test");
        for (name, bytes) in files {
            scratch.write(&format!("share/{name}"), bytes);
        }
        let client = scratch.client(&["filesystem-connector", "--path", "share"]);
        Self { client, _scratch: scratch }
    }

    #[track_caller]
    fn read(&mut self, path: &str) -> String {
        self.client.call_text("read_file", json!({"path": path}))
    }

    #[track_caller]
    fn read_error(&mut self, path: &str) -> String {
        self.client.call_error("read_file", json!({"path": path}))
    }

    #[track_caller]
    fn search(&mut self, content: &str) -> Value {
        self.client.call("search_files", json!({"content": content}))
    }

    /// The first snippet of that file.
    #[track_caller]
    fn find(&mut self, content: &str, path: &str) -> Value {
        let result = self.search(content);
        let found = result["matches"].as_array().unwrap().iter().find(|one| one["path"] == path);
        found.unwrap_or_else(|| panic!("{content:?} is not found in {path}: {result}"))["snippets"]
            [0]
        .clone()
    }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(repository().join("tests/e2e/documents/fixtures").join(name)).unwrap()
}

#[track_caller]
fn read_one(name: &str, bytes: impl AsRef<[u8]>) -> String {
    Share::of(&[(name, bytes)]).read(name)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}
