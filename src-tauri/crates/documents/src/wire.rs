//! What a pool and its worker say to each other: frames with their length in front.
//!
//! The pool sends the worker's priority once. Then each request is a format and the file's
//! bytes, and each reply an outcome and the text, which travels outside JSON for speed.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::{Document, Format, MAX_DOCUMENT_BYTES};

pub(crate) fn write_request(to: &mut impl Write, format: Format, bytes: &[u8]) -> io::Result<()> {
    write_value(to, &format)?;
    write_frame(to, bytes)?;
    to.flush()
}

pub(crate) fn read_request(from: &mut impl Read) -> io::Result<(Format, Vec<u8>)> {
    Ok((read_value(from)?, read_frame(from)?))
}

pub(crate) fn write_reply(to: &mut impl Write, mut outcome: Result<Document>) -> io::Result<()> {
    let text = outcome.as_mut().map(|document| std::mem::take(&mut document.text));
    let text = text.unwrap_or_default();
    write_value(to, &outcome)?;
    write_frame(to, text.as_bytes())?;
    to.flush()
}

pub(crate) fn read_reply(from: &mut impl Read) -> io::Result<Result<Document>> {
    let outcome: Result<Document> = read_value(from)?;
    let text = String::from_utf8(read_frame(from)?).map_err(io::Error::other)?;
    Ok(outcome.map(|document| Document { text, ..document }))
}

pub(crate) fn write_value(to: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_frame(to, &serde_json::to_vec(value)?)
}

pub(crate) fn read_value<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    Ok(serde_json::from_slice(&read_frame(from)?)?)
}

fn write_frame(to: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(bytes)
}

fn read_frame(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_DOCUMENT_BYTES {
        return Err(io::Error::other("a frame is longer than any document"));
    }
    let mut bytes = vec![0; length as usize];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}
