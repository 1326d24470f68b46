//! Lists, tables and subforms.

use serde_json::{Value, json};

use super::{Desk, assert_has, field};

/// The list comes before the field that its rows read.
const MACHINES: &str = r#"
- { name: vms, type: list, subform: vm, deleteMarker: gone }
- { name: spare, type: yaml, subform: disk }
- { name: site, type: text, default: ulm }
---
name: vm
type: subform
fields:
  - { name: host, type: text, required: true, maxLength: 8 }
  - { name: fqdn, type: local_out, expression: "'$(host).$(__parent__.site)'" }
  - { name: disks, type: list, subform: disk }
---
name: disk
type: subform
fields:
  - { name: size, type: number, required: true, minValue: 1, model: spec.gb }
  - name: tag
    type: local_out
    ignoreIncomplete: true
    expression: "[$(__parent__.__parent__.site), $(__parent__.host), $(__parent__.site)].join()"
"#;

fn vm(disks: usize) -> Value {
    json!({"host": "a", "disks": vec![json!({"size": 1}); disks]})
}

#[test]
fn rows_resolve_through_their_subform_with_parents_at_any_depth() {
    let values = json!({
        "vms": [{"host": "web", "fqdn": "forged", "extra": 1, "disks": [{"size": "20"}]}],
        "spare": "size: 5",
    });
    let expected = json!({
        "site": "ulm",
        "vms": [{"host": "web", "fqdn": "web.ulm", "disks": [{"spec": {"gb": 20}, "tag": "ulm,web,"}]}],
        "spare": {"spec": {"gb": 5}, "tag": ",,ulm"},
    });
    let mut desk = Desk::with_fields(MACHINES);
    assert_eq!(desk.output(values), expected);
    assert_eq!(
        field(&desk.client.call("get_form", json!({"name": "f"})), "vms")["dependsOn"],
        json!(["site"])
    );
}

#[test]
fn faults_come_back_in_row_errors_and_read_like_paths() {
    let mut desk = Desk::with_fields(MACHINES);
    let values = json!({"vms": [vm(1), {"host": "b", "disks": [{}, {"size": 0}]}, {}], "spare": {"other": 1}});
    let refusal = desk.refusal(values.clone(), "form_incomplete");
    assert_has(
        &refusal["message"],
        "vms[1].disks[0].size (missing), vms[1].disks[1].size (invalid), vms[2].host (missing), \
         vms[2].fqdn (waiting), vms[2].disks (waiting), spare.size (missing)",
    );
    let too_small =
        json!({"size": [{"type": "minValue", "description": "size must be at least 1"}]});
    let expected = json!({
        "vms": [
            {"index": 1, "invalid": ["disks"], "rowErrors": {"disks": [
                {"index": 0, "missing": ["size"]},
                {"index": 1, "invalid": ["size"], "validationErrors": too_small},
            ]}},
            {"index": 2, "missing": ["host"], "waiting": ["fqdn", "disks"]},
        ],
        "spare": [{"index": null, "missing": ["size"]}],
    });
    assert_eq!(refusal["rowErrors"], expected);
    assert_eq!(desk.resolve(values)["rowErrors"], expected);
    assert_eq!(
        desk.resolve(json!({"vms": ["web"], "spare": [1]}))["invalid"],
        json!(["vms", "spare"])
    );
}

#[test]
fn a_deleted_row_is_not_resolved_but_what_it_carries_is_checked() {
    let mut desk = Desk::with_fields(MACHINES);
    let rows = json!([{"gone": true, "fqdn": "forged"}, {"gone": "yes", "host": "old", "extra": 1}, {"gone": true, "host": "a", "fqdn": "forged"}]);
    let expected = json!([{"gone": true}, {"gone": true, "host": "old"}, {"gone": true, "host": "a", "fqdn": "a.ulm"}]);
    assert_eq!(desk.output(json!({"vms": rows}))["vms"], expected);
    let refusal =
        desk.refusal(json!({"vms": [{"gone": true, "host": "far too long"}]}), "form_incomplete");
    assert_has(&refusal["message"], "vms[0].host (invalid)");
}

