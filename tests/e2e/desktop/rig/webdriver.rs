//! A session with WebKit's WebDriver server, which starts the app itself.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};
use ureq::Body;
use ureq::http::Response;

use super::{Desktop, Group, app};
use crate::support::{DEADLINE, wait_until};

pub struct Session {
    agent: ureq::Agent,
    url: String,
    _server: Group,
    _reservation: TcpListener,
}

impl Session {
    pub fn start(desktop: &Desktop) -> Self {
        // The server cannot pick a port. One that is held on 127.0.0.1 is handed to nobody else.
        let reservation = TcpListener::bind("127.0.0.1:0").unwrap();
        let (host, port) = ("127.0.0.2", reservation.local_addr().unwrap().port());
        let mut command = desktop.scratch.command("WebKitWebDriver");
        command.args([format!("--host={host}"), format!("--port={port}")]);
        let server = desktop.start(command.env("TAURI_WEBVIEW_AUTOMATION", "true"));
        wait_until("WebDriver", || TcpStream::connect((host, port)).is_ok());

        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent =
            config.max_idle_connections(0).timeout_global(Some(DEADLINE * 10)).build().into();
        let url = format!("http://{host}:{port}/session");
        let mut session = Self { agent, url, _server: server, _reservation: reservation };
        let wanted = json!({
            "webkitgtk:browserOptions": {"binary": app(), "args": []},
            "timeouts": {"script": DEADLINE.as_millis() * 10},
        });
        let started = session.post("", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        session.url = format!("{}/{}", session.url, started["sessionId"].as_str().unwrap());
        session
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        value_of(self.agent.post(format!("{}{path}", self.url)).send(body.to_string()))
    }

    pub fn get(&self, path: &str) -> Result<Value, String> {
        value_of(self.agent.get(format!("{}{path}", self.url)).call())
    }
}

fn value_of(sent: Result<Response<Body>, ureq::Error>) -> Result<Value, String> {
    let mut response = sent.map_err(|error| error.to_string())?;
    let mut reply: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
    if response.status().is_success() { Ok(reply["value"].take()) } else { Err(reply.to_string()) }
}
