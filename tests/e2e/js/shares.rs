//! The tools of granted shares, from each place that a script can run in.

use std::fs;

use super::*;
use crate::support::{assert_has, finish, wait_for, wait_until};

fn add_folder(scratch: &Scratch, name: &str, flags: &[&str]) {
    scratch.write(&format!("{name}/Einkauf/a.txt"), format!("Bestellung in {name}"));
    scratch.run(&[&["share", "add", name, "filesystem", "--path", name], flags].concat());
}

/// Alone with no engine, alone beside the engine, and as one of its shares.
fn in_each_place(prepare: impl Fn(&Scratch), uses: &[&str], check: impl Fn(&Scratch, &mut Client)) {
    let flags: Vec<_> = uses.iter().flat_map(|share| ["--use", share]).collect();
    for (has_engine, is_share) in [(false, false), (true, false), (true, true)] {
        let scratch = Scratch::new();
        prepare(&scratch);
        scratch.run(&[&["share", "add", "code", "js"], &flags[..]].concat());
        let _engine = has_engine.then(|| scratch.start_engine());
        let alone = [&["js-executor"], &flags[..]].concat();
        let mut client = scratch.client(if is_share { &["connect", "code"] } else { &alone });
        check(&scratch, &mut client);
    }
}

#[test]
fn a_granted_share_is_reached_in_every_spelling() {
    let prepare = |scratch: &Scratch| {
        add_folder(scratch, "Ablage Büro", &[]);
        scratch.write("Ablage Büro/lang.txt", "eine Zeile\n".repeat(100_000));
    };
    in_each_place(prepare, &["Ablage Büro"], |_, client| {
        let code = r#"
            import { callMcpTool, getMcpResource } from "clye.ai";
            const input = { path: "Einkauf/a.txt" };
            const texts = await Promise.all([
                tools.read_file(input),
                mcp.call("Ablage Büro/read_file", input),
                mcp.call("ablage büro:read_file", input),
                callMcpTool("Ablage Büro", "read_file", input),
                getMcpResource("Ablage Büro", "filesystem://Einkauf/a.txt").then(({ text }) => text),
                ...Array.from({ length: 40 }, () => tools.read_file(input)),
            ]);
            const listed = await process.env.callMcpTool("Ablage Büro", "list_directory", { path: "Einkauf", recursive: true, include_hidden: false }, "Ablage Büro");
            const names = (await mcp.tools()).map(({ name }) => name);
            return [new Set(texts), listed.entries[0].path, names.filter((name) => /read_file|write_file|rag_search/.test(name)),
                (await tools.read_file({ path: "lang.txt" })).length, await tools.read_file({ path: "lang.txt", limit: 1 })];
        "#;
        let names = ["Ablage Büro/read_file", "js/rag_search"];
        let expected = json!([
            ["Bestellung in Ablage Büro"],
            "Einkauf/a.txt",
            names,
            1_100_000,
            "eine Zeile\n"
        ]);
        assert_eq!(run(client, code), expected);
        let astray =
            "process.env.callMcpTool('Ablage Büro', 'list_directory', {}, 'no-such-space')";
        assert_fails(client, astray, "spaceId `no-such-space` is unknown");
    });
}

