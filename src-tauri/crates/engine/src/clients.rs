//! A share from a client's side: its configuration, a preview, and a real call.

use std::time::{Duration, Instant};

use hubport_connectors::{Caller, ConnectorConfig, FilesystemConfig, Gate, Host, Via};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;
use ts_rs::TS;

use crate::process::{self, Tree};
use crate::{Error, Home, ShareStatus};

const PREVIEW_ENTRIES: u32 = 500;
const SAMPLE_ENTRIES: u32 = 5;
const TEST_CALL_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Preview {
    pub entries: Vec<PreviewEntry>,
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct PreviewEntry {
    pub path: String,
    pub is_folder: bool,
    pub size: f64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct TestCall {
    pub tools: Vec<String>,
    /// The first paths that a listing gave; none if the share allows no listing.
    pub sample: Vec<String>,
    pub milliseconds: u32,
}

/// The entry that a local MCP client needs in order to use a share.
pub fn client_config(home: &Home, share: &str) -> String {
    let mut server =
        json!({"command": home.program().to_string_lossy(), "args": ["connect", share]});
    // Clients start servers with a bare environment.
    if let Some((name, value)) = home.variable() {
        server["env"] = json!({name: value.to_string_lossy()});
    }
    format!("{:#}", json!({"mcpServers": {share: server}}))
}

/// Through a gate of its own, so that it works while the share is off or allows no listing.
pub(crate) async fn preview(
    host: &Host,
    share: &ShareStatus,
    folder: &str,
) -> Result<Preview, Error> {
    let config =
        share.config.filesystem().ok_or_else(|| failed("the share has no folders"))?.clone();
    let gate = Gate::new(&share.name, host);
    gate.open(&ConnectorConfig::Filesystem(FilesystemConfig { tools: None, ..config }))?;
    let owner = Caller { via: Via::Owner, on_request: None };
    let arguments = json!({"path": folder, "include_hidden": true, "limit": PREVIEW_ENTRIES});
    let listing = gate.call(&owner, "list_directory", arguments).await.map_err(failed)?;
    let entries = listing["entries"].as_array().into_iter().flatten().map(|entry| PreviewEntry {
        path: entry["path"].as_str().unwrap_or_default().to_owned(),
        is_folder: entry["type"] == "directory",
        size: entry["size"].as_f64().unwrap_or_default(),
    });
    Ok(Preview { entries: entries.collect(), truncated: listing["truncated"] == true })
}

/// Goes the whole way that a client goes: the program, the socket, the gate and the folder.
pub async fn test_call(home: &Home, share: &str) -> Result<TestCall, Error> {
    let started = Instant::now();
    let mut command = process::command(home.program());
    command.args(["connect", "--", share]).envs(home.variable());
    let mut tree = Tree::spawn(&mut command).map_err(Error::at(home.program()))?;
    let child = &mut tree.child;
    let (Some(input), Some(output), Some(mut errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(failed("hubport connect has no pipes"));
    };
    let call = async {
        let outcome = Session { input, output: BufReader::new(output).lines() }.try_out().await;
        let mut complaint = String::new();
        let _ = errors.read_to_string(&mut complaint).await;
        let complaint = complaint.trim().trim_start_matches("hubport: ");
        outcome.map_err(|why| if complaint.is_empty() { why } else { failed(complaint) })
    };
    let (tools, sample) =
        timeout(TEST_CALL_WAIT, call).await.map_err(|_| failed("the share did not answer"))??;
    Ok(TestCall { tools, sample, milliseconds: started.elapsed().as_millis() as u32 })
}

struct Session {
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl Session {
    /// Gives the tools and a sample of paths.
    async fn try_out(mut self) -> Result<(Vec<String>, Vec<String>), Error> {
        let client = json!({"name": "Hubport test call", "version": env!("CARGO_PKG_VERSION")});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        self.request("initialize", hello).await?;
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await?;
        let tools = texts(&self.request("tools/list", json!({})).await?["tools"], "name");
        let allows = |name| tools.iter().any(|tool| tool == name);
        let (name, mut arguments) = if allows("list_directory") || tools.is_empty() {
            ("list_directory", json!({}))
        } else if allows("glob_files") {
            ("glob_files", json!({"pattern": "*", "recursive": false}))
        } else {
            return Ok((tools, Vec::new()));
        };
        arguments["limit"] = SAMPLE_ENTRIES.into();
        let result =
            self.request("tools/call", json!({"name": name, "arguments": arguments})).await?;
        if result["isError"] == true {
            return Err(failed(texts(&result["content"], "text").concat()));
        }
        Ok((tools, texts(&result["structuredContent"]["entries"], "path")))
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
            .await?;
        while let Some(line) = self.output.next_line().await.map_err(Error::io)? {
            let mut message: Value = serde_json::from_str(&line).map_err(Error::io)?;
            if let Some(why) = message["error"]["message"].as_str() {
                return Err(failed(why));
            }
            if message["id"] == method {
                return Ok(message["result"].take());
            }
        }
        Err(failed("the session ended early"))
    }

    async fn send(&mut self, message: Value) -> Result<(), Error> {
        self.input.write_all(format!("{message}\n").as_bytes()).await.map_err(Error::io)?;
        self.input.flush().await.map_err(Error::io)
    }
}

fn texts(items: &Value, field: &str) -> Vec<String> {
    let items = items.as_array().into_iter().flatten();
    items.filter_map(|item| item[field].as_str()).map(str::to_owned).collect()
}

fn failed(message: impl Into<String>) -> Error {
    Error::Call { message: message.into() }
}
