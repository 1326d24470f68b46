//! The official TypeScript and Python clients.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Scratch, finish, program, python, repository};

const NOTE: &str = "Angebot für MÜLLER\n";
/// As JSON, more than the 1 MiB that the Python client takes in one event.
const LARGE_CHARACTERS: usize = 900_000;

#[derive(Clone, Copy)]
pub enum Language {
    TypeScript,
    Python,
}

pub fn write_folder(scratch: &Scratch) {
    scratch.write("docs/Angebote/notiz.txt", NOTE);
    scratch.write("docs/large.txt", "\"\"\n".repeat(LARGE_CHARACTERS / 3));
}

/// Has the client list, search, read, write and subscribe, in a share of `docs` with all rights.
pub fn tour(scratch: &Scratch, language: Language, revision: &str, server: &Value) {
    write_folder(scratch);
    let (interpreter, script) = match language {
        Language::TypeScript => (PathBuf::from("node"), "tour.js"),
        Language::Python => (python(), "tour.py"),
    };
    let mut client = scratch.command(interpreter);
    client
        .arg(repository().join("tests/clients").join(script))
        .args([revision, &server.to_string()]);
    let mut seen: Value = serde_json::from_str(&finish(&mut client, "").success()).unwrap();
    assert!(seen["tools"].take().as_u64().unwrap() >= 11);
    let expected = json!({
        "revision": revision,
        "tools": null,
        "listed": ["Angebote/notiz.txt"],
        "found": ["Angebote/notiz.txt"],
        "read": NOTE,
        "large": LARGE_CHARACTERS,
        "is_resource": true,
        "resource": NOTE,
        "written": "Grüße".len(),
        "updated": "filesystem://Angebote/notiz.txt",
    });
    assert_eq!(seen, expected);
    let written = std::fs::read_to_string(scratch.path().join("docs/Angebote/notiz.txt"));
    assert_eq!(written.unwrap(), "Grüße");
}

fn tour_of_connector(language: Language, revision: &str) {
    let args = ["filesystem-connector", "--path", "docs", "--permission", "full"];
    tour(&Scratch::new(), language, revision, &json!({"command": program(), "args": args}));
}

#[test]
fn typescript_with_the_older_revisions() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        tour_of_connector(Language::TypeScript, revision);
    }
}

#[test]
fn typescript_with_2026_07_28() {
    tour_of_connector(Language::TypeScript, "2026-07-28");
}

#[test]
fn python_with_2025_11_25() {
    tour_of_connector(Language::Python, "2025-11-25");
}

#[test]
fn python_with_2026_07_28() {
    tour_of_connector(Language::Python, "2026-07-28");
}

#[test]
fn both_eras_work_through_connect() {
    let scratch = super::with_share(&["--permission", "full"]);
    let _engine = scratch.start_engine();
    let server = json!({"command": program(), "args": ["connect", "docs"]});
    tour(&scratch, Language::TypeScript, "2025-11-25", &server);
    tour(&scratch, Language::Python, "2026-07-28", &server);
}
