//! Why a call failed, with a code that programs can act on.

use hubport_forms::{Faults, RequestError};
use serde_json::{Value, json};

use crate::error::{Error, Fault};
use crate::journal::Outcome;
use crate::storage::StorageError;

/// The structured content names them all.
const MAX_FAULTS_IN_MESSAGE: usize = 50;

/// The activity log gets these messages, so none quotes a field's value.
#[derive(Debug, thiserror::Error)]
pub enum FormsError {
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error("The form is not complete: {}.", listed(.0))]
    Incomplete(Box<Faults>),
    #[error("The values or the form have changed since they were resolved. Resolve them again.")]
    Mismatch { expected: String, actual: String },
    #[error("Nothing was launched: {0}.")]
    Unsupported(String),
    #[error("There is no job {0} on this share.")]
    NoJob(usize),
    #[error(
        "Access denied: the forms, or what this one runs, overlap with a folder that the share \
         `{0}` lets the assistant write to. The owner must separate them."
    )]
    Writable(String),
    #[error("The answer would be too large. Ask for one `field`, or lower `maxOptions`.")]
    TooLarge,
    #[error("The list of jobs cannot be used: {0}.")]
    Storage(#[from] StorageError),
    #[error(transparent)]
    General(Error),
}

impl FormsError {
    /// Gives a code to an error that has none.
    pub fn around(error: Error) -> Error {
        match &error {
            Error::Connector(fault) if fault.structured().is_some() => error,
            _ => FormsError::General(error).into(),
        }
    }

    fn code(&self) -> &'static str {
        use FormsError::*;
        match self {
            Incomplete(_) => "form_incomplete",
            Mismatch { .. } => "payload_mismatch",
            Unsupported(_) | Request(RequestError::Wizard(..)) => "unsupported",
            Writable(_) | Request(RequestError::Restricted(_)) => "access_denied",
            NoJob(_) | General(Error::UnknownTool(_)) => "not_found",
            Request(RequestError::NoForm(_) | RequestError::NoPart(..)) => "not_found",
            TooLarge | Request(RequestError::ReservedName) => "invalid_request",
            General(Error::Argument { .. }) => "invalid_request",
            General(Error::Reconfigured | Error::Cancelled) => "conflict",
            General(error) if error.outcome() == Outcome::Refused => "access_denied",
            General(_) | Storage(_) | Request(RequestError::Broken(_)) => "internal_error",
        }
    }
}

impl Fault for FormsError {
    fn outcome(&self) -> Outcome {
        match self {
            FormsError::General(error) => error.outcome(),
            _ if matches!(self.code(), "access_denied" | "unsupported") => Outcome::Refused,
            _ => Outcome::Failed,
        }
    }

    fn detail(&self) -> String {
        format!("{}: {self}", self.code())
    }

    fn structured(&self) -> Option<Value> {
        let mut content = match self {
            FormsError::Incomplete(faults) => json!(faults),
            FormsError::Mismatch { expected, actual } => {
                json!({"expectedPayloadHash": expected, "payloadHash": actual})
            }
            _ => json!({}),
        };
        content["code"] = self.code().into();
        content["message"] = self.to_string().into();
        Some(content)
    }
}

fn listed(faults: &Faults) -> String {
    let mut all = faults.flattened();
    let more = all.len().saturating_sub(MAX_FAULTS_IN_MESSAGE);
    all.truncate(MAX_FAULTS_IN_MESSAGE);
    all.extend((more > 0).then(|| format!("and {more} more")));
    all.join(", ")
}
