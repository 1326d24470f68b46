//! Dispatching events and looking them up.

use serde_json::{Value, json};

use super::{assert_has, script};
use crate::support::Scratch;

#[test]
fn an_id_makes_a_dispatch_happen_once_across_processes() {
    let scratch = Scratch::new();
    let mut clients = [scratch.client(&["js-executor"]), scratch.client(&["js-executor"])];
    let code = "import { dispatchEvent } from 'clye.ai';
        const all = await Promise.all(Array.from({length: 40}, (_, id) => dispatchEvent({type: 't', id})));
        return all.filter(event => !event.duplicate).length";
    let call = json!({"name": "js_execute", "arguments": {"code": code}});
    let sent = clients.each_mut().map(|client| client.send_request("tools/call", call.clone()));
    let added = clients.iter_mut().zip(sent).map(|(client, id)| {
        client.response(id).unwrap()["structuredContent"]["result"].as_u64().unwrap()
    });
    assert_eq!(added.sum::<u64>(), 40);

    let event = json!({"type": "paid", "id": "x", "objectId": "R-1", "causedBy": "Anna",
        "timestamp": "2026-03-01T15:30:00+01:00", "data": {"sum": 1.5}, "metadata": {"a": []}});
    let mut stored = event.clone();
    (stored["timestamp"], stored["sequence"]) = (json!("2026-03-01T14:30:00.000Z"), json!("41"));
    assert_eq!(clients[0].call("event_dispatch", event)["duplicate"], false);
    let repeated = clients[1].call("event_dispatch", json!({"type": "other", "id": "x"}));
    assert_eq!([&repeated["type"], &repeated["duplicate"]], [&json!("paid"), &json!(true)]);
    assert_eq!(script(&mut clients[1], "await lastEvent()"), stored);
}

#[test]
fn pages_of_any_query_hold_each_matching_event_once() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    let mut random = fastrand::Rng::with_seed(8);
    let names = ["type", "objectId", "causedBy"];
    let event = |id: usize| {
        let fields = names.map(|name| (name, json!(format!("v{}", random.u8(..2)))));
        fields.into_iter().chain([("id", json!(id.to_string()))]).collect()
    };
    let events: Vec<Value> = (0..520).map(event).collect();
    let dispatch = "import { dispatchEvent } from 'clye.ai'; await Promise.all(EVENTS.map(it => dispatchEvent(it))); null";
    script(&mut client, &dispatch.replace("EVENTS", &json!(events).to_string()));
    let sizes =
        "[(await getEvents()).events.length, (await getEvents({limit: 9999})).events.length]";
    assert_eq!(script(&mut client, sizes), json!([50, 500]));

    for _ in 0..15 {
        let mut query =
            json!({"limit": random.u32(20..200), "direction": random.choice(["asc", "desc"])});
        for name in names {
            query[name] = json!(random.bool().then(|| format!("v{}", random.u8(..2))));
        }
        let fits = |it: &&Value| {
            names.iter().all(|name| [&it[name], &Value::Null].contains(&&query[name]))
        };
        let mut expected: Vec<_> = events.iter().filter(fits).map(|it| it["id"].clone()).collect();
        if query["direction"] == "desc" {
            expected.reverse();
        }
        let code = format!(
            "const ids = []; let cursor;
             do {{ const page = await getEvents({{...{query}, cursor}});
                 ids.push(...page.events.map(it => it.id)); cursor = page.nextCursor; }} while (cursor);
             ids"
        );
        assert_eq!(script(&mut client, &code), json!(expected), "{query}");
    }
}

#[test]
fn a_wrong_event_or_query_is_named() {
    let scratch = Scratch::new();
    let mut client = scratch.client(&["js-executor"]);
    for (call, named) in [
        ("dispatchEvent({})", "`event.type` is required"),
        ("dispatchEvent({type: 't', timestamp: 'soon'})", "is not a time"),
        ("dispatchEvent({type: 't', data: 'x'.repeat(1 << 20)})", "1 MiB"),
        ("dispatchEvent({type: 't', data: JSON.parse('['.repeat(65) + ']'.repeat(65))})", "64"),
        ("lastEvent({typ: 't'})", "`filter.typ` is unknown"),
        ("getEvents({direction: 'up'})", "asc"),
        ("getEvents({cursor: 'x'})", "nextCursor"),
        ("getEvents({limit: 0})", "from 1"),
    ] {
        let code = format!("import {{ dispatchEvent }} from 'clye.ai'; await {call}");
        assert_has(client.call_error("js_execute", json!({"code": code})), named);
    }
    assert_eq!(script(&mut client, "await getEvents()"), json!({"events": [], "nextCursor": null}));
}

#[test]
fn numbers_come_back_to_the_last_digit() {
    let scratch = Scratch::new();
    let code = "const numbers = Array.from({length: 1000}, (_, n) => Math.sqrt(n) * 31.7);
        await tools.event_dispatch({type: 't', data: {numbers}});
        (await lastEvent()).data.numbers.filter((number, n) => number !== numbers[n])";
    assert_eq!(script(&mut scratch.client(&["js-executor"]), code), json!([]));
}
