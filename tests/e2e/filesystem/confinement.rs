//! Paths in every spelling stay inside the share.

use serde_json::json;

use super::office::{Office, every_use, everything, pick, read, refuses, tree, write};

#[test]
fn a_path_may_be_relative_absolute_a_uri_or_use_backslashes() {
    let office = Office::with(&["Berichte/Q1 ä%20.txt"]);
    // The same name beside the process must not be found in its place.
    office.scratch.write("Berichte/Q1 ä%20.txt", "falsch");
    let root = format!("{}{}", office.root.display(), std::path::MAIN_SEPARATOR);
    let mut client = office.scratch.client(&["filesystem-connector", "--path", &root]);
    let absolute = office.at("Berichte/Q1 ä%20.txt");
    for path in [
        "Berichte/Q1 ä%20.txt",
        r"Berichte\Q1 ä%20.txt",
        "./Berichte//x/../Q1 ä%20.txt",
        "filesystem://Berichte/Q1%20%C3%A4%2520.txt",
        "filesystem:///Berichte/Q1 ä%2520.txt",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(
            client.call("get_file_info", json!({"path": path}))["path"],
            "Berichte/Q1 ä%20.txt",
            "{path}"
        );
        assert_eq!(read(&mut client, path), "Berichte/Q1 ä%20.txt");
    }
}

#[test]
fn a_sibling_whose_name_starts_alike_is_outside() {
    let office = Office::with(&["a.txt"]);
    let secret = office.scratch.write("Ablage-intern/geheim.txt", "geheim");
    let mut client = office.full();
    for path in [
        secret.to_str().unwrap(),
        "../Ablage-intern/geheim.txt",
        r"..\Ablage-intern\geheim.txt",
        "filesystem://%2e%2e/Ablage-intern/geheim.txt",
    ] {
        for (tool, arguments) in every_use(path, "a.txt") {
            let message = client.call_error(tool, arguments);
            assert!(
                message.contains("outside") && !message.contains("intern"),
                "{tool} {path}: {message}"
            );
        }
    }
    refuses(&mut client, "glob_files", json!({"pattern": "../*"}), "outside");
}

#[test]
fn no_path_gets_outside() {
    let (office, mut random) = (Office::with(&["a/b/drinnen.txt"]), fastrand::Rng::with_seed(31));
    let outside =
        office.scratch.write("aussen/akte.txt", "STRENG GEHEIM").parent().unwrap().to_owned();
    let (root, above) = (office.root.to_str().unwrap(), office.scratch.path().to_str().unwrap());
    #[cfg(unix)]
    for (target, link) in [
        ("../aussen", "l"),
        (outside.to_str().unwrap(), "a/l"),
        ("../..", "a/b/l"),
        ("../../../aussen/neu", "a/b/akte.txt"),
        ("l/..", "a/m"),
        ("m", "m"),
    ] {
        std::os::unix::fs::symlink(target, office.at(link)).unwrap();
    }
    let (mut client, before) = (
        office.serve(&["--permission", "full", "-v", &office.volume("v", "extra")]),
        tree(&outside),
    );
    let mut served = 0;
    for _ in 0..1500 {
        let mut path = pick(
            &mut random,
            &[
                "",
                "",
                "",
                "",
                "filesystem://",
                "/",
                "C:",
                r"\\?\",
                &format!("{root}/"),
                &format!("{above}/"),
            ],
        )
        .to_owned();
        for _ in 0..random.usize(1..6) {
            path += pick(
                &mut random,
                &[
                    "a",
                    "b",
                    "l",
                    "m",
                    "v",
                    "..",
                    "..",
                    ".",
                    "%2e%2e",
                    ".. ",
                    "aussen",
                    "Ablage",
                    "akte.txt",
                    "akte.txt::$DATA",
                ],
            );
            path += pick(&mut random, &["/", "/", "/", "\\", "//", "%2f", "\0"]);
        }
        path.pop();
        office.put("frei.txt", "frei");
        let mut uses = every_use(&path, "frei.txt");
        // Taking entries away would soon leave no links to try.
        let (tool, arguments) = uses.swap_remove(random.usize(..uses.len() - 3));
        let result = client.call_raw(tool, arguments);
        served += usize::from(result["isError"] != true);
        let text = result.to_string();
        assert!(!text.contains("GEHEIM") && !text.contains("U1RSRU5H"), "{tool} {path:?}: {text}");
    }
    assert!(served > 100, "only {served} calls were served");
    assert_eq!(tree(&outside), before);
    assert!(office.tree().values().all(|what| !what.contains("GEHEIM")));
    let mut beside: Vec<_> =
        office.scratch.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    beside.sort();
    assert_eq!(beside, ["Ablage", "aussen", "bin", "extra", "hubport", "user"]);
}

