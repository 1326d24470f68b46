//! Field types, dependencies, rules and the output.

use serde_json::{Value, json};

use super::{Desk, assert_has, broken_rules, field};

const ROOMS: &str = "[{ nr: 12, name: Aula, floor: EG }, { nr: 7, name: Labor, floor: EG }, { nr: 30, name: Archiv, floor: UG }]";

#[test]
fn the_five_tools_are_listed_and_only_launching_is_destructive() {
    let mut desk =
        Desk::with_fields("- { name: a, type: text }\n- { name: b, type: text, default: $(a) }");
    let listed = desk.client.request("tools/list", json!({}));
    let tools = listed["tools"].as_array().unwrap().iter();
    let hints: Vec<_> =
        tools.map(|it| json!([it["name"], it["annotations"]["destructiveHint"]])).collect();
    let expected = json!([
        ["list_forms", false],
        ["get_form", false],
        ["resolve_field", false],
        ["launch_job", true],
        ["get_job", false]
    ]);
    assert_eq!(json!(hints), expected);
    assert_eq!(
        desk.client.call("list_forms", json!({})),
        json!({"forms": [{"name": "f", "description": "", "categories": [], "enableForChat": true}]})
    );
    let form = desk.client.call("get_form", json!({"name": "f"}));
    let second = json!({"name": "b", "type": "text", "default": "$(a)", "dynamic": true, "dependsOn": ["a"]});
    assert_eq!((&form["supported"], &form["fields"][1]), (&json!(true), &second));
    desk.failure("get_form", json!({"name": "g"}), "not_found");
    desk.failure("get_job", json!({"id": 1}), "not_found");
    desk.failure("resolve_field", json!({"form": "f", "field": "c"}), "not_found");
    desk.failure("resolve_field", json!({"form": "f", "values": 3}), "invalid_request");
    desk.failure(
        "resolve_field",
        json!({"form": "f", "values": {"a": "x".repeat(1 << 20)}}),
        "invalid_request",
    );
}

#[test]
fn a_value_must_have_its_fields_type() {
    let cases = [
        ("type: text", json!("a"), json!("a"), json!([1, ["a"], {"a": 1}, true])),
        ("type: number", json!(" 1.50 "), json!(1.5), json!(["1,5", "NaN", "inf", true, [1]])),
        ("type: checkbox", json!(true), json!(true), json!(["true", 1])),
        (
            "type: radio, values: [{ label: Ja, value: j }]",
            json!("j"),
            json!("j"),
            json!(["n", ["j"]]),
        ),
        (
            "type: enum, values: [3.9, 3.10, no]",
            json!("3.10"),
            json!("3.10"),
            json!([3.1, false, ["no"]]),
        ),
        (
            "type: datetime",
            json!("2027-03-01"),
            json!("2027-03-01"),
            json!(["01.03.2027", "2027-02-30", "2027-03-01[x=y]"]),
        ),
        (
            "type: datetime, dateType: time",
            json!("14:30"),
            json!("14:30"),
            json!(["25:00", {"hours": 1}]),
        ),
        (
            "type: datetime, dateType: month",
            json!({"month": 0, "year": 2027}),
            json!({"month": 1, "year": 2027}),
            json!(["2027-13"]),
        ),
        (
            "type: datetime, dateType: month",
            json!("2027-03"),
            json!({"month": 3, "year": 2027}),
            json!([{"month": 12, "year": 1}]),
        ),
        ("type: yaml", json!("a: [1, b]"), json!({"a": [1, "b"]}), json!(["a: [1"])),
        ("type: expression, editable: true", json!("mine"), json!("mine"), json!([{"a": 1}])),
        ("type: expression, value: fixed", json!("mine"), json!("fixed"), json!([])),
        ("type: text, default: 1.10, readonly: true", json!("mine"), json!("1.10"), json!([])),
    ];
    let fields =
        cases.iter().enumerate().map(|(at, case)| format!("- {{ name: v{at}, {} }}\n", case.0));
    let mut desk = Desk::with_fields(&fields.collect::<String>());
    for (at, (keys, sent, expected, unfit)) in cases.iter().enumerate() {
        let name = format!("v{at}");
        assert_eq!(&desk.output(json!({&name: sent}))[&name], expected, "{keys}");
        for unfit in unfit.as_array().unwrap() {
            assert_eq!(
                desk.resolve(json!({&name: unfit}))["invalid"],
                json!([name]),
                "{keys}: {unfit}"
            );
        }
    }
}

