//! Writes a session's messages, one a line. A long result leaves in pieces, so the client reads
//! one while the next is escaped.

use std::io;
use std::time::Duration;

use futures::FutureExt;
use rmcp::model::{
    CallToolResult, ContentBlock, JsonRpcResponse, RequestId, ServerJsonRpcMessage, ServerResult,
    TextContent,
};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::unread::Queued;

/// Escaped, a piece still fits into a pipe of the usual size.
const PIECE_BYTES: usize = 48 << 10;
/// Only a write shows whether a client that has closed its output still waits for answers, and
/// JSON may start with spaces.
const PROBE_PAUSE: Duration = Duration::from_secs(2);

struct Outbox<W> {
    stream: W,
    unsent: Vec<u8>,
}

/// Runs until `messages` ends. `refusals` has the lines with which rmcp answers what is no request.
pub async fn deliver(
    mut messages: mpsc::Receiver<Queued>,
    refusals: DuplexStream,
    stream: impl AsyncWrite + Unpin,
    input_ended: CancellationToken,
) -> io::Result<()> {
    let mut refusals = BufReader::new(refusals).lines();
    let mut outbox = Outbox { stream, unsent: Vec::new() };
    loop {
        tokio::select! {
            biased;
            Ok(Some(line)) = refusals.next_line() => outbox.unsent.extend(line.as_bytes()),
            message = messages.recv() => match message {
                Some((message, _room)) => outbox.add(message).await?,
                None => return outbox.stream.shutdown().await,
            },
            () = input_ended.cancelled().then(|()| tokio::time::sleep(PROBE_PAUSE)) => {
                outbox.stream.write_all(b" ").await?;
                outbox.stream.flush().await?;
                continue;
            }
        }
        outbox.unsent.push(b'\n');
        outbox.send().await?;
        outbox.stream.flush().await?;
        outbox.unsent.shrink_to(8 * PIECE_BYTES);
    }
}

impl<W: AsyncWrite + Unpin> Outbox<W> {
    async fn add(&mut self, mut message: ServerJsonRpcMessage) -> io::Result<()> {
        if let ServerJsonRpcMessage::Response(JsonRpcResponse { id, result, .. }) = &mut message
            && let ServerResult::CallToolResult(result) = result
            && let Some(ContentBlock::Text(first)) = result.content.first_mut()
            && let TextContent { text, meta: None, annotations: None, .. } = first
        {
            let text = std::mem::take(text);
            return self.add_result(id, &text, result).await;
        }
        Ok(serde_json::to_writer(&mut self.unsent, &message)?)
    }

    /// `text` has been taken out of the result's first block.
    async fn add_result(
        &mut self,
        id: &RequestId,
        text: &str,
        result: &mut CallToolResult,
    ) -> io::Result<()> {
        let id = serde_json::to_string(id)?;
        self.unsent.extend(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":"#).as_bytes());
        self.unsent.extend(br#"{"content":[{"type":"text","text":""#);
        self.add_escaped(text).await?;
        self.unsent.extend(br#""}"#);
        for block in result.content.drain(..).skip(1) {
            self.unsent.push(b',');
            serde_json::to_writer(&mut self.unsent, &block)?;
        }
        self.unsent.push(b']');
        let Value::Object(fields) = serde_json::to_value(result)? else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        for (name, value) in fields.iter().filter(|(name, _)| *name != "content") {
            self.unsent.extend(format!(r#","{name}":"#).as_bytes());
            if name == "structuredContent" && crate::tool::is_stand_in(value) {
                self.add_verbatim(text).await?;
            } else {
                serde_json::to_writer(&mut self.unsent, value)?;
            }
        }
        self.unsent.extend(b"}}");
        Ok(())
    }

    async fn add_escaped(&mut self, mut text: &str) -> io::Result<()> {
        loop {
            let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
            // It comes in quotes.
            let start = self.unsent.len();
            json_escape_simd::escape_into(piece, &mut self.unsent);
            self.unsent.pop();
            self.unsent.remove(start);
            if rest.is_empty() {
                return Ok(());
            }
            self.send().await?;
            text = rest;
        }
    }

    async fn add_verbatim(&mut self, json: &str) -> io::Result<()> {
        if json.len() <= PIECE_BYTES {
            self.unsent.extend(json.as_bytes());
            return Ok(());
        }
        self.send().await?;
        self.stream.write_all(json.as_bytes()).await
    }

    async fn send(&mut self) -> io::Result<()> {
        self.stream.write_all(&self.unsent).await?;
        self.unsent.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tool::{structured, with_parsed_structure};

    #[tokio::test]
    async fn a_result_reads_as_if_rmcp_had_written_it() {
        let mut random = fastrand::Rng::with_seed(4);
        let characters: Vec<_> = "aü€😀\"\\\n\t\u{1}\u{7f}\u{2028}/".chars().collect();
        for round in 0..60 {
            let length = random.usize(..[3, 100, 2 * PIECE_BYTES][round % 3]);
            let text: String = (0..length).filter_map(|_| random.choice(&characters)).collect();
            let mut result = match round % 4 {
                0 => CallToolResult::error(vec![ContentBlock::text(text)]),
                1 => CallToolResult::structured(json!({"text": text})),
                _ => structured(json!({"text": text, "absent": null})).unwrap(),
            };
            result.content.extend((0..random.usize(..3)).map(|_| ContentBlock::text("mehr")));
            let id = RequestId::String("\"1\"".into());
            let message = |result| {
                ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id.clone())
            };
            let mut outbox = Outbox { stream: Vec::new(), unsent: Vec::new() };
            outbox.add(message(result.clone())).await.unwrap();
            outbox.send().await.unwrap();
            assert!(!outbox.stream.contains(&b'\n'));
            assert_eq!(
                serde_json::from_slice::<Value>(&outbox.stream).unwrap(),
                json!(message(with_parsed_structure(result)))
            );
        }
    }
}
