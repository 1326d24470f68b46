//! JSON values that keep the order of their keys, are cheap to copy, and know what is secret.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Number;

pub const MASK: &str = "********";
/// Up to here a float holds every whole number.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

pub type Record = IndexMap<String, Value>;

/// It is serialised with its secrets masked, unless it is wrapped in [`Revealed`].
#[derive(Clone, Default)]
pub enum Value {
    /// Also stands for "unset".
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    /// A password, or a text made from one.
    Secret(Arc<str>),
    List(Arc<Vec<Value>>),
    Record(Arc<Record>),
}

pub struct Revealed<'a>(pub &'a Value);

impl Value {
    /// As in JavaScript, 4.0 is 4.
    pub(crate) fn number(number: f64) -> Value {
        if number.fract() == 0.0 && number.abs() <= MAX_EXACT {
            return Value::Number((number as i64).into());
        }
        Number::from_f64(number).map_or(Value::Null, Value::Number)
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub(crate) fn is_scalar(&self) -> bool {
        !matches!(self, Value::List(_) | Value::Record(_))
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Value::Null => true,
            Value::Bool(_) | Value::Number(_) => false,
            Value::Text(text) | Value::Secret(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Record(record) => record.is_empty(),
        }
    }

    pub(crate) fn is_truthy(&self) -> bool {
        match self {
            Value::Bool(flag) => *flag,
            Value::Number(number) => number.as_f64() != Some(0.0),
            Value::List(_) | Value::Record(_) => true,
            _ => !self.is_empty(),
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Value::Text(text) | Value::Secret(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self { Some(items) } else { None }
    }

    pub(crate) fn as_record(&self) -> Option<&Record> {
        if let Value::Record(record) = self { Some(record) } else { None }
    }

    /// The items of a list, and otherwise the value alone.
    pub(crate) fn items(&self) -> &[Value] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.as_record()?.get(key)
    }

    /// A number, or a text that spells one without loss.
    pub(crate) fn to_number(&self) -> Option<Value> {
        if let Value::Number(_) = self {
            return Some(self.clone());
        }
        let text = self.as_str()?.trim();
        if let Ok(whole) = text.parse::<i64>() {
            return Some(Value::Number(whole.into()));
        }
        text.parse().ok().filter(|number: &f64| number.abs() <= MAX_EXACT).map(Value::number)
    }

    pub(crate) fn to_f64(&self) -> Option<f64> {
        if let Value::Number(number) = self.to_number()? { number.as_f64() } else { None }
    }

    /// With secrets revealed. Unset is empty, and a list or record is JSON.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self {
            Value::Null => "".into(),
            Value::Text(text) | Value::Secret(text) => (**text).into(),
            _ => self.json().into(),
        }
    }

    /// Like `text`, with secrets masked.
    pub(crate) fn shown(&self) -> Cow<'_, str> {
        match self {
            Value::Secret(_) => MASK.into(),
            _ if self.is_scalar() => self.text(),
            _ => serde_json::to_string(self).unwrap_or_default().into(),
        }
    }

    /// With secrets revealed.
    pub(crate) fn json(&self) -> String {
        serde_json::to_string(&Revealed(self)).unwrap_or_default()
    }

    /// Strict equality, which compares lists and records by what they hold.
    pub(crate) fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(one), Value::Bool(other)) => one == other,
            (Value::Number(one), Value::Number(other)) => one == other,
            (Value::List(one), Value::List(other)) => {
                one.len() == other.len() && one.iter().zip(other.iter()).all(|(a, b)| a.is(b))
            }
            (Value::Record(one), Value::Record(record)) => {
                let agrees =
                    |(key, value): (&String, _)| other.get(key).is_some_and(|it| it.is(value));
                one.len() == record.len() && one.iter().all(agrees)
            }
            _ => self.as_str().is_some() && self.as_str() == other.as_str(),
        }
    }

    /// A number also equals the text that spells it.
    pub(crate) fn is_like(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Number(_), text) | (text, Value::Number(_)) if text.as_str().is_some() => {
                self.to_f64() == other.to_f64()
            }
            _ => self.is(other),
        }
    }

    /// Visits itself and all that it holds.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Value)) {
        visit(self);
        match self {
            Value::List(items) => items.iter().for_each(|item| item.walk(visit)),
            Value::Record(record) => record.values().for_each(|item| item.walk(visit)),
            _ => {}
        }
    }

    pub(crate) fn map_scalars(&self, change: &impl Fn(&Value) -> Value) -> Value {
        match self {
            Value::List(items) => items.iter().map(|item| item.map_scalars(change)).collect(),
            Value::Record(record) => {
                record.iter().map(|(key, item)| (key.clone(), item.map_scalars(change))).collect()
            }
            scalar => change(scalar),
        }
    }

    pub(crate) fn secrets(&self) -> Vec<Arc<str>> {
        let mut secrets = Vec::new();
        self.walk(&mut |value| {
            if let Value::Secret(secret) = value {
                secrets.push(secret.clone());
            }
        });
        secrets
    }

    pub(crate) fn concealed(&self) -> Value {
        self.map_scalars(&|value| {
            if value.is_empty() { value.clone() } else { Value::Secret(value.text().into()) }
        })
    }
}

/// A name as someone who reads it would type it.
pub fn as_typed(name: &str) -> String {
    name.replace(['\u{a0}', '\u{202f}'], " ")
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.into())
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Value {
        Value::Record(Arc::new(record))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        Value::List(Arc::new(items.into_iter().collect()))
    }
}

impl<K: Into<String>> FromIterator<(K, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Value {
        entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Record>().into()
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => out.serialize_unit(),
            Value::Bool(flag) => out.serialize_bool(*flag),
            Value::Number(number) => number.serialize(out),
            Value::Text(text) => out.serialize_str(text),
            Value::Secret(_) => out.serialize_str(MASK),
            Value::List(items) => out.collect_seq(items.iter()),
            Value::Record(record) => out.collect_map(record.iter()),
        }
    }
}

impl Serialize for Revealed<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Secret(text) => out.serialize_str(text),
            Value::List(items) => out.collect_seq(items.iter().map(Revealed)),
            Value::Record(record) => {
                out.collect_map(record.iter().map(|(key, value)| (key, Revealed(value))))
            }
            plain => plain.serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        input.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry::<String, Value>().transpose()).collect()
    }
}
