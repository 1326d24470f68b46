//! YAML text as a tree that knows its lines.

use std::fmt;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::value::Value;

const MAX_DEPTH: usize = 32;
/// How many times its own size aliases may make a text.
const MAX_EXPANSION: usize = 16;

/// What is wrong in a file.
#[derive(Clone)]
pub struct Mistake {
    pub line: Option<u32>,
    pub cause: String,
}

pub struct Node {
    /// In a mapping, the line of its key.
    pub line: u32,
    pub content: Content,
}

pub enum Content {
    /// With its spelling, if it is a number or a flag.
    Scalar(Value, Option<String>),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// The documents of a text.
pub fn parse(text: &str) -> Result<Vec<Node>, Mistake> {
    let expanded = (text.len() + 1024) * MAX_EXPANSION;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: expanded / 4,
            max_total_scalar_bytes: expanded,
            enforce_alias_anchor_ratio: false,
        },
        // `no` is a country and `01067` a postcode.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        // Dropping a tag such as `!vault` would change what the value means.
        reject_unsupported_tags: true,
        with_snippet: false,
    };
    match serde_saphyr::from_multiple_with_options::<Spanned<Raw>>(text, options) {
        Ok(documents) => Ok(documents.into_iter().map(|raw| Node::of(raw, text)).collect()),
        Err(error) => Err(explain(&error, text)),
    }
}

/// The value of a text that holds one document at most.
pub fn parse_value(text: &str) -> Result<Value, Mistake> {
    match &parse(text)?[..] {
        [] => Ok(Value::Null),
        [document] => Ok(document.value()),
        [_, second, ..] => Err(second.mistake("there is more than one YAML document")),
    }
}

fn explain(error: &serde_saphyr::Error, text: &str) -> Mistake {
    let (mut line, mut cause) = (
        error.location().map(|place| place.line() as u32),
        format!("this is not valid YAML: {error}"),
    );
    if error.budget_breach().is_some() {
        cause = format!(
            "the YAML is nested over {MAX_DEPTH} levels deep, or its aliases expand too far"
        );
    } else if cause.contains(" tab") {
        // The parser names the line of the value before the tab.
        let mut later = (1..).zip(text.lines()).skip_while(|(number, _)| Some(*number) < line);
        if let Some((number, _)) =
            later.find(|(_, it)| it.trim_start_matches(' ').starts_with('\t'))
        {
            (line, cause) = (Some(number), "YAML is indented with spaces, not tabs".into());
        }
    }
    Mistake { line, cause }
}

impl Node {
    pub fn mistake(&self, cause: impl ToString) -> Mistake {
        Mistake { line: Some(self.line), cause: cause.to_string() }
    }

    pub fn value(&self) -> Value {
        self.convert(&|value, _| value.clone())
    }

    /// A number that would be printed otherwise, such as the version `3.10`, stays text.
    pub fn value_as_written(&self) -> Value {
        self.convert(&|value, spelling| match (value, spelling) {
            (Value::Number(_), Some(spelling)) if value.text() != spelling => spelling.into(),
            _ => value.clone(),
        })
    }

    /// A scalar as it is spelled.
    pub fn text(&self) -> Option<&str> {
        let Content::Scalar(value, spelling) = &self.content else { return None };
        spelling.as_deref().or(value.as_str())
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null, _))
    }

    /// The items of a list, and otherwise the node alone.
    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    pub fn entries(&self) -> Option<&[(String, Node)]> {
        if let Content::Map(entries) = &self.content { Some(entries) } else { None }
    }

    /// A key without a value counts as absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let found = self.entries()?.iter().find(|(name, _)| name == key);
        found.map(|(_, node)| node).filter(|node| !node.is_null())
    }

    fn convert(&self, scalar: &impl Fn(&Value, Option<&str>) -> Value) -> Value {
        match &self.content {
            Content::Scalar(value, spelling) => scalar(value, spelling.as_deref()),
            Content::List(items) => items.iter().map(|item| item.convert(scalar)).collect(),
            Content::Map(entries) => {
                entries.iter().map(|(key, node)| (key.as_str(), node.convert(scalar))).collect()
            }
        }
    }

    fn of(raw: Spanned<Raw>, text: &str) -> Node {
        let content = match raw.value {
            Raw::Scalar(value @ (Value::Number(_) | Value::Bool(_))) => {
                let span = raw.defined.span();
                let range = span.byte_offset().zip(span.byte_len());
                let spelled =
                    range.and_then(|(at, len)| text.get(at as usize..(at + len) as usize));
                let spelling = spelled.map_or_else(|| value.text().into_owned(), str::to_owned);
                Content::Scalar(value, Some(spelling))
            }
            Raw::Scalar(value) => Content::Scalar(value, None),
            Raw::List(items) => {
                Content::List(items.into_iter().map(|item| Node::of(item, text)).collect())
            }
            Raw::Map(entries) => {
                let entry = |(key, value): (Spanned<String>, _)| {
                    (
                        key.value,
                        Node { line: key.referenced.line() as u32, ..Node::of(value, text) },
                    )
                };
                Content::Map(entries.into_iter().map(entry).collect())
            }
        };
        Node { line: raw.referenced.line() as u32, content }
    }
}

enum Raw {
    Scalar(Value),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Raw, D::Error> {
        input.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a YAML value; write very large numbers in quotes")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Bool(flag)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(number.into())))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Number(number.into())))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::number(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw::Scalar(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Raw::Map)
    }
}
