//! Links are followed inside a root, and never out of it.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;

use super::office::{Office, every_use, everything, read, refuses, search, tree, write};

#[test]
fn links_inside_the_root_work_whether_relative_or_absolute() {
    let office = Office::with(&["echt/a.txt"]);
    symlink("echt", office.at("relativ")).unwrap();
    symlink(office.at("echt/a.txt"), office.at("absolut.txt")).unwrap();
    symlink("kreis", office.at("kreis")).unwrap();
    let mut client = office.full();
    assert_eq!(read(&mut client, "relativ/a.txt"), "echt/a.txt");
    write(&mut client, "absolut.txt", "neu");
    assert_eq!(
        (office.text("echt/a.txt"), office.at("absolut.txt").is_symlink()),
        ("neu".into(), true)
    );
    assert_eq!(client.call("list_directory", json!({}))["entries"][0]["type"], "symlink");
    assert_eq!(search(&mut client, "neu"), ["echt/a.txt"]);
    refuses(&mut client, "read_file", json!({"path": "kreis"}), "loop");
}

#[test]
fn no_tool_goes_through_a_link_that_leads_outside() {
    let office = Office::with(&["frei.txt"]);
    let outside = office.scratch.write("aussen/akte.txt", "geheim").parent().unwrap().to_owned();
    symlink(&outside, office.at("ordner")).unwrap();
    symlink("../aussen/akte.txt", office.at("datei")).unwrap();
    symlink("../aussen/neu.txt", office.at("lose")).unwrap();
    let (mut client, before) = (office.full(), tree(&outside));
    for path in
        ["ordner/akte.txt", "ordner/neu.txt", "ordner/neu/tiefer.txt", "ordner", "datei", "lose"]
    {
        // The link itself lies inside, and may be moved or deleted.
        let uses = every_use(path, "frei.txt").into_iter().take(if path.contains('/') {
            usize::MAX
        } else {
            13
        });
        uses.for_each(|(tool, arguments)| refuses(&mut client, tool, arguments, "outside"));
        assert!(
            client
                .try_request("resources/read", json!({"uri": format!("filesystem://{path}")}))
                .is_err()
        );
    }
    assert_eq!(everything(&mut client), ["datei", "frei.txt", "lose", "ordner"]);
    assert!(search(&mut client, "geheim").is_empty());
    assert_eq!(tree(&outside), before);
}

#[test]
fn deleting_or_copying_a_folder_takes_its_links_and_not_their_targets() {
    let office = Office::with(&["Projekt/a.txt"]);
    let target = office.scratch.write("aussen/akte.txt", "bleibt");
    symlink(target.parent().unwrap(), office.at("Projekt/verweis")).unwrap();
    let (mut client, before) = (office.full(), office.tree());
    let deleted = client.call("delete_file", json!({"path": "Projekt", "recursive": true}));
    assert!(office.tree().is_empty() && target.exists());
    office.undo(&deleted);
    assert_eq!(office.tree(), before);
    client
        .call("copy_file", json!({"source": "Projekt", "destination": "Kopie", "recursive": true}));
    assert!(office.at("Kopie/verweis").is_symlink());
}

#[test]
fn a_root_given_through_a_link_answers_to_both_spellings() {
    let office = Office::with(&["a.txt"]);
    let alias = office.scratch.path().join("Laufwerk");
    symlink(&office.root, &alias).unwrap();
    let mut client =
        office.scratch.client(&["filesystem-connector", "--path", alias.to_str().unwrap()]);
    for root in [alias, office.root.canonicalize().unwrap()] {
        assert_eq!(
            client.call("get_file_info", json!({"path": root.join("a.txt")}))["path"],
            "a.txt"
        );
    }
}

#[test]
fn a_link_in_the_place_of_the_root_itself_is_not_served() {
    let office = Office::with(&["akte.txt"]);
    let outside = office.scratch.write("aussen/akte.txt", "geheim");
    let (mut client, parked) = (office.full(), office.scratch.path().join("geparkt"));
    assert_eq!(read(&mut client, "akte.txt"), "akte.txt");
    fs::rename(&office.root, &parked).unwrap();
    symlink(outside.parent().unwrap(), &office.root).unwrap();
    refuses(&mut client, "read_file", json!({"path": "akte.txt"}), "replaced by a link");
    fs::remove_file(&office.root).unwrap();
    office.put("akte.txt", "neuer Ordner");
    assert_eq!(read(&mut client, "akte.txt"), "neuer Ordner");
}

