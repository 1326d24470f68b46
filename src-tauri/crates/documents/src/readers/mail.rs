//! EML, and what it has in common with Outlook's mail files.

use std::borrow::Cow;

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use super::html;
use crate::container::{not_of_format, without_bom};
use crate::error::Result;
use crate::markdown::Markdown;
use crate::{DocumentError, Format};

/// How deep mail may be attached to mail.
pub(super) const MAX_DEPTH: usize = 16;

/// What is shown above a mail's text. Empty fields are left out.
#[derive(Default)]
pub(super) struct Envelope {
    pub(super) from: Vec<String>,
    pub(super) to: Vec<String>,
    pub(super) cc: Vec<String>,
    pub(super) bcc: Vec<String>,
    pub(super) date: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) attachments: Vec<String>,
}

impl Envelope {
    pub(super) fn write(&self, out: &mut Markdown) {
        for (name, values) in [
            ("From", self.from.as_slice()),
            ("To", &self.to),
            ("Cc", &self.cc),
            ("Bcc", &self.bcc),
            ("Date", self.date.as_slice()),
            ("Subject", self.subject.as_slice()),
            ("Attachments", &self.attachments),
        ] {
            let value = values.join(", ").replace(['\r', '\n'], " ");
            if !value.is_empty() {
                out.text(&format!("{name}: {value}\n"));
            }
        }
        out.end_paragraph();
    }
}

pub(super) fn mailbox(name: Option<&str>, address: Option<&str>) -> String {
    match (name, address) {
        (Some(name), Some(address)) if name != address => format!("{name} <{address}>"),
        _ => name.or(address).unwrap_or_default().to_owned(),
    }
}

pub(super) fn has_sender(bytes: &[u8]) -> bool {
    let headers = MessageParser::new().parse_headers(bytes);
    headers.is_some_and(|headers| headers.from().is_some() && headers.date().is_some())
}

pub(super) fn read(bytes: &[u8], out: &mut Markdown) -> Result<()> {
    let mut source = Cow::from(without_bom(bytes).trim_ascii_start());
    // The parser does not know the line ends of the classic Mac OS.
    if !source.contains(&b'\n') {
        source = source.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }).collect();
    }
    let message = MessageParser::new().parse(&*source).ok_or_else(|| not_of_format(Format::Eml))?;
    if message.headers().iter().all(|header| header.name.is_other()) {
        return Err(not_of_format(Format::Eml));
    }
    write_message(&message, 0, out)
}

fn write_message(message: &Message<'_>, depth: usize, out: &mut Markdown) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(DocumentError::nested_too_deeply());
    }
    let mailboxes = |address: Option<&Address<'_>>| {
        let all = address.into_iter().flat_map(Address::iter);
        all.map(|one| mailbox(one.name(), one.address())).collect()
    };
    Envelope {
        from: mailboxes(message.from()),
        to: mailboxes(message.to()),
        cc: mailboxes(message.cc()),
        bcc: mailboxes(message.bcc()),
        date: message.date().map(mail_parser::DateTime::to_rfc3339),
        subject: message.subject().map(str::to_owned),
        attachments: (message.parts.iter())
            .filter_map(|part| part.attachment_name().map(str::to_owned))
            .collect(),
    }
    .write(out);

    // HTML is preferred: it has the tables, and no line ends in mid-sentence.
    for part in message.html_bodies() {
        match &part.body {
            PartType::Html(text) => html::read(text, out),
            PartType::Text(text) if is_flowed(part) => out.preformatted(&unflow(text, part)),
            PartType::Text(text) => out.preformatted(text),
            _ => {}
        }
    }
    for attached in message.attachments().filter_map(MessagePart::message) {
        out.notice("attached mail");
        write_message(attached, depth + 1, out)?;
    }
    Ok(())
}

fn has_parameter(part: &MessagePart<'_>, name: &str, value: &str) -> bool {
    let given = part.content_type().and_then(|content_type| content_type.attribute(name));
    given.is_some_and(|given| given.eq_ignore_ascii_case(value))
}

fn is_flowed(part: &MessagePart<'_>) -> bool {
    has_parameter(part, "format", "flowed")
}

/// Joins the lines that the sender's program wrapped (RFC 3676).
fn unflow(text: &str, part: &MessagePart<'_>) -> String {
    let deletes_space = has_parameter(part, "delsp", "yes");
    let mut joined = String::with_capacity(text.len());
    let mut continues = false;
    for line in text.lines() {
        let line = if continues { line.trim_start_matches('>') } else { line };
        let line = line.strip_prefix(' ').unwrap_or(line);
        continues = line.ends_with(' ') && line != "-- ";
        joined.push_str(if continues && deletes_space { &line[..line.len() - 1] } else { line });
        if !continues {
            joined.push('\n');
        }
    }
    joined
}
