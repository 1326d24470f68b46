//! MCP over a pair of byte streams.

use std::io;
use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::Session;
use super::outbox::deliver;
use super::unread::{Allowance, Queued};
use crate::gate::{Caller, Gate};
use crate::journal::Via;

/// Past this many unanswered requests, a client's further ones are left unread for the time being.
const MAX_RUNNING: u32 = 1024;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("standard input or output cannot be used: {0}")]
    Stdio(#[from] io::Error),
    #[error("the MCP session ended unexpectedly: {0}")]
    Crashed(#[from] tokio::task::JoinError),
}

impl Gate {
    /// Serves one client until its input ends and all of its requests are answered.
    pub async fn serve<R, W>(&self, caller: Caller, read: R, write: W) -> Result<(), ServeError>
    where
        R: AsyncRead + Send + Unpin + 'static,
        W: AsyncWrite + Send + Unpin + 'static,
    {
        self.serve_boxed(caller, Box::new(read), Box::new(write)).await
    }

    /// rmcp's session loop is large, and this way it is compiled once.
    fn serve_boxed(
        &self,
        caller: Caller,
        read: Box<dyn AsyncRead + Send + Unpin>,
        write: Box<dyn AsyncWrite + Send + Unpin>,
    ) -> BoxFuture<'static, Result<(), ServeError>> {
        let session = Session { has_outbox: true, ..self.session(caller) };
        let (refuse, refusals) = tokio::io::duplex(1024);
        let (outbox, messages) = mpsc::channel(MAX_RUNNING as usize);
        let transport = Streams {
            input: AsyncRwTransport::new(read, refuse),
            outbox,
            allowance: Allowance::default(),
            turns: Arc::new(Semaphore::new(MAX_RUNNING as usize)),
            ended: session.ended.clone(),
        };
        // No handshake is demanded: after a restart, a hub may go on with a call.
        Box::pin(async {
            let input_ended = session.ended.clone();
            let running = rmcp::service::serve_directly(session, transport, None);
            let calls = running.cancellation_token();
            let delivered = async {
                if deliver(messages, refusals, write, input_ended).await.is_err() {
                    // The client has gone.
                    calls.cancel();
                }
            };
            Ok(tokio::join!(running.waiting(), delivered).0.map(drop)?)
        })
    }

    pub async fn serve_stdio(&self) -> Result<(), ServeError> {
        let caller = Caller { via: Via::Local, on_request: None };
        // Node gives its children sockets, which rmcp would serve through two further threads.
        #[cfg(unix)]
        if let (Some(read), Some(write)) = (as_socket(io::stdin())?, as_socket(io::stdout())?) {
            return self.serve(caller, read, write).await;
        }
        // A large answer then leaves in one write.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
        let (read, write) = rmcp::transport::io::stdio_pipes();
        self.serve(caller, read, write).await
    }
}

#[cfg(unix)]
fn as_socket(stream: impl std::os::fd::AsFd) -> io::Result<Option<tokio::net::UnixStream>> {
    let socket = std::os::unix::net::UnixStream::from(stream.as_fd().try_clone_to_owned()?);
    if socket.local_addr().is_err() {
        return Ok(None);
    }
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket).map(Some)
}

/// Holds back the end of input while requests run, as rmcp would give them only five seconds.
struct Streams<T> {
    input: T,
    outbox: mpsc::Sender<Queued>,
    allowance: Allowance,
    /// Each running request holds one.
    turns: Arc<Semaphore>,
    ended: CancellationToken,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Streams<T> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (outbox, message) = (self.outbox.clone(), self.allowance.charge(message));
        async move { outbox.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        // The answers to a client that does not read them would pile up without end.
        drop(self.outbox.reserve().await);
        if !self.ended.is_cancelled()
            && let Ok(turn) = self.turns.clone().acquire_owned().await
            && let Some(mut message) = self.input.receive().await
        {
            if let ClientJsonRpcMessage::Request(request) = &mut message {
                request.request.extensions_mut().insert(Arc::new(turn));
            }
            return Some(message);
        }
        self.ended.cancel();
        let _ = self.turns.acquire_many(MAX_RUNNING).await;
        None
    }

    /// The outbox ends by itself once this is dropped and all is written.
    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
