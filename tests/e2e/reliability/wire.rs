//! An MCP client for any transport, to which a server that goes away is an answer like any other.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use ureq::Agent;

use crate::support::{DEADLINE, Running, Scratch};

const WITH_SESSIONS: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";

pub struct Wire {
    transport: Transport,
    last_id: u64,
    pub process: Option<Running>,
}

enum Transport {
    Lines(BufReader<File>),
    Http { agent: Agent, access: Value, revision: &'static str, session: Option<String> },
}

#[derive(Debug)]
pub enum Answer {
    Done(Value),
    Refused(String),
    Lost,
}

impl Wire {
    pub fn connect(scratch: &Scratch, share: &str) -> Self {
        Self::spawn(scratch.hubport(&["connect", share]))
    }

    /// On a socket, since a pipe takes no deadline.
    pub fn spawn(mut command: Command) -> Self {
        let (ours, theirs) = UnixStream::pair().unwrap();
        ours.set_read_timeout(Some(DEADLINE)).unwrap();
        ours.set_write_timeout(Some(DEADLINE)).unwrap();
        let theirs = OwnedFd::from(theirs);
        command.stdin(theirs.try_clone().unwrap()).stdout(theirs).stderr(Stdio::null());
        Self { process: Some(Running(command.spawn().unwrap())), ..Self::lines(ours.into()) }
    }

    pub fn link(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self::lines(stream.into())
    }

    pub fn http_session(access: &Value) -> Self {
        let mut wire = Self::http(access, WITH_SESSIONS);
        let client = json!({"name": "hubport-tests", "version": "1"});
        let hello =
            json!({"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": client});
        wire.request("initialize", hello).done();
        wire.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        wire
    }

    pub fn http_stateless(access: &Value) -> Self {
        Self::http(access, STATELESS)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Answer {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The structured result of a call that must succeed.
    #[track_caller]
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).done()["structuredContent"].take()
    }

    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).done()["content"][0]["text"].as_str().unwrap().to_owned()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Answer {
        self.last_id += 1;
        let id = format!("wire-{}", self.last_id);
        let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
        request["params"] = params;
        if let Transport::Http { revision: STATELESS, .. } = self.transport {
            request["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        if let Transport::Http { .. } = self.transport {
            return self.post(&request);
        }
        self.send(format!("{request}\n").as_bytes());
        self.receive(&id)
    }

    pub fn send(&mut self, bytes: &[u8]) {
        let Transport::Lines(stream) = &mut self.transport else { panic!("HTTP has no lines") };
        let _ = stream.get_mut().write_all(bytes);
    }

    pub fn receive(&mut self, id: &str) -> Answer {
        let Transport::Lines(stream) = &mut self.transport else { panic!("HTTP has no lines") };
        loop {
            let mut line = Vec::new();
            match stream.read_until(b'\n', &mut line) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => panic!("no answer to {id}"),
                Ok(_) if line.ends_with(b"\n") => {}
                _ => return Answer::Lost,
            }
            let message: Value = serde_json::from_slice(&line).expect("only MCP is sent");
            if message["id"] == id {
                return Answer::of(message);
            }
        }
    }

    pub fn next_line(&mut self) -> String {
        let Transport::Lines(stream) = &mut self.transport else { panic!("HTTP has no lines") };
        stream.lines().next().unwrap().unwrap()
    }

    fn lines(stream: OwnedFd) -> Self {
        let transport = Transport::Lines(BufReader::with_capacity(1 << 16, stream.into()));
        Self { transport, last_id: 0, process: None }
    }

    fn http(access: &Value, revision: &'static str) -> Self {
        let config = Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(DEADLINE)).build().into();
        let transport = Transport::Http { agent, access: access.clone(), revision, session: None };
        Self { transport, last_id: 0, process: None }
    }

    fn post(&mut self, message: &Value) -> Answer {
        let Transport::Http { agent, access, revision, session } = &mut self.transport else {
            panic!("lines are not posted")
        };
        let bearer = format!("Bearer {}", access["token"].as_str().unwrap());
        let headers = [
            ("Authorization", Some(&*bearer)),
            ("Accept", Some("application/json, text/event-stream")),
            ("Content-Type", Some("application/json")),
            ("MCP-Protocol-Version", Some(*revision)),
            ("Mcp-Method", message["method"].as_str()),
            ("Mcp-Name", message["params"]["name"].as_str()),
            ("Mcp-Session-Id", session.as_deref()),
        ];
        let mut request = agent.post(access["url"].as_str().unwrap());
        for (name, value) in headers.into_iter().filter_map(|(name, it)| Some((name, it?))) {
            request = request.header(name, value);
        }
        let Ok(mut response) = request.send(message.to_string()) else { return Answer::Lost };
        if let Some(id) = response.headers().get("mcp-session-id") {
            *session = Some(id.to_str().unwrap().to_owned());
        }
        let Ok(body) = response.body_mut().read_to_string() else { return Answer::Lost };
        let mut lines = body.lines().map(|line| line.trim_start_matches("data:"));
        let message = lines.find_map(|line| serde_json::from_str::<Value>(line).ok());
        message
            .map_or_else(|| Answer::Refused(format!("{}: {body}", response.status())), Answer::of)
    }
}

impl Answer {
    /// Also fails for the words with which a panic is answered.
    fn of(mut message: Value) -> Self {
        let result = message["result"].take();
        let why = match result["isError"] == true {
            true => &result["content"][0]["text"],
            false => &message["error"]["message"],
        };
        let Some(why) = why.as_str() else { return Self::Done(result) };
        assert!(!why.contains("failed unexpectedly") && !why.contains("panicked"), "{why}");
        Self::Refused(why.to_owned())
    }

    #[track_caller]
    pub fn done(self) -> Value {
        let Self::Done(result) = self else { panic!("{self:?}") };
        result
    }

    #[track_caller]
    pub fn assert_refused(self, words: &str) {
        let is_named = matches!(&self, Self::Refused(why) if why.contains(words));
        assert!(is_named, "expected {words:?}, got {:.500}", format!("{self:?}"));
    }

    /// `None` for a refusal.
    #[track_caller]
    pub fn unless_refused(self) -> Option<Value> {
        if let Self::Refused(_) = self { None } else { Some(self.done()) }
    }
}
