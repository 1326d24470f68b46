//! Works the window by what the owner sees: labels and text.

use std::{fs, thread};

use serde_json::{Value, json};

use super::Desktop;
use super::webdriver::Session;
use crate::support::{repository, wait_for, wait_until};

/// WebDriver's code for the key.
pub const ENTER: &str = "\u{e007}";

const CONTROLS: &str = include_str!("controls.js");

pub struct Window<'a> {
    desktop: &'a Desktop,
    session: Session,
}

impl<'a> Window<'a> {
    pub(super) fn open(desktop: &'a Desktop) -> Self {
        let window = Self { desktop, session: Session::start(desktop) };
        wait_until("the page", || {
            window.try_run("return !!document.querySelector('h1')", json!([])) == Ok(true.into())
        });
        wait_until("the window", || desktop.window_named("Hubport").is_some());
        window
    }

    /// Runs the body of a function in the page, and waits for it if it gives a promise.
    #[track_caller]
    pub fn run(&self, script: &str, arguments: Value) -> Value {
        self.try_run(script, arguments).unwrap()
    }

    pub fn text(&self) -> String {
        // A sentence in the timeline is laid out in pieces, each of which counts as a line.
        let text = self.run("return document.body.innerText", json!([]));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ").replace(" .", ".")
    }

    #[track_caller]
    pub fn see(&self, text: &str) {
        wait_until(&format!("the window to say {text:?}"), || self.text().contains(text));
    }

    #[track_caller]
    pub fn miss(&self, text: &str) {
        wait_until(&format!("{text:?} to go"), || !self.text().contains(text));
    }

    /// Clicks the first control with this label, or else the first whose label starts so.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.operate(label, "click", json!({}));
    }

    /// Replaces a field's content.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) {
        self.click(label);
        self.ask("control(label).select()", label);
        self.operate(label, "value", json!({"text": text}));
    }

    #[track_caller]
    pub fn wait_for_check(&self, label: &str, on: bool) {
        wait_until(&format!("{label:?} to be {on}"), || {
            self.ask("isOn(control(label))", label) == on
        });
    }

    /// Presses Tab, on the real keyboard, until this control has the focus.
    #[track_caller]
    pub fn tab_to(&self, label: &str) {
        wait_until(&format!("Tab to reach {label:?}"), || {
            let reached = self.ask("control(label) === document.activeElement", label) == true;
            if !reached {
                self.press("Tab");
            }
            reached
        });
    }

    /// Presses a real key, and waits until the page has had it.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.run("window.released = false; onkeyup = () => (released = true)", json!([]));
        self.desktop.press("Hubport", &[key]);
        wait_until("the key", || self.run("return released", json!([])) == true);
    }

    pub fn focused(&self) -> Value {
        self.ask("labelOf(document.activeElement)", "")
    }

    /// Fails on each serious or critical finding of axe, and on text that spills sideways.
    #[track_caller]
    pub fn audit(&self) {
        if self.run("return 'axe' in window", json!([])) == false {
            let axe = fs::read_to_string(repository().join("node_modules/axe-core/axe.min.js"));
            self.run(&axe.expect("`npm run setup` installs axe"), json!([]));
        }
        assert_eq!(self.ask("findings()", ""), json!([]));
    }

    #[track_caller]
    fn ask(&self, expression: &str, label: &str) -> Value {
        let helpers = CONTROLS.replace("export ", "");
        self.run(
            &format!("{helpers}; const [label] = arguments; return {expression}"),
            json!([label]),
        )
    }

    #[track_caller]
    fn operate(&self, label: &str, command: &str, body: Value) {
        wait_for(&format!("a control labelled {label:?}"), || {
            let element = self.ask("inSight(control(label))", label);
            let id = element.as_object()?.values().next()?.as_str()?;
            self.session.post(&format!("/element/{id}/{command}"), body.clone()).ok()
        });
    }

    fn try_run(&self, script: &str, arguments: Value) -> Result<Value, String> {
        self.session.post("/execute/sync", json!({"script": script, "args": arguments}))
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!(
                "The window said: {:?}",
                self.try_run("return document.body.innerText", json!([]))
            );
        }
    }
}
