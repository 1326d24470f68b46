//! Playbooks, with the real `ansible-playbook` on this machine alone.

use std::{env, fs};

use serde_json::{Value, json};

use super::{Desk, assert_has, broken_rules};
use crate::support::{Scratch, python};

const FORM: &str = r#"
name: f
type: ansible
playbook: keep.yml
playbookSubPath: plays
inventory: localhost,
tags: [wanted]
fields:
  - { name: t, type: text }
  - { name: digits, type: text }
  - { name: p, type: password }
  - { name: data, type: yaml }
  - { name: rows, type: table, tableFields: [{ name: cell, type: text }, { name: n, type: number }] }
"#;
const PLAYBOOK: &str = r#"
- hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    passed_on: "<{{ t }}>"
  tasks:
    - ansible.builtin.copy:
        dest: got.json
        content: "{{ [t, passed_on, digits, p, data, rows, ansibleforms_user.username, __jobid__] | to_json }}"
      tags: wanted
    - ansible.builtin.debug: { var: p }
      tags: wanted
    - ansible.builtin.fail:
"#;

/// A scratch folder whose programs find Ansible.
pub fn with_ansible() -> Scratch {
    let mut scratch = Scratch::new();
    let program = python().with_file_name("ansible-playbook");
    assert!(program.exists(), "{program:?} is missing; it is in tests/clients/requirements.txt");
    std::os::unix::fs::symlink(program, scratch.path().join("bin/ansible-playbook")).unwrap();
    scratch.set("LC_ALL", if env::consts::OS == "macos" { "en_US.UTF-8" } else { "C.UTF-8" });
    scratch
}

#[test]
fn jinja_in_a_value_arrives_unchanged() {
    let scratch = with_ansible();
    scratch.write("forms/f.yml", FORM);
    scratch.write("forms/plays/keep.yml", PLAYBOOK);
    let mut desk = Desk::open(scratch);
    let (jinja, password) = ("{{ 1 + 1 }}", "{% if 1 %}Geh\"eim-ö{% endif %}");
    let (data, rows) = (json!({"deep": [{"er": jinja}]}), json!([{"cell": jinja, "n": 2}]));
    let values = json!({"t": jinja, "digits": "007", "p": password, "data": data, "rows": rows});
    let launched =
        desk.client.call("launch_job", json!({"form": "f", "values": values, "verbose": true}));
    let job = desk.ended(&launched["id"]);
    let output = job["output"].as_str().unwrap();
    assert_eq!(job["status"], "success", "{output}");
    assert_has(output, "task path");
    assert_has(output, "\"p\": \"********\"");
    assert!(!output.contains("eim-"), "{output}");
    let got = fs::read_to_string(desk.scratch.path().join("forms/plays/got.json")).unwrap();
    let expected = json!([jinja, "<{{ 1 + 1 }}>", "007", password, data, rows, "erika", 1]);
    assert_eq!(got.parse::<Value>().unwrap(), expected);
}

#[test]
fn keys_that_mean_something_to_ansible_are_refused() {
    let mut desk = Desk::with_file(FORM);
    for key in ["ansible_host", "__ansible_vault", "{{ 1 + 1 }}"] {
        let resolved = desk.resolve(json!({"data": {"deep": [{key: "x"}]}}));
        assert_eq!(broken_rules(&resolved, "data"), ["argument"], "{key}");
    }
}
