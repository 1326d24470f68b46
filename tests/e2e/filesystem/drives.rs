//! Drives that are away, stalled, full or silent about changes.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::office::{Office, everything, paths, read, refuses, search, tree, write};
use super::resources::{LIST_CHANGED, UPDATED};
use crate::support::{Client, repository, wait_until};

/// The folder `server` of an office's scratch folder, mounted as the volume `netz`.
pub struct Drive {
    process: Child,
    mountpoint: PathBuf,
    switches: PathBuf,
}

impl Drive {
    pub fn mount(office: &Office) -> Drive {
        let [server, mountpoint, switches] =
            ["server", "netz", "schalter"].map(|name| office.scratch.folder(name));
        let mut python = Command::new("/usr/bin/python3");
        python.arg(repository().join("tests/e2e/filesystem/network_drive.py")).args([
            &server,
            &mountpoint,
            &switches,
        ]);
        let mut drive =
            Drive { process: python.stdin(Stdio::piped()).spawn().unwrap(), mountpoint, switches };
        wait_until("the mount", || {
            assert!(
                drive.process.try_wait().unwrap().is_none(),
                "these tests need FUSE and python3-fusepy"
            );
            fs::metadata(&drive.mountpoint).unwrap().dev() != fs::metadata(&server).unwrap().dev()
        });
        drive
    }

    fn serve(&self, office: &Office) -> Client {
        let volume = format!("netz={}", self.mountpoint.display());
        office.serve(&[
            "--permission",
            "full",
            "-v",
            &volume,
            "--change-tracking-file",
            "changes.json",
        ])
    }

    pub fn switch(&self, name: &str, value: Option<&str>) {
        let (file, staged) = (self.switches.join(name), self.switches.join("staged"));
        value
            .map_or_else(
                || fs::remove_file(&file),
                |value| fs::write(&staged, value).and_then(|()| fs::rename(&staged, &file)),
            )
            .unwrap();
    }
}

impl Drop for Drive {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.switches.join("stalled"));
        // This closes its input.
        let _ = self.process.wait();
    }
}

#[test]
fn a_folder_that_is_away_disturbs_no_other_and_comes_back_by_itself() {
    let office = Office::with(&["a.txt"]);
    let away = office.scratch.path().join("weg");
    let mut client = office.serve(&["-v", &format!("weg={}", away.display())]);
    refuses(&mut client, "read_file", json!({"path": "weg/b.txt"}), "The volume `weg` is offline");
    let found = client.call("search_files", json!({"content": ".txt"}));
    assert_eq!(
        (paths(&found), &found["partial"], &found["skipped"][0]["paths"]),
        (vec!["a.txt".into()], &json!(true), &json!(["weg"]))
    );
    assert_eq!(paths(&client.call("list_directory", json!({}))), ["a.txt", "weg"]);
    office.scratch.write("weg/b.txt", "b.txt");
    assert_eq!(search(&mut client, ".txt"), ["a.txt", "weg/b.txt"]);
}

