//! What is hidden stays hidden, and what runs by itself cannot be written.

use serde_json::json;

use super::office::{Office, every_use, everything, paths, read, refuses, search, write};

const SECRETS: [&str; 12] = [
    ".env",
    "App/.env.production",
    ".ssh/config",
    ".gnupg/pubring.kbx",
    ".aws/credentials",
    ".config/gcloud/credentials.db",
    "Server/id_ed25519",
    "Server/zertifikat.PEM",
    "Passwörter.kdbx",
    ".mozilla/firefox/x.default/places.sqlite",
    "AppData/Local/Google/Chrome/User Data/Default/History",
    "Sicherung/Login Data",
];

#[test]
fn secrets_are_hidden_from_every_tool_resource_and_completion() {
    let office = Office::with(&[&SECRETS[..], &["frei.txt"]].concat());
    let mut client =
        office.serve(&["--permission", "full", "--change-tracking-file", "changes.json"]);
    let before = office.tree();
    for path in SECRETS.iter().flat_map(|path| {
        [path.to_string(), path.to_uppercase(), format!("x/../{path}"), format!("{path}.")]
    }) {
        every_use(&path, "frei.txt")
            .into_iter()
            .for_each(|(tool, arguments)| refuses(&mut client, tool, arguments, "not shared"));
        for method in ["resources/read", "resources/subscribe"] {
            assert!(
                client.try_request(method, json!({"uri": format!("filesystem://{path}")})).is_err()
            );
        }
    }
    assert_eq!(office.tree(), before);
    assert!(
        everything(&mut client).iter().all(|path| path == "frei.txt" || office.at(path).is_dir())
    );
    assert_eq!(search(&mut client, "e"), ["frei.txt"]);
    assert_eq!(
        client.call("list_changes", json!({"last_modified": "2000-01-01"}))["created"],
        json!(["frei.txt"])
    );
    assert_eq!(
        client.request("resources/list", json!({}))["resources"].as_array().unwrap().len(),
        1
    );
    assert_eq!(super::resources::complete(&mut client, "."), [".config/"]);
    assert!(super::resources::complete(&mut client, ".ssh/").is_empty());
}

#[test]
fn the_owner_can_share_secrets() {
    let office = Office::with(&SECRETS);
    let mut client = office.serve(&["--share-secrets"]);
    SECRETS.iter().for_each(|path| assert_eq!(read(&mut client, path), *path));
}

#[test]
fn exclusions_hold_in_any_spelling_and_through_overlapping_volumes() {
    let hidden =
        ["Personalakten/a.txt", "Firma/Gehälter/b.txt", "Firma/alt.BAK", "Firma/Intern/c.txt"];
    let office = Office::with(&[&hidden[..], &["frei.txt", "Gehälter/d.txt"]].concat());
    let (volume, absolute) = (office.volume("f", "Ablage/Firma"), office.at("Firma/Intern"));
    let exclusions =
        ["Personalakten/", "Firma/Geha\u{308}lter/**", "*.bak", absolute.to_str().unwrap()]
            .map(|pattern| ["--exclude", pattern]);
    let mut client = office
        .serve(&[&["--permission", "full", "-v", &volume], exclusions.as_flattened()].concat());
    for path in hidden.into_iter().chain([
        "PERSONALAKTEN/a.txt",
        "Personalakten./a.txt",
        "f/Gehälter/b.txt",
        "f/GEHA\u{308}LTER",
        "f/Intern/c.txt",
    ]) {
        every_use(path, "frei.txt")
            .into_iter()
            .take(12)
            .for_each(|(tool, arguments)| refuses(&mut client, tool, arguments, "not shared"));
    }
    assert_eq!(
        paths(&client.call("glob_files", json!({"pattern": "**/*.*"}))),
        ["Gehälter/d.txt", "frei.txt"]
    );
}