#[test]
fn an_enum_left_on_auto_is_never_filled() {
    let mut desk = Desk::with_fields(
        "- { name: site, type: enum, values: [shop, blog], default: __auto__ }\n\
         - { name: path, type: text, default: /srv/$(site) }",
    );
    for values in [json!({}), json!({"site": "__auto__"})] {
        let resolved = desk.resolve(values.clone());
        let site = field(&resolved, "site");
        assert_eq!((&site["needsInput"], &site["value"]), (&json!(true), &Value::Null));
        assert_eq!(site["options"], json!(["shop", "blog"]));
        assert_eq!(field(&resolved, "path")["waitingFor"], json!(["site"]));
        let refusal = desk.refusal(values, "form_incomplete");
        assert_has(&refusal["message"], "site (missing), path (waiting)");
    }
    assert_eq!(desk.output(json!({"site": "blog"})), json!({"site": "blog", "path": "/srv/blog"}));
    assert_eq!(desk.output(json!({"site": "__none__"})), json!({}));
}

#[test]
fn a_choice_is_matched_by_column_and_replaced_by_its_record() {
    let mut desk = Desk::with_fields(&format!(
        r#"
- {{ name: room, type: enum, values: {ROOMS} }}
- {{ name: many, type: enum, multiple: true, valueColumn: name, placeholderColumn: floor, values: {ROOMS} }}
- {{ name: whole, type: enum, outputObject: true, runLocal: true, expression: "[{{z: 1, a: 2}}]" }}
- {{ name: read, type: local_out, ignoreIncomplete: true, expression: "[$(room), $(room.name), $(many), $(many.nr), $(whole)]" }}"#
    ));
    for sent in [json!(30), json!("30"), json!("Archiv"), json!("UG"), json!({"floor": "UG"})] {
        assert_eq!(desk.output(json!({"room": sent}))["room"], 30, "{sent}");
    }
    for sent in [json!("EG"), json!(8), json!({"nr": 30, "name": "Aula"})] {
        assert_eq!(
            field(&desk.resolve(json!({"room": sent})), "room")["notInOptions"],
            true,
            "{sent}"
        );
    }
    let expected = json!({
        "room": 7, "many": ["Aula", "Labor", "Archiv"], "whole": {"z": 1, "a": 2},
        "read": [7, "Labor", ["EG", "EG", "UG"], [12, 7, 30], 1],
    });
    assert_eq!(desk.output(json!({"room": 7, "many": "__all__", "whole": 1})), expected);
    let few =
        desk.client.call("resolve_field", json!({"form": "f", "field": "room", "maxOptions": 1}));
    let room = field(&few, "room");
    assert_eq!(
        json!([room["options"][1], room["optionCount"], room["optionsTruncated"]]),
        json!([null, 3, true])
    );
    assert_eq!(json!([few["fields"][1], few["payloadHash"]]), json!([null, null]));
}

#[test]
fn dependencies_hide_fields() {
    let mut fields =
        "- { name: a, type: checkbox }\n- { name: b, type: number, maxValue: 5 }\n".to_owned();
    for function in ["and", "or", "nand", "nor"] {
        fields += &format!(
            "- {{ name: {function}, type: text, default: x, dependencyFn: {function}, \
             dependencies: [{{ name: a, values: [true] }}, {{ name: '!b', values: [1] }}] }}\n"
        );
    }
    fields += "- { name: advice, type: text, required: true, dependencies: [{ name: b, isValid: false }] }";
    let mut desk = Desk::with_fields(&fields);
    assert_eq!(
        desk.output(json!({"a": true, "b": 2})),
        json!({"a": true, "b": 2, "and": "x", "or": "x"})
    );
    assert_eq!(
        desk.output(json!({"a": true, "b": 1})),
        json!({"a": true, "b": 1, "or": "x", "nand": "x"})
    );
    let hidden = desk.resolve(json!({"b": 1, "and": 7, "undeclared": 1}));
    assert_eq!(hidden["modeledExtravars"], json!({"a": false, "b": 1, "nand": "x", "nor": "x"}));
    let and = field(&hidden, "and");
    assert_eq!(
        json!([and["status"], and["visible"], and["source"]]),
        json!(["hidden", false, "hidden"])
    );
    assert_eq!(desk.resolve(json!({"b": 6}))["missing"], json!(["advice"]));
}

#[test]
fn cycles_and_unknown_names_only_warn() {
    let mut desk = Desk::with_fields(
        "- { name: a, type: text, default: $(b) }\n- { name: b, type: text, default: $(a) }\n\
         - { name: c, type: text, default: $(nowhere) }",
    );
    let resolved = desk.resolve(json!({"b": "x"}));
    assert_eq!(resolved["modeledExtravars"], json!({"a": "x", "b": "x"}));
    assert_has(&resolved["warnings"], "`a` depends on itself");
    assert_has(&resolved["warnings"], "`nowhere`");
}

