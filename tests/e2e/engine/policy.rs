//! The organisation's policy, from a private `/etc`.

use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::{lchown, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{CONTENTS, KEY, a_txt, add_share, assert_has, assert_reads, login, with_share};
use crate::support::{Client, Hub, Keyring, Policy, Running, Scratch};
use crate::support::{finish, program, repository, wait_until};

/// A home with a share `docs` that allows changes. Its arguments are split at spaces.
struct Managed {
    policy: Policy,
    scratch: Scratch,
}

impl Managed {
    fn new() -> Option<Self> {
        let scratch = with_share(&["--permission", "full"]);
        Policy::wrap(&scratch, program());
        Some(Self { policy: Policy::new(&scratch)?, scratch })
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().join(relative)
    }

    fn hubport(&self, line: &str) -> Command {
        let mut command = self.scratch.command(self.path("bin/hubport"));
        command.args(line.split(' '));
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        finish(&mut self.hubport(line), "").success()
    }

    #[track_caller]
    fn fail(&self, line: &str) -> String {
        finish(&mut self.hubport(line), "").failure()
    }

    fn start_engine(&self) -> Running {
        let engine = Running::piped(&mut self.hubport("run"));
        wait_until("the engine", || self.scratch.engine_runs());
        engine
    }

    /// Asking for the status has a running engine catch up.
    fn set(&self, policy: Value) {
        self.policy.set(policy);
        self.run("status");
    }

    fn lift(&self) {
        self.policy.lift();
        self.run("status");
    }

    fn settings(&self) -> String {
        fs::read_to_string(self.scratch.home().join("config/settings.json")).unwrap()
    }
}

fn new_file() -> Value {
    json!({"path": "neu.txt", "content": "neu"})
}

/// One that belongs to a user, also when root runs the tests.
fn link(target: &Path, at: &Path) {
    symlink(target, at).unwrap();
    let _ = lchown(at, Some(4242), None);
}

#[test]
fn read_only_holds_for_open_sessions_and_lone_connectors_and_leaves_the_settings_alone() {
    let Some(managed) = Managed::new() else { return };
    let (saved, _engine) = (managed.settings(), managed.start_engine());
    let mut session = managed.scratch.client(&["connect", "docs"]);
    managed.set(json!({"ReadOnly": true}));
    assert_has(session.call_error("write_file", new_file()), "read-only");
    assert_has(managed.run("share list"), "read-only");

    let mut alone = Client::start(&mut managed.hubport("filesystem --path docs --permission full"));
    assert_reads(&mut alone);
    assert_has(alone.call_error("write_file", new_file()), "read-only");
    assert_has(alone.finish().stderr, "your organisation");

    managed.run("share enable docs");
    assert_eq!(managed.settings(), saved);
    managed.lift();
    session.call("write_file", new_file());
}

#[test]
fn only_folders_whose_real_path_is_allowed_can_be_added_or_served_alone() {
    let Some(mut managed) = Managed::new() else { return };
    managed.scratch.set("HOME", managed.path("docs2"));
    let (docs, outside) = (managed.path("docs"), managed.scratch.folder("docs2"));
    link(&outside, &docs.join("hinaus"));
    link(&docs, &outside.join("hinein"));
    link(&outside, &managed.path("umgelenkt"));
    managed.set(json!({"AllowedFolders": [docs, managed.path("umgelenkt"), "~/privat"]}));

    for folder in [
        "docs2",
        ".",
        "docs/hinaus",
        "docs/../docs2",
        "docs/fehlt/../../docs2",
        "umgelenkt",
        "~/privat",
    ] {
        for command in
            ["filesystem --path ", "filesystem --path docs -v v=", "share add x filesystem --path "]
        {
            assert_has(managed.fail(&format!("{command}{folder}")), "does not allow sharing");
        }
    }
    assert_reads(&mut Client::start(&mut managed.hubport("filesystem --path docs2/hinein")));
    managed.run("share add später filesystem --path docs/fehlt");
}

#[test]
fn a_missing_folder_that_turns_up_as_a_link_is_not_served() {
    let Some(managed) = Managed::new() else { return };
    managed.scratch.write("geheim/a.txt", "geheim");
    managed.set(json!({"AllowedFolders": [managed.path("docs")]}));
    managed.run("share add neu filesystem --path docs/neu");
    let _engine = managed.start_engine();
    let alone = Client::start(&mut managed.hubport("filesystem --path docs/neu"));
    let mut clients = [alone, managed.scratch.client(&["connect", "neu"])];

    link(&managed.path("geheim"), &managed.path("docs/neu"));
    for client in &mut clients {
        assert_has(client.call_error("read_file", a_txt()), "policy");
        assert_has(client.call_error("search_files", json!({"content": "geheim"})), "policy");
    }
}

#[test]
fn a_share_that_a_new_policy_forbids_says_so_and_returns_when_it_is_lifted() {
    let Some(managed) = Managed::new() else { return };
    let _engine = managed.start_engine();
    let mut session = managed.scratch.client(&["connect", "docs"]);
    for (policy, problem) in [
        (json!({"AllowedFolders": []}), "folder-forbidden"),
        (json!({"ForbiddenConnectors": ["filesystem"]}), "connector-forbidden"),
    ] {
        managed.set(policy);
        session.call_error("read_file", a_txt());
        assert_has(&managed.scratch.wait_for_state("docs", "attention")["detail"], "organisation");
        assert_has(finish(&mut managed.hubport("doctor --json"), "").stdout, problem);
        assert_has(managed.fail("filesystem --path docs"), "organisation");
        managed.lift();
        assert_reads(&mut session);
    }
}

#[test]
fn a_preset_share_can_only_be_switched_and_hides_the_owners_share_of_its_name() {
    let Some(managed) = Managed::new() else { return };
    managed.scratch.write("handbuch/a.txt", "Handbuch");
    let _engine = managed.start_engine();
    managed.set(json!({
        "Shares": {"Docs": managed.path("handbuch")},
        "WritableShares": {"Entwürfe": managed.scratch.folder("entwürfe")},
        "AllowedFolders": [],
    }));
    let mut session = managed.scratch.client(&["connect", "docs"]);
    assert_eq!(session.call_text("read_file", a_txt()), "Handbuch");
    assert_has(session.call_error("write_file", new_file()), "read-only");
    managed.scratch.client(&["connect", "Entwürfe"]).call("write_file", new_file());

    assert_has(managed.fail("share remove docs"), "managed by your organisation");
    assert_has(managed.fail("share add entwürfe filesystem --path handbuch"), "already exists");
    managed.run("share disable docs");
    assert_has(session.call_error("read_file", a_txt()), "off");
    assert!(!managed.settings().contains("handbuch"));

    managed.lift();
    assert_reads(&mut managed.scratch.client(&["connect", "docs"]));
    assert_eq!(managed.scratch.status_of("Entwürfe"), Value::Null);
}

#[test]
fn a_policy_that_cannot_be_read_shares_nothing_and_says_why() {
    let Some(managed) = Managed::new() else { return };
    let (saved, _engine) = (managed.settings(), managed.start_engine());
    for (text, named) in [
        (r#"{"Readonly": true}"#, "Readonly"),
        (r#"{"ReadOnly": true, "ReadOnly": false}"#, "duplicate"),
        (r#"{"ReadOnly": "yes"}"#, "boolean"),
        (r#"{"ForbiddenConnectors": ["files"]}"#, "files"),
        (r#"{"AllowedFolders": ["$HOME/x"]}"#, "AllowedFolders"),
        (r#"{"Shares": {"a": "/a", "A": "/b"}}"#, "already exists"),
        (r#"{"HubUrl": "http://hub.example"}"#, "https"),
        (r#"{"Version": 2}"#, "Version 2"),
        ("[]", "object"),
        ("", "object"),
    ] {
        managed.policy.set(text);
        for line in ["status", "policy", "connect docs", "filesystem --path docs", "mcp server"] {
            let said = managed.fail(line);
            assert_has(&said, "/etc/hubport/policy.json");
            assert_has(&said, named);
        }
    }
    assert_has(finish(&mut managed.hubport("doctor --json"), "").stdout, "policy-unreadable");
    managed.policy.lift();
    symlink("/etc/hubport/fehlt.json", &managed.policy.file).unwrap();
    assert_has(managed.fail("filesystem --path docs"), "cannot be read");

    managed.policy.set("\u{feff}{\r\n}\r\n");
    managed.run("status");
    assert_reads(&mut managed.scratch.client(&["connect", "docs"]));
    assert_eq!(managed.settings(), saved);
}

#[test]
fn the_preset_hub_and_proxy_hold_against_settings_and_variables() {
    let Some(mut managed) = Managed::new() else { return };
    let (hub, other) = (Hub::start(), Hub::start());
    let _keyring = Keyring::start(&mut managed.scratch);
    Hub::install_wrapper(&managed.path("bin"));
    login(&managed.scratch, &other.url(), "sk-other");
    managed.run("set proxy own.example:1");
    managed.set(json!({"HubUrl": hub.url(), "Proxy": "firma.example:8080"}));
    managed.scratch.set("NO_PROXY", "*");

    let _engine = managed.start_engine();
    assert_has(&managed.scratch.wait_for_state("docs", "attention")["detail"], "only the hub");
    assert_has(managed.fail(&format!("login --url {}", other.url())), "only the hub");
    assert_has(managed.fail("set proxy"), "managed");
    let mut redirected = managed.hubport("mcp server");
    redirected.env("AI_HUB_URL", other.url()).env("AI_HUB_API_KEY", KEY);
    assert_has(finish(&mut redirected, "").failure(), "only the hub");
    assert!(!hub.has_waiting_link() && !other.has_waiting_link());

    finish(&mut managed.hubport("login"), KEY).success();
    let link = hub.accept();
    assert_eq!(link.started["env"]["HTTPS_PROXY"], "http://firma.example:8080");
    assert_eq!(link.started["env"]["NO_PROXY"], Value::Null);
    managed.lift();
    assert_eq!(hub.accept().started["env"]["HTTPS_PROXY"], "http://own.example:1");
}

#[test]
fn mcp_registers_only_hubport_itself_while_files_are_limited() {
    let Some(mut managed) = Managed::new() else { return };
    let hub = Hub::start();
    Hub::install_wrapper(&managed.path("bin"));
    managed.scratch.set("AI_HUB_API_KEY", KEY);
    managed.set(json!({"HubUrl": hub.url(), "ReadOnly": true}));
    assert_has(managed.fail("mcp cat"), "only `hubport` itself");

    let line = "mcp hubport filesystem --path docs --permission full";
    let _foreground = Running::piped(&mut managed.hubport(line));
    let mut link = hub.register();
    assert_eq!(link.call("read_file", a_txt())["content"][0]["text"], CONTENTS);
    assert_eq!(link.call("write_file", new_file())["isError"], true);

    managed.set(json!({"ForbiddenConnectors": ["mcp"]}));
    assert_has(managed.fail(line), "does not allow `mcp`");
}

#[test]
fn forbidding_http_closes_the_port_and_keeps_the_tokens() {
    let Some(mut managed) = Managed::new() else { return };
    let _keyring = Keyring::start(&mut managed.scratch);
    add_share(&managed.scratch, "mehr", &[]);
    // An address of its own, so that no other test's port is taken for it.
    managed.run("http listen 127.0.0.77:0");
    let _engine = managed.start_engine();
    let access =
        || -> Value { serde_json::from_str(&managed.run("http enable docs --json")).unwrap() };
    let before = access();
    let address = before["url"].as_str().unwrap().split('/').nth(2).unwrap();
    TcpStream::connect(address).unwrap();

    managed.set(json!({"ForbidHttp": true}));
    assert!(TcpStream::connect(address).is_err());
    for line in ["http enable mehr", "http renew docs", "http listen 127.0.0.1:0"] {
        assert_has(managed.fail(line), "does not allow serving over HTTP");
    }
    managed.lift();
    assert_eq!(access()["token"], before["token"]);
}

#[test]
fn each_rule_forbids_the_connectors_that_the_manual_names() {
    let Some(managed) = Managed::new() else { return };
    managed.scratch.folder("arbeit");
    let connectors = [
        "filesystem-connector --path docs",
        "terminal-executor",
        "python-executor",
        "combined-executor",
        "forms-connector --forms arbeit",
        "sandbox",
        "sandbox --workspace arbeit",
        "js-executor",
        "js-executor --workspace arbeit",
    ];
    let kind = |name| json!({"ForbiddenConnectors": [name]});
    let allowed = json!({"AllowedFolders": [managed.path("docs")]});
    for (policy, expected) in [
        (kind("filesystem"), &[0, 1, 2, 3, 4][..]),
        (kind("terminal"), &[1, 3]),
        (kind("python"), &[2, 3]),
        (kind("forms"), &[4]),
        (kind("sandbox"), &[5, 6]),
        (kind("js"), &[7, 8]),
        (json!({"ReadOnly": true}), &[1, 2, 3, 4, 6, 8]),
        (allowed, &[1, 2, 3, 4, 6, 8]),
    ] {
        managed.policy.set(&policy);
        for (number, connector) in connectors.iter().enumerate() {
            for line in [connector.to_string(), format!("share add neu {connector}")] {
                let said = finish(&mut managed.hubport(&line), "").stderr;
                let is_refused = said.contains("organisation does not allow");
                assert_eq!(is_refused, expected.contains(&number), "{policy} {line}: {said}");
            }
            finish(&mut managed.hubport("share remove neu"), "");
        }
    }
}

#[test]
fn the_manual_and_the_templates_know_every_name_and_kind() {
    let Some(managed) = Managed::new() else { return };
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    // The program lists what it expected in place of an unknown word.
    let expected = |policy: Value| -> Vec<String> {
        managed.policy.set(policy);
        let said = managed.fail("policy");
        let list = said.split_once("expected one of").unwrap().1;
        list.split('`').skip(1).step_by(2).map(str::to_owned).collect()
    };
    let (names, kinds) =
        (expected(json!({"?": 1})), expected(json!({"ForbiddenConnectors": ["?"]})));
    let (manual, admx) = (read("docs/policy.md"), read("installer/policy/Hubport.admx"));
    for word in names.iter().chain(&kinds) {
        assert_has(&manual, &format!("\n| `{word}` |"));
    }
    for name in names.iter().filter(|name| *name != "Version") {
        assert_has(&admx, &format!("<policy name=\"{name}\""));
    }
    for language in ["de-DE", "en-US"] {
        let adml = read(&format!("installer/policy/{language}/Hubport.adml"));
        kinds.iter().for_each(|kind| assert_has(&adml, &format!("{kind}: ")));
        for reference in admx.split("$(").skip(1) {
            let (table, id) = reference.split_once(')').unwrap().0.split_once('.').unwrap();
            assert_has(&adml, &format!("<{table} id=\"{id}\">"));
        }
    }
}
