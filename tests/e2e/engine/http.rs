//! Streamable HTTP, on a loopback port that the system picks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::official_clients::{Language, tour};
use super::{add_share, assert_has, assert_in_no_file, make_certificates, with_share};
use crate::support::{DEADLINE, Finished, Keyring, Running, Scratch, finish, repository};

struct Served {
    /// `url` and `token`.
    access: Value,
    _engine: Running,
    _keyring: Keyring,
    scratch: Scratch,
}

struct Answer {
    status: u16,
    session: String,
    rest: BufReader<TcpStream>,
}

impl Served {
    fn start() -> Self {
        let mut scratch = with_share(&["--permission", "full"]);
        let keyring = Keyring::start(&mut scratch);
        scratch.run(&["http", "listen", "127.0.0.1:0"]);
        let engine = scratch.start_engine();
        let access = scratch.json(&["http", "enable", "docs", "--json"]);
        Self { access, _engine: engine, _keyring: keyring, scratch }
    }

    fn text(&self, field: &str) -> &str {
        self.access[field].as_str().unwrap()
    }
}

impl Drop for Served {
    /// Leaves nothing in a keyring that outlasts the test.
    fn drop(&mut self) {
        finish(&mut self.scratch.hubport(&["http", "disable", "docs"]), "");
    }
}

