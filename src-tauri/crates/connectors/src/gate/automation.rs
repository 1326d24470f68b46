//! The way in for automations, and for the owner who tries a script.

use std::sync::Arc;

use rmcp::model::JsonObject;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::cause::{Chain, Tracing};
use super::{Call, Closed, Gate, NotApproved, Sender};
use crate::config::ConnectorConfig;
use crate::error::Error;
use crate::journal::Via;
use crate::tool::{Effect, Signature};

pub struct Errand {
    pub via: Via,
    /// For the activity log.
    pub client: String,
    /// See [`Sender::automation`].
    pub automation: Option<Value>,
    pub chain: Option<Chain>,
    pub cancelled: CancellationToken,
}

pub enum ErrandError {
    /// The share was switched or edited, or the errand cancelled. It says nothing of the work.
    Interrupted(String),
    /// The owner said no.
    Denied(String),
    Failed {
        message: String,
        /// What the tool told beyond that.
        details: Value,
    },
}

/// Says what a call with these arguments would be refused for.
pub fn check_arguments(tool: &str, arguments: JsonObject) -> Result<(), String> {
    let checked = crate::connector::signature(tool).map(|signature| signature.check(arguments));
    checked.transpose().map(drop).map_err(|error| error.to_string())
}

impl Gate {
    /// Why it refuses calls, if it does.
    pub fn closed(&self) -> Option<Closed> {
        self.state().closed
    }

    /// Gives the structured result, or else the text.
    pub async fn run_errand(
        &self,
        Errand { via, client, automation, chain, cancelled }: Errand,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<Value, ErrandError> {
        let (cause, stopped) = (chain.map(Arc::new), cancelled.clone());
        let sender = Sender { automation, cause, cancelled, ..Sender::new(via, client) };
        let error = match self.call_tool(sender, tool, arguments).await {
            Ok(reply) => return Ok(super::into_json(reply)),
            Err(error) => error,
        };
        let message = error.to_string();
        Err(match error {
            Error::Closed(_) | Error::Reconfigured => ErrandError::Interrupted(message),
            _ if stopped.is_cancelled() => ErrandError::Interrupted(message),
            Error::NotApproved(NotApproved::Denied) => ErrandError::Denied(message),
            Error::Connector(fault) => {
                ErrandError::Failed { message, details: fault.structured().unwrap_or_default() }
            }
            _ => ErrandError::Failed { message, details: Value::Null },
        })
    }

    /// Notes a call that an automation caused and that may change files.
    pub(super) fn trace(&self, tool: &Signature, call: &Call) -> Option<Tracing> {
        let chain = call.sender.cause.as_ref()?;
        let runs_programs =
            || self.0.config.lock().as_ref().is_some_and(ConnectorConfig::runs_programs);
        let written = match tool.effect {
            Effect::Runs if runs_programs() => None,
            // Of a copy or a move, the destination.
            Effect::Alters => Some(call.request.paths.last()?.as_str()),
            _ => return None,
        };
        Some(self.0.host.traces().begin(chain, written))
    }
}
