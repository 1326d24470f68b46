use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{DEADLINE, repository, wait_for};

/// Where the stand-in for `ai-hub-cli` dials in, to be steered by a test.
/// It speaks no real hub's protocol. Sign in with its `url` and any key.
pub struct Hub {
    listener: TcpListener,
}

/// One running stand-in. It exits when this is dropped.
pub struct Link {
    /// How it was started: `args`, `env` and `pid`.
    pub started: Value,
    connection: BufReader<TcpStream>,
}

impl Hub {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { listener }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.listener.local_addr().unwrap())
    }

    /// Puts the stand-in into `folder` under the wrapper's name.
    pub fn install_wrapper(folder: &Path) -> PathBuf {
        let script = repository().join("tests/clients/ai-hub-cli.js");
        let wrapper = folder.join(if cfg!(windows) { "ai-hub-cli.cmd" } else { "ai-hub-cli" });
        #[cfg(unix)]
        std::os::unix::fs::symlink(script, &wrapper).unwrap();
        #[cfg(windows)]
        std::fs::write(&wrapper, format!("@node \"{}\" %*\r\n", script.display())).unwrap();
        wrapper
    }

    /// Waits for the next stand-in. It has not started its command yet.
    #[track_caller]
    pub fn accept(&self) -> Link {
        let (connection, _) = wait_for("a link", || self.listener.accept().ok());
        connection.set_nonblocking(false).unwrap();
        connection.set_read_timeout(Some(DEADLINE)).unwrap();
        let mut link = Link { started: Value::Null, connection: BufReader::new(connection) };
        link.started = link.receive().expect("the stand-in introduces itself");
        link
    }

    /// Waits for the next stand-in, and has it start its command and initialize a session.
    #[track_caller]
    pub fn register(&self) -> Link {
        let mut link = self.accept();
        link.order("start", json!({}));
        link
    }

    /// Another stand-in has dialled in.
    pub fn has_waiting_link(&self) -> bool {
        self.listener.accept().is_ok()
    }
}

impl Link {
    /// The whole result of a tool call, made by the official SDK's client.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.order("call", json!({"name": tool, "arguments": arguments}))
    }

    /// Runs one of the `orders` in `tests/clients/ai-hub-cli.js`.
    #[track_caller]
    pub fn order(&mut self, order: &str, details: Value) -> Value {
        let line = format!("{}\n", json!({"order": order, "details": details}));
        self.connection.get_mut().write_all(line.as_bytes()).unwrap();
        let mut reply = self.receive().expect("the stand-in answers");
        assert!(reply["error"].is_null(), "{order} failed: {}", reply["error"]);
        reply["result"].take()
    }

    /// Waits until the stand-in's process is gone.
    #[track_caller]
    pub fn wait_for_end(mut self) {
        assert_eq!(self.receive(), None);
    }

    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        match self.connection.read_line(&mut line) {
            Ok(0) => None,
            Ok(_) => Some(serde_json::from_str(&line).unwrap()),
            Err(error) if error.kind() == ErrorKind::ConnectionReset => None,
            Err(error) => panic!("the stand-in neither answers nor ends: {error}"),
        }
    }
}
