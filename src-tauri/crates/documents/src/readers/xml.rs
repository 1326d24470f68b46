//! Zip packages and the XML in them, read as a stream.

use std::borrow::Cow;
use std::io::{BufReader, Cursor};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use crate::DocumentError;
use crate::error::Result;

pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub(super) enum Node<'a> {
    Start(&'a BytesStart<'a>),
    /// Holds the element's name with its prefix.
    End(&'a str),
    Text(&'a str),
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        ZipArchive::new(Cursor::new(bytes))
            .map(Self)
            .map_err(|_| DocumentError::damaged("it is cut off or its zip directory is broken"))
    }

    pub(super) fn has(&self, part: &str) -> bool {
        self.0.index_for_name(part).is_some()
    }

    pub(super) fn parts_starting_with(&self, prefix: &str) -> Vec<String> {
        let names = self.0.file_names().flatten();
        names.filter(|name| name.starts_with(prefix)).map(|name| name.to_string()).collect()
    }

    pub(super) fn walk(
        &mut self,
        part: &str,
        mut visit: impl FnMut(Node<'_>) -> Result<()>,
    ) -> Result<()> {
        let entry = self.0.by_name(part).map_err(DocumentError::damaged)?;
        let mut reader = Reader::from_reader(BufReader::with_capacity(32 << 10, entry));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(DocumentError::damaged)? {
                Event::Start(element) => visit(Node::Start(&element))?,
                Event::End(element) => visit(Node::End(element.name().0))?,
                Event::Text(text) => visit(Node::Text(&text))?,
                Event::CData(text) => visit(Node::Text(&text))?,
                Event::GeneralRef(name) => match name.resolve_char_ref() {
                    Ok(Some(character)) => visit(Node::Text(character.encode_utf8(&mut [0; 4])))?,
                    _ => visit(Node::Text(resolve_predefined_entity(&name).unwrap_or_default()))?,
                },
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

pub(super) fn attribute<'a>(element: &'a BytesStart<'_>, name: &str) -> Option<Cow<'a, str>> {
    element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()
}