#[test]
fn the_rules_of_a_granted_share_hold() {
    let prepare = |scratch: &Scratch| {
        add_folder(scratch, "open", &["--permission", "full"]);
        add_folder(scratch, "narrow", &["--tools", "list_directory"]);
        add_folder(scratch, "asking", &["--permission", "full", "--approve", "ask"]);
        add_folder(scratch, "private", &[]);
    };
    in_each_place(prepare, &["open", "narrow", "asking", "missing"], |scratch, client| {
        let call = |name: &str| format!("mcp.call('{name}', {{ path: 'Einkauf/a.txt' }})");
        assert_fails(client, &call("private/read_file"), "`private` is not granted");
        assert_fails(client, &call("missing/read_file"), "no share");
        assert_fails(client, &call("narrow/read_file"), "not allowed");
        assert_fails(client, &call("asking/delete_file"), "approval");
        assert_fails(client, "tools.read_file({ path: 'a' })", "may mean the share open or asking");

        let change = run(client, &call("open/delete_file"))["change_id"].to_string();
        let entry = wait_for("the entry", || {
            let log = scratch.json(&["activity", "--json", "--share", "open"]);
            Some(log[0].clone()).filter(|entry| entry["tool"] == "delete_file")
        });
        assert_eq!(entry["via"], "script", "{entry}");
        scratch.run(&["undo", change.trim_matches('"')]);
        assert!(fs::exists(scratch.path().join("open/Einkauf/a.txt")).unwrap());

        scratch.run(&["share", "disable", "open"]);
        assert_fails(client, &call("open/read_file"), "turned this share off");
        scratch.run(&["pause"]);
        let paused = client.call_error("js_execute", json!({"code": call("asking/read_file")}));
        assert!(paused.contains("paused"), "{paused}");
    });
}

#[test]
fn a_share_that_is_turned_off_is_lost_to_a_running_script() {
    let prepare = |scratch: &Scratch| add_folder(scratch, "docs", &["--permission", "full"]);
    in_each_place(prepare, &["docs"], |scratch, client| {
        let code = "await tools.create_directory({ path: 'started' });
            for (;;) { await tools.list_directory(); await new Promise((go) => setTimeout(go, 20)) }";
        let call = json!({"name": "js_execute", "arguments": {"code": code}});
        let id = client.send_request("tools/call", call);
        wait_until("the script", || scratch.path().join("docs/started").exists());
        scratch.run(&["share", "disable", "docs"]);
        let told = client.response(id).unwrap().to_string();
        assert!(told.contains("turned this share off"), "{told}");
    });
}

#[test]
fn scripts_cannot_call_each_other_without_end() {
    in_each_place(
        |_| {},
        &["code"],
        |_, client| {
            let code = "const again = (self) => mcp.call('code/js_execute', { code: `(${self})(${JSON.stringify(self)})` });
                again(String(again))";
            assert_fails(client, code, "only 3 levels deep");
            assert_eq!(run(client, "tools.js_execute({ code: '6 * 7' })")["result"], 42);
        },
    );
}

#[test]
fn a_granted_share_named_js_does_not_take_the_own_tools_place() {
    let scratch = Scratch::new();
    scratch.run(&["share", "add", "JS", "js"]);
    let mut client = scratch.client(&["js-executor", "--use", "js"]);
    let code = "await addChunks([{ id: 'a', text: 'Lager' }]);
        const found = [await tools.rag_search({ query: 'Lager' }), await mcp.call('js/rag_search', { query: 'Lager' })];
        [found.map(({ chunks }) => chunks.length), new Set((await mcp.tools()).map(({ server }) => server))]";
    assert_eq!(run(&mut client, code), json!([[1, 0], ["js", "js-executor"]]));
}

#[cfg(target_os = "linux")]
#[test]
fn the_policy_holds_for_a_granted_share_without_an_engine() {
    use crate::support::{Policy, program};

    let scratch = Scratch::new();
    let Some(policy) = Policy::new(&scratch) else { return };
    add_folder(&scratch, "docs", &["--permission", "full"]);
    Policy::wrap(&scratch, program());
    policy.set(json!({"Version": 1, "ReadOnly": true}));
    let mut client =
        Client::start(scratch.command("hubport").args(["js-executor", "--use", "docs"]));
    assert_eq!(
        run(&mut client, "tools.read_file({ path: 'Einkauf/a.txt' })"),
        "Bestellung in docs"
    );
    assert_fails(&mut client, "tools.delete_file({ path: 'Einkauf/a.txt' })", "not allowed");
}

#[test]
fn granting_a_share_that_does_not_exist_gives_a_warning() {
    let scratch = Scratch::new();
    let add =
        |name, used| finish(&mut scratch.hubport(&["share", "add", name, "js", "--use", used]), "");
    assert_has(add("a", "Akten").stderr, "no share named `Akten`");
    assert!(!add("b", "A").stderr.contains("warning"));
}
