//! Adding, replacing and deleting chunks, and who sees them.

use serde_json::{Value, json};

use super::{Office, assert_has, dispatch, found, script};
use crate::documents::build;
use crate::support::{Client, Scratch};

fn best(client: &mut Client, query: &str) -> Value {
    client.call("rag_search", json!({"query": query}))["chunks"][0].take()
}

fn data_url(mime: &str, bytes: &[u8]) -> String {
    format!("data:{mime},{}", bytes.iter().map(|byte| format!("%{byte:02x}")).collect::<String>())
}

#[test]
fn text_replaces_a_chunk_and_without_text_only_what_is_named_changes() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    let first = "addChunks([{id: 'Büro/a', text: 'Hafen', url: 'https://example.com/a', metadata: {n: 1}}])";
    let id = script(&mut client, &format!("await {first}"))["chunkIds"][0].take();
    assert_eq!(id.as_str().unwrap().split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);

    let again = json!([{"id": id, "url": "https://example.com/b", "addedAutomatically": false}]);
    assert_eq!(client.call("rag_patch", json!({"chunks": again}))["chunkIds"], json!([id]));
    let mut hit = best(&mut client, "Hafen");
    assert!(hit["score"].take().as_f64().unwrap() > 0.0);
    assert_eq!(
        hit,
        json!({"id": id, "sourceId": "Büro/a", "text": "Hafen", "url": "https://example.com/b",
            "metadata": {"n": 1}, "addedAutomatically": false, "score": null})
    );

    script(&mut client, "await addChunks([{id: 'Bu\\u0308ro/a', text: 'Birke'}])");
    drop(client);
    let mut client = scratch.client(&["js-executor"]);
    assert_eq!(found(&mut client, "Hafen Birke"), ["Büro/a"]);
    let hit = best(&mut client, "Birke");
    assert_eq!([&hit["id"], &hit["url"], &hit["metadata"]], [&id, &Value::Null, &Value::Null]);

    let delete = format!("[await deleteChunk({id}), await deleteChunks(['Büro/a', 'none'])]");
    assert_eq!(script(&mut client, &delete), json!([{"deletedCount": 1}, {"deletedCount": 0}]));
    assert_eq!(found(&mut client, "Birke"), [""; 0]);
}

#[test]
fn a_file_is_stored_read_for_its_text_and_dropped_with_its_last_chunk() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    let chunks = json!([
        {"id": "pdf", "url": data_url("", &build::pdf(&["BT /F 12 Tf 72 700 Td (Zeppelin) Tj ET"], &[]))},
        {"id": "odt", "metadata": {"filename": "a.odt"},
            "url": data_url("application/octet-stream", &build::open_document("text", "<text:p>Kupfer</text:p>"))},
        {"id": "legacy", "url": data_url("text/csv", b"Gr\xf6\xdfe;1")},
        {"id": "image", "text": "Foto", "url": "data:image/png;base64,iVBORwA="},
        {"id": "same image", "text": "Bild", "url": {"base64": "iVBORwA="}},
    ]);
    client.call("rag_patch", json!({"chunks": chunks}));
    for (query, id) in [("Zeppelin", "pdf"), ("Kupfer", "odt"), ("Größe", "legacy")] {
        assert_eq!(found(&mut client, query), [id]);
    }
    script(
        &mut client,
        "const bytes = text => new TextEncoder().encode(text);
         await addChunks([{id: 'legacy', url: bytes('Wolke')}, {id: 'buffer', url: bytes('Tafel').buffer},
             {id: 'blob', url: new Blob(['Birke'], {type: 'text/plain'})}, {id: 'image', url: 'data:;base64,iVBORwA='}])",
    );
    assert_eq!(found(&mut client, "Größe Wolke Tafel Birke Foto").len(), 4);

    let uri = json!({"uri": best(&mut client, "Foto")["url"]});
    client.call("rag_patch", json!({"delete": ["image"]}));
    let read = &client.request("resources/read", uri.clone())["contents"][0];
    assert_eq!([&read["blob"], &read["mimeType"]], ["iVBORwA=", "image/png"]);
    client.call("rag_patch", json!({"delete": ["same image"]}));
    assert!(client.try_request("resources/read", uri).is_err());
}

#[test]
fn one_bad_chunk_is_named_and_nothing_of_its_call_is_done() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    client.call("rag_patch", json!({"chunks": [{"id": "old", "text": "Hafen"}]}));
    for (bad, named) in [
        (json!({"text": "x"}), "`chunks[1].id` is required"),
        (json!({"id": "x", "txet": "x"}), "`chunks[1].txet` is unknown"),
        (json!({"id": "x", "text": 1}), "must be a string"),
        (json!({"id": "x", "text": "x", "metadata": []}), "must be an object"),
        (json!({"id": "x"}), "no chunk `x`"),
        (json!({"id": "x", "url": "data:;base64,?"}), "broken base64"),
        (json!({"id": "x", "url": "data:application/pdf,nothing"}), "damaged"),
        (json!({"id": "x", "url": {"fetch": "https://example.com"}}), "automation profile"),
        (json!({"id": "x", "text": "x".repeat(2 << 20)}), "2 MiB"),
    ] {
        let patch = json!({"chunks": [{"id": "new", "text": "Hafen"}, bad], "delete": ["old"]});
        assert_has(client.call_error("rag_patch", patch), named);
        assert_eq!(found(&mut client, "Hafen"), ["old"]);
    }
}

#[test]
fn what_a_share_stored_reaches_only_those_that_may_use_it_and_ends_with_it() {
    let office = Office::new();
    office.line("share add other js-executor");
    office.line("share add granted js-executor --use js");
    let _engine = office.start_engine();
    let mut js = office.js();
    js.call(
        "rag_patch",
        json!({"chunks": [{"id": "pay", "text": "Gehalt", "url": "data:,Gehalt"}]}),
    );
    dispatch(&mut js, "paid", "pay");
    let uri = json!({"uri": best(&mut js, "Gehalt")["url"]});
    let ask = "(await process.env.callMcpTool('js', 'rag_search', {query: 'Gehalt'}, 'js')).chunks.length";
    assert_eq!(script(&mut office.client(&["connect", "granted"]), ask), 1);

    let settings = office.home().join("config/settings.json");
    let saved = std::fs::read_to_string(&settings).unwrap();
    for text in [saved.replace(r#""name": "js""#, r#""name": "jz""#), saved] {
        std::fs::write(&settings, text).unwrap();
        office.line("resume");
    }
    assert_eq!(
        found(&mut office.js(), "Gehalt"),
        ["pay"],
        "a slip in the settings deletes nothing"
    );

    office.line("share remove js");
    office.line("share add js js-executor");
    for arguments in [&["connect", "other"][..], &["js-executor"], &["connect", "js"]] {
        let mut client = office.client(arguments);
        assert_eq!(found(&mut client, "Gehalt"), [""; 0]);
        assert_eq!(script(&mut client, "await lastEvent()"), Value::Null);
        assert!(client.try_request("resources/read", uri.clone()).is_err());
    }
    office.js().call("rag_patch", json!({"chunks": [{"id": "pay", "text": "Gehalt"}]}));
    office.client(&["connect", "other"]).call_error("js_execute", json!({"code": ask}));
}
