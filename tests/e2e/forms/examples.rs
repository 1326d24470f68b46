//! The forms in `examples/forms`, with their constants set to places of the test's own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::ansible::with_ansible;
use super::{Desk, assert_has, broken_forms};
use crate::support::{Scratch, finish, repository};

fn copy_examples(scratch: &Scratch) {
    finish(scratch.command("cp").arg("-R").arg(repository().join("examples/forms")).arg("."), "")
        .success();
}

/// `service` stands for every web address.
fn examples(service: &str) -> Desk {
    let scratch = with_ansible();
    copy_examples(&scratch);
    let constants = fs::read_to_string(scratch.path().join("forms/constants.yml")).unwrap();
    let constants = constants.replace("/srv", &scratch.path().to_string_lossy());
    let own = |text: String, host| text.replace(&format!("https://{host}.example.com"), service);
    scratch.write("forms/constants.yml", ["wiki", "time"].into_iter().fold(constants, own));
    Desk::open(scratch)
}

#[track_caller]
fn run(desk: &mut Desk, form: &str, values: Value) -> String {
    let launched = desk.client.call("launch_job", json!({"form": form, "values": values}));
    let job = desk.ended(&launched["id"]);
    assert_eq!(job["status"], "success", "{job:#}");
    job["output"].to_string()
}

#[test]
fn all_three_load_as_shipped() {
    let scratch = Scratch::new();
    copy_examples(&scratch);
    let mut desk = Desk::open(scratch);
    assert_eq!(desk.names(), ["Archive a folder", "Check a service", "Set up a project"]);
    assert_eq!(json!(broken_forms(&desk.scratch)), json!([]));
}

#[test]
fn a_folder_is_archived() {
    let mut desk = examples("");
    desk.scratch.write("office/offers/Müller.txt", "offer");
    let archives = desk.scratch.folder("archive");
    run(&mut desk, "Archive a folder", json!({"folder": "Offers", "note": "März"}));
    let archive = fs::read_dir(archives).unwrap().next().unwrap().unwrap().path();
    assert_has(archive.display(), "_März.tar.gz");
    assert_eq!(
        finish(desk.scratch.command("tar").arg("-xzOf").arg(archive), "").success(),
        "offer"
    );
}

#[test]
fn a_service_is_checked() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut desk = examples(&format!("http://{}", server.local_addr().unwrap()));
    std::thread::spawn(move || {
        let (mut connection, _) = server.accept().unwrap();
        BufReader::new(&connection).lines().find(|line| line.as_ref().unwrap().is_empty());
        connection.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
    });
    assert_has(run(&mut desk, "Check a service", json!({"service": "Wiki"})), "status 204 after");
}

#[test]
fn a_project_is_set_up() {
    let mut desk = examples("");
    let packages = json!([{"name": "Entwurf", "due": "2027-03-01"}, {"name": "Prüfung"}]);
    run(
        &mut desk,
        "Set up a project",
        json!({"number": "2027-001", "title": "Halle {{ 2 }}", "packages": packages}),
    );
    let project = desk.scratch.path().join("office/projects/2027-001");
    assert!(project.join("Prüfung").is_dir());
    let overview = fs::read_to_string(project.join("Overview.md")).unwrap();
    assert_eq!(overview, "# 2027-001 Halle {{ 2 }}\n\n- Entwurf, due 2027-03-01\n- Prüfung\n");
}
