//! The connector is killed in the middle of changes.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use super::office::Office;
use crate::support::wait_until;

#[test]
fn after_a_kill_each_change_is_whole_or_absent_and_nothing_is_left_behind() {
    let (office, mut random) = (Office::new(), fastrand::Rng::with_seed(9));
    (0..60).for_each(|number| {
        drop(office.put(&format!("Ordner/{}/{number}.txt", number % 5), "Inhalt"))
    });
    let (old, new) = ("alt\n".repeat(100_000), "neu!\n".repeat(120_000));
    office.put("a.txt", &old);
    fs::hard_link(office.put("verknüpft.txt", &old), office.scratch.path().join("zwilling.txt"))
        .unwrap();
    let changes = [
        ("write_file", json!({"path": "a.txt", "content": new})),
        ("write_file", json!({"path": "verknüpft.txt", "content": new})),
        ("write_file", json!({"path": "a.txt", "content": new, "append": true})),
        ("delete_file", json!({"path": "Ordner", "recursive": true})),
        ("copy_file", json!({"source": "Ordner", "destination": "Neu/Kopie", "recursive": true})),
    ];
    let contents = || {
        office
            .tree()
            .into_keys()
            .map(|path| (fs::read(office.at(&path)).ok(), path))
            .collect::<Vec<_>>()
    };
    let (before, mut interrupted) = (office.tree(), 0);
    for (tool, arguments) in changes {
        let (mut client, started) = (office.full(), Instant::now());
        let change = client.call(tool, arguments.clone());
        let (took, whole) = (started.elapsed(), contents());
        office.undo(&change);
        for _ in 0..10 {
            client.send_request("tools/call", json!({"name": tool, "arguments": arguments}));
            std::thread::sleep(took.mul_f64(0.3 + 0.8 * random.f64()).min(Duration::from_secs(2)));
            drop(client);
            client = office.full();
            wait_until("recovery", || {
                office.activity().iter().all(|entry| entry["detail"] != "It has not finished.")
            });
            let latest = office.activity().swap_remove(0);
            interrupted += usize::from(latest["outcome"] == "failed");
            if latest["undoable"] == true {
                assert!(contents() == whole, "{tool} is not whole");
                office.undo(&json!({"change_id": latest["id"]}));
            }
            assert!(office.tree() == before, "{tool} left {:?}", office.tree().keys());
        }
    }
    assert!(interrupted > 0, "no kill hit a change");
}
