//! `files` and `output_file_paths`.

use std::fs;

use serde_json::{Value, json};

use super::file_server::FileServer;
use super::*;
use crate::support::wait_until;

fn fetching(files: &[(&str, &str)]) -> Value {
    let file = |(from, to): &(&str, &str)| json!({"file_ref": from, "dest_path": to});
    json!({"command": "echo > ran", "files": files.iter().map(file).collect::<Vec<_>>()})
}

fn names_in(folder: &std::path::Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn files_come_from_the_hub_with_the_key_alone_and_through_the_engine() {
    let (scratch, hub) = FileServer::as_hub();
    scratch.run(&["share", "add", "shell", "terminal", "--approve", "never"]);
    let _engine = scratch.start_engine();
    for server in [&["terminal-executor"][..], &["connect", "shell"]] {
        let folder = scratch.folder(server[0]);
        let (whole, absolute) = (format!("{}/f/b", hub.url), folder.join("neu/Größe.txt"));
        let mut arguments =
            fetching(&[("/f/a", "neu/tief/a.txt"), (&whole, absolute.to_str().unwrap())]);
        arguments["working_directory"] = json!(folder);
        scratch.client(server).call("execute_terminal", arguments);
        assert_eq!(fs::read_to_string(folder.join("neu/tief/a.txt")).unwrap(), "bytes of /f/a");
        assert_eq!(fs::read_to_string(absolute).unwrap(), "bytes of /f/b");
    }
    assert_eq!(hub.requests().iter().filter(|(_, has_key)| *has_key).count(), 4);
}

#[test]
fn the_key_follows_no_redirect_elsewhere_and_no_other_origin_is_asked() {
    let (scratch, hub) = FileServer::as_hub();
    let (other, mut client) = (FileServer::start(), scratch.client(&["terminal-executor"]));
    for file_ref in [&format!("{}/f/a", other.url), "/api/users", "/f/../api/users"] {
        let refusal = client.call_error("execute_terminal", fetching(&[(file_ref, "a")]));
        assert_has(refusal, "is not a file of AI Hub");
    }
    assert!(hub.requests().is_empty() && other.requests().is_empty());

    let round_trip = format!("/f/a?to=/f/b?to={}/store?to={}/back", other.url, hub.url);
    client.call("execute_terminal", fetching(&[(&round_trip, "a")]));
    let keys = |server: &FileServer| server.requests().iter().map(|it| it.1).collect::<Vec<_>>();
    assert_eq!((keys(&hub), keys(&other)), (vec![true, true, false], vec![false]));
}

#[test]
fn a_download_takes_the_owners_proxy_and_shows_it_no_key() {
    let (mut scratch, proxy) = FileServer::as_hub();
    scratch.set("AI_HUB_URL", "https://hub.invalid");
    scratch.run(&["set", "proxy", &proxy.url]);
    let mut client = scratch.client(&["terminal-executor"]);
    client.call_error("execute_terminal", fetching(&[("/f/a", "a")]));
    assert_eq!(proxy.requests(), [("hub.invalid:443".to_owned(), false)]);
}

#[test]
fn a_failed_download_runs_nothing_and_leaves_nothing() {
    let (scratch, _hub) = FileServer::as_hub();
    let folder = scratch.folder("work");
    let mut client = Client::start(scratch.hubport(&["terminal-executor"]).current_dir(&folder));
    for (file, cause) in [
        (("/f/gone", "b"), "404"),
        (("/f/cut", "b"), "could not be downloaded"),
        (("/f/huge", "b"), "2 GiB"),
        (("/f/b?to=/login", "b"), "web page"),
        (("/f/b", "neu/a"), "twice"),
        (("/f/b", "b/"), "not a file's path"),
        (("/f/b", "../hubport/config/settings.json"), "Access denied"),
    ] {
        assert_has(
            client.call_error("execute_terminal", fetching(&[("/f/a", "neu/a"), file])),
            cause,
        );
        wait_until("the folder to be empty", || names_in(&folder).is_empty());
    }
    let call = json!({"name": "execute_terminal", "arguments": fetching(&[("/f/stalls", "a")])});
    let id = client.send_request("tools/call", call);
    wait_until("the download to begin", || !names_in(&folder).is_empty());
    assert_ne!(names_in(&folder), ["a"]);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until("the folder to be empty", || names_in(&folder).is_empty());

    let (_scratch, mut signed_out) = terminal();
    assert_has(
        signed_out.call_error("execute_terminal", fetching(&[("/f/a", "a")])),
        "not signed in",
    );
}

#[test]
fn a_download_replaces_only_an_unchanged_download() {
    let (scratch, _hub) = FileServer::as_hub();
    let mut client = scratch.client(&["terminal-executor"]);
    let file = scratch.write("a", "bytes of /f/a");
    client.call("execute_terminal", fetching(&[("/f/a", "a")]));
    assert_has(client.call_error("execute_terminal", fetching(&[("/f/b", "a")])), "already exists");
    assert_eq!(fs::read_to_string(file).unwrap(), "bytes of /f/a");

    client.call("execute_terminal", fetching(&[("/f/a", "b")]));
    client.call("execute_terminal", fetching(&[("/f/b", "b")]));
    assert_eq!(fs::read_to_string(scratch.path().join("b")).unwrap(), "bytes of /f/b");
    scratch.write("b", "the user's edit");
    assert_has(client.call_error("execute_terminal", fetching(&[("/f/a", "b")])), "already exists");
}

#[test]
fn only_the_listed_files_come_back_and_only_as_they_were() {
    let (scratch, mut client) = terminal();
    scratch.write("Größe 1.txt", "Grüße");
    scratch.write("bild.png", [0x89, 0, 0xff]);
    scratch.write("privat.txt", "nicht gelistet");
    let paths = ["Größe 1.txt", "fehlt.txt", "bild.png", "bin"];
    let result =
        client.call_raw("execute_terminal", json!({"command": "echo", "output_file_paths": paths}));
    assert_eq!(result["content"].as_array().unwrap().len(), 3);
    assert_eq!(read_link(&mut client, &result, 1)["text"], "Grüße");
    let image = read_link(&mut client, &result, 2);
    assert_eq!([&image["blob"], &image["mimeType"]], ["iQD/", "image/png"]);
    let missing = &result["structuredContent"]["missing_files"];
    assert_eq!([&missing[0]["path"], &missing[1]["path"]], ["fehlt.txt", "bin"]);

    let uri = result["content"][2]["uri"].as_str().unwrap();
    let unlisted = json!({"uri": uri.replace("bild.png", "privat.txt")});
    assert_has(client.try_request("resources/read", unlisted).unwrap_err(), "no resource");
    scratch.write("bild.png", "another picture");
    assert_has(client.try_request("resources/read", json!({"uri": uri})).unwrap_err(), "changed");
}

#[test]
fn a_large_file_of_a_background_command_is_read_in_parts() {
    let (scratch, mut client) = terminal();
    scratch.write("gross.bin", [vec![0; 5 << 20], b"end".to_vec()].concat());
    let arguments =
        json!({"command": "echo", "is_background": true, "output_file_paths": ["gross.bin"]});
    let id = client.call("execute_terminal", arguments)["process_id"].take();
    let uri = wait_for_end(&mut client, &id)["content"][1]["uri"].as_str().unwrap().to_owned();
    let mut read =
        |part| client.try_request("resources/read", json!({"uri": format!("{uri}{part}")}));
    assert_has(read("").unwrap_err(), "?part=2");
    assert_eq!(read("?part=2").unwrap()["contents"][0]["blob"], "ZW5k");
    read("?part=3").unwrap_err();
}
