//! Bounds the memory that answers take while their client does not read them.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{ContentBlock, ResourceContents, ServerJsonRpcMessage, ServerResult};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_UNREAD_BYTES: usize = 256 << 20;
/// The number of answers is limited too, so these need no count. That a change went through is
/// thus always told.
const UNCOUNTED_BYTES: usize = 300 << 10;

/// A message, and its room until it is written.
pub type Queued = (ServerJsonRpcMessage, Option<OwnedSemaphorePermit>);

pub struct Allowance(Arc<Semaphore>);

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance(Arc::new(Semaphore::new(MAX_UNREAD_BYTES)))
    }
}

impl Allowance {
    /// An answer that finds no room becomes an error.
    pub fn charge(&self, message: ServerJsonRpcMessage) -> Queued {
        let ServerJsonRpcMessage::Response(answer) = &message else { return (message, None) };
        let bytes = size(&answer.result);
        if bytes <= UNCOUNTED_BYTES {
            return (message, None);
        }
        let Ok(room) = self.0.clone().try_acquire_many_owned(bytes as u32) else {
            let why = format!(
                "The call was carried out, but its answer was dropped: {} MiB of earlier answers have not been read.",
                MAX_UNREAD_BYTES >> 20
            );
            let error = ErrorData::internal_error(why, None);
            return (ServerJsonRpcMessage::error(error, Some(answer.id.clone())), None);
        };
        (message, Some(room))
    }
}

fn size(result: &ServerResult) -> usize {
    let of_resource = |contents: &ResourceContents| match contents {
        ResourceContents::TextResourceContents { text, .. } => text.len(),
        ResourceContents::BlobResourceContents { blob, .. } => blob.len(),
        _ => 0,
    };
    let of_block = |block: &ContentBlock| match block {
        ContentBlock::Text(block) => block.text.len(),
        ContentBlock::Image(block) => block.data.len(),
        ContentBlock::Resource(block) => of_resource(&block.resource),
        _ => 0,
    };
    match result {
        ServerResult::CallToolResult(result) => result.content.iter().map(of_block).sum(),
        ServerResult::ReadResourceResult(result) => result.contents.iter().map(of_resource).sum(),
        _ => 0,
    }
}