#[test]
fn each_rule_is_checked_in_order_and_passes_an_empty_value() {
    let mut desk = Desk::with_fields(
        r#"
- { name: most, type: number, default: 3 }
- { name: taken, type: local, value: [ab, abcd] }
- { name: agreed, type: checkbox }
- { name: n, type: number, label: Count, minValue: 1, maxValue: $(most), sameAs: most }
- name: t
  type: text
  minLength: 2
  maxLength: 3
  regex: { expression: b, description: "needs a b, not $(most)" }
  validIf: { field: agreed }
  notIn: { field: taken }
- { name: u, type: text, validIfNot: { field: agreed }, in: { field: taken }, notIn: { field: most } }"#,
    );
    assert_eq!(desk.resolve(json!({"t": "", "n": null}))["complete"], true);
    assert_eq!(desk.resolve(json!({"t": "😀b", "n": 3, "agreed": true}))["complete"], true);
    for (name, values, rules) in [
        ("n", json!({"n": 0}), "minValue sameAs"),
        ("n", json!({"n": 4}), "maxValue sameAs"),
        ("t", json!({"t": "x"}), "minLength regex validIf"),
        ("t", json!({"t": "abcd", "agreed": true}), "maxLength notIn"),
        ("t", json!({"t": "😀😀b", "agreed": true}), "maxLength"),
        ("u", json!({"u": "x", "agreed": true}), "validIfNot notIn in"),
    ] {
        assert_eq!(broken_rules(&desk.resolve(values), name).join(" "), rules);
    }
    let errors = &desk.resolve(json!({"n": 4, "t": "xx"}))["validationErrors"];
    assert_eq!(errors["n"][0]["description"], "Count must be at most 3");
    assert_eq!(errors["t"][0]["description"], "needs a b, not 3");
    assert_eq!(broken_rules(&desk.resolve(json!({"n": 1, "most": null})), "n")[0], "maxValue");
}

#[test]
fn a_required_field_that_is_empty_is_missing_only() {
    let mut desk = Desk::with_fields(
        "- { name: t, type: text, required: true, minLength: 5 }\n\
         - { name: n, type: number, required: true }\n- { name: c, type: checkbox, required: true }",
    );
    let resolved = desk.resolve(json!({"t": "  ", "n": 0, "c": false}));
    assert_eq!(
        json!([resolved["missing"], resolved["invalid"], resolved["validationErrors"]]),
        json!([["t", "c"], [], {}])
    );
    assert_eq!(field(&resolved, "c")["validationErrors"][0]["type"], "checkboxRequired");
}

#[test]
fn models_lay_out_the_output() {
    let mut desk = Desk::with_fields(
        r#"
- { name: a, type: text, default: A, model: [x.a, "list[1].a"], hide: true }
- { name: b, type: local_out, value: { b: B, deep: { one: 1 } }, model: x }
- { name: c, type: local_out, value: { deep: { two: 2 } }, model: x }
- { name: d, type: text, default: D, output: false }
- { name: e, type: text, default: E, noOutput: true }
- { name: unset, type: text }"#,
    );
    let expected =
        json!({"x": {"a": "A", "b": "B", "deep": {"two": 2}}, "list": [null, {"a": "A"}]});
    assert_eq!(desk.output(json!({})), expected);
}

#[test]
fn a_file_field_with_a_value_is_refused() {
    let mut desk = Desk::with_fields("- { name: upload, type: file, maxSize: 100 }");
    assert_has(
        &desk.refusal(json!({"upload": {"name": "a.pdf"}}), "unsupported")["message"],
        "`upload`",
    );
    assert_eq!(desk.resolve(json!({"upload": "a.pdf"}))["invalid"], json!(["upload"]));
    assert_has(desk.run(json!({})), "hubport");
}

#[test]
fn a_wizard_cannot_be_launched_but_its_steps_resolve() {
    let mut desk = Desk::with_file(
        r#"
- { name: f, type: ansible, playbook: a.yml, wizard: [{ subform: who, name: first }, { subform: mail, name: second }] }
- { name: who, type: subform, fields: [{ name: login, type: text, required: true }] }
- { name: mail, type: subform, fields: [{ name: address, type: text, default: $(__parent__.first.login)@example.com }] }"#,
    );
    assert_eq!(desk.names(), ["f"]);
    assert_has(&desk.refusal(json!({}), "unsupported")["message"], "wizard");
    assert_has(
        &desk.failure("resolve_field", json!({"form": "f"}), "unsupported")["message"],
        "who, mail",
    );
    desk.failure("launch_job", json!({"form": "who", "values": {"login": "em"}}), "unsupported");
    assert_eq!(
        desk.client.call("resolve_field", json!({"form": "f", "subform": "who"}))["missing"],
        json!(["login"])
    );
    let step = json!({"form": "f", "subform": "second", "parent": {"first": {"login": "em"}}});
    let resolved = desk.client.call("resolve_field", step);
    assert_eq!(field(&resolved, "address")["value"], "em@example.com");
    assert_eq!(json!([resolved["complete"], resolved["payloadHash"]]), json!([true, null]));
}
