//! Listings, patterns, volumes, and results too long for one message.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::office::{Office, everything, paths, pick, read, refuses, search};
use crate::support::Client;

pub fn in_pages(client: &mut Client, tool: &str, mut arguments: Value) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = client.call(tool, arguments.clone());
        all.extend(paths(&page));
        assert_eq!(page["truncated"], page["next_cursor"].is_string());
        if page["truncated"] == false {
            return all;
        }
        arguments["cursor"] = page["next_cursor"].clone();
    }
}

/// The text, and how many pages it took.
pub fn read_in_pages(client: &mut Client, mut arguments: Value) -> (String, usize) {
    let (mut text, mut pages) = (String::new(), 0);
    loop {
        let page = client.call_raw("read_file", arguments.clone());
        text += page["content"][0]["text"].as_str().unwrap();
        pages += 1;
        if page["_meta"]["truncated"] == false {
            return (text, pages);
        }
        assert!(
            page["content"][1]["text"]
                .as_str()
                .unwrap()
                .contains(page["_meta"]["next_cursor"].as_str().unwrap())
        );
        arguments["cursor"] = page["_meta"]["next_cursor"].clone();
    }
}

#[test]
fn a_listing_is_flat_and_without_dotfiles_unless_asked() {
    let office = Office::with(&["b.txt", "a/x.txt", "a.txt", ".versteckt/y.txt"]);
    let mut client = office.serve(&[]);
    let top = client.call("list_directory", json!({}));
    assert_eq!(paths(&top), ["a", "a.txt", "b.txt"]);
    assert_eq!(
        (&top["entries"][0]["type"], &top["entries"][1]["size"]),
        (&json!("directory"), &json!(5))
    );
    assert_eq!(paths(&client.call("list_directory", json!({"path": "a/"}))), ["a/x.txt"]);
    assert_eq!(
        everything(&mut client),
        [".versteckt", ".versteckt/y.txt", "a", "a.txt", "a/x.txt", "b.txt"]
    );
    refuses(&mut client, "list_directory", json!({"path": "a.txt"}), "not a folder");
    refuses(&mut client, "list_directory", json!({"path": "fehlt"}), "not found");
}

#[test]
fn globs_match_names_at_any_depth_and_paths_from_the_folder() {
    let office = Office::with(&["a.PDF", "2026/b.pdf", "2026/Q1/c.pdf", "2026/Q1/d.txt"]);
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    File::options().write(true).open(office.at("a.PDF")).unwrap().set_modified(long_ago).unwrap();
    let mut client = office.serve(&[]);
    let mut glob = |arguments| paths(&client.call("glob_files", arguments));
    assert_eq!(glob(json!({"pattern": "*.pdf"})), ["2026/Q1/c.pdf", "2026/b.pdf", "a.PDF"]);
    assert_eq!(glob(json!({"pattern": "*.pdf", "recursive": false})), ["a.PDF"]);
    assert_eq!(glob(json!({"pattern": "2026/*.pdf"})), ["2026/b.pdf"]);
    assert_eq!(
        glob(json!({"pattern": "Q1/*", "path": "2026"})),
        ["2026/Q1/c.pdf", "2026/Q1/d.txt"]
    );
    assert_eq!(
        glob(json!({"pattern": "**/*.pdf", "modified_since": "2020-01-01"})),
        ["2026/Q1/c.pdf", "2026/b.pdf"]
    );
    assert_eq!(glob(json!({"pattern": office.at("2026/*.pdf")})), ["2026/b.pdf"]);
}

#[test]
fn volumes_appear_by_name_and_shadow_a_folder_with_a_warning() {
    let office = Office::with(&["a.txt", "Archiv/verdeckt.txt"]);
    office.scratch.write("alt/2020/b.txt", "b.txt");
    let mut client = office.serve(&["-v", &office.volume("Archiv", "alt"), "--permission", "full"]);
    assert_eq!(everything(&mut client), ["Archiv", "Archiv/2020", "Archiv/2020/b.txt", "a.txt"]);
    assert_eq!(search(&mut client, ".txt"), ["Archiv/2020/b.txt", "a.txt"]);
    assert_eq!(read(&mut client, "filesystem://Archiv/2020/b.txt"), "b.txt");
    refuses(
        &mut client,
        "move_file",
        json!({"source": "a.txt", "destination": "Archiv/a.txt"}),
        "copy_file, then delete_file",
    );
    client.call("copy_file", json!({"source": "a.txt", "destination": "Archiv/a.txt"}));
    assert_eq!(fs::read(office.scratch.path().join("alt/a.txt")).unwrap(), b"a.txt");
    assert!(client.finish().stderr.contains("`Archiv` shadows"));
}

#[test]
fn a_share_may_have_only_volumes() {
    let office = Office::with(&["a.txt"]);
    let mut client =
        office.scratch.client(&["filesystem-connector", "-v", &office.volume("Büro", "Ablage")]);
    assert_eq!(paths(&client.call("list_directory", json!({}))), ["Büro"]);
    assert_eq!(read(&mut client, "Büro/a.txt"), "a.txt");
    refuses(&mut client, "read_file", json!({"path": "a.txt"}), "start with one of: Büro");
}

