//! What a pool and its worker say to each other.
//!
//! A frame is two lengths, a header in JSON, and a body of text that is passed on unparsed.

use std::borrow::Cow;
use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Failure, MAX_CALL_BYTES};

const LENGTHS_BYTES: usize = 8;

#[derive(Serialize, Deserialize)]
pub enum ToWorker<'a> {
    /// The body is the script, and `setting` the JSON that its runtime starts from.
    Run {
        setting: Cow<'a, str>,
    },
    Answer {
        call: u32,
        form: Form,
    },
    /// The time that [`FromWorker::Alarm`] asked for has passed.
    Wake,
    /// Starts a new context for expressions. The body is its prelude.
    Prelude,
    /// The body holds the values by the numbers of their holes. If it is empty, nothing runs.
    Evaluate {
        pieces: Cow<'a, [String]>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Form {
    Json,
    Text,
    Refusal,
}

#[derive(Serialize, Deserialize)]
pub enum FromWorker {
    Call {
        call: u32,
    },
    /// The body is a JSON string.
    Log,
    /// Replaces the former alarm.
    Alarm {
        milliseconds: u32,
    },
    /// The body is the result's JSON, or empty for `undefined`.
    Done {
        failure: Option<Failure>,
        is_bloated: bool,
    },
}

pub fn encode(to: &mut Vec<u8>, header: &impl Serialize, body: &str) {
    let header = serde_json::to_vec(header).unwrap_or_default();
    for length in [header.len(), body.len()] {
        to.extend((length as u32).to_le_bytes());
    }
    to.extend(header);
    to.extend(body.as_bytes());
}

/// Takes the first frame of `bytes`, if it is whole, and says how long it was.
pub fn decode(bytes: &[u8]) -> io::Result<Option<(FromWorker, String, usize)>> {
    let Some((lengths, rest)) = bytes.split_first_chunk() else { return Ok(None) };
    let (header, body) = split(*lengths);
    if header.max(body) > MAX_CALL_BYTES {
        return Err(io::Error::other("it sent too much"));
    }
    let Some(frame) = rest.get(..header + body) else { return Ok(None) };
    let text = str::from_utf8(&frame[header..]).map_err(io::Error::other)?.to_owned();
    Ok(Some((serde_json::from_slice(&frame[..header])?, text, LENGTHS_BYTES + frame.len())))
}

pub fn read<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<(T, String)> {
    let mut lengths = [0; LENGTHS_BYTES];
    from.read_exact(&mut lengths)?;
    let (header, body) = split(lengths);
    let (mut header, mut body) = (vec![0; header], vec![0; body]);
    from.read_exact(&mut header)?;
    from.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&header)?, String::from_utf8(body).map_err(io::Error::other)?))
}

fn split(lengths: [u8; LENGTHS_BYTES]) -> (usize, usize) {
    let both = u64::from_le_bytes(lengths);
    (both as u32 as usize, (both >> 32) as usize)
}
