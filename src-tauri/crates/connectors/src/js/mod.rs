//! The JS connector: scripts, with the events and chunks that they keep.

mod fetch;
mod files;
mod grants;
mod remote;
mod services;
mod shares;

use std::sync::Arc;
use std::time::Duration;

use hubport_script::{Failure, FailureKind, Run, Script};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use files::remove_own_workspace;
pub use shares::{Reach, Shares};

use self::fetch::Hosts;
use self::files::{Files, Workspace};
use self::services::Services;
use crate::config::{ConfigError, JsConfig, Profile};
use crate::connector::{Connector, Context, Pending, Tools};
use crate::error::{Error, Fault};
use crate::gate::Call;
use crate::host::Host;
use crate::journal::{Outcome, Via};
use crate::knowledge::{self, HasSpace, Space};
use crate::tool::{Effect, Reply, Shape, Tool, optional, required};
use crate::web::{Downloads, FILES, Missing, Offered, Outputs};

const DEFAULT_TIMEOUT_SECONDS: usize = 60;
const MAX_TIMEOUT_SECONDS: usize = 3600;
/// How many scripts may stand between a script and the client.
const MAX_DEPTH: u8 = 3;
const MAX_LISTED: usize = 100;

const INSTRUCTIONS: &str = "Use js_execute to filter, count or combine data in code, and to call the tools of other shares \
    many times while sending back only the answer. In a script, `await help()` explains the API, and `await mcp.tools()` lists those tools.";

static JS_EXECUTE: Tool<Js> = Tool {
    name: "js_execute",
    title: "Run TypeScript or JavaScript",
    description: "Runs a script in a sandbox without Node.js, and gives its result and console output. The result is what the \
        default export returns, else the value of a top-level return or of the last expression; top-level await works. \
        Scripts have tools.NAME(input) for the tools of this and of granted shares, addChunks, getEvents and the module \"clye.ai\". \
        The chat profile also has fs (read assets/…; files written in out/ come back as links), mcp.tools() and help(); \
        the automation profile has fetch instead.",
    effect: Effect::Runs,
    parameters: &[
        required("code", Shape::Command, "TypeScript or JavaScript"),
        FILES,
        optional("timeout_seconds", Shape::Count, "Default: 60. At most 3600"),
    ],
    run: |js, call| Box::pin(execute(js, call)),
};

pub struct Js {
    share: String,
    profile: Profile,
    uses: Vec<String>,
    hosts: Hosts,
    host: Host,
    space: Space,
    workspace: Arc<Workspace>,
    downloads: Downloads,
    outputs: Outputs,
}

#[derive(Debug, thiserror::Error)]
enum JsError {
    #[error("{failure}")]
    Script { failure: Failure, logs: Vec<String> },
    #[error("Scripts may call scripts only {MAX_DEPTH} levels deep.")]
    TooDeep,
    /// What a script asked for is not granted.
    #[error("{0}")]
    Refused(String),
    /// What a script asked for did not work.
    #[error("{0}")]
    Failed(String),
}

#[derive(Serialize)]
struct Executed<'a> {
    /// As the script wrote it, with its keys in their order.
    result: Box<RawValue>,
    logs: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outputs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_outputs: Vec<Missing>,
}

pub fn validate(config: &JsConfig) -> Result<(), ConfigError> {
    for (flag, listed) in [("--use", &config.uses), ("--allow-host", &config.fetch_hosts)] {
        if listed.len() > MAX_LISTED {
            return Err(ConfigError::TooMany { flag: flag.into(), limit: MAX_LISTED });
        }
    }
    Hosts::parse(&config.fetch_hosts).map(drop)
}

pub fn start(config: &JsConfig, context: Context) -> Result<Arc<Js>, ConfigError> {
    let Context { share, host, .. } = context;
    Ok(Arc::new(Js {
        share: share.to_owned(),
        profile: config.profile,
        uses: config.uses.clone(),
        hosts: Hosts::parse(&config.fetch_hosts)?,
        host: host.clone(),
        space: host.space(share),
        workspace: Arc::new(Workspace::new(host, share, config.workspace.clone())),
        downloads: Downloads::new(host),
        outputs: Outputs::default(),
    }))
}