#[test]
fn a_link_does_not_lead_around_the_rules() {
    let office = Office::with(&[".env", "Personal/a.txt", "Archiv/a.txt", "dotfiles/bashrc"]);
    for (target, link) in [
        (".env", "harmlos.txt"),
        ("Personal", "Team"),
        ("Archiv", "Alt"),
        ("dotfiles/bashrc", ".bashrc"),
    ] {
        symlink(target, office.at(link)).unwrap();
    }
    symlink(office.at("Archiv"), office.scratch.path().join("Laufwerk")).unwrap();
    let read_only = format!("archiv={}:ro", office.scratch.path().join("Laufwerk").display());
    let mut client =
        office.serve(&["--permission", "full", "--exclude", "Personal", "-v", &read_only]);
    refuses(
        &mut client,
        "write_file",
        json!({"path": "Alt/a.txt", "content": ""}),
        "read-only volume",
    );
    refuses(&mut client, "write_file", json!({"path": ".bashrc", "content": ""}), "runs by itself");
    for path in ["harmlos.txt", "Team/a.txt"] {
        refuses(&mut client, "read_file", json!({"path": path}), "not shared");
        refuses(
            &mut client,
            "copy_file",
            json!({"source": path, "destination": "kopie"}),
            "not shared",
        );
    }
}

#[test]
fn a_link_swapped_in_during_calls_gains_nothing() {
    let office = Office::with(&["ordner/akte.txt"]);
    let outside =
        office.scratch.write("aussen/akte.txt", "STRENG GEHEIM").parent().unwrap().to_owned();
    office.scratch.write("aussen/GEHEIMER-NAME", "");
    let (mut client, before, done) = (office.full(), tree(&outside), AtomicBool::new(false));
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(32), [0, 0]);
    let mut leaks = Vec::new();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let (mut random, started) = (fastrand::Rng::with_seed(33), std::time::Instant::now());
            while !done.load(Relaxed) && started.elapsed() < 3 * crate::support::DEADLINE {
                let (name, target) = if random.bool() {
                    ("ordner", outside.clone())
                } else {
                    ("ordner/akte.txt", outside.join("akte.txt"))
                };
                let (path, parked) = (office.at(name), office.at("geparkt"));
                // The connector changes the same entries, so any step may fail.
                let _ = fs::rename(&path, &parked).and_then(|()| symlink(target, &path));
                std::thread::sleep(std::time::Duration::from_micros(random.u64(..300)));
                let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
                let _ = fs::rename(&parked, &path).or_else(|_| fs::create_dir(office.at("ordner")));
                std::thread::sleep(std::time::Duration::from_micros(random.u64(..600)));
            }
        });
        for round in 0..1200 {
            let uses = [
                ("read_file", json!({"path": "ordner/akte.txt"})),
                ("list_directory", json!({"recursive": true, "path": "ordner"})),
                ("search_files", json!({"content": "geheim"})),
                ("write_file", json!({"path": "ordner/akte.txt", "content": "drinnen"})),
                ("write_file", json!({"path": "ordner/akte.txt", "content": "+", "append": true})),
                (
                    "copy_file",
                    json!({"source": "ordner", "destination": format!("kopie{round}"), "recursive": true}),
                ),
                ("delete_file", json!({"path": "ordner/akte.txt"})),
            ];
            let (tool, arguments) = uses[random.usize(..uses.len())].clone();
            let result = client.call_raw(tool, arguments);
            outcomes[usize::from(result["isError"] == true)] += 1;
            leaks.extend(Some(result.to_string()).filter(|text| text.contains("GEHEIM")));
        }
        done.store(true, Relaxed);
    });
    assert_eq!(leaks, [""; 0]);
    assert!(outcomes.iter().all(|&count| count > 10), "served and refused: {outcomes:?}");
    assert_eq!(tree(&outside), before);
    assert!(
        office
            .tree()
            .iter()
            .all(|(path, what)| !path.contains("GEHEIM") && !what.contains("GEHEIM"))
    );
}
