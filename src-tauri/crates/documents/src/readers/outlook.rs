//! Outlook's MSG files (MS-OXMSG): a folder for each message, recipient and attachment, with a
//! stream for each long property and one for all short ones.

use std::io::{Cursor, Read};

use cfb::CompoundFile;
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use super::mail::{Envelope, MAX_DEPTH, mailbox};
use super::{html, rtf};
use crate::DocumentError;
use crate::error::Result;
use crate::markdown::Markdown;

pub(super) const PROPERTIES: &str = "__properties_version1.0";

const SUBJECT: u16 = 0x0037;
const SUBMIT_TIME: u16 = 0x0039;
const RECIPIENT_TYPE: u16 = 0x0C15;
const SENDER_NAME: u16 = 0x0C1A;
const SENDER_ADDRESS: u16 = 0x0C1F;
const DELIVERY_TIME: u16 = 0x0E06;
const BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESS: u16 = 0x3003;
const SHORT_FILE_NAME: u16 = 0x3704;
const FILE_NAME: u16 = 0x3707;
const SMTP_ADDRESS: u16 = 0x39FE;
const INTERNET_CODE_PAGE: u16 = 0x3FDE;
const MESSAGE_CODE_PAGE: u16 = 0x3FFD;
const SENDER_SMTP_ADDRESS: u16 = 0x5D01;
const ATTACHED_MESSAGE: &str = "__substg1.0_3701000D";

pub(super) fn read(file: CompoundFile<Cursor<&[u8]>>, out: &mut Markdown) -> Result<()> {
    Store { file, encoding: WINDOWS_1252 }.write_message("", 0, out)
}

struct Store<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    /// Of the texts that are not stored as Unicode.
    encoding: &'static Encoding,
}

impl Store<'_> {
    fn write_message(&mut self, folder: &str, depth: usize, out: &mut Markdown) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(DocumentError::nested_too_deeply());
        }
        self.encoding = self.code_page(folder, MESSAGE_CODE_PAGE)?.unwrap_or(self.encoding);
        let attachments = self.children(folder, "__attach_version1.0_")?;
        let mut envelope = self.envelope(folder)?;
        for attachment in &attachments {
            let name = self.text(attachment, &[FILE_NAME, SHORT_FILE_NAME, DISPLAY_NAME])?;
            envelope.attachments.extend(name);
        }
        envelope.write(out);
        self.write_body(folder, out)?;
        for attachment in attachments {
            let attached = format!("{attachment}/{ATTACHED_MESSAGE}");
            if self.file.exists(format!("{attached}/{PROPERTIES}")) {
                out.notice("attached mail");
                self.write_message(&attached, depth + 1, out)?;
            }
        }
        Ok(())
    }

    fn envelope(&mut self, folder: &str) -> Result<Envelope> {
        let time = self.number(folder, SUBMIT_TIME)?.or(self.number(folder, DELIVERY_TIME)?);
        let mut envelope = Envelope {
            from: vec![self.mailbox(
                folder,
                SENDER_NAME,
                &[SENDER_SMTP_ADDRESS, SENDER_ADDRESS],
            )?],
            date: time.and_then(describe_time),
            subject: self.text(folder, &[SUBJECT])?,
            ..Envelope::default()
        };
        for recipient in self.children(folder, "__recip_version1.0_")? {
            let list = match self.number(&recipient, RECIPIENT_TYPE)?.map(|kind| kind & 3) {
                Some(2) => &mut envelope.cc,
                Some(3) => &mut envelope.bcc,
                _ => &mut envelope.to,
            };
            list.push(self.mailbox(&recipient, DISPLAY_NAME, &[SMTP_ADDRESS, ADDRESS])?);
        }
        Ok(envelope)
    }

    fn write_body(&mut self, folder: &str, out: &mut Markdown) -> Result<()> {
        if let Some(bytes) = self.binary(folder, HTML_BODY)? {
            let encoding = self.code_page(folder, INTERNET_CODE_PAGE)?.unwrap_or(self.encoding);
            html::read(&encoding.decode(&bytes).0, out);
        } else if let Some(text) = self.text(folder, &[BODY])? {
            out.preformatted(&text);
        } else if let Some(text) = self.text(folder, &[HTML_BODY])? {
            html::read(&text, out);
        } else if let Some(bytes) = self.binary(folder, RTF_BODY)? {
            let source = compressed_rtf::decompress_rtf(&bytes).map_err(DocumentError::damaged)?;
            // The library gives a character for each byte.
            rtf::read(&source.chars().map(|byte| byte as u8).collect::<Vec<_>>(), out)?;
        }
        Ok(())
    }

    fn mailbox(&mut self, folder: &str, name: u16, addresses: &[u16]) -> Result<String> {
        // Exchange's internal addresses mean nothing to a reader.
        let address = self.text(folder, addresses)?.filter(|address| !address.starts_with('/'));
        Ok(mailbox(self.text(folder, &[name])?.as_deref(), address.as_deref()))
    }

    fn children(&self, folder: &str, prefix: &str) -> Result<Vec<String>> {
        let entries =
            self.file.read_storage(format!("{folder}/")).map_err(DocumentError::damaged)?;
        let matching = entries.filter(|entry| entry.name().starts_with(prefix));
        Ok(matching.map(|entry| format!("{folder}/{}", entry.name())).collect())
    }

    /// The first of the properties that has any text.
    fn text(&mut self, folder: &str, properties: &[u16]) -> Result<Option<String>> {
        for property in properties {
            for (kind, encoding) in [("001F", UTF_16LE), ("001E", self.encoding)] {
                let path = format!("{folder}/__substg1.0_{property:04X}{kind}");
                let bytes = self.stream(&path)?.unwrap_or_default();
                let text = encoding.decode(&bytes).0.replace('\0', "");
                if !text.trim().is_empty() {
                    return Ok(Some(text));
                }
            }
        }
        Ok(None)
    }

    fn binary(&mut self, folder: &str, property: u16) -> Result<Option<Vec<u8>>> {
        self.stream(&format!("{folder}/__substg1.0_{property:04X}0102"))
    }

    fn number(&mut self, folder: &str, property: u16) -> Result<Option<u64>> {
        let table = self.stream(&format!("{folder}/{PROPERTIES}"))?.unwrap_or_default();
        // Entries have 16 bytes: type, property, flags, value. The header's length varies.
        let (_, entries) = table.as_rchunks::<16>();
        let entry = entries.iter().rfind(|entry| entry[2..4] == property.to_le_bytes());
        Ok(entry.and_then(|entry| entry.last_chunk()).map(|value| u64::from_le_bytes(*value)))
    }

    fn code_page(&mut self, folder: &str, property: u16) -> Result<Option<&'static Encoding>> {
        Ok(self.number(folder, property)?.and_then(|page| codepage::to_encoding(page as u16)))
    }

    fn stream(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let Ok(mut stream) = self.file.open_stream(path) else { return Ok(None) };
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(DocumentError::damaged)?;
        Ok(Some(bytes))
    }
}

/// Windows counts tenths of microseconds since 1601.
fn describe_time(ticks: u64) -> Option<String> {
    const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
    let seconds = (ticks / 10_000_000) as i64 - SECONDS_BEFORE_1970;
    (seconds > 0).then(|| mail_parser::DateTime::from_timestamp(seconds).to_rfc3339())
}