#[test]
fn a_stalled_drive_gets_an_error_holds_up_nothing_and_comes_back() {
    let office = Office::with(&["a.txt"]);
    office.scratch.write("server/b.txt", "b.txt");
    let drive = Drive::mount(&office);
    let mut client = drive.serve(&office);
    let changes = client.call("list_changes", json!({}));
    drive.switch("stalled", Some("/"));
    let stuck = json!({"name": "read_file", "arguments": {"path": "netz/b.txt"}});
    let stuck: Vec<_> = (0..50).map(|_| client.send_request("tools/call", stuck.clone())).collect();
    write(&mut client, "a.txt", "geht");
    assert_eq!(paths(&client.call("list_directory", json!({}))), ["a.txt", "netz"]);
    assert!(
        client.take_unclaimed().iter().all(|message| message["id"].is_null()),
        "these came only after the stalled calls"
    );
    for id in stuck {
        assert!(
            client.response(id).unwrap()["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("`netz` is not responding")
        );
    }
    let changes = client.call("list_changes", json!({"last_modified": changes["timestamp"]}));
    assert_eq!(
        json!([changes["modified"], changes["deleted"], changes["unavailable"]]),
        json!([["a.txt"], [], ["netz"]])
    );
    drive.switch("stalled", None);
    wait_until("the drive", || {
        client.call_raw("read_file", json!({"path": "netz/b.txt"}))["isError"] != true
    });
}

#[test]
fn a_search_that_meets_a_stalled_folder_gives_what_it_has_and_says_so() {
    let office = Office::new();
    ["server/a.txt", "server/wolke/b.txt", "server/z.txt"]
        .iter()
        .for_each(|path| drop(office.scratch.write(path, "Wort")));
    let drive = Drive::mount(&office);
    drive.switch("stalled", Some("wolke/"));
    let mut client = office.scratch.client(&[
        "filesystem-connector",
        "--path",
        drive.mountpoint.to_str().unwrap(),
    ]);
    let call = json!({"name": "search_files", "arguments": {"content": "wort"}, "_meta": {"progressToken": "p"}});
    let found = client.request("tools/call", call)["structuredContent"].take();
    assert_eq!(
        (paths(&found), &found["partial"]),
        (vec!["a.txt".into(), "z.txt".into()], &json!(true))
    );
    assert!(client.notification("notifications/progress")["progress"].as_f64().unwrap() > 0.0);
    wait_until("the drive", || {
        client.call_raw("read_file", json!({"path": "a.txt"}))["isError"] != true
    });
    drive.switch("stalled", None);
}

#[test]
fn a_cancelled_change_is_not_carried_out_when_the_drive_wakes() {
    let office = Office::new();
    office.scratch.write("server/b.txt", "bleibt");
    let drive = Drive::mount(&office);
    let mut client = drive.serve(&office);
    client.call("list_changes", json!({}));
    drive.switch("stalled", Some("b.txt"));
    let id = client.send_request(
        "tools/call",
        json!({"name": "delete_file", "arguments": {"path": "netz/b.txt"}}),
    );
    client.notify("notifications/cancelled", json!({"requestId": id}));
    // After a round trip, the connector has seen all that was sent before.
    client.call("list_directory", json!({}));
    drive.switch("stalled", None);
    wait_until("its entry", || {
        office.activity().iter().any(|entry| entry["detail"] == "The call was cancelled.")
    });
    assert_eq!(read(&mut client, "netz/b.txt"), "bleibt");
}

#[test]
fn without_events_subscribers_and_searches_still_see_every_change() {
    let office = Office::new();
    office.scratch.write("server/a.txt", "Miete");
    let drive = Drive::mount(&office);
    let mut client = drive.serve(&office);
    client.request("resources/list", json!({}));
    client.request("resources/subscribe", json!({"uri": "filesystem://netz/a.txt"}));
    std::thread::sleep(std::time::Duration::from_millis(2300));
    super::search::until_indexed(&mut client);
    office.scratch.write("server/a.txt", "Pacht");
    office.scratch.write("server/b.txt", "Pacht");
    assert_eq!((search(&mut client, "pacht").len(), search(&mut client, "miete").len()), (2, 0));
    assert_eq!(client.notification(UPDATED)["uri"], "filesystem://netz/a.txt");
    client.notification(LIST_CHANGED);
}

#[test]
fn a_full_drive_keeps_the_old_version_and_no_temporary_file() {
    let office = Office::new();
    office.put("groß.txt", "x".repeat(300_000));
    let server = office.scratch.write("server/a.txt", "alt").parent().unwrap().to_owned();
    fs::hard_link(
        office.scratch.write("server/verknüpft.txt", "alt"),
        office.scratch.path().join("zwilling"),
    )
    .unwrap();
    let drive = Drive::mount(&office);
    let (mut client, content) = (drive.serve(&office), "neu".repeat(100_000));
    drive.switch("full", Some("150000"));
    for (path, append) in [
        ("netz/a.txt", false),
        ("netz/a.txt", true),
        ("netz/verknüpft.txt", false),
        ("netz/neu/b.txt", false),
    ] {
        refuses(
            &mut client,
            "write_file",
            json!({"path": path, "content": content, "append": append}),
            "no space",
        );
    }
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "groß.txt", "destination": "netz/a.txt", "overwrite": true}),
        "no space",
    );
    assert_eq!(everything(&mut client), ["groß.txt", "netz", "netz/a.txt", "netz/verknüpft.txt"]);
    assert!(tree(&server).len() == 2 && tree(&server).values().all(|what| what.ends_with(" alt")));
}

