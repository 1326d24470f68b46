//! All that one run of a script can ask for. The profile is enforced here, not in the worker.

use std::sync::Arc;

use hubport_script::{Answer, Refusal};
use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{self, Files};
use super::grants::Grants;
use super::{Js, JsError, fetch};
use crate::error::Error;
use crate::gate::Call;

pub struct Services<'a> {
    js: &'a Js,
    call: &'a Call,
    /// `None` in the automation profile.
    files: Option<Arc<Files>>,
    grants: Grants<'a>,
}

/// As the runtime in the crate `script` sends it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Fs(files::Request),
    Help(String),
    Fetch(fetch::Request),
    ListTools(()),
    CallTool {
        server: Option<String>,
        tool: String,
        input: Option<JsonObject>,
        space: Option<String>,
    },
    ReadResource {
        server: String,
        uri: String,
    },
    DispatchEvent(Value),
    LastEvent(Value),
    GetEvents(Value),
    AddChunks(Value),
    DeleteChunks(Value),
}

impl<'a> Services<'a> {
    pub fn new(js: &'a Js, call: &'a Call, files: Option<Arc<Files>>) -> Self {
        Services { js, call, files, grants: Grants::new(js, call) }
    }

    pub async fn serve(&self, request: String) -> Result<Answer, Refusal> {
        let request = serde_json::from_str(&request).map_err(|error| {
            let error = error.to_string();
            // The position is in a message that the script never saw.
            let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
            Refusal { message: format!("The arguments do not fit: {cause}."), code: None }
        })?;
        let answer = match (request, &self.files) {
            (Request::Fs(request), Some(files)) => return files.serve(request).await,
            (request, _) => self.answer(request).await,
        };
        self.call.add_progress(1);
        answer.map_err(|error| Refusal { message: error.to_string(), code: None })
    }

    /// Cancels the calls that still run, and gives the files that were written in `out`.
    pub fn finish(self) -> Vec<String> {
        self.files.map(|files| files.outputs()).unwrap_or_default()
    }

    async fn answer(&self, request: Request) -> Result<Answer, Error> {
        let (space, is_chat) = (&self.js.space, self.files.is_some());
        let refused = |why: &str| Err(JsError::Refused(why.into()).into());
        match request {
            Request::Help(topic) if is_chat => Ok(Answer::Text(hubport_script::help(&topic))),
            Request::ListTools(()) if is_chat => json(self.grants.list_tools().await),
            Request::Fs(_) | Request::Help(_) | Request::ListTools(()) => {
                refused("Only the chat profile has fs, mcp and help.")
            }
            Request::Fetch(_) if is_chat => {
                refused("Only the automation profile can fetch, also for a chunk's `url`.")
            }
            Request::Fetch(request) => {
                json(fetch::fetch(&self.js.host, &self.js.hosts, request).await?)
            }
            Request::CallTool { server, tool, input, space } => {
                space.map_or(Ok(()), |space| self.grants.check_space(&space))?;
                self.grants.call_tool(server.as_deref(), tool, input.unwrap_or_default()).await
            }
            Request::ReadResource { server, uri } => {
                json(self.grants.read_resource(&server, uri).await?)
            }
            Request::DispatchEvent(event) => json(space.dispatch(event, &self.call.sender).await?),
            Request::LastEvent(filter) => json(space.last_event(filter).await?),
            Request::GetEvents(query) => json(space.get_events(query).await?),
            Request::AddChunks(chunks) => json(space.add_chunks(chunks).await?),
            Request::DeleteChunks(ids) => json(space.delete_chunks(ids).await?),
        }
    }
}

pub fn json(value: impl Serialize) -> Result<Answer, Error> {
    serde_json::to_string(&value).map(Answer::Json).map_err(|_| Error::Internal)
}
