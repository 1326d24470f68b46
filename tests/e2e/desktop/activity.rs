use std::fs;

use serde_json::json;

use super::rig::Desktop;
use crate::support::wait_for;

#[test]
fn changes_show_up_live_with_their_diff_and_can_be_undone() {
    let desktop = Desktop::new();
    let scratch = &desktop.scratch;
    let prices = scratch.write("Ablage/Preise.txt", "Tisch 100\nStuhl 40\n");
    let old = scratch.write("Ablage/Alt.txt", "alt");
    desktop.share("Ablage", &["--permission", "full"]);
    let window = desktop.open();
    window.click("Activity");
    window.see("No activity yet");

    let mut client = scratch.client(&["connect", "Ablage"]);
    let edits = json!([{"old_text": "40", "new_text": "45"}]);
    client.call("edit_file", json!({"path": "Preise.txt", "edits": edits}));
    window.click("The assistant edited Preise.txt.");
    window.see("Removed:Stuhl 40 Added:Stuhl 45");
    fs::write(&prices, "by a colleague").unwrap();
    window.click("Undo");
    window.see("Preise.txt has been changed again since");
    assert_eq!(fs::read_to_string(&prices).unwrap(), "by a colleague");
    window.click("Close");

    client.call("write_file", json!({"path": "Preise.txt", "content": "leer"}));
    window.see("The assistant saved Preise.txt.");
    window.click("Undo");
    window.see("You undid a change to Preise.txt.");
    assert_eq!(fs::read_to_string(&prices).unwrap(), "by a colleague");

    client.call("delete_file", json!({"path": "Alt.txt"}));
    client.call("write_file", json!({"path": "Neu.txt", "content": "neu"}));
    window.click("The assistant deleted Alt.txt.");
    window.click("Undo all from here on…");
    window.see("2 changes will be undone");
    window.click("Undo");
    window.see("2 changes have been undone");
    assert!(old.exists() && !scratch.path().join("Ablage/Neu.txt").exists());

    window.fill("Search activity", "alt.TXT");
    window.miss("Neu.txt");
    window.see("The assistant deleted Alt.txt.");
}

#[test]
fn file_names_stay_text_in_the_window_and_in_the_export() {
    let mut desktop = Desktop::new();
    desktop.scratch.set("LANGUAGE", "de_DE");
    let scratch = &desktop.scratch;
    let name = "=1+1 <img src=x onerror=alert(1)><b>{file}Größe.txt";
    desktop.share("Ablage", &["--permission", "full"]);
    let window = desktop.open();
    let has_markup = || window.run("return !!document.querySelector('b, img[src=x]')", json!([]));
    let mut client = scratch.client(&["connect", "Ablage"]);
    scratch.write(&format!("Ablage/{name}"), "");
    client.call("write_file", json!({"path": name, "content": "<b>fett</b>\n"}));

    window.click("Ablage bearbeiten");
    window.see(name);
    assert_eq!(has_markup(), false);
    window.click("Aktivität");
    window.click(&format!("Der Assistent hat {name} gespeichert."));
    window.see("Hinzugefügt:<b>fett</b>");
    assert_eq!(has_markup(), false);
    window.click("Schließen");

    let file = scratch.path().join("Export.csv");
    window.click("Exportieren");
    desktop.choose("Speichern unter", &file);
    window.see("exportiert");
    let csv = fs::read_to_string(file).unwrap();
    assert!(csv.starts_with("\u{feff}\"Zeit\";\"Freigabe\";"), "{csv}");
    assert!(csv.contains(name) && !csv.contains(";=") && !csv.contains(";\"="), "{csv}");
}

#[test]
fn a_long_timeline_reaches_its_oldest_entry_and_holds_still_while_new_ones_arrive() {
    let desktop = Desktop::new();
    desktop.share("Ablage", &[]);
    let window = desktop.open();
    let mut client = desktop.scratch.client(&["connect", "Ablage"]);
    let mut log = |numbers: std::ops::Range<u32>| {
        for number in numbers {
            client.call_error("read_file", json!({"path": format!("{number}.txt")}));
        }
    };
    log(0..450);
    window.click("Activity");
    window.see("read 449.txt");

    let scroll =
        "const box = document.querySelector('.timeline'); box.scrollTop = box.scrollHeight";
    wait_for("the oldest entry", || {
        window.run(scroll, json!([]));
        window.text().contains("read 0.txt").then_some(())
    });
    let rows = window.run("return document.querySelectorAll('.timeline li').length", json!([]));
    assert!(rows.as_u64().unwrap() < 30, "{rows} rows are drawn");

    let height =
        || window.run("return document.querySelector('.timeline').scrollHeight", json!([]));
    let row = window.run("return document.querySelector('.timeline li').offsetHeight", json!([]));
    let grown = height().as_u64().unwrap() + 300 * row.as_u64().unwrap();
    log(450..750);
    wait_for("the new entries", || (height().as_u64().unwrap() >= grown).then_some(()));
    window.see("read 0.txt");
}

#[test]
fn filters_find_the_same_entries_as_reading_the_whole_log() {
    let desktop = Desktop::new();
    let (scratch, shares) = (&desktop.scratch, ["Ablage", "Büro", "Selten"]);
    shares.iter().for_each(|share| desktop.share(share, &["--permission", "full"]));
    let window = desktop.open();
    let mut clients = shares.map(|share| scratch.client(&["connect", share]));
    let mut random = fastrand::Rng::with_seed(7);
    for number in 0..800 {
        let client = &mut clients[if number % 255 == 0 { 2 } else { random.usize(..2) }];
        let path =
            format!("{} {number}.txt", ["GRÖSSE", "Mu\u{308}ller", "a.b"][random.usize(..3)]);
        if random.u8(..25) > 0 {
            client.call_error("read_file", json!({"path": path}));
            continue;
        }
        let change = client.call("write_file", json!({"path": path, "content": "x"}));
        if random.bool() {
            scratch.run(&["undo", &change["change_id"].to_string()]);
        }
    }

    // Small pages, so that some end at each kind of edge.
    let read = "return (async (filter) => {
        const found = [];
        for (let page; page?.length !== 0; found.push(...page)) {
            const query = {...filter, before: found.at(-1)?.id ?? null, limit: 37};
            const request = {name: 'activity', arguments: {query}};
            page = await __TAURI_INTERNALS__.invoke('request', {request});
        }
        return found;
    })(arguments[0])";
    let all = window.run(read, json!([{"changes_only": false}]));
    for (share, text, spelling, changes_only) in [
        (Some("Büro"), "", "", false),
        (Some("Selten"), "", "", false),
        (None, "", "", true),
        (Some("Ablage"), "", "", true),
        (Some("Ablage"), "TXT grösse", "GRÖSSE", false),
        (None, "MÜLLER", "ller ", false),
        (None, "a.b", "a.b", true),
    ] {
        let mut expected = all.as_array().unwrap().clone();
        expected.retain(|entry| {
            share.is_none_or(|share| entry["share"] == share)
                && entry["paths"].to_string().contains(spelling)
                && (!changes_only || entry["undoable"] == true || entry["undone"] == true)
        });
        let filter = json!({"share": share, "text": text, "changes_only": changes_only});
        assert!(!expected.is_empty(), "{filter}");
        assert_eq!(window.run(read, json!([filter])), json!(expected), "{filter}");
    }
}
