//! The blocking side of the socket: it needs no runtime, so commands start at once.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::de::DeserializeOwned;

use super::platform::{Connection, connect};
use super::{Hello, PROTOCOL_VERSION, Reply, Request, engine_holds_lock};
use crate::link::LINK_VARIABLE;
use crate::{Error, Home};

/// How long an engine that holds the lock may take to open its socket, or to let go of the lock.
const START_WAIT: Duration = Duration::from_secs(5);
const REPLY_WAIT: Duration = Duration::from_secs(30);

/// The two directions of one MCP session. Dropping `input` ends the session's input.
pub struct SessionPipes {
    pub input: Connection,
    pub output: BufReader<Connection>,
}

pub fn open_session(home: &Home, share: &str) -> Result<SessionPipes, Error> {
    let link = env::var(LINK_VARIABLE).ok();
    open(home, &Request::Output { share: share.to_owned(), link, script: false })
}

pub(crate) fn open_script_session(home: &Home, share: &str) -> Result<SessionPipes, Error> {
    open(home, &Request::Output { share: share.to_owned(), link: None, script: true })
}

fn open(home: &Home, request: &Request) -> Result<SessionPipes, Error> {
    let (session, output) = exchange_patiently(home, request)?;
    let ((), input) = exchange_patiently(home, &Request::Input { session })?;
    Ok(SessionPipes { input: input.into_inner(), output })
}

/// Fails with [`Error::Stopped`] if no engine runs.
pub(crate) fn ask<T>(home: &Home, request: Request) -> Result<T, Error>
where
    T: DeserializeOwned + Send + 'static,
{
    // A thread, because a blocking read of a Windows pipe takes no deadline.
    let (reply, replied) = mpsc::channel();
    let home = home.clone();
    thread::spawn(move || reply.send(exchange_patiently(&home, &request)));
    let reply = replied.recv_timeout(REPLY_WAIT);
    Ok(reply.map_err(|_| Error::io("Hubport runs but does not answer"))??.0)
}

fn exchange_patiently<T: DeserializeOwned>(
    home: &Home,
    request: &Request,
) -> Result<(T, BufReader<Connection>), Error> {
    let started = Instant::now();
    loop {
        match exchange(home, request) {
            Ok((Ok(reply), connection)) => return Ok((reply, connection)),
            Ok((Err(message), _)) => return Err(Error::Call { message }),
            Err(_) if !engine_holds_lock(home)? => return Err(Error::Stopped),
            Err(why) if started.elapsed() > START_WAIT => {
                return Err(Error::io(format_args!("Hubport runs but does not answer: {why}")));
            }
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    }
}

fn exchange<T: DeserializeOwned>(
    home: &Home,
    request: &Request,
) -> io::Result<(Reply<T>, BufReader<Connection>)> {
    let mut connection = BufReader::new(connect(home)?);
    let mut line = serde_json::to_vec(&Hello { version: PROTOCOL_VERSION, request })?;
    line.push(b'\n');
    connection.get_mut().write_all(&line)?;
    line.clear();
    connection.read_until(b'\n', &mut line)?;
    Ok((serde_json::from_slice(&line)?, connection))
}
