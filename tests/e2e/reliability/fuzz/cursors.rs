use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use serde_json::json;

use super::super::{amount, mutate, seeded};
use super::{garble, serve};
use crate::filesystem::office::paths;
use crate::support::Scratch;

#[test]
fn a_garbled_cursor_is_refused_or_gives_a_true_part_of_the_whole() {
    let (scratch, mut random) = (Scratch::new(), seeded());
    let text: String = (0..50).map(|line| format!("Zeile {line}\n")).collect();
    scratch.folder("docs");
    let mut wire = serve(&scratch);
    let since = wire.result("list_changes", json!({}))["timestamp"].take();
    let all: Vec<_> = (10..40).map(|number| format!("{}/ä {number}.txt", number / 10)).collect();
    all.iter().for_each(|path| drop(scratch.write(&format!("docs/{path}"), &text)));

    let calls = [
        ("glob_files", json!({"pattern": "*.txt", "limit": 7})),
        ("search_files", json!({"content": "zeile", "limit": 7})),
        ("list_changes", json!({"last_modified": since, "limit": 7})),
        ("read_file", json!({"path": all[0], "limit": 7})),
    ];
    let cursors = calls.clone().map(|(tool, arguments)| {
        let result = wire.call(tool, arguments).done();
        let cursor = result["structuredContent"]["next_cursor"].as_str();
        cursor.or(result["_meta"]["next_cursor"].as_str()).unwrap().to_owned()
    });
    let mut accepted = 0;
    for _ in 0..amount(400, 100_000) {
        let (kind, foreign) = (random.usize(..calls.len()), random.u8(..8) == 0);
        let (tool, mut arguments) = calls[kind].clone();
        let cursor = &cursors[if foreign { random.usize(..calls.len()) } else { kind }];
        let cursor = forge(&mut random, cursor);
        arguments["cursor"] = json!(cursor);
        wire.request("resources/list", json!({"cursor": cursor})).unless_refused();
        let Some(result) = wire.call(tool, arguments).unless_refused() else { continue };
        let page: Vec<String> = match tool {
            "read_file" => {
                assert!(text.contains(result["content"][0]["text"].as_str().unwrap()), "{cursor}");
                continue;
            }
            "list_changes" => {
                serde_json::from_value(result["structuredContent"]["created"].clone()).unwrap()
            }
            _ => paths(&result["structuredContent"]),
        };
        assert!(page.is_empty() || all.windows(page.len()).any(|it| it == page), "{tool} {cursor}");
        accepted += 1;
    }
    assert!(accepted > 0);
}

/// Garbles the cursor, what it encodes, or one number in that.
fn forge(random: &mut Rng, cursor: &str) -> String {
    let inner = URL_SAFE_NO_PAD.decode(cursor).unwrap();
    match random.u8(..3) {
        0 => garble(random, cursor),
        1 => URL_SAFE_NO_PAD.encode(mutate(random, &inner)),
        _ => {
            let inner = String::from_utf8(inner).unwrap();
            let numbers = inner.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
            let number = random.choice(numbers.collect::<Vec<_>>()).unwrap();
            let extreme =
                random.choice([0, 1, -1, i64::MAX as i128, i64::MIN as i128, u64::MAX as i128]);
            URL_SAFE_NO_PAD.encode(inner.replacen(number, &extreme.unwrap().to_string(), 1))
        }
    }
}
