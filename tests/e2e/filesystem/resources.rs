//! Files as resources: listing, reading, completion and notifications.

use serde_json::{Value, json};

use super::office::Office;
use crate::support::Client;

pub const UPDATED: &str = "notifications/resources/updated";
pub const LIST_CHANGED: &str = "notifications/resources/list_changed";

pub fn complete(client: &mut Client, typed: &str) -> Vec<String> {
    let request = json!({"ref": {"type": "ref/resource", "uri": "filesystem://{+path}"}, "argument": {"name": "path", "value": typed}});
    serde_json::from_value(
        client.request("completion/complete", request)["completion"]["values"].take(),
    )
    .unwrap()
}

#[test]
fn resources_are_listed_in_pages_and_each_can_be_read() {
    let office = Office::with(&["Ä b/#1 100%.txt"]);
    office.put("daten.bin", b"\0\x01\x02");
    (0..600).for_each(|number| drop(office.put(&format!("viele/{number}.txt"), "")));
    let mut client = office.serve(&[]);
    let first = client.request("resources/list", json!({}));
    let second = client.request("resources/list", json!({"cursor": first["nextCursor"]}));
    let all = [
        first["resources"].as_array().unwrap().clone(),
        second["resources"].as_array().unwrap().clone(),
    ]
    .concat();
    assert_eq!(
        (all.len(), &second["nextCursor"], &all[601]["uri"]),
        (602, &Value::Null, &json!("filesystem://%C3%84%20b/%231%20100%25.txt"))
    );
    let mut read =
        |uri: &Value| client.request("resources/read", json!({"uri": uri}))["contents"][0].take();
    assert_eq!(
        read(&all[601]["uri"]),
        json!({"uri": all[601]["uri"], "mimeType": "text/plain", "text": "Ä b/#1 100%.txt"})
    );
    assert_eq!(read(&all[0]["uri"])["blob"], "AAEC");
    assert_eq!(
        client.request("resources/templates/list", json!({}))["resourceTemplates"][0]["uriTemplate"],
        "filesystem://{+path}"
    );
    assert_eq!(
        client.try_request("resources/read", json!({"uri": "filesystem://fehlt"})).unwrap_err()["code"],
        -32002
    );
}

#[test]
fn resources_give_nothing_that_the_allowed_tools_do_not() {
    let office = Office::with(&["a.txt"]);
    let mut lister = office.serve(&["--tools", "list_directory"]);
    assert_eq!(lister.request("resources/list", json!({}))["resources"][0]["name"], "a.txt");
    let refusal =
        lister.try_request("resources/read", json!({"uri": "filesystem://a.txt"})).unwrap_err();
    assert!(refusal["message"].as_str().unwrap().contains("`read_file` is not allowed"));
    let mut reader = office.serve(&["--tools", "read_file"]);
    assert_eq!(reader.request("resources/list", json!({}))["resources"], json!([]));
    assert!(complete(&mut reader, "a").is_empty());
}

#[test]
fn paths_are_completed_one_folder_at_a_time() {
    let office =
        Office::with(&["Angebote/Müller.pdf", "Angebote/Meier.pdf", "Anlage.txt", "Brief.txt"]);
    let mut client = office.serve(&["-v", &office.volume("Archiv", "alt")]);
    assert_eq!(complete(&mut client, "a"), ["Angebote/", "Anlage.txt", "Archiv/"]);
    assert_eq!(complete(&mut client, "Angebote/mü"), ["Angebote/Müller.pdf"]);
    assert!(complete(&mut client, "../").is_empty() && complete(&mut client, "fehlt/").is_empty());
}

#[test]
fn a_subscriber_hears_of_its_files_and_of_new_ones_but_not_of_hidden_ones() {
    let office = Office::with(&["Ordner/ä.txt", "b.txt", "c.txt"]);
    let mut client = office.serve(&[]);
    for uri in ["filesystem://Ordner/%C3%A4.txt", "filesystem://b.txt", "filesystem://c.txt"] {
        client.request("resources/subscribe", json!({"uri": uri}));
    }
    client.request("resources/unsubscribe", json!({"uri": "filesystem://b.txt"}));
    office.put(".env", "neu");
    office.put("b.txt", "neu");
    office.put("Ordner/ä.txt", "neu");
    assert_eq!(client.notification(UPDATED)["uri"], "filesystem://Ordner/%C3%A4.txt");
    assert!(client.take_unclaimed().is_empty());
    office.put("Ordner/neu.txt", "");
    client.notification(LIST_CHANGED);
}

#[test]
fn a_client_of_the_newest_revision_listens_instead() {
    let office = Office::with(&["a.txt"]);
    let mut client = Client::spawn(&mut office.command(&[]));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let wanted =
        json!({"resourceSubscriptions": ["filesystem://a.txt"], "resourcesListChanged": true});
    let id = client
        .send_request("subscriptions/listen", json!({"_meta": meta, "notifications": wanted}));
    client.notification("notifications/subscriptions/acknowledged");
    office.put("a.txt", "neu");
    let update = client.notification(UPDATED);
    assert_eq!(
        (&update["uri"], &update["_meta"]["io.modelcontextprotocol/subscriptionId"]),
        (&json!("filesystem://a.txt"), &json!(id))
    );
    office.put("b.txt", "");
    client.notification(LIST_CHANGED);
    assert_eq!(client.finish().code, Some(0));
}

#[test]
fn the_environment_can_turn_notifications_off() {
    let office = Office::with(&["a.txt"]);
    let mut client = Client::spawn(
        office.command(&["--permission", "full"]).env("AI_HUB_FS_RESOURCE_NOTIFICATIONS", "false"),
    );
    assert_eq!(client.initialize("2025-06-18")["capabilities"]["resources"], json!({}));
    assert!(
        client.try_request("resources/subscribe", json!({"uri": "filesystem://a.txt"})).is_err()
    );
    super::office::write(&mut client, "b.txt", "");
    std::thread::sleep(std::time::Duration::from_millis(400));
    assert_eq!(client.finish().stdout, "");
}
