//! Which tools there are, how they are described, and how they take their arguments.

use serde_json::{Value, json};

use super::office::{Office, paths, read, refuses};
use crate::support::Client;

const READING: [&str; 5] =
    ["search_files", "read_file", "list_directory", "glob_files", "get_file_info"];

#[test]
fn a_share_is_read_only_unless_told_otherwise() {
    let office = Office::with(&["a.txt"]);
    let (mut client, before) = (office.serve(&[]), office.tree());
    assert_eq!(client.tool_names(), READING);
    for (tool, arguments) in super::office::every_use("a.txt", "a.txt")
        .into_iter()
        .filter(|(tool, _)| !READING.contains(tool))
    {
        refuses(&mut client, tool, arguments, "read-only");
    }
    assert_eq!(office.tree(), before);
}

#[test]
fn the_allowlist_holds_for_listing_and_calling_and_cannot_widen_the_permission() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.serve(&["--tools", "read_file,write_file"]);
    assert_eq!(client.tool_names(), ["read_file"]);
    assert_eq!(read(&mut client, "a.txt"), "a.txt");
    refuses(&mut client, "list_directory", json!({}), "allowlist");
    refuses(&mut client, "write_file", json!({"path": "b", "content": ""}), "read-only");
    refuses(&mut client, "format_disk", json!({}), "no tool named");
}

#[test]
fn schemas_are_flat_and_annotations_are_true() {
    fn check(schema: &Value) {
        let keys = schema.as_object().unwrap().keys();
        assert!(
            keys.into_iter().all(|key| [
                "type",
                "description",
                "properties",
                "required",
                "items",
                "minimum"
            ]
            .contains(&key.as_str())),
            "{schema}"
        );
        match schema["type"].as_str().unwrap() {
            "array" => check(&schema["items"]),
            "object" => schema["properties"].as_object().unwrap().values().for_each(check),
            _ => {}
        }
    }
    let office = Office::new();
    let listed = office
        .serve(&["--permission", "full", "--change-tracking-file", "changes.json"])
        .request("tools/list", json!({}));
    assert_eq!(listed["tools"].as_array().unwrap().len(), 12);
    for tool in listed["tools"].as_array().unwrap() {
        check(&tool["inputSchema"]);
        let (name, hints) = (tool["name"].as_str().unwrap(), &tool["annotations"]);
        let reads = READING.contains(&name) || name == "list_changes";
        assert_eq!(hints["readOnlyHint"], reads, "{name}");
        assert_eq!(hints["destructiveHint"], !reads && name != "create_directory", "{name}");
        assert_eq!(hints["openWorldHint"], false, "{name}");
    }
}

#[test]
fn empty_optional_arguments_are_not_given_and_an_empty_path_is_never_the_root() {
    let office = Office::with(&["a.txt", "b.md"]);
    let mut client = office.full();
    let empty = json!({"pattern": "*.txt", "content": "", "mime_type": "", "path": null, "recursive": "", "limit": "", "cursor": ""});
    assert_eq!(paths(&client.call("search_files", empty)), ["a.txt"]);
    for path in [json!(""), json!(" "), json!(null)] {
        refuses(&mut client, "delete_file", json!({"path": path, "recursive": true}), "`path`");
    }
    assert_eq!(office.tree().len(), 2);
}

#[test]
fn a_bad_argument_is_named_and_nothing_happens() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.full();
    refuses(
        &mut client,
        "write_file",
        json!({"path": "a.txt", "content": "x", "apend": true}),
        "`apend` is unknown",
    );
    refuses(&mut client, "write_file", json!({"path": "a.txt"}), "`content` is required");
    refuses(
        &mut client,
        "write_file",
        json!({"path": "a.txt", "content": "x", "append": "ja"}),
        "true or false",
    );
    refuses(&mut client, "list_directory", json!({"limit": 0}), "`limit`");
    refuses(&mut client, "list_directory", json!({"cursor": "nonsense"}), "`cursor`");
    refuses(&mut client, "glob_files", json!({"pattern": "[a"}), "not closed");
    refuses(
        &mut client,
        "glob_files",
        json!({"pattern": "*", "modified_since": "01.02.2026"}),
        "`modified_since`",
    );
    refuses(
        &mut client,
        "search_files",
        json!({"content": "(", "regex": true}),
        "regular expression",
    );
    assert_eq!(office.text("a.txt"), "a.txt");
}

#[test]
fn a_result_is_structured_and_the_same_as_text() {
    let office = Office::with(&["Angebote/a.pdf"]);
    let result = office.serve(&[]).call_raw("get_file_info", json!({"path": "Angebote/a.pdf"}));
    let info = &result["structuredContent"];
    assert_eq!(
        &serde_json::from_str::<Value>(result["content"][0]["text"].as_str().unwrap()).unwrap(),
        info
    );
    let expected = json!({"path": "Angebote/a.pdf", "type": "file", "size": 14, "mime_type": "application/pdf", "modified": info["modified"], "version": info["version"]});
    assert_eq!(*info, expected);
    assert!(info["modified"].as_str().unwrap().ends_with('Z') && info["version"].is_string());
}

#[test]
fn images_come_as_images_and_other_binary_files_only_as_base64() {
    let office = Office::new();
    office.put("Foto.PNG", b"\x89PNG\r\n\x1a\n\0\0");
    office.put("daten.bin", b"\0\x01\x02");
    let mut client = office.serve(&[]);
    let image = client.call_raw("read_file", json!({"path": "Foto.PNG"}));
    assert_eq!(
        image["content"][0],
        json!({"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgoAAA=="})
    );
    refuses(&mut client, "read_file", json!({"path": "daten.bin"}), "base64");
    assert_eq!(client.call_text("read_file", json!({"path": "daten.bin", "base64": true})), "AAEC");
}

#[test]
fn thousands_of_calls_sent_at_once_are_all_answered() {
    let office = Office::with(&["a.txt"]);
    let mut client = office.serve(&[]);
    for _ in 0..2500 {
        client.send_request(
            "tools/call",
            json!({"name": "read_file", "arguments": {"path": "a.txt"}}),
        );
    }
    assert_eq!(client.finish().stdout.matches(r#""text":"a.txt""#).count(), 2500);
}

#[test]
fn calls_are_answered_without_a_handshake_and_after_the_input_has_ended() {
    let office = Office::with(&["a.txt"]);
    let mut client = Client::spawn(&mut office.command(&[]));
    let id = client
        .send_request("tools/call", json!({"name": "read_file", "arguments": {"path": "a.txt"}}));
    client.close_input();
    assert_eq!(client.response(id).unwrap()["content"][0]["text"], "a.txt");
    assert_eq!(client.wait().code, Some(0));
}
