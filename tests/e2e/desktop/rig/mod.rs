//! A desktop of its own for each test.

mod bus;
mod webdriver;
mod window;

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, kill_process_group};

pub use bus::{Bus, Tray};
pub use window::{ENTER, MAIN, QUESTION, Window};

use crate::support::{Hub, Keyring, Scratch, finish, program, wait_for, wait_until};

pub const KEY: &str = "sk-desktop-4f9c1e77";
pub const WEBDRIVER: &str = "/usr/bin/WebKitWebDriver";

/// Web views are heavy, and several at once would only slow each other down.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Desktop {
    pub bus: Bus,
    pub hub: Hub,
    pub keyring: Keyring,
    _display: Group,
    pub scratch: Scratch,
    _turn: MutexGuard<'static, ()>,
}

/// A process with all that it starts. They are asked to end when this is dropped.
pub struct Group(pub Child);

impl Desktop {
    /// An English, light desktop on which Hubport has never run.
    pub fn new() -> Self {
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = Scratch::new();
        let mut xvfb = scratch.command("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1280x900x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut display = Group::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(display.0.stdout.take().unwrap()).lines().next();
        scratch.set("DISPLAY", format!(":{}", number.expect("Xvfb starts").unwrap()));
        scratch.set("XDG_RUNTIME_DIR", scratch.folder("run"));
        for (name, value) in [
            ("GDK_BACKEND", "x11"),
            ("GSETTINGS_BACKEND", "memory"),
            ("GTK_THEME", "Adwaita"),
            ("LANGUAGE", "en_US"),
            ("LC_ALL", "C.UTF-8"),
            ("NO_AT_BRIDGE", "1"),
        ] {
            scratch.set(name, value);
        }
        if let Some(folder) = env::var_os("HUBPORT_UI_DIR") {
            scratch.set("HUBPORT_UI_DIR", folder);
        }
        let keyring = Keyring::start(&mut scratch);
        let bus = Bus::join(&scratch);
        Self { bus, hub: Hub::start(), keyring, _display: display, scratch, _turn: turn }
    }

    /// Shares the folder of that name, as if an earlier session had.
    pub fn share(&self, name: &str, flags: &[&str]) {
        self.scratch.folder(name);
        self.scratch.run(
            &[&["share", "add", name, "filesystem-connector", "--path", name], flags].concat(),
        );
    }

    pub fn install_wrapper(&self) {
        Hub::install_wrapper(&self.scratch.folder("bin"));
    }

    pub fn sign_in(&self) {
        finish(&mut self.scratch.hubport(&["login", "--url", &self.hub.url()]), KEY).success();
    }

    /// Starts the app as a double click does, with its window under WebDriver's control.
    pub fn open(&self) -> Window<'_> {
        Window::open(self)
    }

    /// Starts the app as a login does.
    pub fn log_in(&self) -> Group {
        self.start(self.scratch.command(app()).arg("--autostart"))
    }

    pub fn start(&self, command: &mut Command) -> Group {
        let log = fs::File::options().append(true).create(true).open(self.log()).unwrap();
        Group::start(command.stdout(log.try_clone().unwrap()).stderr(log))
    }

    pub fn tray(&self) -> Tray<'_> {
        wait_for("the tray icon", || self.bus.trays().pop())
    }

    pub fn quit(&self, label: &str) {
        self.tray().click(label);
        wait_until("the app to end", || self.bus.trays().is_empty() && !self.scratch.engine_runs());
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        finish(self.scratch.command("xdotool").args(arguments), "").stdout.trim().to_owned()
    }

    /// The id of the visible window with exactly this title.
    pub fn window_named(&self, title: &str) -> Option<String> {
        let found = self.xdotool(&["search", "--onlyvisible", "--name", &format!("^{title}$")]);
        found.lines().next().map(str::to_owned)
    }

    /// Real key presses, for the window with this title.
    pub fn press(&self, title: &str, keys: &[&str]) {
        if let Some(window) = self.window_named(title) {
            self.xdotool(&[&["windowfocus", &window, "key"], keys].concat());
        }
    }

    /// `clipboard` or `primary`.
    pub fn selection(&self, which: &str) -> String {
        finish(self.scratch.command("xclip").args(["-out", "-selection", which]), "").stdout
    }

    /// Answers GTK's file dialog with a path.
    pub fn choose(&self, title: &str, path: &Path) {
        let text = path.to_str().unwrap();
        let source = self.scratch.write("clipboard", text);
        let mut xclip = self.scratch.command("xclip");
        let _owner = self.start(xclip.args(["-quiet", "-selection", "clipboard"]).arg(source));
        wait_until("the clipboard", || self.selection("clipboard") == text);
        // Pasting avoids the dialog's completion, and selecting shows what its field holds.
        wait_until("the dialog to hold the path", || {
            self.press(
                title,
                &["alt+Home", "ctrl+l", "ctrl+a", "ctrl+v", "sleep", "0.3", "key", "ctrl+a"],
            );
            self.selection("primary").trim_end_matches('/') == text
        });
        wait_until("the dialog to close", || {
            self.press(title, &["Return", "sleep", "0.3"]);
            self.window_named(title).is_none()
        });
    }

    fn log(&self) -> PathBuf {
        self.scratch.path().join("desktop.log")
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("The app wrote:\n{}", fs::read_to_string(self.log()).unwrap_or_default());
        }
    }
}

impl Group {
    fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).process_group(0).spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}; run `npm run setup`")))
    }

    pub fn wait(&mut self) -> Option<i32> {
        wait_for("the app to end", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.0.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::TERM);
            let _ = self.0.wait();
        }
    }
}

pub fn app() -> PathBuf {
    let app = program().with_file_name("hubport-tray");
    assert!(app.is_file(), "{} has not been built; `npm test` builds it", app.display());
    app
}

/// The ids of a process and all its descendants.
pub fn family(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().flat_map(|child| family(child.parse().unwrap()));
    [pid].into_iter().chain(children).collect()
}

pub fn has_web_process(pid: u32) -> bool {
    let name = |pid| fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
    family(pid).into_iter().any(|pid| name(pid).starts_with("WebKitWebProces"))
}
