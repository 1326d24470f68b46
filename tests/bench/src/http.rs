//! MCP over Streamable HTTP, on one connection that stays open.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::Agent;

use crate::mcp::{Caller, result_of};

const REVISION: &str = "2026-07-28";

pub struct HttpClient {
    agent: Agent,
    url: String,
    authorization: String,
}

impl HttpClient {
    /// `access` is what `hubport http enable --json` prints.
    pub fn new(access: &Value) -> Result<Self> {
        let field = |name| access[name].as_str().context("no URL or no token");
        Ok(Self {
            agent: Agent::config_builder().proxy(None).build().into(),
            url: field("url")?.to_owned(),
            authorization: format!("Bearer {}", field("token")?),
        })
    }
}

impl Caller for HttpClient {
    fn call_any(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, Value)> {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientInfo": {"name": "hubport-bench", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let body = body.to_string();
        let request = (self.agent.post(&self.url))
            .header("Authorization", &self.authorization)
            .header("Accept", "application/json, text/event-stream")
            .header("Content-Type", "application/json")
            .header("MCP-Protocol-Version", REVISION)
            .header("Mcp-Method", "tools/call")
            .header("Mcp-Name", tool);
        let started = Instant::now();
        let reply = request.send(&body)?.body_mut().read_to_vec()?;
        Ok((started.elapsed(), result_of(serde_json::from_slice(&reply)?)?))
    }
}