#[test]
fn a_file_that_gives_less_than_its_size_is_neither_copied_nor_deleted() {
    let office = Office::new();
    let original = office.scratch.write("server/Vertrag.txt", "nur in der Wolke");
    let drive = Drive::mount(&office);
    let mut client = drive.serve(&office);
    drive.switch("short", Some(""));
    client.call_error(
        "copy_file",
        json!({"source": "netz/Vertrag.txt", "destination": "Vertrag.txt"}),
    );
    client.call_error("delete_file", json!({"path": "netz/Vertrag.txt"}));
    assert!(original.exists() && office.tree().is_empty());
}

#[test]
fn changes_on_a_network_drive_are_undone_from_our_own_copies() {
    let office = Office::new();
    ["server/Ordner/a.txt", "server/b.txt"]
        .iter()
        .for_each(|path| drop(office.scratch.write(path, path)));
    let drive = Drive::mount(&office);
    let mut client = drive.serve(&office);
    refuses(
        &mut client,
        "move_file",
        json!({"source": "netz/b.txt", "destination": "netz/Ordner/a.txt"}),
        "already exists",
    );
    let moved =
        client.call("move_file", json!({"source": "netz/b.txt", "destination": "netz/c.txt"}));
    office.undo(&client.call("delete_file", json!({"path": "netz/Ordner", "recursive": true})));
    office.undo(&moved);
    assert_eq!(
        [read(&mut client, "netz/Ordner/a.txt"), read(&mut client, "netz/b.txt")],
        ["server/Ordner/a.txt", "server/b.txt"]
    );
}

/// Serves the office in namespaces of its own, after `set_up`. `None` where the system allows none.
fn serve_isolated(office: &Office, set_up: &str) -> Option<Client> {
    let unshare = || {
        let mut command = office.scratch.command("unshare");
        command.args(["--user", "--map-root-user", "--mount", "sh", "-ec"]);
        command
    };
    if !unshare().arg("true").status().unwrap().success() {
        assert!(std::env::var_os("CI").is_none(), "user namespaces are needed");
        return None;
    }
    let plain = office.command(&["--permission", "full"]);
    Some(Client::start(
        unshare()
            .arg(format!(r#"{set_up}; exec "$0" "$@""#))
            .arg(plain.get_program())
            .args(plain.get_args()),
    ))
}

#[test]
fn when_the_system_runs_out_of_watches_changes_are_still_seen() {
    let office = Office::with(&["a/a.txt", "b/a.txt", "c/a.txt"]);
    let Some(mut client) = serve_isolated(&office, "echo 1 > /proc/sys/user/max_inotify_watches")
    else {
        return;
    };
    client.request("resources/subscribe", json!({"uri": "filesystem://c/a.txt"}));
    super::search::until_indexed(&mut client);
    office.put("c/a.txt", "Pacht");
    assert_eq!(search(&mut client, "pacht"), ["c/a.txt"]);
    assert_eq!(client.notification(UPDATED)["uri"], "filesystem://c/a.txt");
}

#[test]
fn when_hubports_own_disk_is_full_a_change_is_refused() {
    let office = Office::new();
    office.put("groß.txt", "x".repeat(3 << 20));
    office.put("mittel.txt", "x".repeat(1 << 20));
    let Some(mut client) =
        serve_isolated(&office, "mkdir -p hubport; mount -t tmpfs -o size=700k none hubport")
    else {
        return;
    };
    let before = office.tree();
    for path in ["groß.txt", "mittel.txt"] {
        refuses(
            &mut client,
            "delete_file",
            json!({"path": path}),
            "no copy for undoing it could be kept",
        );
        refuses(
            &mut client,
            "write_file",
            json!({"path": path, "content": ""}),
            "no copy for undoing it could be kept",
        );
    }
    assert!(office.tree() == before);
    assert_eq!(read(&mut client, "mittel.txt").len(), 1 << 20);
}
