use fastrand::Rng;
use serde_json::{Value, json};

use super::super::{amount, seeded};
use super::{garble, serve, some_of};
use crate::support::Scratch;

/// What a URI or a careless parser would take for something else.
const PIECES: [&str; 14] =
    ["a", "ü", "%", "%2e", "%2F", "#", "+", " b", "&", ";", "x.y", "😀", "'", "filesystem"];

#[test]
fn every_spelling_of_a_path_reads_its_file_and_no_garbled_one_reads_outside() {
    let (scratch, mut random) = (Scratch::new(), seeded());
    let files: Vec<Vec<String>> = (0..40)
        .map(|number| {
            let folders = (0..random.usize(..3)).map(|_| some_of(&mut random, &PIECES, 3));
            let mut names: Vec<_> = folders.collect();
            names.push(format!("{}{number}.txt", some_of(&mut random, &PIECES, 3)));
            let path = names.join("/");
            scratch.write(&format!("docs/{path}"), format!("inside {path}"));
            scratch.write(&format!("docs2/{path}"), "outside");
            scratch.write(&path, "outside");
            names
        })
        .collect();
    let (mut wire, root) = (serve(&scratch), scratch.path().join("docs"));
    let text = |result: Value| result["content"][0]["text"].as_str().unwrap().to_owned();

    let listed = wire.request("resources/list", json!({})).done();
    let uris = listed["resources"].as_array().unwrap().iter().map(|it| it["uri"].clone());
    let mut read: Vec<_> = uris
        .map(|uri| wire.request("resources/read", json!({"uri": uri})).done())
        .map(|result| result["contents"][0]["text"].as_str().unwrap().to_owned())
        .collect();
    read.sort();
    read.dedup();
    assert_eq!(read.len(), files.len());

    for _ in 0..amount(400, 200_000) {
        let names = random.choice(&files).unwrap();
        let spelled = spell(&mut random, root.to_str().unwrap(), names);
        let answer = wire.call("read_file", json!({"path": spelled})).unless_refused();
        assert_eq!(answer.map(text), Some(format!("inside {}", names.join("/"))), "{spelled:?}");

        let garbled = garble(&mut random, &spelled);
        if let Some(result) = wire.call("read_file", json!({"path": garbled})).unless_refused() {
            assert!(text(result).starts_with("inside "), "{garbled:?}");
        }
        if let Some(result) =
            wire.request("resources/read", json!({"uri": garbled})).unless_refused()
        {
            assert!(!result.to_string().contains("outside"), "{garbled:?}");
        }
    }
}

fn spell(random: &mut Rng, root: &str, names: &[String]) -> String {
    let mut path =
        if random.u8(..4) == 0 { format!("{root}/") } else { "./".repeat(random.usize(..2)) };
    for (position, name) in names.iter().enumerate() {
        if position > 0 {
            path +=
                random.choice(["/", "/", "\\", "//", "/./", "/fehlt/../", "\\x\\..\\"]).unwrap();
        }
        path += &if random.bool() { name.replace('ü', "u\u{308}") } else { name.clone() };
    }
    if random.bool() {
        return path;
    }
    let mut uri = String::from(random.choice(["filesystem://", "FileSystem://"]).unwrap());
    for character in path.chars() {
        match random.u8(..4) {
            2.. if character != '%' => uri.push(character),
            case => uri.extend(character.to_string().bytes().map(|byte| match case {
                0 => format!("%{byte:02x}"),
                _ => format!("%{byte:02X}"),
            })),
        }
    }
    uri
}
