//! A script's calls to its own share and to those that the owner has granted.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hubport_script::Answer;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ResourceContents, Tool};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::DropGuard;

use super::remote::Remote;
use super::services::json;
use super::{Js, JsError, Reach};
use crate::confine::name;
use crate::connector::Tools;
use crate::error::Error;
use crate::gate::{Call, Gate, Sender};
use crate::journal::Via;

/// What scripts call their own share, beside its name. AI Hub keeps events in a server of their own.
const OWN_NAMES: [&str; 2] = ["js", "event"];
/// Means the own share even where a granted one has taken those names.
const OWN: &str = "";
/// Without an engine, nothing tells of a change to the settings.
const LOOK_AGAIN: Duration = Duration::from_millis(250);
const MAX_JOINED_BYTES: usize = 32 << 20;

pub struct Grants<'a> {
    js: &'a Js,
    call: &'a Call,
    reached: Mutex<HashMap<&'a str, (Peer, Instant)>>,
    /// For each tool that was called by its name alone, the share that has it.
    routes: Mutex<HashMap<String, &'a str>>,
    /// Cancels the calls that outlast the script.
    running: DropGuard,
}

#[derive(Clone)]
enum Peer {
    Gate(Gate),
    Remote(Arc<Remote>),
}

impl<'a> Grants<'a> {
    pub fn new(js: &'a Js, call: &'a Call) -> Self {
        let running = call.sender.cancelled.child_token().drop_guard();
        Grants { js, call, reached: Mutex::default(), routes: Mutex::default(), running }
    }

    /// A share that is off or missing has none.
    pub async fn list_tools(&self) -> Vec<Value> {
        let mut listed = Vec::new();
        let own = [OWN_NAMES[0], &self.js.share].into_iter().find(|it| self.granted(it).is_none());
        for server in self.js.uses.iter().map(String::as_str).chain(own) {
            for tool in self.tools_of(server).await.unwrap_or_default() {
                listed.push(json!({
                    "name": format!("{server}/{}", tool.name),
                    "server": server,
                    "tool": tool.name,
                    "description": tool.description,
                    "inputSchema": tool.input_schema,
                }));
            }
        }
        listed
    }

    /// Each share is a space, under its name.
    pub fn check_space(&self, space: &str) -> Result<(), Error> {
        if is_same(space, &self.js.share) || self.granted(space).is_some() {
            return Ok(());
        }
        Err(self.not_granted(format!("The spaceId `{space}` is unknown.")))
    }

    /// A text that comes in pages is joined, unless the script asks for pages.
    pub async fn call_tool(
        &self,
        server: Option<&str>,
        tool: String,
        mut input: JsonObject,
    ) -> Result<Answer, Error> {
        let server = match server {
            Some(server) => server,
            None => self.route(&tool).await?,
        };
        let is_given = |name| input.get(name).is_some_and(|value: &Value| !value.is_null());
        let joins = tool == "read_file" && !is_given("limit") && !is_given("cursor");
        let mut text = String::new();
        loop {
            let given = if joins { input.clone() } else { std::mem::take(&mut input) };
            let peer = self.peer(server).await?;
            let mut reply = peer.call_tool(self.sender(), tool.clone(), given).await?;
            let Some(ContentBlock::Text(page)) = reply.content.first_mut() else {
                return json(json!({"content": reply.content}));
            };
            // The first block is the same JSON, with its keys in their order.
            if reply.structured_content.is_some() {
                return Ok(Answer::Json(std::mem::take(&mut page.text)));
            }
            text = if text.is_empty() { std::mem::take(&mut page.text) } else { text + &page.text };
            if text.len() > MAX_JOINED_BYTES {
                let problem = format!("is needed for more than {} MiB", MAX_JOINED_BYTES >> 20);
                return Err(Error::argument("limit", problem));
            }
            let next = reply.meta.and_then(|mut meta| meta.0.remove("next_cursor"));
            let Some(cursor) = next.filter(|_| joins) else { return Ok(Answer::Text(text)) };
            input.insert("cursor".into(), cursor);
        }
    }

    pub async fn read_resource(
        &self,
        server: &str,
        uri: String,
    ) -> Result<ResourceContents, Error> {
        let (peer, sender) = (self.peer(server).await?, self.sender());
        to_its_end(async move {
            match peer {
                Peer::Gate(gate) => gate.read_resource(sender, &uri).await,
                Peer::Remote(remote) => remote.read_resource(&sender, &uri).await,
            }
        })
        .await
    }