/// A POST is an `initialize` request.
fn send(method: &str, access: &Value, headers: &[(&str, &str)]) -> Answer {
    let url = access["url"].as_str().unwrap();
    let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string();
    let body = if method == "POST" { &body } else { "" };
    let bearer = format!("Bearer {}", access["token"].as_str().unwrap_or_default());
    let usual = [
        ("Host", address),
        ("Authorization", &bearer),
        ("Accept", "application/json, text/event-stream"),
        ("Content-Type", "application/json"),
        ("Content-Length", &body.len().to_string()),
        ("Connection", "close"),
    ];
    let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(other, _)| other != name));
    let head: String =
        kept.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")).collect();

    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(format!("{method} /{path} HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
    let mut rest = BufReader::new(stream);
    let lines: Vec<String> =
        (&mut rest).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let session = lines.iter().find_map(|line| line.strip_prefix("mcp-session-id: "));
    Answer {
        status: lines[0][9..12].parse().unwrap(),
        session: session.unwrap_or_default().to_owned(),
        rest,
    }
}

#[test]
fn only_the_shares_own_token_opens_it() {
    let served = Served::start();
    assert_eq!(send("POST", &served.access, &[]).status, 200);
    assert_eq!(send("POST", &json!({"url": served.text("url")}), &[]).status, 401);
    assert_in_no_file(&served.scratch.home(), served.text("token"));
    assert_eq!(served.scratch.json(&["http", "enable", "docs", "--json"]), served.access);

    add_share(&served.scratch, "Büro 2", &[]);
    assert!(served.scratch.status_of("Büro 2")["http_url"].is_null());
    let other = served.scratch.json(&["http", "enable", "Büro 2", "--json"]);
    assert_eq!(send("POST", &other, &[]).status, 200);
    assert_eq!(
        send("POST", &json!({"url": other["url"], "token": served.text("token")}), &[]).status,
        401
    );
    served.scratch.run(&["share", "remove", "Büro 2"]);
    assert_eq!(send("POST", &other, &[]).status, 401);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let served = Served::start();
    for header in [("Host", "evil.invalid"), ("Origin", "https://evil.invalid"), ("Origin", "null")]
    {
        assert_eq!(send("POST", &served.access, &[header]).status, 403, "{header:?}");
    }
}

#[test]
fn revoking_a_token_ends_its_streams() {
    let served = Served::start();
    // Keeps the port open throughout.
    add_share(&served.scratch, "other", &[]);
    served.scratch.run(&["http", "enable", "other"]);
    let session = send("POST", &served.access, &[]).session;
    let mut stream = send("GET", &served.access, &[("Mcp-Session-Id", &session)]);
    assert_eq!(stream.status, 200);

    let renewed = served.scratch.json(&["http", "renew", "docs", "--json"]);
    stream.rest.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(send("POST", &served.access, &[]).status, 401);
    assert_eq!(send("POST", &renewed, &[]).status, 200);
    served.scratch.run(&["http", "disable", "docs"]);
    assert_eq!(send("POST", &renewed, &[]).status, 401);
    served.scratch.run(&["http", "disable", "other"]);
}

#[test]
fn a_port_in_use_is_reported() {
    let served = Served::start();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert_has(served.scratch.fail(&["http", "listen", &address]), "cannot listen");
    super::assert_reads(&mut served.scratch.client(&["connect", "docs"]));
}

#[test]
fn beyond_loopback_a_certificate_is_required() {
    let scratch = Scratch::new();
    assert_has(scratch.fail(&["http", "listen", "0.0.0.0:7414"]), "needs a certificate");
    scratch.write("empty.pem", "");
    let files = ["--certificate", "empty.pem", "--private-key", "empty.pem"];
    assert_has(
        scratch.fail(&[&["http", "listen", "0.0.0.0:7414"][..], &files].concat()),
        "empty.pem",
    );
}

#[test]
fn a_share_is_served_over_tls() {
    let mut served = Served::start();
    make_certificates(&served.scratch);
    let listen =
        "http listen 127.0.0.1:0 --host localhost --certificate cert.pem --private-key key.pem";
    served.scratch.run(&listen.split(' ').collect::<Vec<_>>());
    served.scratch.set("NODE_EXTRA_CA_CERTS", served.scratch.path().join("ca.pem"));
    let access = served.scratch.json(&["http", "enable", "docs", "--json"]);
    assert_has(&access["url"], "https://localhost:");
    tour(&served.scratch, Language::TypeScript, "2025-11-25", &access);
}

#[test]
fn the_official_clients_work_in_both_eras_with_replies_over_a_mebibyte() {
    for language in [Language::TypeScript, Language::Python] {
        for revision in ["2025-11-25", "2026-07-28"] {
            let served = Served::start();
            tour(&served.scratch, language, revision, &served.access);
        }
    }
}

fn assert_conformance(revision: &str, own_scenarios: &[&str]) {
    let served = Served::start();
    let both_eras =
        ["tools-list", "resources-list", "dns-rebinding-protection", "server-sse-multiple-streams"];
    for scenario in both_eras.iter().chain(own_scenarios) {
        assert_has(run_scenario(&served, revision, scenario).success(), " 0 failed");
    }
}

fn run_scenario(served: &Served, revision: &str, scenario: &str) -> Finished {
    let mut suite = served.scratch.command("node");
    suite.arg(repository().join("tests/clients/conformance.js"));
    finish(suite.args([served.text("url"), served.text("token"), revision, scenario]), "")
}

#[test]
fn the_conformance_scenarios_of_2025_11_25_pass() {
    assert_conformance("2025-11-25", &["server-initialize", "server-session-lifecycle", "ping"]);
}

#[test]
fn the_conformance_scenarios_of_2026_07_28_pass() {
    assert_conformance(
        "2026-07-28",
        &["caching", "http-header-validation", "sep-2164-resource-not-found"],
    );
}

#[test]
fn the_stateless_scenario_fails_only_where_it_needs_a_fixture_tool() {
    let report = run_scenario(&Served::start(), "2026-07-28", "server-stateless").stdout;
    let failed = report.lines().filter(|line| line.contains("FAILURE"));
    let failed: Vec<_> = failed
        .filter_map(|line| line.split_once("[sep-2575-")?.1.split([' ', ']']).next())
        .collect();
    assert_eq!(failed, ["server-rejects-undeclared-capability", "missing-capability-http-400"]);
}
