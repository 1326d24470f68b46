use std::io::Write;

use crate::{Running, Scratch, finish, wait_until};

/// A session bus that starts no services by itself, so that the test decides when there is a keyring.
const BUS: &str = r#"<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"#;

/// On Linux, a real Secret Service on a private bus.
/// Elsewhere nothing: the scratch home gives Hubport's entries a name of their own.
pub struct Keyring {
    service: Option<Running>,
    _bus: Option<Running>,
}

impl Keyring {
    pub fn start(scratch: &mut Scratch) -> Self {
        if !cfg!(target_os = "linux") {
            return Self { service: None, _bus: None };
        }
        let socket = scratch.path().join("bus");
        let address = format!("unix:path={}", socket.display());
        scratch.write("bus.conf", BUS);
        let options = ["--config-file=bus.conf", "--nofork", "--address", &address];
        let bus = Running::piped(scratch.command("dbus-daemon").args(options));
        wait_until("the bus", || socket.exists());
        scratch.set("DBUS_SESSION_BUS_ADDRESS", address);
        let mut keyring = Self { service: None, _bus: Some(bus) };
        keyring.restart(scratch, true);
        keyring
    }

    /// Starts the service anew with the same secrets, unlocked or as it is before a login.
    pub fn restart(&mut self, scratch: &Scratch, unlocked: bool) {
        self.service = None;
        wait_until("the Secret Service to end", || !is_served(scratch));
        let mut daemon = scratch.command("gnome-keyring-daemon");
        daemon.args(["--foreground", "--components=secrets"]).args(unlocked.then_some("--unlock"));
        let mut service = Running::piped(&mut daemon);
        let _ = service.0.stdin.take().unwrap().write_all(b"password");
        wait_until("the Secret Service", || is_served(scratch));
        self.service = Some(service);
    }
}

fn is_served(scratch: &Scratch) -> bool {
    let mut ask = scratch.command("dbus-send");
    ask.args(["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"]);
    ask.args(["org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.secrets"]);
    finish(&mut ask, "").stdout.contains("true")
}
