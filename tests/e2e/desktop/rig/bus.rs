//! Plays the desktop's panel: it reads and clicks the tray menu, and takes notifications.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use zbus::blocking::fdo::DBusProxy;
use zbus::blocking::{Connection, connection};
use zbus::names::OwnedBusName;
use zbus::zvariant::{OwnedValue, Value};

use crate::support::{DEADLINE, Scratch, wait_for, wait_until};

const MENU_PATH: &str = "/org/ayatana/NotificationItem/tray_icon_tray_app_main/Menu";
const MENU: Option<&str> = Some("com.canonical.dbusmenu");

type Node = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

pub struct Bus {
    connection: Connection,
    titles: Arc<Mutex<Vec<String>>>,
}

pub struct Tray<'a> {
    connection: &'a Connection,
    name: OwnedBusName,
}

struct Notifications(Arc<Mutex<Vec<String>>>);

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    #[expect(clippy::too_many_arguments)]
    fn notify(
        &self,
        _app: &str,
        _replaces: u32,
        _icon: &str,
        title: &str,
        _body: &str,
        _actions: Vec<String>,
        _hints: HashMap<String, OwnedValue>,
        _timeout: i32,
    ) -> u32 {
        let mut titles = self.0.lock().unwrap();
        titles.push(title.to_owned());
        titles.len() as u32
    }
}

impl Bus {
    pub fn join(scratch: &Scratch) -> Self {
        let titles = Arc::default();
        let address = format!("unix:path={}", scratch.path().join("bus").display());
        let connection = connection::Builder::address(address.as_str())
            .and_then(|it| {
                it.serve_at("/org/freedesktop/Notifications", Notifications(Arc::clone(&titles)))
            })
            .and_then(|it| it.name("org.freedesktop.Notifications"))
            .and_then(|it| it.method_timeout(DEADLINE).build());
        Self { connection: connection.unwrap(), titles }
    }

    /// The titles of all notifications so far.
    pub fn notifications(&self) -> Vec<String> {
        self.titles.lock().unwrap().clone()
    }

    pub fn trays(&self) -> Vec<Tray<'_>> {
        let bus = DBusProxy::new(&self.connection).unwrap();
        let is_gtk_app = |name: &OwnedBusName| {
            let pid = bus.get_connection_unix_process_id(name.as_ref()).unwrap_or_default();
            std::fs::read_to_string(format!("/proc/{pid}/comm"))
                .is_ok_and(|it| it == "hubport-tray\n")
        };
        let names = bus.list_names().unwrap().into_iter();
        names
            .filter(|name| name.starts_with(':') && is_gtk_app(name))
            .map(|name| Tray { connection: &self.connection, name })
            .filter(|tray| !tray.items().is_empty())
            .collect()
    }
}

impl Tray<'_> {
    pub fn pid(&self) -> u32 {
        let bus = DBusProxy::new(self.connection).unwrap();
        bus.get_connection_unix_process_id(self.name.as_ref()).unwrap()
    }

    /// The labels from top to bottom; those of check items start with `[x] ` or `[ ] `.
    pub fn labels(&self) -> Vec<String> {
        self.items().into_iter().map(|(_, label)| label).collect()
    }

    #[track_caller]
    pub fn wait_for(&self, first_labels: &[&str]) {
        wait_until(&format!("a tray menu that starts with {first_labels:?}"), || {
            let labels = self.labels();
            labels.len() >= first_labels.len()
                && labels.iter().zip(first_labels).all(|(label, start)| label.starts_with(start))
        });
    }

    #[track_caller]
    pub fn click(&self, label: &str) {
        wait_for(&format!("{label:?} in the tray menu"), || {
            let (id, _) = self.items().into_iter().find(|item| item.1 == label)?;
            let event = (id, "clicked", Value::from(0), 0u32);
            // An error from the app means that the menu was replaced meanwhile; Quit may get no answer.
            match self.connection.call_method(Some(&self.name), MENU_PATH, MENU, "Event", &event) {
                Err(zbus::Error::MethodError(name, ..)) if !name.ends_with(".NoReply") => None,
                _ => Some(()),
            }
        });
    }

    fn items(&self) -> Vec<(i32, String)> {
        let question = (0, -1, Vec::<String>::new());
        let Ok(reply) =
            self.connection.call_method(Some(&self.name), MENU_PATH, MENU, "GetLayout", &question)
        else {
            return Vec::new();
        };
        let (_, (_, _, children)): (u32, Node) = reply.body().deserialize().unwrap();
        let item = |child: OwnedValue| {
            let (id, properties, _): Node = child.try_into().unwrap();
            let label: &str = properties.get("label")?.downcast_ref().ok()?;
            let mark = match properties.get("toggle-state").map(|it| it.downcast_ref::<i32>()) {
                Some(Ok(1)) => "[x] ",
                Some(_) => "[ ] ",
                None => "",
            };
            (!properties.contains_key("type")).then(|| (id, format!("{mark}{label}")))
        };
        children.into_iter().filter_map(item).collect()
    }
}
