use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hubport_connectors::{Caller, Via};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::platform::{Listener, Stream};
use super::{Hello, PROTOCOL_VERSION, Reply, Request};
use crate::Engine;

const MAX_SESSIONS: usize = 200;
const MAX_HELLO_BYTES: u64 = 4096;
const HELLO_WAIT: Duration = Duration::from_secs(10);

struct Server {
    engine: Engine,
    /// Sessions whose second connection has yet to arrive.
    awaiting_input: Mutex<HashMap<u64, oneshot::Sender<Stream>>>,
    places: Semaphore,
}

/// Runs until it is dropped, which also closes every connection.
pub(crate) async fn serve(mut listener: Listener, engine: Engine) {
    let places = Semaphore::new(MAX_SESSIONS);
    let server = Arc::new(Server { engine, awaiting_input: Mutex::default(), places });
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok(stream) => drop(connections.spawn(server.clone().answer(stream))),
            Err(error) => {
                tracing::warn!(%error, "a local connection was not accepted");
                sleep(Duration::from_millis(200)).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}

impl Server {
    async fn answer(self: Arc<Self>, mut stream: Stream) -> io::Result<()> {
        // The client sends nothing more before the reply, so the buffer swallows nothing.
        let mut line = Vec::new();
        let mut reader = BufReader::new((&mut stream).take(MAX_HELLO_BYTES));
        timeout(HELLO_WAIT, reader.read_until(b'\n', &mut line)).await??;
        let request = serde_json::from_slice::<Hello<Value>>(&line)
            .ok()
            .filter(|hello| hello.version == PROTOCOL_VERSION)
            .and_then(|hello| serde_json::from_value(hello.request).ok());
        let Some(request) = request else {
            return refuse(&mut stream, "another version of Hubport is running; restart it").await;
        };
        match request {
            Request::Reload => {
                let applied = self.engine.reload(false).await;
                reply(&mut stream, applied.map_err(|why| why.to_string())).await
            }
            Request::Snapshot => {
                self.engine.catch_up().await;
                let snapshot = self.engine.snapshots().borrow().clone();
                reply(&mut stream, Ok(snapshot)).await
            }
            Request::Doctor => {
                let checks = self.engine.doctor().await;
                reply(&mut stream, checks.map_err(|why| why.to_string())).await
            }
            Request::HandOver { to_tray } => {
                let yields = to_tray && self.engine.is_headless();
                reply(&mut stream, Ok(yields)).await?;
                if yields {
                    self.engine.begin_shutdown();
                }
                Ok(())
            }
            Request::Output { share, link, script } => {
                let via = if script { Via::Script } else { Via::Local };
                self.run_session(stream, &share, link, via).await
            }
            Request::Input { session } => {
                let Some(waiting) = self.awaiting_input.lock().remove(&session) else {
                    return Ok(());
                };
                reply(&mut stream, Ok(())).await?;
                let _ = waiting.send(stream);
                Ok(())
            }
        }
    }

    async fn run_session(
        &self,
        mut output: Stream,
        share: &str,
        link: Option<String>,
        via: Via,
    ) -> io::Result<()> {
        let Ok(_place) = self.places.try_acquire() else {
            return refuse(&mut output, format!("{MAX_SESSIONS} clients are connected already"))
                .await;
        };
        let served = match self.engine.served(share) {
            Ok(served) => served,
            Err(why) => return refuse(&mut output, why).await,
        };
        let (caller, ended, _presence) = match link.map(|id| served.link.find(&id)) {
            None => (Caller { via, on_request: None }, served.removed.clone(), None),
            Some(Some(run)) => {
                let (caller, presence) = run.admit();
                (caller, run.ended(), Some(presence))
            }
            Some(None) => return refuse(&mut output, "this link to AI Hub has ended").await,
        };
        let input = self.await_input(&mut output).await?;
        // The error is not logged: it may quote a message, and so a file.
        if let Some(Err(_)) =
            ended.run_until_cancelled(served.gate.serve(caller, input, output)).await
        {
            tracing::info!(share, "a session ended with a protocol error");
        }
        Ok(())
    }

    async fn await_input(&self, output: &mut Stream) -> io::Result<Stream> {
        let session = fastrand::u64(..);
        let (arrived, input) = oneshot::channel();
        self.awaiting_input.lock().insert(session, arrived);
        let input = async {
            reply(output, Ok(session)).await?;
            timeout(HELLO_WAIT, input).await?.map_err(io::Error::other)
        };
        let input = input.await;
        self.awaiting_input.lock().remove(&session);
        input
    }
}

async fn refuse(stream: &mut Stream, why: impl ToString) -> io::Result<()> {
    reply::<()>(stream, Err(why.to_string())).await
}

async fn reply<T: Serialize>(stream: &mut Stream, reply: Reply<T>) -> io::Result<()> {
    let mut line = serde_json::to_vec(&reply)?;
    line.push(b'\n');
    stream.write_all(&line).await
}
