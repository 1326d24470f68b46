//! No value changes the meaning of an expression, or the number of arguments.

use fastrand::Rng;
use serde_json::json;

use super::Desk;

const PIECES: [&str; 44] = [
    "'",
    "\"",
    "`",
    "\\",
    "\\\\",
    "\\u0041",
    "${",
    "${1+1}",
    "}",
    "$(a)",
    "$(b)",
    "$(",
    ")",
    "$&",
    "$1",
    "\n",
    "\r",
    "\t",
    " ",
    "\u{2028}",
    "\u{202e}",
    "\u{feff}",
    "//",
    "/*",
    "*/",
    ";",
    "+",
    ",",
    "&&",
    "|",
    ">x",
    "*",
    "~",
    "%PATH%",
    "$HOME",
    "-",
    "--",
    "{{ 1 + 1 }}",
    "__proto__",
    "__auto__",
    "undefined",
    "1",
    "ß",
    "😀",
];

fn text(random: &mut Rng) -> String {
    (0..random.usize(..7)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn an_expression_means_the_same_whatever_the_values() {
    let mut desk = Desk::with_fields(
        r#"
- { name: a, type: text }
- { name: b, type: text }
- { name: data, type: yaml }
- { name: pasted, type: text, default: "<$(a)|$(b)>" }
- name: seen
  type: local_out
  expression: >
    [$(a), '$(a)', "$(b)", '<$(a)|$(b)>', "<$(a)|$(b)>", `<$(a)|${$(b)}>`, /* $(a) */ $(a).length,
    {key: $(b)}, $(data), Object.keys($(data)).length]"#,
    );
    let mut random = Rng::with_seed(9);
    for _ in 0..300 {
        let (a, b) = (text(&mut random), text(&mut random));
        let (both, data) = (format!("<{a}|{b}>"), json!({&a: [&b]}));
        let output = desk.output(json!({"a": a, "b": b, "data": data}));
        let length = a.encode_utf16().count();
        assert_eq!(output["seen"], json!([a, a, b, both, both, both, length, {"key": b}, data, 1]));
        assert_eq!(output["pasted"], both);
    }
}

#[cfg(unix)]
#[test]
fn each_element_makes_one_argument_whatever_the_values() {
    let form = r#"
name: f
type: command
command: [./run, $(a), "--b=$(b)", "$(a) $(b)", $(unset), --, $(b)]
env: { B: $(b) }
fields: [{ name: a, type: text }, { name: b, type: text }, { name: unset, type: text }]"#;
    let mut desk = Desk::with_script(form, "printf '%s\\0' \"$@\" \"$B\" >got");
    let (mut random, mut refused) = (Rng::with_seed(11), 0);
    for _ in 0..150 {
        let (a, b) = (text(&mut random), text(&mut random));
        if a.starts_with('-') {
            desk.refusal(json!({"a": a, "b": b}), "form_incomplete");
            refused += 1;
            continue;
        }
        desk.run(json!({"a": a, "b": b}));
        let got = std::fs::read_to_string(desk.scratch.path().join("forms/got")).unwrap();
        let expected = [&a, &format!("--b={b}"), &format!("{a} {b}"), "", "--", &b, &b];
        assert_eq!(got.split_terminator('\0').collect::<Vec<_>>(), expected);
    }
    assert!((1..50).contains(&refused));
}
