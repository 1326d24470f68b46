//! What expressions can and cannot do.

use serde_json::{Value, json};

use super::{Desk, assert_has, broken_rules, field};

/// A form with `inputs` and a computed field `e0`, `e1`… for each source.
fn computing<'a>(inputs: &str, sources: impl IntoIterator<Item = &'a str>) -> Desk {
    let fields = sources.into_iter().enumerate().map(|(number, source)| {
        format!(
            "- {}\n",
            json!({"name": format!("e{number}"), "type": "local_out", "expression": source})
        )
    });
    Desk::with_fields(&format!("{inputs}\n{}", fields.collect::<String>()))
}

#[track_caller]
fn assert_results(inputs: &str, values: Value, cases: &[(&str, Value)]) {
    let output = computing(inputs, cases.iter().map(|(source, _)| *source)).output(values);
    for (number, (source, expected)) in cases.iter().enumerate() {
        assert_eq!(&output[format!("e{number}")], expected, "{source}");
    }
}

#[test]
fn every_kind_of_local_code_is_evaluated() {
    let resolved = Desk::with_fields(
        r#"
- { name: n, type: number }
- { name: run_local, type: expression, runLocal: true, expression: "$(n) + 1" }
- { name: local, type: local, expression: "$(n) + 2" }
- { name: credential, type: credential, expression: "'db$(n)'" }
- { name: html, type: html, expression: "'<b>$(n)</b>'" }
- { name: start, type: number, evalDefault: true, default: "$(n) * 10" }
- { name: failing, type: text, evalDefault: true, default: "nothing.here" }"#,
    )
    .resolve(json!({"n": 4}));
    let values = ["run_local", "local", "credential", "html", "start", "failing"]
        .map(|name| field(&resolved, name)["value"].clone());
    assert_eq!(json!(values), json!([5, 6, "db4", "<b>4</b>", 40, null]));
    assert_has(&resolved["warnings"], "`failing` has no default");
    assert_eq!(resolved["modeledExtravars"], json!({"n": 4, "run_local": 5, "start": 40}));
    assert_eq!(resolved["credentials"], json!({"credential": "db4"}));
}

#[test]
fn there_is_no_process_require_network_timer_or_browser() {
    let names = "process require fetch XMLHttpRequest WebSocket setTimeout setInterval window \
                 document console std os fn fnc matchRuleShort";
    let resolved = computing("", names.split(' ')).resolve(json!({}));
    for (number, name) in names.split(' ').enumerate() {
        let field = field(&resolved, &format!("e{number}"));
        assert_eq!(field["status"], "error", "{name}");
        assert_has(&field["error"], &format!("{name} is not defined"));
    }
    assert_eq!(resolved["complete"], false);
}

#[test]
fn strings_cannot_be_compiled() {
    let sources = [
        "eval('1')",
        "(0, eval)('1')",
        "Function('return 1')()",
        "(() => {}).constructor('return 1')()",
        "(function* () {}).constructor('yield 1')().next().value",
    ];
    let resolved = computing("", sources).resolve(json!({}));
    assert_eq!(resolved["invalid"], json!(["e0", "e1", "e2", "e3", "e4"]));
}

#[test]
fn a_runaway_ends_at_two_seconds_and_the_next_call_works() {
    let mut desk = computing("- { name: spin, type: checkbox }", ["while ($(spin)); 'done'"]);
    assert_has(&field(&desk.resolve(json!({"spin": true})), "e0")["error"], "limit of 2 seconds");
    assert_eq!(desk.output(json!({}))["e0"], "done");
}

#[test]
fn a_runaway_pattern_fails_its_field() {
    let mut desk = Desk::with_fields("- { name: t, type: text, regex: '^(a+)+$' }");
    let resolved = desk.resolve(json!({"t": format!("{}!", "a".repeat(80))}));
    assert_eq!(broken_rules(&resolved, "t"), ["regex"]);
}

#[test]
fn one_expression_leaves_nothing_to_the_next() {
    let cases = [
        ("leak = 1; const own = 2; 3", json!(3)),
        ("typeof leak + typeof own", json!("undefinedundefined")),
    ];
    assert_results("", json!({}), &cases);
}

#[test]
fn a_placeholder_is_a_literal_in_each_position() {
    let cases = [
        ("$(n) * 2", json!(8)),
        ("$(who).length", json!(6)),
        ("'$(n)'", json!(4)),
        ("\"$(who)\"", json!("O'Neil")),
        ("'hi $(who)'", json!("hi O'Neil")),
        ("`${$(n) + 1} for $(who)`", json!("5 for O'Neil")),
        ("{ a: $(n), b: [$(who)] }", json!({"a": 4, "b": ["O'Neil"]})),
        ("'one\n two' // a remark\n+ $(n)\n", json!("one two4")),
        ("$(__user__.username)", json!("erika")),
    ];
    let inputs = "- { name: n, type: number }\n- { name: who, type: text }";
    assert_results(inputs, json!({"n": "4", "who": "O'Neil"}), &cases);
}

