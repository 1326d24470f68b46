//! What only Windows does.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;

use serde_json::json;

use super::office::{Office, everything, read, refuses, search, write};

#[test]
fn a_file_that_another_program_holds_is_left_whole() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.full();
    const SHARE_READ: u32 = 1;
    for sharing in [0, SHARE_READ] {
        let _editor =
            File::options().read(true).share_mode(sharing).open(office.at("a.txt")).unwrap();
        refuses(
            &mut client,
            "write_file",
            json!({"path": "a.txt", "content": "neu"}),
            "open in another program",
        );
        refuses(&mut client, "delete_file", json!({"path": "a.txt"}), "open in another program");
    }
    assert_eq!((office.tree().len(), office.text("a.txt")), (1, "a.txt".into()));
    write(&mut client, "a.txt", "neu");
}

#[test]
fn a_short_name_does_not_reach_what_is_excluded() {
    let office = Office::with(&["Personalakten/a.txt"]);
    let listing = crate::support::finish(
        std::process::Command::new("cmd").args(["/c", "dir", "/x"]).current_dir(&office.root),
        "",
    )
    .success();
    // Drives may have short names turned off.
    let Some(short) =
        listing.split_whitespace().find(|word| word.starts_with("PERS") && word.contains('~'))
    else {
        return;
    };
    assert!(office.at(short).join("a.txt").exists());
    refuses(
        &mut office.serve(&["--exclude", "Personalakten"]),
        "read_file",
        json!({"path": format!("{short}/a.txt")}),
        "short name",
    );
}

#[test]
fn a_root_works_in_verbatim_spelling_and_paths_in_any_letter_case() {
    let office = Office::with(&["Angebote/a.txt"]);
    let verbatim = fs::canonicalize(&office.root).unwrap();
    let mut client = office.scratch.client(&[
        "filesystem-connector",
        "--path",
        verbatim.to_str().unwrap(),
        "--permission",
        "full",
    ]);
    assert_eq!(
        read(&mut client, &office.at("Angebote/a.txt").to_str().unwrap().to_lowercase()),
        "Angebote/a.txt"
    );
    super::search::until_indexed(&mut client);
    write(&mut client, "ANGEBOTE/A.TXT", "Wort");
    assert_eq!(search(&mut client, "wort").len(), 1);
    assert_eq!(
        super::office::paths(
            &client.call("search_files", json!({"path": "angebote", "content": "wort"}))
        ),
        ["Angebote/a.txt"]
    );
    assert_eq!(everything(&mut client), ["Angebote", "Angebote/a.txt"]);
}

#[test]
fn a_whole_drive_can_be_shared_by_its_bare_letter_with_a_warning() {
    let office = Office::with(&["a.txt"]);
    let (drive, rest) = office.root.to_str().unwrap().split_at(2);
    let mut client = office.scratch.client(&["filesystem-connector", "--path", drive]);
    assert_eq!(read(&mut client, &format!(r"{}\a.txt", &rest[1..])), "a.txt");
    assert!(client.finish().stderr.contains("whole drive"));
}