#[test]
fn pages_of_any_size_join_up_to_the_sorted_whole() {
    let (office, mut random) = (Office::new(), fastrand::Rng::with_seed(35));
    for number in 0..150 {
        let folders: Vec<_> = (0..random.usize(..4))
            .map(|_| pick(&mut random, &["a", "a b", "a.b", "a-", "ä", "v0", "Z"]))
            .collect();
        let top = pick(&mut random, &["Ablage", "Ablage", "extra"]);
        office.scratch.write(&format!("{top}/{}/a{number}", folders.join("/")), "Wort");
    }
    let mut client = office.serve(&["-v", &office.volume("v", "extra")]);
    let (whole, files) = (everything(&mut client), search(&mut client, "wort"));
    assert!(whole.is_sorted() && files.len() == 150);
    for limit in [1, 7, 149, 150] {
        assert_eq!(
            in_pages(&mut client, "list_directory", json!({"recursive": true, "limit": limit})),
            whole
        );
        assert_eq!(
            in_pages(&mut client, "search_files", json!({"content": "wort", "limit": limit})),
            files
        );
    }
}

#[test]
fn a_listing_past_ten_thousand_entries_is_refused_rather_than_cut() {
    let office = Office::new();
    (0..10_000)
        .for_each(|number| drop(File::create(office.root.join(number.to_string())).unwrap()));
    let mut client = office.serve(&[]);
    assert_eq!(everything(&mut client).len(), 10_000);
    office.put("eins mehr", "");
    refuses(&mut client, "list_directory", json!({}), "`limit`");
    assert_eq!(in_pages(&mut client, "list_directory", json!({"limit": 6000})).len(), 10_001);
}

#[test]
fn lines_are_read_by_offset_and_limit() {
    let office = Office::new();
    office.put("a.txt", "eins\r\nzwei\ndrei\nvier");
    let mut client = office.serve(&[]);
    let page = client.call_raw("read_file", json!({"path": "a.txt", "offset": 2, "limit": 2}));
    assert_eq!(
        (&page["content"][0]["text"], &page["_meta"]["size"]),
        (&json!("zwei\ndrei\n"), &json!(20))
    );
    assert_eq!(
        read_in_pages(&mut client, json!({"path": "a.txt", "offset": 2, "limit": 1})),
        ("zwei\ndrei\nvier".into(), 3)
    );
    refuses(&mut client, "read_file", json!({"path": "a.txt", "offset": 5}), "has 4 lines");
}

#[test]
fn a_cursor_follows_a_growing_log_but_not_a_rewritten_file() {
    let office = Office::new();
    office.put("a.log", "eins\nzwei\n");
    let mut client = office.serve(&[]);
    let cursor =
        client.call_raw("read_file", json!({"path": "a.log", "limit": 1}))["_meta"]["next_cursor"]
            .take();
    office.put("a.log", "eins\nzwei\ndrei\n");
    assert_eq!(
        client.call_text("read_file", json!({"path": "a.log", "cursor": cursor})),
        "zwei\ndrei\n"
    );
    office.put("a.log", "ganz etwas anderes\n");
    refuses(&mut client, "read_file", json!({"path": "a.log", "cursor": cursor}), "has changed");
}

#[test]
#[cfg_attr(windows, ignore = "the file would not be sparse")]
fn a_file_of_five_gigabytes_on_one_line_comes_in_bounded_pages() {
    let office = Office::new();
    let mut file =
        File::options().write(true).open(office.put("riesig.log", "ü".repeat(2 << 20))).unwrap();
    file.seek(SeekFrom::Start(5 << 30)).and_then(|_| file.write_all(b"Ende")).unwrap();
    let mut client = office.serve(&[]);
    for (arguments, most) in [
        (json!({"path": "riesig.log"}), 1 << 20),
        (json!({"path": "riesig.log", "base64": true}), 4 << 20),
    ] {
        let page = client.call_raw("read_file", arguments);
        assert!((most - 4..=most).contains(&page["content"][0]["text"].as_str().unwrap().len()));
        assert_eq!(
            (&page["_meta"]["truncated"], &page["_meta"]["size"]),
            (&json!(true), &json!((5u64 << 30) + 4))
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_be_read_is_counted_and_the_rest_is_served() {
    use std::os::unix::{ffi::OsStrExt, fs::PermissionsExt};
    let office = Office::with(&["offen/a.txt", "gesperrt/b.txt"]);
    fs::write(office.root.join(std::ffi::OsStr::from_bytes(b"M\xfcller.txt")), "").unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(office.at("rohr.txt")).status().unwrap().success()
    );
    fs::set_permissions(office.at("gesperrt"), fs::Permissions::from_mode(0o000)).unwrap();
    let mut client = office.unprivileged(&["--permission", "full"]);
    let found = client.call("search_files", json!({"content": ".txt"}));
    assert_eq!(paths(&found), ["offen/a.txt"]);
    assert!(found["skipped"][0]["reason"].as_str().unwrap().contains("name"));
    assert_eq!(
        found["skipped"][1],
        json!({"reason": "permission denied", "count": 1, "paths": ["gesperrt"]})
    );
    assert!(everything(&mut client).contains(&"rohr.txt".into()));
    for (tool, arguments) in [
        ("read_file", json!({"path": "rohr.txt"})),
        ("write_file", json!({"path": "rohr.txt", "content": "x"})),
    ] {
        refuses(&mut client, tool, arguments, "not a regular file");
    }
    fs::set_permissions(office.at("gesperrt"), fs::Permissions::from_mode(0o700)).unwrap();
}
