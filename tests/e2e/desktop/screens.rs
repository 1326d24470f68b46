//! Runs axe on every screen, at the smallest size that its window allows.

use std::fs;

use serde_json::{Value, json};

use super::approval::send;
use super::automations::add_automation;
use super::kinds::{BROKEN_FORM, FORM};
use super::rig::{Desktop, QUESTION, Window};
use crate::support::repository;

#[test]
fn german_and_light() {
    audit_every_screen("de", "Adwaita");
}

#[test]
fn english_and_dark() {
    audit_every_screen("en", "Adwaita:dark");
}

#[test]
#[ignore = "for screenshots"]
fn german_and_dark() {
    audit_every_screen("de", "Adwaita:dark");
}

#[test]
#[ignore = "for screenshots"]
fn english_and_light() {
    audit_every_screen("en", "Adwaita");
}

struct Tour<'a> {
    desktop: &'a Desktop,
    window: Window<'a>,
    strings: [Value; 2],
}

fn audit_every_screen(language: &str, theme: &str) {
    let mut desktop = Desktop::new();
    desktop.scratch.set("LANGUAGE", language);
    desktop.scratch.set("GTK_THEME", theme);
    let strings = ["window", "shared"].map(|part| {
        let file = repository().join(format!("ui/src/locales/{language}/{part}.json"));
        serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
    });
    let long = "Sehr_langer_Name_".repeat(12);
    desktop.scratch.write(&format!("Ablage/{long}.txt"), "alt\n");
    desktop.scratch.folder(&long);
    let volume = format!("{long}={long}");
    desktop.share(
        "Ablage",
        &["--permission", "full", "-v", &volume, "--exclude", &format!("{long}*.pdf")],
    );
    desktop.share(&long[..64], &[]);
    desktop.scratch.run(&["share", "disable", &long[..64]]);

    let tour = Tour { window: desktop.open(), desktop: &desktop, strings };
    let is_dark =
        tour.window.run("return matchMedia('(prefers-color-scheme: dark)').matches", json!([]));
    assert_eq!(is_dark, theme.ends_with("dark"));
    tour.window.audit();
    tour.window.shrink();
    folders_and_settings(&tour, &long);
    other_kinds(&tour);
    questions(&tour, &long);
    automations(&tour);
}

fn folders_and_settings(tour: &Tour, long: &str) {
    let mut client = tour.desktop.scratch.client(&["connect", "Ablage"]);
    client.call_error("read_file", json!({"path": "fehlt.txt"}));
    client.call("write_file", json!({"path": format!("{long}.txt"), "content": "neu\n"}));
    tour.visit(&[
        ("share.edit-named Ablage", "folders.primary"),
        ("remove.button", "remove.text"),
        ("common.cancel", "folders.primary"),
        ("rights.title", "tool.search_files"),
        ("exclusions.title", "exclusions.lead"),
        ("approval.title", "approval.ask-text"),
        ("approval.ask", "approval.none-allowed"),
        ("clients.title", "clients.config"),
        ("settings.title", "settings.autostart"),
        ("fix.sign-in", "sign-in.address"),
        ("common.cancel", "settings.autostart"),
        ("http.edit", "http.hosts"),
        ("common.cancel", "settings.autostart"),
        ("check.title", "check.ok"),
        ("pause.action", "pause.text"),
        ("common.cancel", "check.ok"),
        ("activity.title", "outcome.failed"),
        ("undo.since", "undo.count.one"),
        ("common.cancel", "outcome.failed"),
        ("sentence.assistant-did", "diff.added"),
    ]);
    tour.click("common.close");
}

fn other_kinds(tour: &Tour) {
    let scratch = &tour.desktop.scratch;
    scratch.write("Formulare/gruss.yaml", FORM);
    scratch.write("Formulare/kaputt.yaml", BROKEN_FORM);
    scratch.run(&["share", "add", "Aufgaben", "forms-connector", "--forms", "Formulare"]);
    scratch.run(&["share", "add", "Skripte", "js-executor", "--profile", "automation"]);
    scratch.run(&["share", "add", "Labor", "sandbox"]);
    for (share, sign) in
        [("Aufgaben", "forms.broken-lead"), ("Skripte", "hosts.lead"), ("Labor", "sandbox.network")]
    {
        tour.click("shares.title");
        tour.visit(&[(&format!("share.edit-named {share}"), sign)]);
    }
    tour.click("shares.title");
    tour.visit(&[
        ("other.add", "other.title"),
        ("kind.forms", "forms.no-folder"),
        ("common.back", "other.title"),
        ("kind.terminal", "unconfined.asks"),
        ("other.understood", "unconfined.asks"),
        ("other.accept-risk", "overview.title"),
    ]);
}

fn questions(tour: &Tour, long: &str) {
    let (window, scratch) = (&tour.window, &tour.desktop.scratch);
    let mut client = scratch.client(&["connect", "Terminal"]);
    let command = "sleep 600 # \u{202e}Sicherung";
    send(&mut client, "execute_terminal", &json!({"command": command, "is_background": true}));
    window.turn_to(QUESTION);
    window.wait_for_control(&tour.text("question.once"), true);
    window.audit();
    send(&mut client, "execute_terminal", &json!({"command": format!("echo {long}\n").repeat(9)}));
    window.see(&tour.text("question.others.one"));
    window.shrink();
    window.audit();
    tour.visit(&[("question.always", "question.read-on")]);
    window.answer(&tour.text("question.deny"));
    tour.visit(&[
        ("approval.title", "approval.revoke"),
        ("shares.title", "running.stop"),
        ("activity.title", "outcome.refused"),
        ("sentence.assistant-tried", "csv.outcome"),
    ]);
    tour.click("common.close");
    tour.click("running.stop");
}

fn automations(tour: &Tour) {
    tour.visit(&[
        ("automations.title", "automations.empty"),
        ("playground.title", "playground.hint"),
    ]);
    tour.window.fill(&tour.text("action.code"), "console.log('Hallo'); ({anzahl: 3})");
    tour.visit(&[("playground.run", "output.result"), ("playground.keep", "when.days")]);

    let code = "console.log('Lese Rechnung.pdf'); throw Error('Der Betrag fehlt')";
    let scratch = &tour.desktop.scratch;
    add_automation(scratch, "Bericht", &["--cron", "30 7 * * 1-5", "--code", "1"]);
    let failing = ["--on-files", "Ablage", "--existing", "--attempts", "1", "--code", code];
    add_automation(scratch, "Rechnungen", &failing);
    tour.visit(&[
        ("automations.title", "failed.discard"),
        ("automation.open-named Rechnungen", "run.by-files"),
        ("run.failed", "output.log"),
    ]);
    tour.click("common.close");
    tour.visit(&[("share.edit", "when.pattern")]);
}

impl Tour<'_> {
    /// Clicks each button, waits for its sign, and audits the screen.
    #[track_caller]
    fn visit(&self, steps: &[(&str, &str)]) {
        for (button, sign) in steps {
            self.click(button);
            self.window.see(&self.text(sign));
            self.window.audit();
        }
    }

    #[track_caller]
    fn click(&self, button: &str) {
        self.window.click(&self.text(button));
    }

    /// The string of `KEY NAME` with the name filled in, or that of `KEY` up to its placeholder.
    fn text(&self, key: &str) -> String {
        let (key, name) = key.split_once(' ').unwrap_or((key, ""));
        let text = self.strings.iter().find_map(|strings| strings[key].as_str()).unwrap();
        let text = text.replace("{share}", name).replace("{name}", name);
        text.split(" {").next().unwrap().to_owned()
    }
}
