//! Works the window by what the owner sees: labels and text.

use std::cell::Cell;
use std::path::Path;
use std::{env, fs, thread};

use serde_json::{Value, json};

use super::Desktop;
use super::webdriver::Session;
use crate::support::{finish, repository, wait_for, wait_until};

/// WebDriver's code for the key.
pub const ENTER: &str = "\u{e007}";

/// Patterns for the windows' titles.
pub const MAIN: &str = "Hubport";
pub const QUESTION: &str = "Hubport: .*";

const CONTROLS: &str = include_str!("controls.js");

pub struct Window<'a> {
    desktop: &'a Desktop,
    session: Session,
    /// Of the window that is being worked.
    title: Cell<&'static str>,
    pictures: Cell<u32>,
}

impl<'a> Window<'a> {
    pub(super) fn open(desktop: &'a Desktop) -> Self {
        let session = Session::start(desktop);
        let window = Self { desktop, session, title: MAIN.into(), pictures: 0.into() };
        window.turn_to(MAIN);
        window
    }

    /// Waits for the `MAIN` or the `QUESTION` window, and works that one from now on.
    #[track_caller]
    pub fn turn_to(&self, title: &'static str) {
        let is_wanted = |handle: &Value| {
            let script =
                "return document.querySelector('h1') && location.href.includes('question')";
            self.session.post("/window", json!({"handle": handle})).is_ok()
                && self.try_run(script, json!([])) == Ok((title == QUESTION).into())
        };
        wait_until(&format!("the page of {title:?}"), || {
            let handles = self.session.get("/window/handles").unwrap_or_default();
            handles.as_array().into_iter().flatten().any(is_wanted)
        });
        wait_until("the window", || self.desktop.window_named(title).is_some());
        self.title.set(title);
    }

    /// Presses this button in the last question, which closes its window.
    #[track_caller]
    pub fn answer(&self, label: &str) {
        self.wait_for_control(label, true);
        let centre = "(({x, y, width, height}) => [x + width / 2 | 0, y + height / 2 | 0])";
        let at = self.ask(&format!("{centre}(control(label).getBoundingClientRect())"), label);
        let id = self.desktop.window_named(QUESTION).unwrap();
        let (x, y) = (at[0].to_string(), at[1].to_string());
        // The real pointer, as WebDriver would wait for a page that is gone.
        self.desktop.xdotool(&["mousemove", "--window", &id, &x, &y, "click", "1"]);
        wait_until("the question to go", || {
            self.desktop.window_named(QUESTION).as_ref() != Some(&id)
        });
        self.turn_to(MAIN);
    }

    #[track_caller]
    pub fn wait_for_control(&self, label: &str, usable: bool) {
        wait_until(&format!("{label:?} to be usable: {usable}"), || {
            self.ask("control(label) !== null", label) == usable
        });
    }

    /// To the smallest size that the window allows.
    pub fn shrink(&self) {
        let [width, height] =
            if self.title.get() == MAIN { ["760", "520"] } else { ["520", "420"] };
        let id = self.desktop.window_named(self.title.get()).unwrap();
        self.desktop.xdotool(&["windowsize", "--sync", &id, width, height]);
        wait_until("the page to shrink", || self.run("return `${innerWidth}`", json!([])) == width);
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

    /// Picks from the list with this label.
    #[track_caller]
    pub fn select(&self, label: &str, option: &str) {
        let pick = format!("pick(control(label), {})", json!(option));
        wait_until(&format!("{option:?} under {label:?}"), || self.ask(&pick, label) == true);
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
        self.desktop.press(self.title.get(), &[key]);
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
        let findings = self.ask("findings()", "");
        if let Some(folder) = env::var_os("HUBPORT_SCREENSHOTS") {
            self.save_picture(Path::new(&folder));
        }
        assert_eq!(findings, json!([]));
    }

    fn save_picture(&self, folder: &Path) {
        let test = thread::current().name().unwrap().rsplit("::").next().unwrap().to_owned();
        let number = self.pictures.replace(self.pictures.get() + 1);
        let id = self.desktop.window_named(self.title.get()).unwrap();
        // ImageMagick, as WebDriver's own screenshot never comes without OpenGL.
        let mut import = self.desktop.scratch.command("import");
        import.args(["-window", &id]).arg(folder.join(format!("{test}-{number:02}.png")));
        finish(&mut import, "").success();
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