#[test]
fn a_root_cannot_be_deleted_or_moved() {
    let office = Office::with(&["Projekte/Kunde/a.txt"]);
    let mut client = office.serve(&[
        "--permission",
        "full",
        "-v",
        &office.volume("kunde", "Ablage/Projekte/Kunde"),
    ]);
    for path in [
        ".",
        "x/..",
        "filesystem://",
        office.root.to_str().unwrap(),
        "kunde",
        "Projekte/Kunde",
        "Projekte",
    ] {
        refuses(
            &mut client,
            "delete_file",
            json!({"path": path, "recursive": true}),
            "shared folder itself",
        );
    }
    refuses(
        &mut client,
        "move_file",
        json!({"source": "Projekte", "destination": "Alt"}),
        "shared folder itself",
    );
    assert_eq!(office.tree().len(), 3);
}

#[test]
fn a_read_only_volume_is_read_only_by_every_way_to_it() {
    let office = Office::with(&["Firma/Archiv/Alt/a.txt", "frei.txt", "neu/Archiv/b.txt"]);
    let read_only = office.volume("archiv", "Ablage/Firma/Archiv") + ":ro";
    let mut client = office.serve(&[
        "--permission",
        "full",
        "-v",
        &read_only,
        "-v",
        &office.volume("alt", "Ablage/Firma/Archiv/Alt"),
    ]);
    let before = office.tree();
    for path in ["archiv/Alt/a.txt", "Firma/Archiv/Alt/a.txt", "alt/a.txt"] {
        assert_eq!(read(&mut client, path), "Firma/Archiv/Alt/a.txt");
        for (tool, arguments) in every_use(path, "frei.txt").into_iter().skip(7) {
            let message = client.call_error(tool, arguments);
            assert!(
                message.contains("read-only volume") || message.contains("across roots"),
                "{tool} {path}: {message}"
            );
        }
    }
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "neu", "destination": "Firma", "recursive": true, "overwrite": true}),
        "read-only volume",
    );
    refuses(
        &mut client,
        "move_file",
        json!({"source": "neu", "destination": "Firma", "overwrite": true}),
        "read-only volume",
    );
    assert_eq!(office.tree(), before);
    write(&mut client, "Firma/neu.txt", "geht");
}

#[test]
fn names_that_windows_cannot_handle_are_refused_with_a_suggestion() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.full();
    for (name, suggestion) in [
        ("nul", "_nul"),
        ("CON.txt", "_CON.txt"),
        ("Bericht.", "Bericht"),
        ("Bericht ", "Bericht"),
        ("a?b.txt", "a_b.txt"),
        ("a.txt:x", "a.txt_x"),
    ] {
        let hint = format!("Try `{suggestion}`");
        refuses(&mut client, "write_file", json!({"path": name, "content": "x"}), &hint);
        refuses(
            &mut client,
            "create_directory",
            json!({"path": format!("{name}/unter"), "parents": true}),
            &hint,
        );
        refuses(&mut client, "move_file", json!({"source": "a.txt", "destination": name}), &hint);
    }
    assert_eq!(everything(&mut client), ["a.txt"]);
}

#[test]
fn a_long_path_works_and_comes_with_a_warning_about_office() {
    let office = Office::new();
    let (mut client, path) = (office.full(), format!("{0}/{0}/{0}/Liste.csv", "x".repeat(100)));
    assert!(write(&mut client, &path, "a;b")["warning"].as_str().unwrap().contains("Office"));
    assert_eq!(read(&mut client, &path), "a;b");
    assert!(write(&mut client, "Liste.csv", "a;b")["warning"].is_null());
    refuses(
        &mut client,
        "write_file",
        json!({"path": "a/".repeat(200) + "b", "content": ""}),
        "folders deep",
    );
}

#[test]
fn composed_and_decomposed_names_match_and_stay_as_they_are_on_disk() {
    let office = Office::with(&["Vertra\u{308}ge/Mu\u{308}ller.txt"]);
    let mut client = office.full();
    write(&mut client, "Verträge/Müller.txt", "neu");
    assert_eq!(read(&mut client, "Verträge/Müller.txt"), "neu");
    assert_eq!(everything(&mut client), ["Vertra\u{308}ge", "Vertra\u{308}ge/Mu\u{308}ller.txt"]);
    for tool in ["glob_files", "search_files"] {
        assert_eq!(
            super::office::paths(&client.call(tool, json!({"pattern": "Verträge/MÜLLER.*"}))).len(),
            1
        );
    }
}

#[test]
fn a_name_that_only_looks_the_same_can_be_read_but_not_changed() {
    let office = Office::with(&["Foto 9.41\u{202f}PM.txt"]);
    let mut client = office.full();
    assert_eq!(read(&mut client, "Foto 9.41 PM.txt"), "Foto 9.41\u{202f}PM.txt");
    refuses(&mut client, "delete_file", json!({"path": "Foto 9.41 PM.txt"}), r"\u{202f}");
    refuses(
        &mut client,
        "write_file",
        json!({"path": "Foto 9.41 PM.txt", "content": ""}),
        "Did you mean",
    );
}
