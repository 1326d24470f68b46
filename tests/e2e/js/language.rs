//! Results, errors, and what scripts find in both profiles.

use super::*;

#[test]
fn the_result_is_the_default_export_a_return_or_the_last_expression() {
    let (_scratch, mut client) = js(&[]);
    assert_results(
        &mut client,
        &[
            ("export default async function () { return await Promise.resolve(1) }", json!(1)),
            (
                "export default function main() { return twice(2) }\nconst twice = (n) => 2 * n",
                json!(4),
            ),
            ("export default () => ({ a: 1 }); 'not this'", json!({"a": 1})),
            ("export default { plain: true }", json!({"plain": true})),
            ("export const n = 3; function f() { return n }; export { f as default }", json!(3)),
            ("const n = await 5; if (n > 1) return 'early'; 'late'", json!("early")),
            ("const n = 2; n * 21 // the answer", json!(42)),
            ("'only a string'", json!("only a string")),
            ("if (0) { 'a' } else { 'b' }", json!("b")),
            ("try { null.x } catch { 'caught' } finally { 'not this' }", json!("caught")),
            ("main(); async function main() { return 'awaited' }", json!("awaited")),
            (
                "const early = typeof lastEvent2;\nimport { lastEvent as lastEvent2 } from 'clye.ai'; early",
                json!("function"),
            ),
            ("sloppy = 1, sloppy + 1", json!(2)),
            ("#!/usr/bin/env node\r\n7", json!(7)),
            ("\u{feff}8", json!(8)),
            ("const unused = 1", Value::Null),
            ("", Value::Null),
        ],
    );
}

#[test]
fn typescript_runs_with_enums_namespaces_and_parameter_properties() {
    let (_scratch, mut client) = js(&[]);
    let code = r#"
        import type { Nothing } from "nowhere";
        import { type Unused, lastEvent as newest } from "clye.ai";
        interface Row { net: number }
        enum Rate { Reduced = 7, Full = Reduced + 12 }
        const enum Unit { Euro = "EUR" }
        namespace Tax { export const gross = (row: Row, rate: Rate) => row.net * (100 + rate) / 100 }
        abstract class Named { abstract kind: string; constructor(readonly name: string) {} }
        class Invoice<T extends Row> extends Named { kind = "invoice"; declare extra: T; }
        function first(all: string[]): string;
        function first(all: any) { return all[0]! }
        const row = { net: 200 } satisfies Row as Row;
        [Tax.gross(row, Rate.Full), Rate[7], Unit.Euro, new Invoice<Row>(first(["R-1"])), await newest()]
    "#;
    let expected = json!([238, "Reduced", "EUR", {"name": "R-1", "kind": "invoice"}, null]);
    assert_eq!(run(&mut client, code), expected);
}

#[test]
fn errors_name_the_line_in_the_callers_source() {
    let (_scratch, mut client) = js(&[]);
    let types = "// Größe\r\ninterface A {\r\n  a: 1\r\n}\r\nenum E { X, Y }\r\n\r\n";
    for (code, kind, line, part) in [
        ("const a = 1;\nthrow new RangeError('zu groß')", "threw", 8, "RangeError: zu groß"),
        ("function f(x: any) {\n  return x.a.b\n}\n\nf({})", "threw", 8, "TypeError"),
        (
            "export default async function () {\n\n  await 1;\n  missing()\n}",
            "threw",
            10,
            "missing",
        ),
        ("const t = `a\nb\nc`;\nJSON.parse(t)", "threw", 10, "SyntaxError"),
        ("\nawait fs.readText('none.txt')", "threw", 8, "`none.txt` does not exist"),
        ("\n\nfs.readText('none.txt');\n1", "threw", 9, "does not exist"),
        (
            "await new Promise(() => setTimeout(() => {\n  throw new Error('late')\n}))",
            "threw",
            8,
            "late",
        ),
        (
            "class Own extends Error {\n constructor() { super('own') } }\nthrow new Own()",
            "threw",
            9,
            "own",
        ),
        ("const sum = 1, count = 2;\n{ sum, count }", "syntax", 8, "For an object"),
        ("const a = 1;\nconst b = (;", "syntax", 8, "SyntaxError"),
        ("let twice;\nlet twice;", "syntax", 8, "SyntaxError"),
    ] {
        let code = format!("{types}{code}");
        let told = fail(&mut client, &code);
        assert_eq!((&told["kind"], &told["line"]), (&json!(kind), &json!(line)), "{code}: {told}");
        assert!(told["error"].as_str().unwrap().contains(part), "{told}");
    }
    assert_eq!(fail(&mut client, "const ä: string = 'ö';    nothing")["column"], 27);
    assert_eq!(fail(&mut client, "// ü\nimport fs from 'node:fs';\nfs")["line"], 2);
    assert_fails(&mut client, "throw { status: 7 }", "Uncaught { status: 7 }");
    assert_fails(&mut client, "await new Promise(() => {})", "nothing can settle");
    assert_fails(&mut client, "({ text: fs.readdir() })", "`await` missing");
    assert_fails(&mut client, "const a = {}; a.a = a; a", "circular");
}