#[test]
fn a_call_takes_500_rows_over_all_levels() {
    let mut desk = Desk::with_fields(MACHINES);
    let mut vms = vec![vm(4); 100];
    vms.push(json!({"gone": true, "host": "old"}));
    assert_eq!(desk.output(json!({"vms": vms}))["vms"][99]["disks"][3]["tag"], "ulm,a,");
    vms[0] = vm(5);
    assert_has(
        &desk.refusal(json!({"vms": vms}), "form_incomplete")["rowErrors"],
        "at most 500 rows",
    );
    let resolved = desk.resolve(json!({"vms": vec![vm(0); 501]}));
    assert_eq!(resolved["invalid"], json!(["vms"]));
    assert_has(&field(&resolved, "vms")["error"], "at most 500 rows");
}

#[test]
fn a_subform_may_hold_itself_down_to_a_limit() {
    let list = "- { name: in, type: list, subform: box }";
    let mut desk =
        Desk::with_fields(&format!("{list}\n---\nname: box\ntype: subform\nfields:\n{list}"));
    let nested = |depth| (0..depth).fold(json!({"in": []}), |inner, _| json!({"in": [inner]}));
    assert_eq!(desk.output(nested(24)), nested(24));
    assert_has(&desk.resolve(nested(25))["rowErrors"], "24 levels");
}

#[test]
fn a_table_is_an_inline_subform_and_keeps_its_restrictions() {
    let mut desk = Desk::with_fields(
        r#"
- name: ports
  type: table
  default: [{ port: 80 }]
  allowInsert: false
  allowDelete: false
  tableFields: [{ name: port, type: number, maxValue: 1023 }]
- { name: sum, type: local_out, expression: "$(ports.port).reduce((a, b) => a + b)" }"#,
    );
    assert_eq!(
        desk.output(json!({"ports": [{"port": "443"}]})),
        json!({"ports": [{"port": 443}], "sum": 443})
    );
    for rows in [
        json!([{"port": 8080}]),
        json!([]),
        json!([{"port": 1}, {"port": 2}]),
        json!([{"__inserted__": true}]),
    ] {
        assert_eq!(desk.resolve(json!({"ports": rows}))["invalid"], json!(["ports"]), "{rows}");
    }
}

#[test]
fn a_row_keeps_the_read_only_values_that_the_form_gave_it_and_takes_no_others() {
    let mut desk = Desk::with_fields(
        r#"
- name: rooms
  type: table
  deleteMarker: gone
  default: [{ id: 7, floor: 1, use: Lager, desks: [{ tag: A }] }, { id: 8, floor: 2 }]
  tableFields:
    - { name: id, type: number, readonly: true }
    - { name: floor, type: number, readonly: true }
    - { name: use, type: text }
    - { name: desks, type: table, tableFields: [{ name: tag, type: text, readonly: true }] }"#,
    );
    let own = json!({"rooms": [
        {"id": 7, "floor": 1, "use": "Lager", "desks": [{"tag": "A"}]},
        {"id": 8, "floor": 2, "desks": []},
    ]});
    assert_eq!(desk.output(json!({})), own);
    assert_eq!(desk.output(own.clone()), own);
    let sent = json!([
        {"id": "7", "use": "Archiv", "desks": [{"tag": "B"}]},
        {"id": 8, "gone": true},
        {"id": 7, "floor": 2},
        {"id": 9},
    ]);
    let expected = json!([
        {"id": 7, "floor": 1, "use": "Archiv", "desks": [{}]},
        {"id": 8, "gone": true},
        {"desks": []},
        {"desks": []},
    ]);
    assert_eq!(desk.output(json!({"rooms": sent}))["rooms"], expected);
}
