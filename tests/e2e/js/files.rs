//! `fs`, `files`, and the links to outputs.

use std::fs;

use super::server::Server;
use super::*;
use crate::documents::build;

fn chat() -> (Scratch, Client) {
    js(&["--workspace", "chat"])
}

/// The code of the error that each call throws.
#[track_caller]
fn assert_codes(client: &mut Client, code: &str, calls: &[&str]) {
    for call in calls {
        let caught = format!(
            "try {{ await fs.{call}; 'done' }} catch (error) {{ error.code ?? error.message }}"
        );
        assert_eq!(run(client, &caught), code, "{call}");
    }
}

#[test]
fn an_upload_is_read_and_the_output_comes_back_as_a_link() {
    let (mut scratch, hub) = (Scratch::new(), Server::start());
    scratch.set("AI_HUB_URL", format!("http://{}", hub.host));
    scratch.set("AI_HUB_API_KEY", "sk-5Tb8Wq2Nd7Xk");
    let mut client = scratch.client(&["js-executor"]);
    let code = r#"
        export default async function () {
            const words = (await fs.readText("assets/liste.txt")).match(/\S+/g);
            await fs.writeJson("out/wörter.json", words);
            await fs.writeText("out/weg.txt", "x");
            await fs.rm("out/weg.txt");
            await fs.writeText("tmp/notiz.txt", "x");
            return fs.readdir("assets");
        }
    "#;
    let file = |path| json!({"file_ref": "/f/abc", "dest_path": path});
    let files = ["liste.txt", "assets/b.txt", "/chats/js-executor/assets/c.txt"].map(file);
    let result = client.call_raw("js_execute", json!({"code": code, "files": files}));
    let expected = json!({"result": ["b.txt", "c.txt", "liste.txt"], "logs": [], "outputs": ["out/wörter.json"]});
    assert_eq!(result["structuredContent"], expected);
    assert_eq!(result["content"].as_array().unwrap().len(), 2);
    let read = client.request("resources/read", json!({"uri": result["content"][1]["uri"]}));
    assert_eq!(read["contents"][0]["text"], r#"["Wartung","Aufzug"]"#);

    let astray = json!({"code": "1", "files": [file("../workspace/a.txt")]});
    assert!(client.call_error("js_execute", astray).contains("is not in assets"));
    assert_eq!(client.call("js_execute", json!({"code": "1"})), json!({"result": 1, "logs": []}));
}

#[test]
fn all_fourteen_functions_work() {
    let (scratch, mut client) = chat();
    let top = "/chats/js-executor";
    assert_results(
        &mut client,
        &[
            ("Object.keys(fs).length", json!(14)),
            (
                "Promise.all(['..', '.'].map(fs.readdir))",
                json!([[".tool-results", "assets", "workspace"], ["out", "tmp"]]),
            ),
            (
                "await fs.mkdir('a/b', { recursive: true }); await fs.cd('a'); await fs.writeText('b\\\\x.txt', 'ä'); fs.pwd()",
                json!(format!("{top}/workspace/a")),
            ),
            (
                "const s = await fs.stat('a/b/x.txt'); [s.type, s.size, s.isFile(), s.isDirectory(), +new Date(s.mtime) > 0]",
                json!(["file", 2, true, false, true]),
            ),
            (
                "await fs.writeJson('a/j.json', { b: [1] }, { pretty: true }); [await fs.readText('a/j.json', 'utf8'), await fs.readJson('a/j.json')]",
                json!(["{\n  \"b\": [\n    1\n  ]\n}", {"b": [1]}]),
            ),
            (
                "await fs.cp('a', 'c', { recursive: true }); await fs.mv('c/j.json', 'c/b/k.json'); [...await fs.ls('c', { glob: '**/*.*' })].map((it) => it.name)",
                json!(["b/k.json", "b/x.txt"]),
            ),
            (
                "const l = await fs.ls('c/b', { offset: 1, limit: 1, withStat: true }); [l.total, l.truncated, l.entries[0].size, l.entries[0].path]",
                json!([2, false, 2, format!("{top}/workspace/c/b/x.txt")]),
            ),
            (
                "await fs.cp('a/j.json', 'c/b/x.txt', { overwrite: true }); await fs.mv('c/b/x.txt', 'a/b/x.txt', { overwrite: true }); fs.readJson('workspace/a/b/x.txt')",
                json!({"b": [1]}),
            ),
            (
                "await fs.rm('c', { recursive: true }); Promise.all(['c', 'a', 'a/j.json/x'].map(fs.exists))",
                json!([false, true, false]),
            ),
            ("for (let n = 0; n < 100; n++) fs.writeText('unawaited.txt', `${n}`)", Value::Null),
        ],
    );
    assert_eq!(
        fs::read_to_string(scratch.path().join("chat/workspace/unawaited.txt")).unwrap(),
        "99"
    );

    assert_codes(
        &mut client,
        "ENOENT",
        &["readText('no')", "cd('no')", "rm('no')", "ls('no')", "mv('no', 'x')"],
    );
    assert_codes(
        &mut client,
        "EEXIST",
        &[
            "mv('a/j.json', 'a/b/x.txt')",
            "cp('a/j.json', 'a/b/x.txt')",
            "mv('a/j.json', 'tmp', { overwrite: true })",
        ],
    );
    assert_codes(&mut client, "EISDIR", &["readText('a')", "writeText('a', '')"]);
    assert_fails(&mut client, "fs.rm('a')", "recursive");
    assert_fails(&mut client, "fs.cp('a', 'a/b/a', { recursive: true })", "lies in it");
    assert_fails(
        &mut client,
        "await fs.writeText('bad.json', '{'); fs.readJson('bad.json')",
        "is not JSON",
    );
    assert_fails(&mut client, "fs.ls('.', { limit: 'many' })", "do not fit");
    assert_fails(&mut client, "fs.readFileSync('a.txt')", "Use await fs.readText");
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let (scratch, mut client) = chat();
    let text = r#"["Größe"]"#;
    scratch.write("chat/assets/marked.json", format!("\u{feff}{text}"));
    scratch.write("chat/assets/windows.json", b"[\"Gr\xf6\xdfe\"]");
    scratch.write("chat/assets/wide.json", build::utf16(&format!("\u{feff}{text}")));
    for name in ["marked", "windows", "wide"] {
        let code = format!(
            "const path = 'assets/{name}.json';
            Promise.all([fs.readJson(path), ...[5, 6].map((maxBytes) => fs.readText(path, {{ maxBytes }}))])"
        );
        assert_eq!(run(&mut client, &code), json!([["Größe"], "[\"Gr", "[\"Grö"]), "{name}");
    }
    scratch.write(
        "chat/assets/brief.pdf",
        build::pdf(&["BT /F 12 Tf 72 700 Td (Mahnung) Tj ET"], &[]),
    );
    assert_eq!(
        run(&mut client, "(await fs.readText('assets/brief.pdf')).includes('Mahnung')"),
        true
    );
    scratch.write("chat/assets/bild.bin", [1, 0, 2]);
    assert_fails(&mut client, "fs.readText('assets/bild.bin')", "is binary");
    run(&mut client, "fs.writeText('out/excel.csv', 'Größe')");
    assert_eq!(
        fs::read_to_string(scratch.path().join("chat/workspace/out/excel.csv")).unwrap(),
        "\u{feff}Größe"
    );
}

#[test]
fn assets_are_read_only_and_nothing_else_is_in_reach() {
    let (scratch, mut client) = chat();
    let asset = scratch.write("chat/assets/a.txt", "upload");
    let outside = scratch.write("outside.txt", "outside");
    scratch.write("chat/beside.txt", "beside");
    scratch.write("chat/workspace/project/.env", "secret");
    #[cfg_attr(windows, allow(unused_mut))]
    let mut calls = vec![
        "writeText('assets/a.txt', '')",
        "writeText('../ASSETS/a.txt', '')",
        "rm('assets/a.txt')",
        "mv('assets/a.txt', 'a.txt')",
        "cp('assets/a.txt', 'assets/b.txt')",
        "mkdir('../new')",
        "rm('.', { recursive: true })",
        "readText('../beside.txt')",
        "readText('../../outside.txt')",
        "readText('/chats/other/assets/a.txt')",
        "readText('project/.env')",
        "mv('project', 'moved')",
        "rm('project', { recursive: true })",
    ];
    #[cfg(unix)]
    {
        let links = [(&*outside, "far"), ("../beside.txt".as_ref(), "near"), (&asset, "upload")];
        for (target, name) in links {
            std::os::unix::fs::symlink(target, scratch.path().join("chat/workspace").join(name))
                .unwrap();
        }
        calls.extend([
            "readText('far')",
            "writeText('far', '')",
            "readText('near')",
            "writeText('upload', '')",
        ]);
    }
    assert_codes(&mut client, "EACCES", &calls);
    assert_eq!(
        [asset, outside].map(|file| fs::read_to_string(file).unwrap()),
        ["upload", "outside"]
    );

    let home = scratch.home();
    let mut prying = scratch.client(&["js-executor", "--workspace", home.to_str().unwrap()]);
    assert_fails(&mut prying, "fs.readdir('..')", "Access denied");
}

#[test]
fn the_quota_holds_and_removing_makes_room() {
    let (scratch, mut client) = chat();
    let large = fs::File::create(scratch.write("chat/workspace/large.bin", "")).unwrap();
    large.set_len((1 << 30) - 10).unwrap();
    drop(large);
    assert_codes(
        &mut client,
        "done",
        &["writeText('a', '1234567890')", "writeText('a', '0987654321')", "mv('a', 'b')"],
    );
    assert_codes(
        &mut client,
        "ENOSPC",
        &["writeText('c', '1')", "cp('b', 'c')", "cp('large.bin', 'c')"],
    );
    assert_eq!(
        run(&mut client, "await fs.rm('large.bin'); await fs.cp('b', 'c'); fs.readText('c')"),
        "0987654321"
    );
}

#[test]
fn a_removed_share_leaves_no_workspace_to_its_successor() {
    let scratch = Scratch::new();
    scratch.run(&["share", "add", "code", "js"]);
    let _engine = scratch.start_engine();
    run(&mut scratch.client(&["connect", "code"]), "fs.writeText('a.txt', 'x')");
    assert_eq!(run(&mut scratch.client(&["connect", "code"]), "fs.exists('a.txt')"), true);
    scratch.run(&["share", "remove", "code"]);
    scratch.run(&["share", "add", "code", "js"]);
    assert_eq!(run(&mut scratch.client(&["connect", "code"]), "fs.exists('a.txt')"), false);
}

#[test]
fn a_listing_reads_like_its_entries() {
    let (_scratch, mut client) = js(&[]);
    let code = "const all = await fs.ls(); [all.length, all[0].name, all.map((it) => it.name), all.reverse()[0].name, await fs.ls('out')]";
    let empty = json!({"entries": [], "total": 0, "truncated": false});
    assert_eq!(run(&mut client, code), json!([2, "out", ["out", "tmp"], "tmp", empty]));
}
