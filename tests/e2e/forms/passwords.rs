//! Passwords reach the program, and nothing else.

use std::fs;

use serde_json::json;

use super::{Desk, assert_has, broken_rules, field};

const PASSWORD: &str = "Geh\"eim-ö-4711";
const FORM: &str = r#"
constants: { STORED: Tresor-0815, TOKEN: Marke-0816 }
---
name: f
type: command
command: [./run, $(logins), $(__values_file__)]
env: { PASS: $(p), REVERSED: $(reversed), STORED: $(stored), TOKEN: $(TOKEN), FIXED: Fest-0817 }
fields:
  - { name: p, type: password, required: true }
  - { name: stored, type: password, default: $(STORED) }
  - { name: written, type: password, default: Notiz-0818 }
  - { name: reversed, type: local_out, expression: "[...$(p)].reverse().join('')" }
  - { name: url, type: text, label: "for $(p)", default: "db://$(p)@host" }
  - { name: again, type: text, sameAs: { field: p, description: "must be $(p)" } }
  - { name: fail, type: checkbox }
  - { name: thrown, type: local, expression: "if ($(fail)) throw Error('bad ' + $(p))" }
  - { name: users, type: table, default: [{ pin: Notiz }], tableFields: [{ name: login, type: text }, { name: pin, type: password }] }
  - { name: logins, type: local, expression: "$(users).map(it => it.login)" }
"#;

#[track_caller]
fn assert_no_secret(text: impl ToString) {
    let text = text.to_string();
    for part in ["4711", "1174", "Geh", "Tresor", "Marke", "Fest-", "Notiz", "Zeile"] {
        assert!(!text.contains(part), "{part} is in {text}");
    }
}

#[test]
fn they_are_masked_in_every_answer_and_on_disk() {
    let mut desk = Desk::with_script(
        FORM,
        "printf %s \"$PASS\" >got; echo \"$1 $PASS $REVERSED $STORED\"; cat \"$2\" >&2",
    );
    let values = json!({"p": PASSWORD, "users": [{"login": "em", "pin": "Zeile1\nZeile2"}]});
    assert_no_secret(desk.client.call("get_form", json!({"name": "f"})));
    let resolved = desk.resolve(values.clone());
    assert_no_secret(&resolved);
    assert_eq!(resolved["modeledExtravars"]["users"], json!([{"login": "em", "pin": "********"}]));

    let wrong = json!({"p": PASSWORD, "again": "x", "fail": true});
    let resolved = desk.resolve(wrong.clone());
    assert_eq!(field(&resolved, "again")["validationErrors"][0]["description"], "must be ********");
    assert_has(&field(&resolved, "thrown")["error"], "bad ********");
    assert_no_secret(resolved);
    assert_no_secret(desk.refusal(wrong, "form_incomplete"));
    assert_eq!(broken_rules(&desk.resolve(json!({"p": "********"})), "p"), ["type"]);

    let id = desk.launch(values);
    let job = desk.ended(&id);
    assert!(
        job["output"].as_str().unwrap().starts_with("[\"em\"] ******** ******** ********\n"),
        "{job}"
    );
    assert_no_secret(json!([job["output"], job["extravars"]]));
    assert_eq!(fs::read_to_string(desk.scratch.path().join("forms/got")).unwrap(), PASSWORD);
    desk.client.finish();
    let mut grep = desk.scratch.command("grep");
    grep.args(["-rl", "-e", "eim-", "-e", "Tresor", "-e", "Zeile"]).arg(desk.scratch.home());
    assert_eq!(crate::support::finish(&mut grep, "").stdout, "");
}

#[test]
fn a_password_that_arrives_in_parts_is_masked_meanwhile_too() {
    let script =
        "printf 'first\\nGeh\"ei'; while [ ! -e go ]; do sleep 0.05; done; echo 'm-ö-4711 last'";
    let mut desk = Desk::with_script(FORM, script);
    let id = desk.launch(json!({"p": PASSWORD}));
    let meanwhile = crate::support::wait_for("output", || {
        Some(desk.client.call("get_job", json!({"id": id}))["output"].take()).filter(|it| it != "")
    });
    assert_eq!(meanwhile, "first\n");
    desk.scratch.write("forms/go", "");
    assert_eq!(desk.ended(&id)["output"], "first\n******** last\n");
}

#[test]
fn no_part_of_one_shows_where_a_long_output_is_cut() {
    let mut desk = Desk::with_script(FORM, "yes \"$PASS\" | head -n 30000 | tr -d '\\n'");
    for password in [PASSWORD, "abcdefghijk", "abcdefghijklmnopqrstuvw"] {
        let output = desk.run(json!({"p": password}));
        let (head, rest) = output.split_once("\n[… ").unwrap();
        let tail = rest.split_once("left out …]\n").unwrap().1;
        assert_eq!(format!("{head}{tail}").replace('*', ""), "\n");
    }
}

#[test]
fn what_is_made_of_one_cannot_be_an_argument() {
    let mut desk = Desk::with_file(&FORM.replace("./run, $(logins)", "./run, $(url)"));
    assert_eq!(broken_rules(&desk.resolve(json!({"p": PASSWORD})), "url"), ["argument"]);
}

#[test]
fn those_in_the_rows_that_a_form_starts_with_are_masked_however_they_are_written() {
    let form = r#"
constants: { USERS: [{ login: em, pin: Tresor }] }
---
{ name: user, type: subform, fields: [{ name: login, type: text }, { name: pin, type: password }] }
---
name: f
type: command
command: [./run, $(__values_file__)]
fields:
  - { name: constant, type: list, subform: user, default: $(USERS) }
  - { name: computed, type: list, subform: user, runLocal: true, expression: "$(USERS).slice(0)" }
  - { name: text, type: yaml, subform: user, default: "pin: Notiz" }
  - { name: outer, type: table, tableFields: [{ name: inner, type: list, subform: user, default: [{ pin: Zeile }] }] }
"#;
    let mut desk = Desk::with_script(form, "cp \"$1\" got");
    for name in ["f", "user"] {
        assert_no_secret(desk.client.call("get_form", json!({"name": name})));
    }
    let values = json!({"outer": [{}]});
    assert_no_secret(desk.resolve(values.clone()));
    desk.run(values);
    let got = fs::read_to_string(desk.scratch.path().join("forms/got")).unwrap();
    let users = json!([{"login": "em", "pin": "Tresor"}]);
    let expected = json!({
        "constant": users, "computed": users, "text": {"pin": "Notiz"},
        "outer": [{"inner": [{"pin": "Zeile"}]}],
    });
    assert_eq!(got.parse::<serde_json::Value>().unwrap(), expected);
}

#[test]
fn one_cannot_become_a_key() {
    let mut desk = Desk::with_fields(
        r#"
- { name: p, type: password }
- { name: as_key, type: checkbox }
- { name: login, type: local_out, expression: "$(as_key) ? {['for ' + $(p)]: 1} : {name: $(p)}" }"#,
    );
    assert_eq!(desk.output(json!({"p": "a"}))["login"], json!({"name": "********"}));
    let resolved = desk.resolve(json!({"p": PASSWORD, "as_key": true}));
    assert_has(&field(&resolved, "login")["error"], "into a key");
    assert_no_secret(resolved);
}
