use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

use crate::scratch::read_in_background;
use crate::{DEADLINE, Finished, Running};

/// A blocking MCP client on a child's stdio that sends and shows raw JSON-RPC.
pub struct Client {
    child: Running,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    stderr: Option<JoinHandle<String>>,
    /// Notifications, and responses that nobody has asked for yet.
    unclaimed: Vec<Value>,
    last_id: u64,
}

impl Client {
    /// Starts the server and initializes a 2025-11-25 session.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize("2025-11-25");
        client
    }

    /// Starts the server and sends nothing.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = Running::piped(command);
        let output = BufReader::with_capacity(256 * 1024, child.0.stdout.take().unwrap());
        let (line, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|text| line.send(text))
        });
        let stderr = Some(read_in_background(child.0.stderr.take().unwrap()));
        Self {
            input: child.0.stdin.take(),
            child,
            lines,
            stderr,
            unclaimed: Vec::new(),
            last_id: 0,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.0.id()
    }

    #[track_caller]
    pub fn initialize(&mut self, revision: &str) -> Value {
        let client = json!({"name": "hubport-tests", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let result = self.request("initialize", hello);
        self.notify("notifications/initialized", json!({}));
        result
    }

    /// The `structuredContent` of a call that must succeed; for a tool without one, the whole result.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.call_raw(tool, arguments);
        assert_ne!(result["isError"], true, "{tool} failed: {result}");
        result.get_mut("structuredContent").map(Value::take).unwrap_or(result)
    }

    /// The first text block of a call that must succeed.
    #[track_caller]
    pub fn call_text(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call_raw(tool, arguments);
        assert_ne!(result["isError"], true, "{tool} failed: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The text of a call that must give an `isError` result.
    #[track_caller]
    pub fn call_error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call_raw(tool, arguments);
        assert_eq!(result["isError"], true, "{tool} did not fail: {result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn call_raw(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn tool_names(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({}));
        let tools = listed["tools"].as_array().unwrap().iter();
        tools.map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The `result` of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        match self.try_request(method, params) {
            Ok(result) => result,
            Err(error) => panic!("{method} failed: {error}"),
        }
    }

    /// The `result`, or the JSON-RPC `error`.
    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send_request(method, params);
        self.response(id)
    }

    /// Sends without waiting, and gives the id to pass to `response`.
    pub fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Result<Value, Value> {
        let mut response =
            self.message(|message| message["id"] == id && message["method"].is_null());
        response.get_mut("result").map(Value::take).ok_or_else(|| response["error"].take())
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a message, or any text, as one line.
    pub fn send(&mut self, line: impl std::fmt::Display) {
        // A server that has ended is reported, with its stderr, by the wait for its answer.
        let _ = self.input.as_mut().unwrap().write_all(format!("{line}\n").as_bytes());
    }

    /// The `params` of the oldest unclaimed notification of that method; waits for one.
    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        self.message(|message| message["method"] == method)["params"].take()
    }

    /// The oldest unclaimed message that matches; waits for one.
    #[track_caller]
    pub fn message(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.unclaimed.iter().position(&matches) {
            return self.unclaimed.remove(position);
        }
        loop {
            let message = match self.lines.recv_timeout(DEADLINE) {
                Ok(line) => serde_json::from_str(&line).expect("stdout carries MCP only"),
                Err(RecvTimeoutError::Timeout) => {
                    panic!("no answer; unclaimed: {:?}", self.unclaimed)
                }
                Err(RecvTimeoutError::Disconnected) => {
                    panic!("the server ended: {:?}", self.wait())
                }
            };
            if matches(&message) {
                return message;
            }
            self.unclaimed.push(message);
        }
    }

    /// Takes the messages that came while other ones were awaited.
    pub fn take_unclaimed(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.unclaimed)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Closes the server's stdin and waits for its end. Dropping the client kills it instead.
    #[track_caller]
    pub fn finish(mut self) -> Finished {
        self.close_input();
        self.wait()
    }

    /// Waits for the server to end by itself.
    #[track_caller]
    pub fn wait(&mut self) -> Finished {
        let code = self.child.wait();
        let stderr = self.stderr.take().map(|reader| reader.join().unwrap()).unwrap_or_default();
        Finished { code, stdout: self.lines.iter().collect::<Vec<_>>().join("\n"), stderr }
    }
}
