//! The smallest MCP client that will do, so that it costs every server little and the same.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::programs::Process;

/// A client on any transport.
pub trait Caller {
    /// The result may be a tool's error.
    fn call_any(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, Value)>;
}

pub struct Client {
    pub process: Process,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    line: Vec<u8>,
    last_id: u64,
    /// From starting the program to its answer to `initialize`.
    pub start_up: Duration,
}

impl Client {
    pub fn start(command: &mut Command) -> Result<Self> {
        let started = Instant::now();
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let mut client = Self {
            input: process.child.stdin.take().context("no stdin")?,
            output: BufReader::with_capacity(
                1 << 20,
                process.child.stdout.take().context("no stdout")?,
            ),
            process,
            line: Vec::new(),
            last_id: 0,
            start_up: Duration::ZERO,
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "hubport-bench", "version": env!("CARGO_PKG_VERSION")},
        });
        client.request("initialize", &hello).with_context(|| format!("starting {command:?}"))?;
        client.start_up = started.elapsed();
        client
            .input
            .write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(client)
    }

    /// The time runs from sending the request to the last byte of the reply.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, Value)> {
        let (time, result) = self.call_any(tool, arguments)?;
        ensure!(result["isError"] != true, "{tool} failed: {}", text_of(&result));
        Ok((time, result))
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<(Duration, Value)> {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        let request = format!("{request}\n");
        let started = Instant::now();
        self.input.write_all(request.as_bytes())?;
        loop {
            self.line.clear();
            ensure!(self.output.read_until(b'\n', &mut self.line)? > 0, "the server ended");
            let time = started.elapsed();
            let reply: Value = serde_json::from_slice(&self.line)?;
            if reply["id"] == self.last_id && reply.get("method").is_none() {
                return Ok((time, result_of(reply)?));
            }
        }
    }
}

impl Caller for Client {
    fn call_any(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, Value)> {
        self.request("tools/call", &json!({"name": tool, "arguments": arguments}))
    }
}

pub fn result_of(mut reply: Value) -> Result<Value> {
    ensure!(reply.get("error").is_none(), "the request failed: {}", reply["error"]);
    Ok(reply["result"].take())
}

pub fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_default()
}

/// The paths in one of Hubport's lists, `matches` or `entries`.
pub fn paths_of(result: &Value, list: &str) -> Vec<String> {
    let items = result["structuredContent"][list].as_array().into_iter().flatten();
    items.filter_map(|item| item["path"].as_str().map(str::to_owned)).collect()
}
