//! A request on its way through the gate.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

use super::{Chain, Gate};
use crate::error::Error;
use crate::journal::{Request, Via};
use crate::tool::Arguments;

/// Who sent a request, and how to reach them while it runs.
pub struct Sender {
    pub via: Via,
    pub client: String,
    pub cancelled: CancellationToken,
    /// Counts the work done, for progress notifications.
    pub progress: Option<watch::Sender<u64>>,
    /// How many scripts stand between this request and a client.
    pub depth: u8,
    /// Has a script run in the automation profile, with this as its `automation` constant.
    pub automation: Option<serde_json::Value>,
    /// The automations that led to this request. Nested requests inherit it.
    pub cause: Option<Arc<Chain>>,
}

pub struct Call {
    pub request: Request,
    pub arguments: Arguments,
    /// Set by a change, which writes its own activity entry before it touches anything.
    pub logged_as: OnceLock<i64>,
    pub sender: Sender,
    /// The one that it passes.
    pub gate: Gate,
    /// Cancelled when the share is switched or edited.
    pub(super) era: CancellationToken,
    prepared: OnceCell<Arc<dyn Any + Send + Sync>>,
}

impl Sender {
    pub fn new(via: Via, client: String) -> Sender {
        Sender {
            via,
            client,
            cancelled: CancellationToken::new(),
            progress: None,
            depth: 0,
            automation: None,
            cause: None,
        }
    }
}

impl Call {
    pub(super) fn new(
        gate: Gate,
        request: Request,
        sender: Sender,
        era: CancellationToken,
    ) -> Call {
        let (arguments, logged_as, prepared) = Default::default();
        Call { request, arguments, logged_as, sender, gate, era, prepared }
    }

    pub async fn cancelled(&self) {
        tokio::select! {
            () = self.sender.cancelled.cancelled() => {}
            () = self.era.cancelled() => {}
        }
    }

    pub fn add_progress(&self, done: u64) {
        self.sender
            .progress
            .as_ref()
            .inspect(|progress| progress.send_modify(|total| *total += done));
    }

    /// Works out a value once per call, so that what runs is what the owner was shown.
    pub async fn prepared<T: Any + Send + Sync>(
        &self,
        prepare: impl Future<Output = Result<T, Error>>,
    ) -> Result<Arc<T>, Error> {
        let prepare = || async { prepare.await.map(|value| Arc::new(value) as Arc<_>) };
        let value = self.prepared.get_or_try_init(prepare).await?;
        value.clone().downcast().map_err(|_| Error::Internal)
    }
}