#[test]
fn the_three_helpers_do_as_documented() {
    let rooms = "- { name: r, type: local, value: [{ z: Ost, n: a1 }, { z: Ost, n: b1 }, { z: West, n: a.2 }] }";
    let cases = [
        ("fnArray.from($(r)).filterBy({n: 'a*'}).map(it => it.n)", json!(["a1", "a.2"])),
        ("fnArray.from($(r)).filterBy({n: 'a.', z: 'Ost'})", json!([])),
        (
            "fnArray.from($(r)).regexBy({n: '1$'}).selectAttr({id: 'n'})",
            json!([{"id": "a1"}, {"id": "b1"}]),
        ),
        ("fnArray.from($(r)).distinctBy('z').map(it => it.n)", json!(["a1", "a.2"])),
        ("fnArray.from($(r)).sortBy('-z', '-n').map(it => it.n)", json!(["a.2", "b1", "a1"])),
        ("fnGetNumberedName(['nb07', 'nb02', 'nb123', 'nb02'], 'nb##', 'x')", json!("nb08")),
        ("fnGetNumberedName(['nb07', 'nb00'], 'nb##', 'x', true)", json!("nb01")),
        (
            "[fnGetNumberedName(['a'], 'nb##', 'x'), fnGetNumberedName(1, '#', 'y')]",
            json!(["x", "y"]),
        ),
        (
            "fnToTable($(r).slice(2).concat({k: '<&>'}), {emptyCell: '-', tableClass: 'c'})",
            json!(
                "<table class=\"c\"><thead><tr><th>z</th><th>n</th><th>k</th></tr></thead><tbody>\
                 <tr><td>West</td><td>a.2</td><td>-</td></tr>\
                 <tr><td>-</td><td>-</td><td>&lt;&amp;&gt;</td></tr></tbody></table>"
            ),
        ),
        ("fnToTable([])", json!("<table></table>")),
    ];
    assert_results(rooms, json!({}), &cases);
}

#[test]
fn server_side_expressions_and_queries_are_reported_and_never_run() {
    let mut desk = Desk::with_fields(
        "- { name: sum, type: expression, expression: 1 + 1 }\n\
         - { name: city, type: enum, query: select name from cities, dbConfig: crm }",
    );
    let form = desk.client.call("get_form", json!({"name": "f"}));
    assert_eq!(form["supported"], false);
    assert_has(&form["unsupportedReason"], "the form `f` has a server-side expression");
    assert_has(&form["errors"][1], "a query in the field `city`");
    let resolved = desk.resolve(json!({"city": "Ulm"}));
    for name in ["sum", "city"] {
        let field = field(&resolved, name);
        assert_eq!((&field["status"], &field["value"]), (&json!("error"), &Value::Null));
        assert_has(&field["error"], "unsupported");
    }
    assert_has(&desk.refusal(json!({}), "unsupported")["message"], "`sum`");
}

#[test]
fn a_visible_error_blocks_the_launch_and_a_hidden_one_does_not() {
    let mut desk = Desk::with_fields(
        r#"
- { name: on, type: checkbox }
- { name: note, type: text }
- { name: strict, type: local_out, expression: $(note), default: spare, dependencies: [{ name: on, values: [true] }] }
- { name: lenient, type: local_out, expression: "typeof $(note)", ignoreIncomplete: true }
- { name: nothing, type: local_out, expression: "null", default: spare }"#,
    );
    let resolved = desk.resolve(json!({"on": true}));
    assert_eq!(field(&resolved, "strict")["value"], "spare");
    assert_eq!(desk.refusal(json!({"on": true}), "form_incomplete")["invalid"], json!(["strict"]));
    assert_eq!(
        desk.output(json!({})),
        json!({"on": false, "lenient": "undefined", "nothing": "spare"})
    );
}

#[test]
fn dependencies_and_rules_read_a_computed_record_by_its_value_column() {
    let mut desk = Desk::with_fields(
        r#"
- { name: taken, type: local, valueColumn: host, expression: "[{rack: 1, host: 'nb01'}]" }
- { name: host, type: text, notIn: { field: taken }, dependencies: [{ name: taken, values: [nb01] }] }"#,
    );
    assert_eq!(desk.output(json!({"host": "nb02"})), json!({"host": "nb02"}));
    assert_eq!(desk.resolve(json!({"host": "nb01"}))["invalid"], json!(["host"]));
}
