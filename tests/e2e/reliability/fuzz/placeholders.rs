use fastrand::Rng;
use serde_json::{Value, json};

use super::super::wire::Wire;
use super::super::{amount, mutate, seeded};
use super::{garble, some_of};
use crate::support::Scratch;

const FIELDS: usize = 25;
/// No run of these makes a placeholder.
const PLAIN: [&str; 12] =
    ["ü ", "$", "(", ")", "$(", "$()", "$(a b)", "$(a.)", "$(a[x])", "$(a[0)", "${a}", "\\"];
const IN_VALUES: [&str; 8] = ["$(a)", "$(n)", "$(", ")", "'", "\"", "\\", "Köln"];

#[test]
fn placeholders_are_filled_once_and_a_garbled_form_breaks_only_itself() {
    let (scratch, mut random) = (Scratch::new(), seeded());
    scratch.write("forms/heil.yml", "name: heil\ntype: command\ncommand: [ls]\nfields: []\n");
    let mut wire = Wire::spawn(scratch.hubport(&["forms-connector", "--forms", "forms"]));
    for _ in 0..amount(30, 10_000) {
        let [a, inner] = [(); 2].map(|()| some_of(&mut random, &IN_VALUES, 4));
        let values = json!({"a": a, "n": 4, "größe-1": {"liste": [0, {"x": inner}]}});
        let filled = [("$(a)", &*a), ("$(n)", "4"), ("$(größe-1.liste[1].x)", &*inner)];
        let texts: Vec<_> = (0..FIELDS).map(|_| text(&mut random, &filled)).collect();
        let arguments = json!({"form": "f", "values": values});

        scratch.write("forms/f.yml", form(texts.iter().map(|(written, _)| written.clone())));
        let output = wire.result("resolve_field", arguments.clone())["modeledExtravars"].take();
        for (number, (written, expected)) in texts.iter().enumerate() {
            assert_eq!(output[format!("t{number}")], *expected, "{written}");
        }

        let garbled = form(texts.iter().take(3).map(|(written, _)| garble(&mut random, written)));
        for file in [mutate(&mut random, garbled.as_bytes()), garbled.into()] {
            scratch.write("forms/f.yml", file);
            wire.call("resolve_field", arguments.clone()).unless_refused();
            assert_eq!(wire.result("resolve_field", json!({"form": "heil"}))["complete"], true);
        }
    }
}

/// As it is written, and what it must become.
fn text(random: &mut Rng, filled: &[(&str, &str)]) -> (String, String) {
    let pieces = (0..random.usize(..8)).map(|_| match random.bool() {
        true => *random.choice(filled).unwrap(),
        false => random.choice(PLAIN).map(|plain| (plain, plain)).unwrap(),
    });
    [("<", "<")].into_iter().chain(pieces).chain([(">", ">")]).unzip()
}

fn form(defaults: impl Iterator<Item = String>) -> String {
    let given = [("a", "text"), ("n", "number"), ("größe-1", "yaml")];
    let given = given.map(|(name, kind)| json!({"name": name, "type": kind}));
    let field = |(number, default)| json!({"name": format!("t{number}"), "type": "text", "default": default});
    let fields: Vec<Value> = given.into_iter().chain(defaults.enumerate().map(field)).collect();
    json!({"name": "f", "type": "command", "command": ["ls"], "fields": fields}).to_string()
}