#[test]
fn the_line_holds_for_any_layout() {
    let (_scratch, mut client) = js(&[]);
    let fillers = [
        "",
        "// ü",
        "type T# = {\n a: 1 }",
        "enum E# { A,\nB }",
        "let v# = `\n😀`, w# = 1;",
        "/*\n*/",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..30 {
        let mut some = |from: usize| -> String {
            let numbers = from..from + random.usize(..8);
            numbers
                .map(|n| random.choice(fillers).unwrap().replace('#', &n.to_string()) + "\n")
                .collect()
        };
        let (before, after) = (some(0), some(10));
        let told = fail(&mut client, &format!("{before}(null as any).x;\n{after}"));
        assert_eq!(told["line"], before.lines().count() + 1, "{before}");
    }
}

#[test]
fn console_is_captured_also_when_the_script_fails() {
    let (_scratch, mut client) = js(&[]);
    let code = r#"
        const loop = { name: "a" }; loop.self = loop;
        console.log("%s hat %d", "Jörg", 3, [1, "x"], undefined);
        console.warn(loop, new Map([["k", 1n]]), new Error("oh"));
        throw new Error("end");
    "#;
    let logs = json!([
        "Jörg hat 3 [1, \"x\"] undefined",
        "[warn] { name: \"a\", self: [Circular] } Map { \"k\" => 1n } Error: oh"
    ]);
    assert_eq!(fail(&mut client, code)["logs"], logs);
    let text = client.call_text("js_execute", json!({"code": "console.log(1); ({ z: 1, a: 2 })"}));
    assert_eq!(text, r#"{"result":{"z":1,"a":2},"logs":["1"]}"#);
}

#[test]
fn results_keep_what_json_would_drop() {
    let (_scratch, mut client) = js(&[]);
    let code = r"[new Map([['a', new Set([1])]]), 2n ** 70n, 5n, new TypeError('t'), '😀'.slice(0, 1), '\0']";
    let error = json!({"name": "TypeError", "message": "t"});
    let expected = json!([{"a": [1]}, "1180591620717411303424", 5, error, "\u{fffd}", "\0"]);
    assert_eq!(run(&mut client, code), expected);
}

#[test]
fn each_run_starts_fresh_and_reaches_nothing_of_the_host() {
    let (_scratch, mut client) = js(&[]);
    run(
        &mut client,
        "globalThis.left = 1; Array.prototype.flat = null; console.log = null; await fs.cd('out')",
    );
    assert_results(
        &mut client,
        &[
            (
                "[typeof left, typeof [].flat, typeof console.log]",
                json!(["undefined", "function", "function"]),
            ),
            ("fs.pwd()", json!("/chats/js-executor/workspace")),
            ("[Object.keys(process), Object.keys(process.env)]", json!([["env"], ["callMcpTool"]])),
            (
                "['std', 'os', 'fetch', 'native', 'core'].filter((name) => name in globalThis)",
                json!([]),
            ),
            ("typeof (await import('clye.ai')).dispatchEvent", json!("function")),
        ],
    );
    assert_fails(&mut client, "import fs from 'node:fs'; fs", "only module is");
    assert_fails(&mut client, "await import('std')", "only module is");
    assert_fails(&mut client, "await eval('import(\"os\")')", "os");
    assert_fails(&mut client, "import { exec } from 'clye.ai'; exec", "does not export exec");
    assert_fails(&mut client, "require('fs')", "without Node.js");
}

#[test]
fn the_helpers_work_for_german_dates_and_names() {
    let (_scratch, mut client) = js(&[]);
    assert_results(
        &mut client,
        &[
            ("formatDate(addDays('28.02.2028', 2), 'dd.MM.yyyy')", json!("01.03.2028")),
            (
                "formatDate('01.02.2027 7:05', \"YYYY-MM-DD 'um' HH:mm\")",
                json!("2027-02-01 um 07:05"),
            ),
            ("[formatDate('2027-03-04'), now() instanceof Date]", json!(["2027-03-04", true])),
            (
                "[parseJson('[1]'), parseJson('{', 'bad'), coalesce(null, undefined, 0, 1)]",
                json!([[1], "bad", 0]),
            ),
            (
                "['Zug', 'Äpfel', 'birne', 'Apfel'].sort((a, b) => a.localeCompare(b, 'de'))",
                json!(["Apfel", "Äpfel", "birne", "Zug"]),
            ),
            (
                "new TextDecoder().decode(await new Blob(['Maß', new TextEncoder().encode('e')]).bytes())",
                json!("Maße"),
            ),
            (
                "const a = { m: new Map([[1, [2]]]) }, b = structuredClone(a); a.m.get(1).pop(); b",
                json!({"m": {"1": [2]}}),
            ),
            (
                "const u = new URL('../b?x=%20', 'https://Example.test/a/c'); const was = u.href; u.searchParams.set('q', 'ä &'); [was, u]",
                json!(["https://example.test/b?x=%20", "https://example.test/b?x=+&q=%C3%A4+%26"]),
            ),
            ("new Set([1, 2].map(() => crypto.randomUUID())).size", json!(2)),
            (
                "const seen = []; setTimeout(() => seen.push(2), 2); clearTimeout(setTimeout(() => seen.push(0))); await new Promise((done) => setTimeout(done, 5)); seen",
                json!([2]),
            ),
            ("await Promise.race([7, new Promise((_, no) => setTimeout(no, 1e6))])", json!(7)),
        ],
    );
    assert_fails(&mut client, "formatDate('30.02.2027')", "is not a date");
}

#[cfg(unix)]
#[test]
fn local_time_is_the_users() {
    let mut scratch = Scratch::new();
    scratch.set("TZ", "Europe/Berlin");
    let mut client = scratch.client(&["js-executor"]);
    let code = "[addDays('2027-03-27 12:00', 1), formatDate('2027-06-30T22:30:00Z', 'd.M. H:mm')]";
    assert_eq!(run(&mut client, code), json!(["2027-03-28T10:00:00.000Z", "1.7. 0:30"]));
}

#[test]
fn help_and_the_declarations_name_what_there_is() {
    let (scratch, mut client) = js(&[]);
    let declarations = scratch.run(&["js-types"]);
    let starts = ["declare const ", "declare function ", "declare class "];
    let declared = declarations.lines().filter_map(|line| {
        starts.iter().find_map(|start| line.strip_prefix(start))?.split([':', '(', '<', ' ']).next()
    });
    let missing = format!("{:?}.filter((name) => !globalThis[name])", declared.collect::<Vec<_>>());
    assert_eq!(run(&mut client, &missing), json!(["fetch"]));
    let mut automation = scratch.client(&["js-executor", "--profile", "automation"]);
    assert_eq!(run(&mut automation, &missing), json!(["fs", "mcp", "help"]));

    let texts = run(
        &mut client,
        "Promise.all([undefined, 'addChunks', 'fs.ls', '?!'].map((it) => help(it)))",
    );
    for (number, part) in
        [(0, "Topics: fs,"), (1, "addedAutomatically"), (2, "withStat"), (3, "no such topic")]
    {
        assert!(texts[number].as_str().unwrap().contains(part), "{}", texts[number]);
    }
}

#[test]
fn scripts_keep_events_and_chunks_and_search_them() {
    let (_scratch, mut client) = js(&[]);
    let code = r#"
        import { dispatchEvent, getMcpResource } from "clye.ai";
        export default async function () {
            for (const id of ["a", "b", "a"]) await dispatchEvent({ id, type: "seen", objectId: id, timestamp: new Date(0) });
            const page = await getEvents({ type: "seen", limit: 1, direction: "asc" });
            const rest = await getEvents({ type: "seen", cursor: page.nextCursor, direction: "asc" });
            const bytes = new TextEncoder().encode("Anhang");
            const urls = [bytes, bytes.buffer, new Blob([bytes]), new Response("Anhang"), "data:text/plain,Anhang"];
            await addChunks(urls.map((url, n) => ({ id: `c${n}`, text: "Mietvertrag Lager", url })));
            const deleted = [await deleteChunk("c0"), await deleteChunks(["c1", "c2"])].map((it) => it.deletedCount);
            const found = await tools.rag_search({ query: "Mietvertrag", filter: undefined });
            await fs.writeJson("out/treffer.json", found, { pretty: true });
            const files = await Promise.all(found.chunks.map(({ url }) => getMcpResource("js", url)));
            const ids = [...page.events, ...rest.events, await lastEvent({ objectId: "a" })].map(({ id }) => id);
            return { ids, deleted, files: files.map((it) => it.text ?? atob(it.blob)), space: automation.spaceId };
        }
    "#;
    let expected = json!({
        "ids": ["a", "b", "a"], "deleted": [1, 2], "files": ["Anhang", "Anhang"], "space": "js-executor"
    });
    assert_eq!(run(&mut client, code), expected);
}

#[cfg(unix)]
#[test]
fn the_official_client_runs_a_script_and_reads_its_file() {
    use crate::support::{finish, program, repository};

    let scratch = Scratch::new();
    let mut node = scratch.command("node");
    node.arg(repository().join("tests/clients/script.js")).arg(program());
    let seen: Value = serde_json::from_str(&finish(&mut node, "").success()).unwrap();
    assert_eq!(seen, json!({"result": 42, "logs": ["hallo"], "file": "Grüße", "line": 2}));
}
