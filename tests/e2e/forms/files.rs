//! Form files as people write and save them.

use std::fs;

use serde_json::json;

use super::{Desk, assert_has, broken_forms, form_text};
use crate::support::Scratch;

const FIELDS: &str = "- name: größe\n  type: textarea\n  default: |\n    Maß\n    5 €\n";

#[test]
fn a_file_gives_the_same_form_however_it_was_saved() {
    let text = form_text(FIELDS);
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    let legacy = text.chars().map(|it| if it == '€' { 0x80 } else { it as u8 }).collect();
    let mut desk = Desk::with_file(&text);
    let clean = desk.resolve(json!({}));
    assert_eq!(clean["modeledExtravars"], json!({"größe": "Maß\n5 €\n"}));
    fs::remove_file(desk.scratch.path().join("forms/f.yml")).unwrap();
    desk.scratch.write("forms/._f.yml", [0, 5, 22, 7]);
    for (name, bytes) in [
        ("F.YML", marked.clone().into_bytes()),
        ("le.yaml", wide(u16::to_le_bytes)),
        ("be.Yaml", wide(u16::to_be_bytes)),
        ("ansi.yml", legacy),
        ("nfd.yml", text.replace('ö', "o\u{308}").into_bytes()),
        ("mac.yml", text.replace('\n', "\r").into_bytes()),
    ] {
        let file = desk.scratch.write(&format!("forms/{name}"), bytes);
        assert_eq!(desk.resolve(json!({})), clean, "{name}");
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn a_no_break_space_in_a_name_need_not_be_typed() {
    let text = form_text("- { name: room, type: enum, values: [Raum\u{a0}1] }");
    let mut desk = Desk::with_file(&text.replace("name: f", "name: Raum\u{a0}buchen"));
    let request = json!({"form": "Raum buchen", "values": {"room": "Raum 1"}});
    let resolved = desk.client.call("resolve_field", request);
    assert_eq!(resolved["modeledExtravars"]["room"], "Raum\u{a0}1");
}

#[test]
fn edits_are_picked_up_without_a_restart() {
    let text = |default| form_text(&format!("- {{ name: t, type: text, default: {default} }}"));
    let mut desk = Desk::with_file(&text("a"));
    for default in ["a", "b", "c"] {
        desk.scratch.write("forms/f.yml", text(default));
        assert_eq!(desk.output(json!({}))["t"], default);
    }
    desk.scratch.write("forms/g.yml", text("a").replace("name: f", "name: g"));
    desk.scratch.write("forms/f.yml", text("["));
    assert_eq!(desk.names(), ["g"]);
    fs::rename(desk.scratch.path().join("forms"), desk.scratch.path().join("away")).unwrap();
    assert_has(desk.client.call_error("list_forms", json!({})), "offline");
    desk.scratch.write("forms/f.yml", text("d"));
    assert_eq!(desk.output(json!({}))["t"], "d");
}

#[test]
fn constants_and_vars_files_are_read_and_a_field_shadows_them() {
    let scratch = Scratch::new();
    let fields = "- { name: B, type: text, default: field }\n- { name: t, type: text, default: '$(A.x[1]) $(B) $(C)' }";
    scratch.write("forms/f.yml", form_text(fields) + "varsFiles: [vars.yml]");
    scratch.write(
        "forms/config.yml",
        "categories: []\nconstants: { A: { x: [0, one] }, B: constant }",
    );
    scratch.write("forms/vars.yml", "C: first");
    let mut desk = Desk::open(scratch);
    assert_eq!(desk.output(json!({}))["t"], "one field first");
    desk.scratch.write("forms/vars.yml", "C: later");
    assert_eq!(desk.output(json!({}))["t"], "one field later");
    assert_eq!(desk.client.call("get_form", json!({"name": "f"}))["constants"]["B"], "constant");
}

#[test]
fn a_form_for_certain_roles_is_not_offered() {
    let mut desk = Desk::with_file(&(form_text("") + "roles: [admin]"));
    assert!(desk.names().is_empty());
    desk.failure("get_form", json!({"name": "f"}), "access_denied");
    desk.refusal(json!({}), "access_denied");
    desk.scratch.write(
        "forms/f.yml",
        form_text("") + "roles: [admin, public]\napproval: { roles: [admin] }",
    );
    assert_has(&desk.refusal(json!({}), "unsupported")["message"], "`approval`");
}

#[test]
fn the_owner_learns_file_line_and_cause_and_the_other_forms_work() {
    let bomb = (1..30).map(|it| format!("a{it}: &a{it} [*a{0}, *a{0}, *a{0}]\n", it - 1));
    let of_field =
        |keys: &str| format!("type: command\ncommand: [x]\nfields:\n- name: a\n  {keys}");
    let running = |command: &str| {
        format!(
            "type: command\nfields: [{{ name: v, type: text }}, {{ name: p, type: password }}]\n{command}"
        )
    };
    let mut cases = vec![
        ("type: command\n\tcommand: [x]".to_owned(), Some(3), "not tabs"),
        ("type: command\ncommand: [x]]".into(), Some(3), "not valid YAML"),
        ("type: command\ntype: ansible".into(), Some(3), "duplicate"),
        (format!("a0: &a0 [x]\n{}", bomb.collect::<String>()), None, "aliases expand too far"),
        (format!("a: {}", "[".repeat(100_000)), None, "recursion limit"),
        (format!("# {}", "x".repeat(1 << 20)), None, "larger than 1 MiB"),
        ("type: awx\ntemplate: t".into(), Some(1), "the type `awx`, which is unsupported"),
        ("type: ansible\nplaybook: $(v)".into(), Some(3), "must be fixed"),
        (
            "type: ansible\nplaybook: a\nfields:\n- { name: ansible_host, type: text }".into(),
            Some(5),
            "`ansible_`",
        ),
        (of_field("type: txt"), Some(6), "`a`: `type` must be one of"),
        (of_field("type: text\n  requierd: true"), Some(7), "`requierd` is not known"),
        (of_field("type: text\n  maxlength: 3"), Some(7), "spelled `maxLength`"),
        (of_field("type: text\n  regex: '('"), Some(7), "SyntaxError"),
        (of_field("type: number\n  minValue: 1,5"), Some(7), "must be a number"),
        (of_field("type: text\n  model: __playbook__"), Some(5), "`__this__`"),
        (of_field("type: local\n  expression: 1 +"), Some(7), "`a`"),
        (of_field("type: local\n  expression: /x$(a)/"), Some(7), "`a`"),
        (of_field("type: list\n  subform: lost"), Some(5), "no working form `lost`"),
        (running("command: x $(v)"), Some(4), "must be a list"),
        (running("command: [$(v)]"), Some(4), "program must be fixed"),
        (running("command: [env, A=1, $(v)]"), Some(4), "program must be fixed"),
        (running("command: [x, $(w)]"), Some(4), "`$(w)` names no field"),
        (running("command: [x, --pass=$(p)]"), Some(4), "in `env`"),
        (running("command: [x]\nenv: { LD_PRELOAD: $(v) }"), Some(5), "must be fixed"),
        (running("command: [cmd, /C, echo %V%]\nenv: { v: $(v) }"), Some(4), "as code"),
        (running("command: [ansible-playbook, a.yml, -e, v=$(v)]"), Some(4), "`type: ansible`"),
    ];
    for command in [
        "sh, -c, echo $(v)",
        "/bin/bash, -o, pipefail, -ec, ./a $(v)",
        "sudo, -n, sh, -c, $(v)",
        "bash, $(v)",
        "sudo, -u, www, timeout, 5s, python3, $(v)",
        "docker, exec, web, sh, -c, $(v)",
        "CMD.EXE, /C, dir, $(v)",
        "run.bat, $(v)",
        "'C:\\Tools\\Run.CMD. ', $(v)",
        "powershell, ./a.ps1, $(v)",
        "pwsh, -Command, Get-Item, $(v)",
        "python3.12, -c, print($(v))",
        "node, --eval, $(v)",
        "ssh, -i, key, host, ls, $(v)",
    ] {
        cases.push((
            running(&format!("command: [{command}]")),
            Some(4),
            "would read a value as code",
        ));
    }
    let scratch = Scratch::new();
    for (number, (text, ..)) in cases.iter().enumerate() {
        scratch.write(&format!("forms/{number:02}.yml"), format!("name: n{number}\n{text}\n"));
    }
    for (number, command) in [
        "sh, ./a.sh, $(v)",
        "sh, -c, 'echo $$(date)'",
        "pwsh, -NoProfile, -File, a.ps1, $(v)",
        "python3, tool.py, -c, $(v)",
        "kubectl, drain, node, $(v)",
        "ssh, -p, 22, $(v), uptime",
        "run.bat, $(__values_file__)",
    ]
    .iter()
    .enumerate()
    {
        scratch.write(
            &format!("forms/ok{number}.yml"),
            format!("name: ok{number}\n{}", running(&format!("command: [{command}]"))),
        );
    }
    scratch.write("forms/playbook.yml", "- name: a play\n  hosts: all");
    scratch.write("forms/empty.yml", "# nothing yet");
    for file in ["x.yml", "y - Kopie.yml", "z.yml.txt"] {
        scratch.write(&format!("forms/{file}"), form_text(""));
    }
    let broken = broken_forms(&scratch);
    for (number, ((_, line, cause), found)) in cases.iter().zip(&broken).enumerate() {
        assert_eq!(found["file"], format!("{number:02}.yml"));
        assert!(line.is_none_or(|line| found["line"] == line), "{found}");
        assert_has(found, cause);
    }
    let rest: Vec<_> =
        broken[cases.len()..].iter().map(|it| it["cause"].as_str().unwrap()).collect();
    assert_eq!(rest.len(), 3, "{rest:?}");
    for (cause, part) in
        rest.iter().zip(["also defined in y - Kopie.yml", "also defined in x.yml", "`.txt`"])
    {
        assert_has(cause, part);
    }
    assert_has(Desk::open(scratch).names().join(" "), "ok6 sound");
}

#[test]
fn a_connector_that_runs_alone_names_broken_forms_on_stderr() {
    let mut desk = Desk::with_fields("- { name: a }");
    assert_has(&desk.refusal(json!({}), "internal_error")["message"], "has a mistake");
    assert!(desk.names().is_empty());
    let stderr = desk.client.finish().stderr;
    assert_eq!(stderr.trim_end(), "hubport: warning: f.yml:5: `a`: `type` is missing");
}

#[test]
fn enable_for_chat_is_read_like_any_other_flag() {
    let mut desk = Desk::with_file(&(form_text("") + "enableForChat: no"));
    assert_eq!(desk.client.call("list_forms", json!({}))["forms"][0]["enableForChat"], false);
}