async fn execute(js: Arc<Js>, call: Arc<Call>) -> Reply {
    if call.sender.depth > MAX_DEPTH {
        return Err(JsError::TooDeep.into());
    }
    let seconds = call.arguments.count("timeout_seconds").unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    if seconds > MAX_TIMEOUT_SECONDS {
        let problem = format!("may be at most {MAX_TIMEOUT_SECONDS}");
        return Err(Error::argument("timeout_seconds", problem));
    }
    let files = (js.profile_of(&call) == Profile::Chat).then(|| Files::new(&js.workspace));
    if files.is_some() {
        js.downloads.fetch(&call, &js.workspace.uploads()).await?;
    } else if !call.arguments.records("files").is_empty() {
        return Err(Error::argument("files", "needs the chat profile, since only that has `fs`"));
    }

    let script = Script {
        code: call.arguments.text("code"),
        setting: json!({
            "directory": files.as_ref().map(|_| js.workspace.first_directory()),
            "automation": call.sender.automation.clone().unwrap_or_else(|| {
                json!({"id": null, "spaceId": js.share, "userId": null, "actorId": null})
            }),
        }),
        timeout: Duration::from_secs(seconds as u64),
        is_nested: call.sender.depth > 0,
    };
    let services = Services::new(&js, &call, files);
    let serve = |request| services.serve(request);
    let Run { result, logs } = js.host.scripts().run(script, call.cancelled(), serve).await;
    let written = services.finish();
    match result {
        Ok(result) => {
            let offered = js.outputs.offer(written.clone(), &js.workspace.results()).await;
            reply(result, logs, written, offered)
        }
        Err(failure) => Err(JsError::Script { failure, logs }.into()),
    }
}

fn reply(json: Option<String>, logs: Vec<String>, outputs: Vec<String>, offered: Offered) -> Reply {
    let Offered { links, missing: missing_outputs } = offered;
    let both = RawValue::from_string(json.unwrap_or_else(|| "null".into())).and_then(|result| {
        let text =
            serde_json::to_string(&Executed { result, logs: &logs, outputs, missing_outputs })?;
        Ok((serde_json::from_str::<Value>(&text)?, text))
    });
    let (structured, text) = both.map_err(|_| {
        let cause = "The result is nested more than 100 levels deep, or has a key that is not valid Unicode.";
        JsError::Script { failure: Failure::new(FailureKind::TooMuchOutput, cause), logs }
    })?;
    let mut reply = CallToolResult::success([vec![ContentBlock::text(text)], links].concat());
    reply.structured_content = Some(structured);
    Ok(reply)
}

impl Js {
    fn profile_of(&self, call: &Call) -> Profile {
        match (&call.sender.automation, call.sender.via) {
            (Some(_), _) => Profile::Automation,
            // The playground.
            (None, Via::Owner) => Profile::Chat,
            (None, _) => self.profile,
        }
    }
}

impl Connector for Js {
    fn instructions(&self) -> &'static str {
        INSTRUCTIONS
    }

    fn read_resource(self: Arc<Self>, _: Arc<Call>, uri: String) -> Pending<ResourceContents> {
        Box::pin(async move {
            if knowledge::is_file(&uri) {
                self.space.read_file(uri).await
            } else {
                self.outputs.read(uri).await
            }
        })
    }
}

impl HasSpace for Js {
    fn space(&self) -> &Space {
        &self.space
    }
}

impl Tools for Js {
    const TOOLS: &'static [&'static Tool<Self>] = &[
        &JS_EXECUTE,
        &knowledge::rag_search(),
        &knowledge::rag_patch(),
        &knowledge::event_dispatch(),
    ];
}

impl Fault for JsError {
    fn outcome(&self) -> Outcome {
        match self {
            JsError::TooDeep | JsError::Refused(_) => Outcome::Refused,
            JsError::Script { .. } | JsError::Failed(_) => Outcome::Failed,
        }
    }

    /// What a script throws may quote a file.
    fn detail(&self) -> String {
        match self {
            JsError::Script { failure, .. } if failure.kind == FailureKind::Threw => {
                Failure { message: "The script threw an error".into(), ..*failure }.to_string()
            }
            other => other.to_string(),
        }
    }

    fn structured(&self) -> Option<Value> {
        let JsError::Script { failure, logs } = self else { return None };
        let mut told = json!({"error": failure.to_string(), "kind": failure.kind, "logs": logs});
        if let Some((line, column)) = failure.line.zip(failure.column) {
            (told["line"], told["column"]) = (line.into(), column.into());
        }
        Some(told)
    }
}
