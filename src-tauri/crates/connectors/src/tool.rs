//! A tool's one definition. Its schema, its place in the allowlist and the check of its arguments
//! all derive from it.

use std::sync::Arc;

use futures::future::BoxFuture;
use rmcp::model::{CallToolResult, JsonObject, ToolAnnotations};
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

use crate::config::Permission;
use crate::error::Error;
use crate::gate::Call;

pub type Reply = Result<CallToolResult, Error>;

pub struct Tool<C: 'static> {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub parameters: &'static [Parameter],
    pub run: fn(Arc<C>, Arc<Call>) -> BoxFuture<'static, Reply>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Makes something new, and does nothing if it is there.
    Adds,
    /// May replace or remove.
    Alters,
    /// Starts a program, which may do anything. It is logged before it starts.
    Runs,
    /// Ends what an earlier call started.
    Stops,
}

/// A tool without its handler.
pub struct Signature {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    pub effect: Effect,
    parameters: &'static [Parameter],
}

pub struct Parameter {
    name: &'static str,
    shape: Shape,
    required: bool,
    description: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Text that the activity log may show.
    Path,
    /// What is to run, which the activity log shows.
    Command,
    Text,
    /// A list of texts.
    Texts,
    Flag,
    /// From 1.
    Count,
    /// A list of objects that each have these texts.
    Records(&'static [&'static str]),
    /// An object with any fields.
    Object,
    /// A list of objects that have this flat schema. The tool checks their fields.
    Objects(&'static str),
}

/// What the window needs to know of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ToolInfo {
    pub name: &'static str,
    pub needs: Permission,
    /// It changes or runs something, so approval covers it unless the owner picks the tools.
    pub acts: bool,
}

/// Arguments that fit their tool's parameters.
#[derive(Default)]
pub struct Arguments(Vec<(&'static str, Value)>);

pub const fn required(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, required: true, description }
}

pub const fn optional(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, required: false, description }
}

impl<C> Tool<C> {
    pub fn signature(&self) -> Signature {
        let Tool { name, title, description, effect, parameters, .. } = *self;
        Signature { name, title, description, effect, parameters }
    }
}

impl Signature {
    pub fn info(&self) -> ToolInfo {
        ToolInfo { name: self.name, needs: self.needs(), acts: self.acts() }
    }

    pub fn acts(&self) -> bool {
        !matches!(self.effect, Effect::Reads | Effect::Stops)
    }

    pub fn needs(&self) -> Permission {
        if self.effect == Effect::Reads { Permission::ReadOnly } else { Permission::Full }
    }

