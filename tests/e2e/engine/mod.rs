//! The engine and the command line.

mod activity;
mod connect;
mod doctor;
mod http;
mod lifetime;
mod links;
mod official_clients;
#[cfg(target_os = "linux")]
mod policy;
mod shares;
mod sign_in;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Client, Scratch, assert_has, finish};

const KEY: &str = "sk-4f9Qx7Lm2Zr8Tb1Vc6Nd";
const CONTENTS: &str = "Streng vertraulich: Größe 12";

/// A scratch home with a share `docs`, which holds `a.txt`.
fn with_share(flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    add_share(&scratch, "docs", flags);
    scratch
}

fn add_share(scratch: &Scratch, name: &str, flags: &[&str]) {
    scratch.write(&format!("{name}/a.txt"), CONTENTS);
    scratch.run(&[&["share", "add", name, "filesystem-connector", "--path", name], flags].concat());
}

fn login(scratch: &Scratch, url: &str, key: &str) {
    finish(&mut scratch.hubport(&["login", "--url", url]), format!("{key}\n")).success();
}

fn a_txt() -> Value {
    json!({"path": "a.txt"})
}

#[track_caller]
fn assert_reads(client: &mut Client) {
    assert_eq!(client.call_text("read_file", a_txt()), CONTENTS);
}

#[track_caller]
fn assert_in_no_file(folder: &Path, secret: &str) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_in_no_file(&path, secret);
        } else if let Ok(bytes) = fs::read(&path) {
            assert!(!String::from_utf8_lossy(&bytes).contains(secret), "{path:?} holds {secret:?}");
        }
    }
}

/// Makes `ca.pem`, and from it `cert.pem` and `key.pem` for localhost.
fn make_certificates(scratch: &Scratch) {
    scratch.write("names.cnf", "subjectAltName=DNS:localhost,IP:127.0.0.1\n");
    let new_key = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    for arguments in [
        format!(
            "req -x509 {new_key} -keyout ca-key.pem -out ca.pem -days 2 -subj /CN=Inspection-CA"
        ),
        format!("req {new_key} -keyout key.pem -out request.pem -subj /CN=localhost"),
        "x509 -req -in request.pem -CA ca.pem -CAkey ca-key.pem -set_serial 2 -days 2 \
         -extfile names.cnf -out cert.pem"
            .to_owned(),
    ] {
        finish(scratch.command("openssl").args(arguments.split(' ')), "").success();
    }
}