#[test]
fn a_parent_neither_carries_hidden_files_away_nor_brings_files_into_hiding() {
    let office =
        Office::with(&["App/.env", "App/a.txt", "Firma/Personal/b.txt", "Neu/Personal/b.txt"]);
    let (mut client, before) =
        (office.serve(&["--permission", "full", "--exclude", "Firma/Personal"]), office.tree());
    for folder in ["App", "Firma"] {
        refuses(
            &mut client,
            "move_file",
            json!({"source": folder, "destination": "Anders"}),
            "not shared",
        );
        refuses(
            &mut client,
            "delete_file",
            json!({"path": folder, "recursive": true}),
            "not shared",
        );
    }
    refuses(
        &mut client,
        "move_file",
        json!({"source": "Neu", "destination": "Firma", "overwrite": true}),
        "not shared",
    );
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "Neu", "destination": "Firma", "recursive": true, "overwrite": true}),
        "not shared",
    );
    assert_eq!(office.tree(), before);
    let copied = client
        .call("copy_file", json!({"source": "App", "destination": "Kopie", "recursive": true}));
    assert!(
        copied["note"].is_string()
            && office.at("Kopie/a.txt").exists()
            && !office.at("Kopie/.env").exists()
    );
}

#[test]
fn hubports_own_files_are_out_of_reach_whatever_the_flags() {
    let office = Office::with(&["frei.txt"]);
    office.scratch.write("hubport/settings.json", "{}");
    let flags = [
        "--permission",
        "full",
        "--share-secrets",
        "--allow-autorun",
        "--change-tracking-file",
        "Ablage/changes.json",
    ];
    let serve = |root: &std::path::Path| {
        office.scratch.client(
            &[&["filesystem-connector", "--path", root.to_str().unwrap()], &flags[..]].concat(),
        )
    };
    let mut client = serve(office.scratch.path());
    write(&mut client, "Ablage/neu.txt", "x");
    client.call("list_changes", json!({}));
    for path in ["hubport", "hubport/settings.json", "Ablage/changes.json"] {
        every_use(path, "Ablage/frei.txt")
            .into_iter()
            .for_each(|(tool, arguments)| refuses(&mut client, tool, arguments, "not shared"));
    }
    assert_eq!(
        everything(&mut client),
        ["Ablage", "Ablage/frei.txt", "Ablage/neu.txt", "bin", "user"]
    );
    refuses(
        &mut serve(&office.scratch.home()),
        "read_file",
        json!({"path": "settings.json"}),
        "not shared",
    );
    let program = crate::support::program();
    refuses(
        &mut serve(program.parent().unwrap()),
        "get_file_info",
        json!({"path": program}),
        "not shared",
    );
}

#[test]
fn places_that_run_code_are_not_writable_unless_the_owner_says_so() {
    let places = [
        ".bashrc",
        ".config/autostart/x.desktop",
        "Library/LaunchAgents/x.plist",
        "Projekt/.git/hooks/pre-commit",
        "Projekt/.git/config",
        "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/x.bat",
        "Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
    ];
    let office =
        Office::with(&[&places[..], &["frei.txt", "Vorlage/autostart/y.desktop"]].concat());
    let (mut client, before) = (office.full(), office.tree());
    for path in places {
        assert_eq!(read(&mut client, path), path);
        every_use(path, "frei.txt")
            .into_iter()
            .skip(7)
            .for_each(|(tool, arguments)| refuses(&mut client, tool, arguments, "runs by itself"));
    }
    refuses(
        &mut client,
        "move_file",
        json!({"source": "Vorlage", "destination": "Neu/.config"}),
        "runs by itself",
    );
    refuses(
        &mut client,
        "copy_file",
        json!({"source": "Vorlage", "destination": ".config", "recursive": true, "overwrite": true}),
        "runs by itself",
    );
    assert_eq!(office.tree(), before);
    client.call("move_file", json!({"source": "Projekt", "destination": "Projekt 2027"}));
    write(&mut office.serve(&["--permission", "full", "--allow-autorun"]), ".bashrc", "erlaubt");
}