    /// The schema is flat, since some models reject references and unions.
    pub fn describe(&self) -> rmcp::model::Tool {
        let properties: JsonObject = self
            .parameters
            .iter()
            .map(|parameter| (parameter.name.into(), parameter.schema()))
            .collect();
        let required: Vec<_> = self
            .parameters
            .iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| parameter.name)
            .collect();
        let mut schema = JsonObject::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        let annotations = ToolAnnotations::with_title(self.title)
            .read_only(self.effect == Effect::Reads)
            .destructive(!matches!(self.effect, Effect::Reads | Effect::Adds))
            .idempotent(!matches!(self.effect, Effect::Alters | Effect::Runs))
            .open_world(self.effect == Effect::Runs);
        rmcp::model::Tool::new(self.name, self.description, schema)
            .with_title(self.title)
            .with_annotations(annotations)
    }

    pub fn texts<'a>(&self, shape: Shape, given: &'a JsonObject) -> impl Iterator<Item = &'a str> {
        let shaped = self.parameters.iter().filter(move |parameter| parameter.shape == shape);
        shaped.filter_map(|parameter| given.get(parameter.name)?.as_str())
    }

    /// Some clients fill every optional argument with `""`, `[]` or null, which therefore means "not given".
    pub fn check(&self, mut given: JsonObject) -> Result<Arguments, Error> {
        let is_given = |value: &Value| {
            !value.is_null() && value != "" && !value.as_array().is_some_and(Vec::is_empty)
        };
        let mut checked = Vec::new();
        for parameter in self.parameters {
            match given
                .remove(parameter.name)
                .filter(|value| is_given(value) || (parameter.required && !value.is_null()))
            {
                Some(value) => checked.push((parameter.name, parameter.convert(value)?)),
                None if parameter.required => {
                    return Err(Error::argument(parameter.name, "is required"));
                }
                None => {}
            }
        }
        // A misspelt `append` must not turn into an overwrite.
        let Some((name, _)) = given.iter().find(|(_, value)| is_given(value)) else {
            return Ok(Arguments(checked));
        };
        let known: Vec<_> = self.parameters.iter().map(|parameter| parameter.name).collect();
        let name = &name[..name.floor_char_boundary(100)];
        Err(Error::argument(name, format!("is unknown. {} takes: {}", self.name, known.join(", "))))
    }
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            Shape::Path | Shape::Command | Shape::Text => json!({"type": "string"}),
            Shape::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Object => json!({"type": "object"}),
            Shape::Objects(item) => {
                json!({"type": "array", "items": item.parse::<Value>().unwrap_or_default()})
            }
            Shape::Flag => json!({"type": "boolean"}),
            Shape::Count => json!({"type": "integer", "minimum": 1}),
            Shape::Records(fields) => {
                let properties: JsonObject =
                    fields.iter().map(|&field| (field.into(), json!({"type": "string"}))).collect();
                json!({"type": "array", "items": {"type": "object", "properties": properties, "required": fields}})
            }
        };
        schema["description"] = self.description.into();
        schema
    }

    fn convert(&self, value: Value) -> Result<Value, Error> {
        // Models often put a number, a flag or a list in quotes.
        let value = match (&value, self.shape) {
            (_, Shape::Path | Shape::Command | Shape::Text) => value,
            (Value::String(text), _) => serde_json::from_str(text).unwrap_or(value),
            _ => value,
        };
        let lists =
            |fits: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(fits));
        let (fits, expected) = match self.shape {
            Shape::Path | Shape::Command | Shape::Text => (value.is_string(), "a string".into()),
            Shape::Texts => (lists(Value::is_string), "a list of strings".into()),
            Shape::Object => (value.is_object(), "an object".into()),
            Shape::Objects(_) => (lists(Value::is_object), "a list of objects".into()),
            Shape::Flag => (value.is_boolean(), "true or false".into()),
            Shape::Count => (
                value.as_f64().is_some_and(|count| count >= 1.0 && count.fract() == 0.0),
                "a whole number from 1".into(),
            ),
            Shape::Records(fields) => {
                let whole = |record: &Value| fields.iter().all(|&field| record[field].is_string());
                let fits = value
                    .as_array()
                    .is_some_and(|records| !records.is_empty() && records.iter().all(whole));
                (
                    fits,
                    format!(
                        "a list of at least one object with the strings {}",
                        fields.join(" and ")
                    ),
                )
            }
        };
        if fits {
            Ok(value)
        } else {
            Err(Error::argument(self.name, format!("must be {expected}")))
        }
    }
}

impl Arguments {
    /// In the order of the tool's parameters.
    pub fn all(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.all().find_map(|(given, value)| (given == name).then_some(value))
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// Empty if it was not given.
    pub fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.flag_or(name, false)
    }

    pub fn flag_or(&self, name: &str, default: bool) -> bool {
        self.get(name).and_then(Value::as_bool).unwrap_or(default)
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        Some(self.get(name)?.as_f64()? as usize)
    }

    /// The items of any list.
    pub fn records(&self, name: &str) -> &[Value] {
        self.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// In nanoseconds since 1970.
    pub fn time(&self, name: &str) -> Result<Option<i64>, Error> {
        let parse = |text| {
            crate::time::parse_time(text)
                .map(crate::time::nanoseconds)
                .map_err(|error| Error::argument(name, error))
        };
        self.optional(name).map(parse).transpose()
    }
}

/// The result as structured content and as JSON text. Fields that are null are left out.
pub fn structured(result: impl Serialize) -> Reply {
    let mut value = serde_json::to_value(result).map_err(|_| Error::Internal)?;
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    structured_verbatim(value)
}

/// For a long result, whose type leaves out its own nulls. It is never built as a tree: an empty
/// object stands in for the structured content, which is the JSON in the first text block.
pub fn structured_verbatim(result: impl Serialize) -> Reply {
    let text = serde_json::to_string(&result).map_err(|_| Error::Internal)?;
    let mut reply = CallToolResult::success(vec![rmcp::model::ContentBlock::text(text)]);
    reply.structured_content = Some(JsonObject::new().into());
    Ok(reply)
}

pub fn is_stand_in(structured_content: &Value) -> bool {
    structured_content.as_object().is_some_and(JsonObject::is_empty)
}

pub fn with_parsed_structure(mut reply: CallToolResult) -> CallToolResult {
    if reply.structured_content.as_ref().is_some_and(is_stand_in) {
        let first = reply.content.first().and_then(|block| block.as_text());
        reply.structured_content = first.and_then(|block| block.text.parse().ok());
    }
    reply
}
