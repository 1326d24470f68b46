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
    Text,
    Flag,
    /// From 1.
    Count,
    /// A list of objects that each have these texts.
    Records(&'static [&'static str]),
}

/// What the window needs to know of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ToolInfo {
    pub name: &'static str,
    pub needs: Permission,
}

/// Arguments that fit their tool's parameters.
#[derive(Default)]
pub struct Arguments(JsonObject);

pub const fn required(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, required: true, description }
}

pub const fn optional(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, required: false, description }
}

impl<C> Tool<C> {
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
            .destructive(self.effect == Effect::Alters)
            .idempotent(self.effect != Effect::Alters)
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema)
            .with_title(self.title)
            .with_annotations(annotations)
    }

    pub fn paths<'a>(&self, given: &'a JsonObject) -> impl Iterator<Item = &'a str> {
        let paths = self.parameters.iter().filter(|parameter| parameter.shape == Shape::Path);
        paths.filter_map(|parameter| given.get(parameter.name)?.as_str())
    }

    /// Some clients fill every optional argument with `""` or null, which therefore means "not given".
    pub fn check(&self, mut given: JsonObject) -> Result<Arguments, Error> {
        let is_given = |value: &Value| !value.is_null() && value != "";
        let mut checked = JsonObject::new();
        for parameter in self.parameters {
            match given
                .remove(parameter.name)
                .filter(|value| is_given(value) || (parameter.required && value.is_string()))
            {
                Some(value) => {
                    drop(checked.insert(parameter.name.into(), parameter.convert(value)?))
                }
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
            Shape::Path | Shape::Text => json!({"type": "string"}),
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
            (Value::String(text), Shape::Flag | Shape::Count | Shape::Records(_)) => {
                serde_json::from_str(text).unwrap_or(value)
            }
            _ => value,
        };
        let (fits, expected) = match self.shape {
            Shape::Path | Shape::Text => (value.is_string(), "a string".into()),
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
    pub fn optional(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// Empty if it was not given.
    pub fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.flag_or(name, false)
    }

    pub fn flag_or(&self, name: &str, default: bool) -> bool {
        self.0.get(name).and_then(Value::as_bool).unwrap_or(default)
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        Some(self.0.get(name)?.as_f64()? as usize)
    }

    pub fn records(&self, name: &str) -> &[Value] {
        self.0.get(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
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
    let text = serde_json::to_string(&value).map_err(|_| Error::Internal)?;
    let mut reply = CallToolResult::success(vec![rmcp::model::ContentBlock::text(text)]);
    reply.structured_content = Some(value);
    Ok(reply)
}