    /// The share that is meant by a tool's name alone.
    async fn route(&self, tool: &str) -> Result<&'a str, Error> {
        match &self.js.uses[..] {
            _ if Js::TOOLS.iter().any(|own| own.name == tool) => return Ok(OWN),
            [only] => return Ok(only),
            _ => {}
        }
        let mut routes = self.routes.lock().await;
        if let Some(server) = routes.get(tool) {
            return Ok(server);
        }
        let mut candidates = Vec::new();
        for server in &self.js.uses {
            // A share that is off may be the one that is meant, so no other takes its place.
            let tools = self.tools_of(server).await.unwrap_or_default();
            if tools.is_empty() || tools.iter().any(|offered| offered.name == tool) {
                candidates.push(server.as_str());
            }
        }
        match candidates[..] {
            [] => Err(self.not_granted(format!("No share has a tool named `{tool}`."))),
            [only] => Ok(routes.entry(tool.to_owned()).or_insert(only)),
            [first, ..] => Err(JsError::Refused(format!(
                "`{tool}` may mean the share {}. Name one, as in process.env.callMcpTool(\"{first}\", \"{tool}\", input).",
                candidates.join(" or ")
            ))
            .into()),
        }
    }

    async fn tools_of(&self, server: &str) -> Result<Vec<Tool>, Error> {
        match self.peer(server).await? {
            Peer::Gate(gate) => Ok(gate.list_tools()),
            Peer::Remote(remote) => remote.list_tools(&self.sender()).await,
        }
    }

    async fn peer(&self, server: &str) -> Result<Peer, Error> {
        let Some(share) = self.granted(server) else {
            if !OWN_NAMES.iter().chain(&[OWN, &self.js.share]).any(|own| is_same(own, server)) {
                return Err(self.not_granted(format!("The share `{server}` is not granted.")));
            }
            return Ok(Peer::Gate(self.call.gate.clone()));
        };
        let mut reached = self.reached.lock().await;
        match reached.get(share) {
            Some((Peer::Gate(_), since)) if since.elapsed() > LOOK_AGAIN => {}
            Some((peer, _)) => return Ok(peer.clone()),
            None => {}
        }
        let peer = match self.js.host.shares().reach(share).await {
            Ok(Reach::Gate(gate)) => Peer::Gate(gate),
            Ok(Reach::Session(output, input)) => {
                Peer::Remote(Arc::new(Remote::begin(output, input, &self.sender()).await?))
            }
            Err(why) => {
                let cause = format!("The share `{share}` cannot be reached: {why}.");
                return Err(JsError::Failed(cause).into());
            }
        };
        reached.insert(share, (peer.clone(), Instant::now()));
        Ok(peer)
    }

    fn granted(&self, server: &str) -> Option<&'a str> {
        self.js.uses.iter().map(String::as_str).find(|share| is_same(share, server))
    }

    fn not_granted(&self, what: String) -> Error {
        let granted = match &self.js.uses[..] {
            [] => "The owner has granted no other share".into(),
            uses => format!("The owner has granted: {}", uses.join(", ")),
        };
        JsError::Refused(format!("{what} {granted}. This share is `{}`.", self.js.share)).into()
    }

    fn sender(&self) -> Sender {
        let outer = &self.call.sender;
        let (via, client) = match outer.via {
            Via::Automation => (Via::Automation, &outer.client),
            _ => (Via::Script, &self.js.share),
        };
        Sender {
            cancelled: self.running.token().clone(),
            depth: outer.depth + 1,
            cause: outer.cause.clone(),
            ..Sender::new(via, client.clone())
        }
    }
}

impl Peer {
    async fn call_tool(
        self,
        sender: Sender,
        tool: String,
        input: JsonObject,
    ) -> Result<CallToolResult, Error> {
        to_its_end(async move {
            match self {
                Peer::Gate(gate) => gate.call_tool_unparsed(sender, &tool, input).await,
                Peer::Remote(remote) => remote.call_tool(&sender, &tool, input).await,
            }
        })
        .await
    }
}

/// A call that was merely dropped with its script would be missing from the activity log.
async fn to_its_end<T: Send + 'static>(
    call: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Result<T, Error> {
    tokio::spawn(call).await.map_err(|_| Error::Internal)?
}

fn is_same(one: &str, other: &str) -> bool {
    one == other || name::folded(one) == name::folded(other)
}
