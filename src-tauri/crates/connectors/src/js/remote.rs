//! An MCP session with a share of the running engine, for a script that runs outside it.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;

use parking_lot::Mutex;
use rmcp::model::{CallToolResult, JsonObject, ResourceContents, Tool};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::JsError;
use crate::error::Error;
use crate::gate::Sender;

const REVISION: &str = "2025-11-25";

/// By request id. `None` once the session has ended.
type Waiting = Mutex<Option<HashMap<u64, oneshot::Sender<Value>>>>;

/// The session ends when this is dropped, and its two threads with it.
pub struct Remote {
    lines: mpsc::Sender<String>,
    waiting: Arc<Waiting>,
    last_id: AtomicU64,
}

impl Remote {
    pub async fn begin(
        output: Box<dyn BufRead + Send>,
        mut input: Box<dyn Write + Send>,
        sender: &Sender,
    ) -> Result<Remote, Error> {
        let (lines, unsent) = mpsc::channel::<String>();
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let remote = Remote { lines, waiting: waiting.clone(), last_id: AtomicU64::new(0) };
        thread::spawn(move || unsent.iter().try_for_each(|line| input.write_all(line.as_bytes())));
        thread::spawn(move || hand_out(output, &waiting));

        let client = json!({"name": sender.client, "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        remote.request(sender, "initialize", hello).await?;
        remote.send(json!({"method": "notifications/initialized"}));
        Ok(remote)
    }

    pub async fn list_tools(&self, sender: &Sender) -> Result<Vec<Tool>, Error> {
        typed(self.request(sender, "tools/list", json!({})).await?["tools"].take())
    }

    pub async fn call_tool(
        &self,
        sender: &Sender,
        tool: &str,
        input: JsonObject,
    ) -> Result<CallToolResult, Error> {
        let asked = json!({"name": tool, "arguments": input});
        let result = self.request(sender, "tools/call", asked).await?;
        if result["isError"] != true {
            return typed(result);
        }
        let told = result["structuredContent"]["error"].as_str();
        Err(failed(told.or(result["content"][0]["text"].as_str()).unwrap_or_default()))
    }

    pub async fn read_resource(
        &self,
        sender: &Sender,
        uri: &str,
    ) -> Result<ResourceContents, Error> {
        let mut result = self.request(sender, "resources/read", json!({"uri": uri})).await?;
        typed(result.pointer_mut("/contents/0").map(Value::take).unwrap_or_default())
    }

    async fn request(&self, sender: &Sender, method: &str, params: Value) -> Result<Value, Error> {
        let id = self.last_id.fetch_add(1, Relaxed) + 1;
        let (respond, response) = oneshot::channel();
        self.waiting.lock().as_mut().map(|waiting| waiting.insert(id, respond));
        self.send(json!({"id": id, "method": method, "params": params}));
        let Some(response) = sender.cancelled.run_until_cancelled(response).await else {
            self.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
            return Err(Error::Cancelled);
        };
        let ended =
            "The session with the share has ended: Hubport stopped, or the share was removed.";
        let mut response = response.map_err(|_| failed(ended))?;
        match response["error"]["message"].as_str() {
            Some(message) => Err(failed(message)),
            None => Ok(response["result"].take()),
        }
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // If the session has ended, whoever waits for a response is told.
        let _ = self.lines.send(format!("{message}\n"));
    }
}

fn hand_out(output: Box<dyn BufRead + Send>, waiting: &Waiting) {
    let lines = output.lines().map_while(Result::ok);
    for message in lines.map_while(|line| serde_json::from_str::<Value>(&line).ok()) {
        let id = message["id"].as_u64().filter(|_| message["method"].is_null());
        if let Some(respond) = id.and_then(|id| waiting.lock().as_mut()?.remove(&id)) {
            let _ = respond.send(message);
        }
    }
    *waiting.lock() = None;
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, Error> {
    serde_json::from_value(value).map_err(|_| Error::Internal)
}

fn failed(message: &str) -> Error {
    JsError::Failed(message.to_owned()).into()
}
